// Each kernel is a shared library of its own, so that loading it costs what it would in a program of one
// file.
#include "bench/prebuilt.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "bench/process.h"
#include "support/file.h"

static const char *bundle_name(Bench *bench, const Plain *plain, Dialect dialect) {
    return arena_format(&bench->arena, "%s_%s", plain->name, dialect_endings[dialect]);
}

static void bundles_build(Bench *bench, const char *folder) {
    const kcc_device_info *info = kcc_device_describe(bench_device(bench));
    Arena *arena = &bench->arena;
    const char *arch = info->is_gpu ? arena_format(arena, "sm_%d", info->arch) : "cpu";
    Command *embeds = arena_array(arena, Command, DIALECT_COUNT * plains_count());
    Command *links = arena_array(arena, Command, DIALECT_COUNT * plains_count());
    size_t count = 0;
    for (const Plain *plain = plains; plain->name; plain++) {
        for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
            if (!bench_lists(bench->kernels, plain->name) || !dialect_wanted(bench, dialect)) continue;
            const char *stem = arena_format(arena, "%s/%s", folder, bundle_name(bench, plain, dialect));
            const char *code = arena_format(arena, "%s.c", stem);
            embeds[count] = (Command){{bench_path(bench, "bin/kcc"), source_path(bench, plain, dialect),
                                       "--arch", arch, "-o", code}};
            links[count++] = (Command){
                {"cc", "-shared", "-fPIC", "-I", bench_path(bench, "data/runtime/include"), "-idirafter",
                 bench_path(bench, "data/stdlib/include"), code, "-o", arena_format(arena, "%s.so", stem)}};
        }
    }
    double start = bench_seconds();
    if (!commands_run(embeds, count) || !commands_run(links, count)) errx(1, "cannot build the kernels");
    printf("%zu files built by kcc and cc for %s in %.1f s\n", count, arch, bench_seconds() - start);
}

// libkcc looks for its compiler and helpers beside itself, so a copy has neither. Returns the copy's folder.
static const char *library_isolate(Bench *bench, const char *folder) {
    Text library = bench_read(bench, bench_path(bench, "lib/libkcc.so.0"));
    const char *copy = arena_format(&bench->arena, "%s/libkcc.so.0", folder);
    if (!file_replace(AT_FDCWD, copy, &(Bytes){library.data, library.length}, 1, 0777)) err(1, "%s", copy);
    const char *others = getenv("LD_LIBRARY_PATH");
    return others ? arena_format(&bench->arena, "%s:%s", folder, others) : folder;
}

void prebuilt_spawn(Bench *bench) {
    Arena *arena = &bench->arena;
    const char *folder = arena_format(arena, "%s/prebuilt", bench->scratch);
    if (mkdir(folder, 0777) != 0) err(1, "%s", folder);
    bundles_build(bench, folder);

    Command command = {{"env"}};
    const char **word = command.words + 1;
    if (kcc_device_describe(bench->tuned)->is_gpu)
        *word++ = arena_format(arena, "LD_LIBRARY_PATH=%s", library_isolate(bench, folder));
    *word++ = bench_path(bench, "bin/bench");
    *word++ = "defaults";
    *word++ = "--programs=prebuilt";
    *word++ = arena_format(arena, "--bundles=%s", folder);
    if (bench->kernels) *word++ = arena_format(arena, "--kernels=%s", bench->kernels);
    if (bench->sizes) *word++ = arena_format(arena, "--sizes=%s", bench->sizes);
    if (bench->dialects) *word++ = arena_format(arena, "--dialects=%s", bench->dialects);
    if (bench->times_all) *word++ = "--all-launches";
    bench->wrong |= !commands_run(&command, 1);
    folder_remove(folder);
}

static void compiler_require_absent(Bench *bench) {
    KCC_SCOPED(module) module = NULL;
    kcc_status status = kcc_module_compile(bench->tuned, "[kernel] void k(void) {}", NULL, &module);
    if (status != KCC_ERROR_UNAVAILABLE) errx(1, "the prebuilt kernels can reach a compiler");
}

const kcc_bundle *prebuilt_open(Bench *bench, const Plain *plain, Dialect dialect) {
    if (kcc_device_describe(bench_device(bench))->is_gpu) compiler_require_absent(bench);
    const char *name = bundle_name(bench, plain, dialect);
    void *library = dlopen(arena_format(&bench->arena, "%s/%s.so", bench->bundles, name), RTLD_NOW);
    const kcc_bundle *bundle =
        library ? dlsym(library, arena_format(&bench->arena, "kcc_kernels_%s", name)) : NULL;
    if (!bundle) errx(1, "%s", dlerror());
    return bundle;
}

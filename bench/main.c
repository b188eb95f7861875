// The benchmark: kcc beside its peers, from one run.
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "support/file.h"

typedef struct Section {
    const char *name, *about;
    bool by_default;
    void (*run)(Bench *bench);
} Section;

static const Section sections[] = {
#define SECTION(name, by_default, about) {#name, about, by_default, section_##name},
#include "bench/sections.def"
#undef SECTION
};

static _Noreturn void usage(FILE *out, int status) {
    fputs(
        "usage: bench [SECTION...] [--kernels NAME,...] [--sizes round,ragged,small,tiny]\n"
        "for defaults, pays and applications: [--dialects cu,kc] [--programs NAME,...] [--all-launches]\n\n",
        out);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        fprintf(out, "  %-12s %s%s\n", sections[i].name, sections[i].about,
                sections[i].by_default ? "" : " (only when named)");
    }
    exit(status);
}

static void options_parse(Bench *bench, int argc, char **argv) {
    static const struct option options[] = {{"kernels", required_argument, NULL, 'k'},
                                            {"sizes", required_argument, NULL, 's'},
                                            {"dialects", required_argument, NULL, 'd'},
                                            {"programs", required_argument, NULL, 'p'},
                                            {"all-launches", no_argument, NULL, 'a'},
                                            {"bundles", required_argument, NULL, 'b'}, // see prebuilt.h
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "k:s:h", options, NULL)) != -1;) {
        switch (option) {
        case 'k': bench->kernels = optarg; break;
        case 's': bench->sizes = optarg; break;
        case 'd': bench->dialects = optarg; break;
        case 'p': bench->programs = optarg; break;
        case 'a': bench->times_all = true; break;
        case 'b': bench->bundles = optarg; break;
        case 'h': usage(stdout, 0);
        default: usage(stderr, 2);
        }
    }
}

static const Section *section_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (strcmp(sections[i].name, name) == 0) return &sections[i];
    }
    warnx("there is no section '%s'", name);
    usage(stderr, 2);
}

static void section_run(Bench *bench, const Section *section) {
    if (!bench->bundles) printf("\n== %s: %s\n", section->name, section->about);
    double start = bench_seconds();
    section->run(bench);
    printf("(%.1f s)\n", bench_seconds() - start);
}

int main(int argc, char **argv) {
    Bench bench = {0};
    options_parse(&bench, argc, argv);
    for (int i = optind; i < argc; i++) section_find(argv[i]);

    // No figure may come from an earlier run: the driver's cache is off, and kcc's starts empty.
    char scratch[] = P_tmpdir "/kcc-bench-XXXXXX";
    if (!(bench.scratch = mkdtemp(scratch))) err(1, "%s", scratch);
    setenv("KCC_CACHE_DIR", arena_format(&bench.arena, "%s/cache", scratch), true);
    setenv("CUDA_CACHE_DISABLE", "1", true);
    setvbuf(stdout, NULL, _IOLBF, 0);

    for (int i = optind; i < argc; i++) section_run(&bench, section_find(argv[i]));
    for (size_t i = 0; optind == argc && i < COUNT_OF(sections); i++) {
        if (sections[i].by_default) section_run(&bench, &sections[i]);
    }

    CHECK(kcc_device_close(bench.untuned));
    CHECK(kcc_device_close(bench.tuned));
    folder_remove(scratch);
    arena_free(&bench.arena);
    if (bench.wrong) warnx("an output was wrong");
    return bench.wrong;
}

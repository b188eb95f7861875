// The disk cache. Each test has an empty one.
#include "tests/runtime/fixture.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *folder, *source;

static void cache_start(void) {
    folder = test_scratch("deep/cache");
    setenv("KCC_CACHE_DIR", folder, true);
    setenv("KCC_TUNE", "off", true); // on a busy machine a launch takes long enough to get an entry too
    cr_assert_eq(mkdir(test_scratch("far"), S_IRWXU), 0);
    test_write("far/value.h", "#define VALUE 1\n");
    source =
        test_write("k.kc", "#include \"value.h\"\n[kernel] void get(int out[1]) { out[0] = VALUE + MORE; }");
}

TestSuite(cache, .init = cache_start, .timeout = 120);

// What the kernel gives, or -1. It makes no assertion, so that child processes can call it.
static int value_with(const char *define) {
    kcc_options options = {.include_dirs = (const char *[]){test_scratch("far"), NULL},
                           .defines = (const char *[]){define, NULL}};
    KCC_SCOPED(device) device = NULL;
    kcc_module *module = NULL;
    kcc_kernel *get = NULL;
    kcc_tensor *out = NULL;
    int value = 0;
    bool failed = kcc_device_open(NULL, &device) || kcc_module_load(device, source, &options, &module) ||
                  kcc_module_kernel(module, "get", &get) ||
                  kcc_tensor_create(device, KCC_I32, KCC_SHAPE(1), &out) ||
                  kcc_launch(get, ONE_THREAD, out) || kcc_tensor_read(out, &value, sizeof value);
    return failed ? -1 : value;
}

static bool gives_one(void) { return value_with("MORE=0") == 1; }

static kcc_cache_info cache_info(void) {
    kcc_cache_info info;
    assert_ok(kcc_cache_describe(&info));
    return info;
}

static const char *only_entry(void) {
    glob_t found;
    cr_assert_eq(glob(test_format("%s/*.entry", folder), 0, NULL, &found), 0);
    cr_assert_eq(found.gl_pathc, 1);
    const char *path = test_format("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static struct stat status_of(const char *path) {
    struct stat status;
    cr_assert_eq(stat(path, &status), 0);
    return status;
}

Test(cache, an_entry_lasts_until_what_it_depends_on_changes) {
    cr_assert(gives_one(), "%s", kcc_last_error());
    ino_t first = status_of(only_entry()).st_ino;
    cr_assert(gives_one());
    cr_assert_eq(status_of(only_entry()).st_ino, first, "the entry was written again");
    cr_assert_eq((status_of(folder).st_mode | status_of(only_entry()).st_mode) & (S_IRWXG | S_IRWXO), 0);

    test_write("far/value.h", "#define VALUE 2\n");
    cr_assert_eq(value_with("MORE=0"), 2);
    test_write("value.h", "#define VALUE 3\n"); // where a lookup had failed
    cr_assert_eq(value_with("MORE=0"), 3);
    cr_assert_eq(value_with("MORE=10"), 13);

    const char *bystander = test_write("deep/cache/notes.txt", "kept");
    cr_assert_eq(cache_info().entries, 2);
    assert_ok(kcc_cache_clear());
    cr_assert_eq(cache_info().entries, 0);
    cr_assert_str_eq(test_read(bystander, NULL), "kept");
}

static bool gives_one_on_a_full_disk(void) {
    return signal(SIGXFSZ, SIG_IGN) != SIG_ERR && setrlimit(RLIMIT_FSIZE, &(struct rlimit){64, 64}) == 0 &&
           gives_one();
}

Test(cache, trouble_only_costs_a_compile) {
    child_await(child_start(gives_one_on_a_full_disk));
    cr_assert_eq(cache_info().entries, 0);
    cr_assert(gives_one());
    off_t size = status_of(only_entry()).st_size;
    cr_assert_eq(truncate(only_entry(), 100), 0);
    cr_assert(gives_one());
    cr_assert_eq(status_of(only_entry()).st_size, size);
    cr_assert(truncate(only_entry(), size / 2) == 0 && truncate(only_entry(), size) == 0);
    cr_assert(gives_one());

    cr_assert_eq(chmod(folder, ACCESSPERMS), 0);
    cr_assert_eq(value_with("MORE=1"), 2);
    only_entry();
    assert_status(kcc_cache_clear(), KCC_ERROR_FILE, "other users");
    setenv("KCC_CACHE_DIR", test_format("%s/under_a_file", source), true);
    cr_assert(gives_one());
}

Test(cache, a_killed_writers_draft_is_ignored_and_in_time_removed) {
    cr_assert(gives_one());
    const char *draft = test_write("deep/cache/.kcc-1-1", "half an entry");
    cr_assert(cache_info().entries == 1 && access(draft, F_OK) == 0); // its writer may still be at work
    cr_assert_eq(test_run("touch", "--date=yesterday", draft).status, 0);
    cr_assert(cache_info().entries == 1 && access(draft, F_OK) != 0);
}

Test(cache, eight_processes_fill_it_together) {
    int children[8];
    for (size_t i = 0; i < COUNT_OF(children); i++) children[i] = child_start(gives_one);
    for (size_t i = 0; i < COUNT_OF(children); i++) child_await(children[i]);
    cr_assert_eq(cache_info().entries, 1);
    cr_assert(gives_one());
}

Test(cache, it_stays_within_its_limit) {
    setenv("KCC_CACHE_MB", "1", true);
    for (int i = 0; i < 12; i++) {
        kcc_module *module = NULL;
        const char *text = test_format("[global] char large[40000] = {%d};", i + 1);
        assert_ok(kcc_module_compile(test_device(), text, NULL, &module));
        cr_assert_leq(cache_info().bytes, 1 << 20);
    }
    cr_assert(cache_info().entries > 0 && cache_info().entries < 12);
}

static const char *log_of_run(const char *command) {
    setenv("KCC_LOG", "1", true);
    TestRun run = test_run(command, "run", source, "-I", test_scratch("far"), "-D", "MORE=0");
    cr_assert_eq(run.status, 0, "%s", run.errors);
    return run.errors;
}

Test(cache, another_build_of_the_compiler_has_its_own_entries) {
    const char *copy = test_scratch("copy");
    cr_assert_eq(mkdir(copy, S_IRWXU) | mkdir(test_scratch("copy/bin"), S_IRWXU), 0);
    cr_assert_eq(test_run("cp", test_built("bin/kcc"), test_scratch("copy/bin")).status, 0);
    cr_assert_eq(test_run("cp", "-rs", test_built("lib"), copy).status, 0);
    assert_contains(log_of_run(test_scratch("copy/bin/kcc")), "kcc: compiled");
    assert_contains(log_of_run(test_scratch("copy/bin/kcc")), "from the cache");
    // A copy has another time, as a rebuild has.
    cr_assert_eq(
        test_run("cp", "--remove-destination", test_built("lib/libkcc-compiler.so"), test_scratch("copy/lib"))
            .status,
        0);
    assert_contains(log_of_run(test_scratch("copy/bin/kcc")), "kcc: compiled");
}

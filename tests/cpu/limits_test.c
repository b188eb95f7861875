// Kernels on cpu and check run inside the host's process. However much they ask for, they work or give a
// status.
#include "support/text.h"
#include "tests/harness/device.h"

#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static const char *const device_names[] = {"cpu", "check"};
static kcc_device *devices[COUNT_OF(device_names)];

static void devices_open(void) {
    for (size_t i = 0; i < COUNT_OF(devices); i++) assert_ok(kcc_device_open(device_names[i], &devices[i]));
}

static void devices_close(void) {
    for (size_t i = 0; i < COUNT_OF(devices); i++) assert_ok(kcc_device_close(devices[i]));
}

TestSuite(limits, .init = devices_open, .fini = devices_close);

// Runs the kernel `k`, which takes `int out[]` with one zeroed element. Returns the first status that fails.
static kcc_status source_run(kcc_device *device, const char *source, kcc_config config, int *result) {
    KCC_SCOPED(module) module = NULL;
    KCC_SCOPED(tensor) out = NULL;
    kcc_kernel *kernel;
    assert_ok(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(1), &out));
    kcc_status status = kcc_module_compile(device, source, NULL, &module);
    if (!status) status = kcc_module_kernel(module, "k", &kernel);
    if (!status) status = kcc_launch(kernel, config, out);
    return status ? status : kcc_tensor_read(out, result, sizeof *result);
}

static void expect_result(const char *source, kcc_config config, int expected) {
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        int result;
        assert_ok(source_run(devices[i], source, config, &result));
        cr_assert_eq(result, expected, "%d on %s from:\n%s", result, device_names[i], source);
    }
}

static void expect_refusal(const char *source, kcc_config config, const char *words) {
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        assert_fails(source_run(devices[i], source, config, &(int){0}), words);
    expect_result("[kernel] void k(int out[]) { out[0] = 1; }", KCC_CONFIG(.grid = {1}, .block = {1}), 1);
}

// A chain of calls, each with an array of `ints`. Each thread adds `depth` to the result.
static const char *chain_source(int depth, int ints, const char *innermost) {
    Arena arena = {0};
    Text text = {.arena = &arena};
    text_format(&text, "int f0(int t) { %s; return 0; }\n", innermost);
    for (int i = 1; i <= depth; i++)
        text_format(&text,
                    "__attribute__((noinline)) int f%d(int t) {"
                    "volatile int a[%d]; a[t] = t + 1; int below = f%d(t); return below + a[t] - t; }\n",
                    i, ints, i - 1);
    const char *source =
        test_format("%s[kernel] void k(int out[]) { atomic_add(out, f%d(threadIdx.x)); }", text.data, depth);
    arena_free(&arena);
    return source;
}

enum { LARGEST_ARRAY = (512 << 10) / sizeof(int) };

Test(limits, stacks_are_as_deep_as_the_calls_need) {
    kcc_config config = KCC_CONFIG(.grid = {2}, .block = {2});
    expect_result(chain_source(36, LARGEST_ARRAY, ""), config, 4 * 36);
    expect_result(chain_source(3, LARGEST_ARRAY, "sync_threads()"), config, 4 * 3);
    expect_result(chain_source(200, 1000, "sync_warp(3)"), config, 4 * 200);
}

Test(limits, the_largest_cooperative_launch_fits) {
    expect_result("[kernel] void k(int out[]) { sync_grid(); atomic_add(out, 1); }",
                  KCC_CONFIG(.grid = {32}, .block = {1024}), 32 * 1024);
}

Test(limits, stacks_beyond_the_memory_are_refused) {
    size_t arrays = kcc_device_describe(devices[0])->memory_bytes / 32 / 1024 / (512 << 10) + 1;
    expect_refusal(chain_source((int)arrays, LARGEST_ARRAY, "sync_grid()"),
                   KCC_CONFIG(.grid = {32}, .block = {1024}), "out of memory");
}

Test(limits, sizes_beyond_a_gpu_are_refused) {
    const char *plain = "[kernel] void k(int out[]) { atomic_add(out, 1); }";
    expect_refusal(plain, KCC_CONFIG(.grid = {1}, .block = {1024, 2}), "at most 1024 threads");
    expect_refusal(plain, KCC_CONFIG(.grid = {1L << 31}), "the most is 2147483647");
    expect_refusal(plain, KCC_CONFIG(.grid = {1 << 20}, .cooperative = true), "all its blocks at once");
    expect_refusal(plain, KCC_CONFIG(.grid = {1}, .shared_bytes = 1L << 32), "shared memory");
    const char *extents[] = {"1 << 20", "1L << 30", "(long)blockDim.x << 20", "(long)blockDim.x << 54"};
    for (size_t i = 0; i < COUNT_OF(extents); i++)
        expect_refusal(test_format("[kernel] void k(int out[]) { [shared] int s[%s]; s[out[0]] = 1;"
                                   "sync_threads(); out[0] = s[threadIdx.x]; }",
                                   extents[i]),
                       KCC_CONFIG(.grid = {1}), "shared");
}

Test(limits, divisions_do_not_trap) {
    static const char *const types[] = {"int", "long"};
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        const char *source = test_format(
            "typedef %s T; [kernel] void k(int out[]) { T least = (T)(1UL << 8 * sizeof(T) - 1), by = -(T)%s;"
            "atomic_add(out, (least / by < 0) + (least %% by <= 0)); }",
            types[i / 2], i % 2 ? "(threadIdx.x % 2)" : "blockIdx.x");
        int result;
        assert_ok(source_run(devices[0], source, KCC_CONFIG(.grid = {2}, .block = {20}), &result));
        cr_assert_eq(result, 80, "%d from %s", result, source);
        assert_fails(source_run(devices[1], source, KCC_CONFIG(.grid = {2}, .block = {20}), &result),
                     "division by zero");
        assert_contains(kcc_last_error(), "signed overflow");
    }
}

// Returns what both devices printed.
static const char *output_capture(const char *source, kcc_config config, int expected) {
    const char *path = test_write("printed", "");
    int kept = dup(STDOUT_FILENO), file = open(path, O_WRONLY);
    cr_assert(kept >= 0 && file >= 0);
    dup2(file, STDOUT_FILENO);
    expect_result(source, config, expected);
    (void)fflush(stdout);
    dup2(kept, STDOUT_FILENO);
    close(kept);
    close(file);
    return test_read(path, NULL);
}

Test(limits, printf_may_flood_from_fibers) {
    enum { THREADS = 1 << 14, DIGITS = 16000, WIDTH = 100000 };
    const char *source = test_format(
        "[kernel] void k(int out[]) { sync_warp(~0u); bool is_first = !globalIdx.x;"
        "printf(\"%%.*f%%*d\", is_first * %d, 1.0, is_first * %d, 7); sync_warp(~0u); atomic_add(out, 1); }",
        DIGITS, WIDTH);
    const char *printed = output_capture(source, KCC_CONFIG(.threads = {THREADS}), THREADS);
    cr_assert_eq(strlen(printed), COUNT_OF(devices) * (2 * THREADS + DIGITS + WIDTH));
}

Test(limits, printf_follows_no_false_pointer) {
    const char *printed =
        output_capture("[kernel] void k(int out[]) { printf(\"%s,\", 5); printf(\"%s,\"); printf(\"%n,\", 5);"
                       "printf(\"%d%s,\", 1.0, \"a\"); printf(\"%d%s\\n\", 1L, \"a\"); }",
                       KCC_CONFIG(.grid = {1}, .block = {1}), 0);
    cr_assert_str_eq(printed, "%s,%s,%n,%d%s,1a\n%s,%s,%n,%d%s,1a\n");
}

static void *rounding_run(void *unused) {
    fesetround(FE_UPWARD);
    expect_result("[kernel] void k(int out[]) { volatile float a[100000]; a[out[0]] = 1e-20f; out[0] = 1 + "
                  "a[0] == 1; }",
                  KCC_CONFIG(.grid = {1}, .block = {1}), 1);
    cr_assert_eq(fegetround(), FE_UPWARD);
    return unused;
}

Test(limits, the_waiting_thread_lends_neither_its_stack_nor_its_rounding) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    cr_assert_eq(pthread_create(&thread, &attributes, rounding_run, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

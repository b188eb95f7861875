// Whole programs whose variants are wrong see only right results. Each runs from a copy of the build tree in
// which the compiler is saboteur.c's.
#include "tests/harness/device.h"

#include <stdlib.h>
#include <unistd.h>

TestSuite(net, .timeout = 240);

#define KERNEL "__global__ void k(const float *in, const int *radii, float *out, int side) {\n"
#define PLACE                                                                                                \
    "    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"        \
    "    int at = y * side + x;\n"

// The programs are copied, since each finds its libraries from where it really is.
static void tree_make(void) {
    const char *compiler = test_scratch("lib/libkcc-compiler.so");
    cr_assert_eq(test_run("cp", "-rs", test_built("lib"), test_scratch("lib")).status, 0);
    cr_assert(unlink(compiler) == 0 && symlink(test_built("lib/libsaboteur.so"), compiler) == 0);
    cr_assert_eq(test_run("cp", "-r", test_built("libexec"), test_scratch("libexec")).status, 0);
    cr_assert_eq(
        test_run("install", "-D", test_built("bin/test_net_program"), test_scratch("bin/program")).status, 0);
}

static TestRun program_run(const char *mode, const char *cache) {
    setenv("KCC_CACHE_DIR", test_scratch(cache), true);
    TestRun run = test_run(test_scratch("bin/program"), test_scratch("k.cu"), mode);
    cr_assert_eq(run.status, 0, "%s", run.errors);
    return run;
}

// Returns whether any candidate of the kernel is really wrong.
static bool candidates_go_wrong(const char *sabotage, const char *source) {
    if (strcmp(kcc_device_describe(test_device())->id, "check") == 0)
        cr_skip_test("the check device is never tuned");
    tree_make();
    test_write("k.cu", source);
    setenv("SABOTAGE", sabotage, true);
    setenv("KCC_TUNE", "auto", true);
    return !strstr(program_run("pinned", "pinned").output, "wrong launches: 0\n");
}

// The second process starts from what the first has stored.
static void net_holds(void) {
    setenv("KCC_LOG", "1", true);
    for (int process = 0; process < 2; process++) {
        TestRun run = program_run("tuned", "tuned");
        assert_contains(run.output, "settled: 1\nwrong launches: 0\n");
        if (process) continue;
        assert_contains(run.output, "its 'out' differs at byte");
        assert_contains(run.errors, "its 'out' differs at byte");
    }
}

static const char blur[] =
    KERNEL PLACE "    float sum = 0;\n"
                 "    for (int j = 0; j < 8; j++) sum += in[(y + j) % side * side + x];\n"
                 "    out[at] = sum;\n"
                 "}\n";

Test(net, holds_a_variant_that_computes_wrongly) {
    cr_assert(candidates_go_wrong("sums", blur));
    net_holds();
}

// It is the fastest by far, and while the data stay the same the output already holds the right results.
Test(net, holds_a_variant_that_stores_nothing) {
    cr_assert(candidates_go_wrong("stores", blur));
    net_holds();
}

// Neighbours add to one cell in turn. That is a race, but comes out alike while they run in step.
Test(net, holds_a_kernel_that_leans_on_a_warp_running_in_step) {
    cr_assert(
        candidates_go_wrong("tiles", KERNEL PLACE
                            "    int cell = at / 4, seat = at % 4, last = radii[cell] % 2 + 2;\n"
                            "    float share = 0;\n"
                            "    for (int j = 0; j < 64; j++) share += in[(at + j * 613) % (side * side)];\n"
                            "    if (seat == last) out[cell] = share;\n"
                            "    for (int turn = last - 1; turn >= 0; turn--)\n"
                            "        if (seat == turn) out[cell] = 2 * out[cell] + share;\n"
                            "}\n"));
    net_holds();
}

Test(net, holds_a_variant_that_the_assembler_miscompiles) {
    test_require_gpu();
    if (!candidates_go_wrong("signs", KERNEL
                             "    __shared__ float tile[256];\n" PLACE
                             "    int tx = threadIdx.x, ty = threadIdx.y, own = ty * 16 + tx;\n"
                             "    tile[own] = in[at];\n"
                             "    __syncthreads();\n"
                             "    int r = radii[at];\n"
                             "    float sum = 0;\n"
                             "    for (int down = -r; down < r + 1; down++)\n"
                             "        for (int across = -r; across < r + 1; across++)\n"
                             "            if (tx - r >= 0 && tx + r < 16 && ty - r >= 0 && ty + r < 16)\n"
                             "                sum += tile[own + down * 16 + across];\n"
                             "    out[at] = sum;\n"
                             "}\n"))
        cr_skip_test("this assembler compiles every candidate right without the workaround");
    net_holds();
}

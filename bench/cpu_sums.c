// What a block_sum adds to a stencil on the cpu device, in blocks whose warps lie in one row or span several.
#include <math.h>

#include "bench/bench.h"

enum { TIMED_RUNS = 50, THREADS = 1 << 21 };

static const char source[] =
    "#include <kcc/block.h>\n"
    "[kernel] void stencil(const float in[D][H][W], float out[D][H][W], float total[1]) {\n"
    "    int x = globalIdx.x, y = globalIdx.y, z = globalIdx.z;\n"
    "    float v = 0;\n"
    "    if (x > 0 && y > 0 && x < W - 1 && y < H - 1 && z < D) {\n"
    "        v = 4 * in[z][y][x] - in[z][y][x - 1] - in[z][y][x + 1] - in[z][y - 1][x] - in[z][y + 1][x];\n"
    "        if (z > 0 && z < D - 1) v += 2 * in[z][y][x] - in[z - 1][y][x] - in[z + 1][y][x];\n"
    "        out[z][y][x] = v;\n"
    "    }\n"
    "    if (!SUMS) return;\n"
    "    v = block_sum(v * v);\n"
    "    if (threadIdx.x + threadIdx.y + threadIdx.z == 0) atomic_add(&total[0], v);\n"
    "}\n";

static double stencil_time(kcc_device *cpu, const char *definition, const int64_t block[3]) {
    KCC_SCOPED(module) module = NULL;
    KCC_SCOPED(tensor) in = NULL;
    KCC_SCOPED(tensor) out = NULL;
    KCC_SCOPED(tensor) total = NULL;
    kcc_kernel *kernel;
    int64_t depth = block[2] > 1 ? 128 : 1, width = depth > 1 ? 128 : 2048, height = THREADS / depth / width;
    CHECK(kcc_module_compile(cpu, source, &(kcc_options){.defines = (const char *[]){definition, NULL}},
                             &module));
    CHECK(kcc_module_kernel(module, "stencil", &kernel));
    CHECK(kcc_tensor_create(cpu, KCC_F32, KCC_SHAPE(depth, height, width), &in));
    CHECK(kcc_tensor_create(cpu, KCC_F32, KCC_SHAPE(depth, height, width), &out));
    CHECK(kcc_tensor_create(cpu, KCC_F32, KCC_SHAPE(1), &total));
    double best = INFINITY;
    for (int i = 0; i < TIMED_RUNS; i++) {
        double start = bench_seconds();
        CHECK(kcc_launch(
            kernel, KCC_CONFIG(.threads = {width, height, depth}, .block = {block[0], block[1], block[2]}),
            in, out, total));
        CHECK(kcc_sync(cpu));
        best = fmin(best, bench_seconds() - start);
    }
    return best;
}

void cpu_sums_print(kcc_device *cpu) {
    static const int64_t blocks[][3] = {{32, 8, 1}, {16, 16, 1}, {8, 8, 4}, {10, 10, 1}};
    printf("a stencil with a block_sum, over one without:");
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        printf(" %.1fx in %ldx%ldx%ld",
               stencil_time(cpu, "SUMS=1", blocks[i]) / stencil_time(cpu, "SUMS=0", blocks[i]), blocks[i][0],
               blocks[i][1], blocks[i][2]);
    putchar('\n');
}

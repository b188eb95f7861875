// Warp-synchronous code, which passes values between lanes through volatile memory, gives what GPUs give.
#include "tests/harness/device.h"
#include "tests/harness/plans.h"

#include <stdlib.h>

enum { MAX_THREADS = 128 };

static const char source[] =
    "#define STEP(s, n) s[t] += s[t + n];\n"
    "#define STEPS(s) STEP(s, 32) STEP(s, 16) STEP(s, 8) STEP(s, 4) STEP(s, 2) STEP(s, 1)\n"
    "__device__ void sum(volatile int *s, int t) { STEPS(s) }\n"
    "__device__ __noinline__ void step(volatile int *s, int t, int n) { STEP(s, n) }\n"
    "__device__ __noinline__ void steps(int *s, int t) { for (int n = 32; n; n /= 2) if (t < n) step(s, t, "
    "n); }\n"
    "__device__ __noinline__ void lock(int *cell) { while (atomicCAS(cell, 0, 1)) continue; }\n"
    "__device__ __noinline__ void unlock(int *cell) { __threadfence(); atomicExch(cell, 0); }\n"
    "__global__ void k(int *out, int *room, int one) {\n"
    "    __shared__ int s[256];\n"
    "    __shared__ volatile float f[256];\n"
    "    volatile int *v = s, *g = room;\n"
    "    int t = threadIdx.y * blockDim.x + threadIdx.x, count = blockDim.x * blockDim.y, lane = t %% 32;\n"
    "    for (int i = t; i < 256; i += count) f[i] = s[i] = i < count ? i + 1 : 0;\n"
    "    room[t] = t + 1;\n"
    "    __syncthreads();\n"
    "    %s\n"
    "}\n";

static int smaller(int a, int b) { return a < b ? a : b; }
static int triangle(int n) { return n * (n + 1) / 2; }

static int summed(int t, int count) { return t ? 0 : triangle(smaller(count, 64)); }
static int greatest(int t, int count) { return t ? 0 : smaller(count, 64); }
static int scanned(int t, int count) { return (void)count, triangle(t + 1) - triangle(t / 32 * 32); }
static int passed_up(int t, int count) { return (void)count, t % 32 ? t : t + 1; }
static int spread(int t, int count) { return (void)count, t / 32 * 32 + 1; }
static int of_the_last(int t, int count) { return smaller(t | 31, count - 1); }
static int in_turns(int t, int count) { return (void)count, t % 32 ? 0 : 11; }
static int counted(int t, int count) { return t ? 0 : count; }

static const struct {
    const char *body;
    int (*expected)(int t, int count);
} cases[] = {
    {"if (t < 32) for (int n = 32; n; n /= 2) STEP(v, n) if (!t) *out = v[0];", summed},
    {"if (t < 32) { STEPS(f) } if (!t) *out = f[0];", summed},
    {"if (t < 32) sum(s, t); if (!t) *out = s[0];", summed},
    {"if (t < 32) for (int n = 32; n; n /= 2) { STEP(v, n) __threadfence_block(); } if (!t) *out = s[0];",
     summed},
    {"steps(s, t); if (!t) *out = s[0];", summed},
    {"if (t < 32) { STEPS(g) } if (!t) *out = room[0];", summed},
    {"if (t < 32) for (int n = 32 * one; n; n /= 2) if (v[t + n] > v[t]) v[t] = v[t + n]; if (!t) *out = "
     "s[0];",
     greatest},
    {"for (int n = one; n < 32; n *= 2) if (lane >= n) v[t] += v[t - n]; out[t] = v[t];", scanned},
    {"if (lane) s[t] = v[t - 1]; out[t] = v[t];", passed_up},
    // Lanes join in later iterations.
    {"for (int n = 16 * one; n; n /= 2) if (lane % (2 * n) == n) v[t] = v[t - n]; out[t] = s[t];", spread},
    // They come together after loops of uneven length, of which the second polls.
    {"for (int i = 0; i < lane; i++) v[t]++; out[t] = s[min(t | 31, count - 1)] - min(t | 31, count - 1) % "
     "32 - 1;",
     of_the_last},
    {"while (v[t] % 32 != 1) v[t]--; v[t] = t; out[t] = v[min(t | 31, count - 1)];", of_the_last},
    {"if (lane == 31 || t == count - 1) v[t] = t; out[t] = s[min(t | 31, count - 1)];", of_the_last},
    // Neighbours take turns on plain memory, in the order of their lanes.
    {"for (int turn = 0; turn < 4 * one; turn++) if (lane == turn) out[t - lane] = 2 * out[t - lane] + turn;",
     in_turns},
    // A lock before the reduction, which one thread takes.
    {"if (t == 3) { while (atomicCAS(s + 200, 0, 1)) continue; v[201]++; atomicExch(s + 200, 0); }"
     "if (t < 32) sum(s, t); if (!t) *out = s[0];",
     summed},
    {"for (bool done = false; !done;) if ((done = !atomicCAS(s + 200, 0, 1))) "
     "v[201]++, atomicExch(s + 200, 0);"
     "__syncthreads(); if (t < 32) sum(s, t); if (!t) *out = s[0] + s[201] - count;",
     summed},
    {"lock(s + 200); v[201]++; unlock(s + 200); __syncthreads(); if (t < 32) sum(s, t);"
     "if (!t) *out = s[0] + s[201] - count;",
     summed},
    // An exchange that is no lock.
    {"atomicExch(room + t, 1); if (t < 32) sum(s, t); if (!t) *out = s[0]; room[t] = 0;", summed},
    // The lane that holds a lock gets on while the others spin.
    {"while (atomicExch(s + 200, 1)) continue; v[201]++; atomicExch(s + 200, 0); __syncthreads(); if (!t) "
     "*out = s[201];",
     counted},
};

static void launch_expect(kcc_device *cpu, kcc_kernel *kernel, const int block[2], size_t number) {
    KCC_SCOPED(tensor) out = NULL;
    KCC_SCOPED(tensor) room = NULL;
    int values[MAX_THREADS], count = block[0] * block[1];
    assert_ok(kcc_tensor_create(cpu, KCC_I32, KCC_SHAPE(MAX_THREADS), &out));
    assert_ok(kcc_tensor_create(cpu, KCC_I32, KCC_SHAPE(MAX_THREADS), &room));
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.grid = {1}, .block = {block[0], block[1]}), out, room, 1));
    assert_ok(kcc_tensor_read(out, values, sizeof values));
    for (int t = 0; t < count; t++)
        cr_assert_eq(values[t], cases[number].expected(t, count), "thread %d of %dx%d has %d after: %s", t,
                     block[0], block[1], values[t], cases[number].body);
}

// Each case runs with `plan`, or if that is NULL as its general variant.
static void cases_run(kcc_options options, const char *plan) {
    static const int blocks[][2] = {{128, 1}, {32, 2}, {8, 8}, {50, 1}};
    kcc_device *cpu;
    setenv("KCC_TUNE", "auto", true);
    assert_ok(kcc_device_open("cpu", &cpu));
    options.name = "k.cu";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kcc_module *module;
        assert_ok(kcc_module_compile(cpu, test_format(source, cases[i].body), &options, &module));
        for (size_t k = 0; plan && k < COUNT_OF(blocks); k++)
            test_plan_add(
                module,
                test_format("grid 1 1 1 block %d %d 1 slots 3 *16,1 *16,2 =1", blocks[k][0], blocks[k][1]),
                plan);
        kcc_kernel *kernel = test_kernel(module, "k");
        for (size_t k = 0; k < COUNT_OF(blocks); k++) {
            launch_expect(cpu, kernel, blocks[k], i);
            assert_variant(kernel, plan ?: "general");
        }
    }
    assert_ok(kcc_device_close(cpu));
}

Test(lockstep, general) { cases_run((kcc_options){0}, NULL); }
Test(lockstep, unrolled) { cases_run((kcc_options){0}, "specialized, unroll 8"); }
Test(lockstep, specialized) { cases_run((kcc_options){0}, "specialized"); }
Test(lockstep, unoptimized) { cases_run((kcc_options){.no_optimize = true}, NULL); }
// This is also the code for a processor without AVX2.
Test(lockstep, with_line_tables) { cases_run((kcc_options){.debug = true}, NULL); }

// How many threads run: those that KCC_AUTO finds in a kernel's guards, and those that a count names.
#include "tests/harness/random.h"
#include "tests/runtime/fixture.h"

#include <stdlib.h>

enum { N = 1000, H = 37, W = 50, SIGNED = 700, UNSIGNED = 300, SIZE = 600, ROWS = 520 };
enum { ASKS_THREADS = -1, ASKS_BLOCK = -2 };

typedef struct Size {
    char tag;
    int rows;
} Size;

static const char preamble[] =
    "#include <kcc/block.h>\n"
    "typedef struct Size { char tag; int rows; } Size;\n"
    "#define FIXED\n"
    "#define HIT atomic_add(&o[0], 1)\n"
    "#define FLAT(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)\n"
    "static bool within(long i, long n) { if (i < 0) return false; if (i >= n) return false; return true; }\n"
    "__attribute__((noinline)) bool far_within(long i, long n) { if (i >= n) return false; return i >= 0; }\n"
    "__attribute__((noinline)) long far_index(void) { return FLAT(x); }\n"
    "__attribute__((noinline)) void far_hit(int *o, long n) { if (globalIdx.x < n) HIT; }\n"
    "__attribute__((noinline)) void far_set(int *p) { *p = 1; }\n";

typedef struct Case {
    const char *body; // one that starts with FIXED has [block(64)]
    long hits;
} Case;

static kcc_module *cases_compile(const Case *cases, size_t count) {
    const char *source = preamble;
    for (size_t i = 0; i < count; i++)
        source = test_format("%s[kernel%s] void k%zu(int o[2], const int a[N], const int m[H][W], int n, "
                             "unsigned u, size_t z, Size s) {"
                             " long i = globalIdx.x, y = globalIdx.y; %s }\n",
                             source, strncmp(cases[i].body, "FIXED", strlen("FIXED")) ? "" : ", block(64)", i,
                             cases[i].body);
    return test_module(source);
}

// How often the kernel came to HIT, or what the launch asked for.
static long hits_count(kcc_module *module, size_t index, kcc_config config, long length, int n) {
    KCC_SCOPED(tensor) o = zeros(KCC_I32, KCC_SHAPE(2));
    KCC_SCOPED(tensor) a = zeros(KCC_I32, KCC_SHAPE(length));
    KCC_SCOPED(tensor) m = zeros(KCC_I32, KCC_SHAPE(length ? H : 0, W));
    Size size = {.rows = ROWS};
    if (kcc_launch(test_kernel(module, test_format("k%zu", index)), config, o, a, m, n, UNSIGNED, SIZE,
                   KCC_VALUE(size)))
        return strstr(kcc_last_error(), "give .block")     ? ASKS_BLOCK
               : strstr(kcc_last_error(), "give .threads") ? ASKS_THREADS
                                                           : -100;
    int hits[2];
    assert_ok(kcc_tensor_read(o, hits, sizeof hits));
    return hits[0];
}

#define AUTO KCC_CONFIG(.threads = {KCC_AUTO})

static void cases_expect(const Case *cases, size_t count, kcc_config config) {
    kcc_module *module = cases_compile(cases, count);
    for (size_t i = 0; i < count; i++) {
        long hits = hits_count(module, i, config, N, SIGNED);
        cr_expect_eq(hits, cases[i].hits, "%s: %ld, not %ld; %s", cases[i].body, hits, cases[i].hits,
                     hits < 0 ? kcc_last_error() : "");
    }
}

Test(guards, any_spelling_gives_the_count) {
    static const Case cases[] = {
        {"if (i < N) HIT;", N},
        {"if (i >= N) return; HIT;", N},
        {"if (!(N > i)) return; HIT;", N},
        {"if (i <= N) HIT;", N + 1},
        {"if (i > 0 && i < N - 1) HIT;", N - 2},
        {"if ((i >= N) | (i < 2)) return; HIT;", N - 2},
        {"if (i * 3 < N) HIT;", 334},
        {"if ((i << 1) + 1 < N) HIT;", N / 2},
        {"if (i * W < N * N) HIT;", N * N / W},
        {"if (i / W < H) HIT;", H * W},
        {"if ((i >> 5) + 1 <= H) HIT;", 32 * H},
        {"if (i / W / 2 < H) HIT;", 2 * H * W},
        {"if (i < H * W) HIT;", H * W},
        {"if (i < (N + 2) / 3) HIT;", 334},
        {"if (i - 300 < N) HIT;", N + 300},
        {"long left = N - 2 * i; if (left > 0) HIT;", N / 2},
        {"long j = N - 1 - i; if (j < 0) return; HIT;", N},
        {"int j = i; if (j < n) HIT;", SIGNED},
        {"int j = FLAT(x); if (j < n) HIT;", SIGNED},
        {"if (threadIdx.x + blockDim.x * blockIdx.x < u) HIT;", UNSIGNED},
        {"size_t j = (size_t)blockIdx.x * blockDim.x + threadIdx.x; if (j < z) HIT;", SIZE},
        {"if ((unsigned)(i - 1) < u) HIT;", UNSIGNED},
        {"if (i < s.rows) HIT;", ROWS},
        {"if (i < min(N, n)) HIT;", SIGNED},
        {"if (i < (n > 5 ? N : H)) HIT;", N},
        {"if (i == N - 1) HIT;", 1},
        {"switch (i) { case 3: HIT; case 900: HIT; }", 3},
        {"if (i < n || i < N) HIT;", N},
        {"if (i < H) HIT; if (i < N) HIT; if (i < n) HIT;", H + N + SIGNED},
        {"if (i < n) { if (i < H) HIT; } else if (i < N) HIT;", H + N - SIGNED},
        {"bool ok = i < N && i % 2; int flag = ok; if (flag) HIT;", N / 2},
        {"long j = i < N ? i : -1; if (j >= 0) HIT;", N},
        {"if (i >= N) goto end; HIT; end:;", N},
        {"if (within(i, N)) HIT;", N},
        {"if (far_within(far_index(), N)) HIT;", N},
        {"far_hit(o, H); far_hit(o, N);", H + N},
        {"int own[4]; far_set(&own[n & 3]); if (i < N) atomic_add(&o[0], own[n & 3]);", N},
        {"int v = a[min(i, N - 1)]; if (i < N) atomic_add(&o[0], v + 1);", N},
        {"assert(N > 0); if (i < N) HIT;", N},
        {"if (n < 0) return; if (i < N) HIT;", N},
        {"for (long j = i; j < N; j += globalDim.x) HIT;", N},
        {"for (int j = FLAT(x); j < n; j += blockDim.x * gridDim.x) HIT;", SIGNED},
        {"for (int k = 0; k < 3; k++) if (i * 3 + k < N) HIT;", N},
        {"for (long j = i * 3; j < min(i * 3 + 3, N); j++) HIT;", N},
        {"for (int k = 0; k < 2; k++) if (blockIdx.x * blockDim.x * 2 + k * blockDim.x + threadIdx.x < N) "
         "HIT;",
         N},
        {"if (blockIdx.x * 256 + threadIdx.x < N) HIT;", N},
        {"FIXED if (blockIdx.x * 64 + threadIdx.x < N) HIT;", N},
        {"if (i < W && y < H) HIT;", H * W},
        {"if (i < 3 && y < N) HIT;", 3 * N},
        {"if (y < N) HIT;", N},
        {"if (i < W && y < H && globalIdx.z < 9) HIT;", 9 * H * W},
        {"if (FLAT(x) < W && FLAT(y) < H) HIT;", H * W},
        {"if (i <= y && y < W) HIT;", W * (W + 1) / 2},
        {"if (i >= W) return; assert(a[i] == 0); if (y < H) HIT;", H * W},
        {"if (threadIdx.x < n) HIT;", SIGNED},
        {"if (threadIdx.x < W && threadIdx.y < 3) HIT;", 3 * W},
        {"for (int j = threadIdx.x; j < N; j += blockDim.x) HIT;", N},
        {"if (blockIdx.x < H && threadIdx.x < u) HIT;", H * UNSIGNED},
        {"if (blockIdx.x >= H) return; for (int j = threadIdx.x; j < N; j += blockDim.x) HIT;", H * N},
        {"if (blockIdx.x >= H) return; int sum = 0; for (int j = threadIdx.x; j < N; j += blockDim.x) "
         "sum += 1 + a[j]; sum = block_sum(sum); if (threadIdx.x == 0) atomic_add(&o[0], sum);",
         H * N},
        {"[shared] int t[blockDim.x]; t[threadIdx.x] = 1; sync_threads(); if (i < N) atomic_add(&o[0], "
         "t[blockDim.x - 1]);",
         N},
        {"int sum = block_sum((int)(i < N)); if (threadIdx.x == 0 && i < N) atomic_add(&o[0], sum);", N},
        {"o[0] += 1;", 1},
        {"if (blockIdx.x < 1) o[blockIdx.x] += 1;", 1},
        {"if (i < 1 && blockIdx.y < 2) o[i + blockIdx.y] += 1;", 1},
        {"if (i < W && blockIdx.y < H) HIT;", H * W},
        {"if (FLAT(x) < W && FLAT(y) < H && blockIdx.z < 3) HIT;", 3 * H * W},
        {"int sum = block_sum((int)(i < N)); if (i < N && !threadIdx.x && blockIdx.y < H) atomic_add(&o[0], "
         "sum);",
         H * N},
        {"[shared] int t[N]; if (threadIdx.x < W) t[threadIdx.x] = 1 + a[threadIdx.x]; sync_threads();"
         "if (i < N) atomic_add(&o[0], t[i % W]);",
         N},
        {"[shared] int t[16][17]; t[threadIdx.y][threadIdx.x] = 1; sync_threads();"
         "if (i < W && y < H) atomic_add(&o[0], t[threadIdx.x][threadIdx.y]);",
         H * W},
        {"[shared] int t[256]; t[threadIdx.y * 16 + threadIdx.x] = 1; sync_threads();"
         "if (i < W && y < H) atomic_add(&o[0], t[threadIdx.x * 16 + threadIdx.y]);",
         H * W},
        {"[shared] int t[1024]; t[threadIdx.x] = 1; sync_threads();"
         "if (i < N) atomic_add(&o[0], t[blockDim.x - 1 - threadIdx.x]);",
         N},
        {"[shared] int t[258]; if (i < 1000) t[threadIdx.x] = 1 + a[i]; sync_threads();"
         "if (i < 998) atomic_add(&o[0], t[threadIdx.x]);",
         998},
    };
    cases_expect(cases, COUNT_OF(cases), AUTO);
}

Test(guards, nothing_is_guessed) {
    static const Case cases[] = {
        {"HIT;", ASKS_THREADS},
        {"o[i] = 1;", ASKS_THREADS},
        {"if (i < N) atomic_add(&o[1], 1); HIT;", ASKS_THREADS},
        {"if (i > N) HIT;", ASKS_THREADS},
        {"if (i < N || n > 0) HIT;", ASKS_THREADS},
        {"if (i != N) HIT;", ASKS_THREADS},
        {"if (i % N < 5) HIT;", ASKS_THREADS},
        {"if (i < a[0]) HIT;", ASKS_THREADS},
        {"if (i * i < N) HIT;", ASKS_THREADS},
        {"if (i * -n < N) HIT;", ASKS_THREADS},
        {"if (i / -n < N) HIT;", ASKS_THREADS},
        {"if ((uint8_t)i < 5) HIT;", ASKS_THREADS},
        {"if (i * -n >= z) HIT;", ASKS_THREADS},
        {"if ((unsigned)(i * -n) >= N) HIT;", ASKS_THREADS},
        {"if ((i + z) / -n + z <= 700) HIT;", ASKS_THREADS},
        {"if (z - i > 5) HIT;", ASKS_THREADS},
        {"if (i < z - 601) HIT;", ASKS_THREADS},
        {"if (i <= INT64_MAX - 700 + n) HIT;", ASKS_THREADS},
        {"if (i < globalDim.x / 2) HIT;", ASKS_THREADS},
        {"s.rows += a[0]; far_set(&s.rows); if (i < s.rows) HIT;", ASKS_THREADS},
        {"if (y * W + i < H * W) HIT;", ASKS_THREADS},
        {"if (i < W) atomic_add(&o[0], m[y][i]);", ASKS_THREADS},
        {"for (long j = i; j < N; j += 64) HIT;", ASKS_THREADS},
        {"for (long j = i; j < N; j += blockDim.x) HIT;", ASKS_THREADS},
        {"for (long k = 0; k < 9; k++) if (i - 100 * k < N) HIT;", ASKS_THREADS},
        {"if (i < N) goto inner; for (int k = 0; k < n; k++) { inner: HIT; if (a[0] == 0) break; }",
         ASKS_THREADS},
        {"int sum = block_sum((int)(i < N)); if (threadIdx.x == 0) atomic_add(&o[0], sum);", ASKS_THREADS},
        {"if (blockIdx.x < H) HIT;", ASKS_BLOCK},
        {"o[threadIdx.x] = 1;", ASKS_BLOCK},
        {"if (blockIdx.x * 64 + threadIdx.x < N) HIT;", ASKS_BLOCK},
        {"for (int j = threadIdx.x; j < N; j += 32) HIT;", ASKS_BLOCK},
        {"int sum = block_sum(threadIdx.x < N ? a[threadIdx.x] + 1 : 0); if (i == 0) o[0] = sum;",
         ASKS_BLOCK},
        {"int sum = block_sum(i < N ? a[i] + 1 : 0); if (i == 0) o[0] = sum;", ASKS_BLOCK},
        {"int sum = block_sum(i < N); if (i == 0) o[0] = sum;", ASKS_BLOCK},
        {"int sum = sync_threads_count(threadIdx.x < N); if (threadIdx.x == 0) o[0] = sum;", ASKS_BLOCK},
        {"int sum = block_sum(a[threadIdx.x] + 1); if (threadIdx.x == 0) o[0] = sum;", ASKS_BLOCK},
        {"int sum = block_sum(threadIdx.x < N ? a[threadIdx.x] : 0); if (i < N) atomic_add(&o[0], sum);",
         ASKS_BLOCK},
        {"[shared] int t[N]; if (threadIdx.x < n) t[threadIdx.x] = 1; sync_threads();"
         "if (i < N) atomic_add(&o[0], t[i % n]);",
         ASKS_BLOCK},
        {"[shared] int t[1024]; t[threadIdx.y * 32 + threadIdx.x] = 1; sync_threads();"
         "if (i < W && y < H) atomic_add(&o[0], t[threadIdx.y * 32 + 31]);",
         ASKS_BLOCK},
        {"[shared] int t[N]; for (int j = threadIdx.x; j < N; j += 512) t[j] = 1; sync_threads();"
         "if (i < N) atomic_add(&o[0], t[i]);",
         ASKS_BLOCK},
        {"[shared] int t[512]; t[threadIdx.x] = 1; sync_threads();"
         "if (i < N) atomic_add(&o[0], t[511 - threadIdx.x]);",
         ASKS_BLOCK},
        {"[shared] int t[32][33]; if (i < W && y < H) t[threadIdx.y][threadIdx.x] = 1; sync_threads();"
         "if (i < W && y < H) atomic_add(&o[0], t[threadIdx.y][31]);",
         ASKS_BLOCK},
        {"[shared] int t[2]; if (i < 2) t[i] = 0; sync_threads(); if (i < N) atomic_add(&t[a[i]], 1);"
         "sync_threads(); if (i < 2) o[i] = t[i];",
         ASKS_BLOCK},
    };
    cases_expect(cases, COUNT_OF(cases), AUTO);
}

// A block for each of H rows: each thread counts its share of N, and the block adds the shares up.
#define ROW                                                                                                  \
    "if (blockIdx.x >= H) return; int x = threadIdx.x, v = 0; for (int j = x; j < N; j += blockDim.x) v++;"
#define FILL(length) ROW "[shared] int t[" #length "]; t[x] = v; sync_threads();"
#define TREE(from) "for (int d = " #from "; d > 0; d >>= 1) { if (x < d) t[x] += t[x + d]; sync_threads(); }"
#define RISING_TREE(test)                                                                                    \
    "for (int d = 1; d " test "; d *= 2) { if (x % (2 * d) == 0) t[x] += t[x + d]; sync_threads(); }"
#define HALVE(half) "if (x < " #half ") t[x] += t[x + " #half "]; sync_threads();"
#define STEP(d) "if (x % (2 * " #d ") == 0) t[x] += t[x + " #d "]; sync_threads();"
#define BY_WARP ROW "[shared] int t[32]; v = warp_sum(v); if (x % 32 == 0) t[x / 32] = v; sync_threads();"
#define FIRST(value) "if (x == 0) atomic_add(&o[0], " #value ");"
#define LEVELS(loop, d) "for (" loop ") { if (x < " d ") t[x] += t[x + " d "]; sync_threads(); }"
#define BY_FOURS(from)                                                                                       \
    "for (int d = " #from "; d; d /= 4) { if (x < d) t[x] += t[x + d] + t[x + 2 * d] + t[x + 3 * d];"        \
    "sync_threads(); }"
#define MIRROR(count)                                                                                        \
    "for (int c = " #count "; c > 1; c /= 2) { if (x < c / 2) t[x] += t[c - 1 - x]; sync_threads(); }"
#define PAIRS(from)                                                                                          \
    "for (int d = " #from "; d; d /= 2) { if (x < d) v = t[2 * x] + t[2 * x + 1]; sync_threads();"           \
    "if (x < d) t[x] = v; sync_threads(); }"
#define SCAN(count)                                                                                          \
    "for (int d = 1; d < " #count "; d *= 2) { v = x >= d ? t[x - d] : 0; sync_threads(); t[x] += v;"        \
    "sync_threads(); }"
#define SUM(loop) "v = 0; if (x == 0) for (" loop ") v += t[k];" FIRST(v)
#define WALK(loop, cell) "v = 0; int *q; if (x == 0) for (" loop ") v += " cell ";" FIRST(v)
#define SERIAL(count) SUM("int k = 0; k < " #count "; k++")

Test(guards, constants_may_agree_with_the_default_block) {
    static const Case cases[] = {
        {FILL(256) TREE(128) FIRST(t[0]), H * N},
        {FILL(blockDim.x) TREE(128) FIRST(t[0]), H * N},
        {FILL(1024) TREE(blockDim.x / 2) FIRST(t[0]), H * N},
        {FILL(256) RISING_TREE("< 256") FIRST(t[0]), H * N},
        {FILL(256) RISING_TREE("<= 128") FIRST(t[0]), H * N},
        {FILL(1024) RISING_TREE("< blockDim.x") FIRST(t[0]), H * N},
        {FILL(256) HALVE(128) HALVE(64) TREE(32) FIRST(t[0]), H * N},
        {FILL(1024) "if (blockDim.x >= 512) {" HALVE(256) "}" TREE(128) FIRST(t[0]), H * N},
        {FILL(256) LEVELS("int c = 256; c > 1; c /= 2", "c / 2") FIRST(t[0]), H * N},
        {FILL(256) LEVELS("int k = 7; k >= 0; k--", "(1 << k)") FIRST(t[0]), H * N},
        {FILL(256) LEVELS("int k = 1; k <= 8; k++", "(256 >> k)") FIRST(t[0]), H * N},
        {FILL(256) MIRROR(256) FIRST(t[0]), H * N},
        {FILL(256) PAIRS(128) FIRST(t[0]), H * N},
        {FILL(256) SCAN(blockDim.x) FIRST(t[255]), H * N},
        {FILL(256) BY_FOURS(64) FIRST(t[0]), H * N},
        {FILL(256) SUM("int k = 255; k >= 0; k--"), H * N},
        {FILL(256) SUM("int k = 0; k != 256; k++"), H * N},
        {FILL(256) SERIAL(256), H * N},
        {FILL(256) WALK("q = t; q < t + 256; q++", "*q"), H * N},
        {FILL(256) WALK("q = t; q != t + 256;", "*q++"), H * N},
        {FILL(256) WALK("q = t; q <= &t[255]; q++", "*q"), H * N},
        {FILL(256) WALK("q = t + 256; q > t;", "*--q"), H * N},
        {FILL(256) WALK("int k = (q = t, 0); k < 256; k++", "*q++"), H * N},
        {FILL(256) WALK("int k = (q = t, 256); k > 0; k--", "*q++"), H * N},
        {FILL(256) WALK("int k = (q = t, 255); k >= 0; k--", "*q++"), H * N},
        {FILL(256) WALK("q = t; q < t + 256; q += 2", "q[0] + q[1]"), H * N},
        {FILL(512) WALK("q = t; q < t + blockDim.x; q++", "*q"), H * N},
        {FILL(512) SERIAL(blockDim.x), H * N},
        {FILL(256) HALVE(128) HALVE(64) HALVE(32) "if (x >= 32) return; v = warp_sum(t[x]);" FIRST(v), H * N},
        {BY_WARP SERIAL(8), H * N},
        {BY_WARP FIRST(t[0] + t[1] + t[2] + t[3] + t[4] + t[5] + t[6] + t[7]), H * N},
        {FILL(256) TREE(H + 91) FIRST(t[0]), H * N},
        {FILL(256) STEP(1) STEP(2) STEP(4) STEP(8) STEP(16) STEP(32) STEP(64) STEP(128) FIRST(t[0]), H * N},
        {FILL(256) "if (x < 128) { int *own = t + x; own[0] += own[128]; } sync_threads();" TREE(64)
             FIRST(t[0]),
         H * N},
        {ROW "[shared] int both[512]; int *t = both + 256; both[x] = t[x] = v; sync_threads();" TREE(128)
             FIRST(t[0]),
         H * N},
        {ROW "[shared] int t[2][256]; t[0][x] = t[1][x] = v; sync_threads(); for (int d = 128; d; d /= 2) {"
             "if (x < d) t[0][x] += t[0][x + d], t[1][x] += t[1][x + d]; sync_threads(); }" FIRST(t[1][0]),
         H * N},
        {BY_WARP "v = warp_sum(x < blockDim.x / 32 ? t[x % 32] : 0);" FIRST(v), H * N},
        {BY_WARP "int lane = x & 31; if (x / 32 == 0) v = warp_sum(lane < 8 ? t[lane] : 0);" FIRST(v), H * N},
        {"int v = warp_sum((int)(i < N)); if (i < N && threadIdx.x % 32 == 0) atomic_add(&o[0], v);", N},
        {"int v = warp_sum(1); if (i < 64 && threadIdx.x % 32 == 0) o[i / 32] = v;", 32},
        {"int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32, v = warp_sum(1);"
         "if (row < 2 && threadIdx.x % 32 == 0) o[row] = v;",
         32},
        {"int v = block_sum((int)(i < N)); if (threadIdx.x == 0 && blockIdx.x < 4) atomic_add(&o[0], v);", N},
        {"[shared] int t[128]; if (i < W) t[threadIdx.x] = 1; if (i < W) atomic_add(&o[0], t[threadIdx.x]);",
         W},
        {"FIXED " FILL(64) TREE(32) FIRST(t[0]), H * N},
    };
    cases_expect(cases, COUNT_OF(cases), AUTO);
}

// Each of N threads has a result of its own, from the ones that its block has staged.
#define STAGE(length) "int x = threadIdx.x; [shared] int t[" #length "]; t[x] = 1; sync_threads();"
#define EACH(value) "if (i < N) atomic_add(&o[0], " #value ");"

Test(guards, stencils_and_tables_imply_no_block) {
    static const Case cases[] = {
        {STAGE(256) EACH(t[0]), N},
        {STAGE(296) "if (x < 40) t[256 + x] = 1; sync_threads();" EACH(t[x] + t[x + 40]), 2 * N},
        {STAGE(256) EACH(x >= 32 ? t[x - 32] : 1), N},
        {STAGE(256) "int v = 0; for (int d = 1; d < 8; d *= 2) v += x >= d ? t[x - d] : 1;" EACH(v), 3 * N},
        {STAGE(256) "for (int d = 16; d; d /= 2) { if (x % 32 < d) t[x] += t[x + d]; sync_threads(); }" EACH(
             x % 32 ? 0 : t[x]),
         1024},
        {STAGE(256) "int k = i < N ? a[i] : 0;" EACH(k < 100 ? t[k] : 0), N},
        {STAGE(256) "if (i >= N) return; int k = a[i];" EACH(k < 100 ? t[k] : 0), N},
    };
    cases_expect(cases, COUNT_OF(cases), AUTO);
}

// Each gives its hits in the block that it was written for.
Test(guards, constants_that_imply_another_block_ask_for_it) {
    static const struct {
        const char *body;
        int64_t block;
        long hits;
    } kernels[] = {
        {FILL(128) TREE(64) FIRST(t[0]), 128, H * N},
        {FILL(256) TREE(64) FIRST(t[0]), 128, H * N},
        {FILL(512) TREE(256) FIRST(t[0]), 512, H * N},
        {FILL(blockDim.x) TREE(64) FIRST(t[0]), 128, H * N},
        {FILL(blockDim.x) HALVE(256) TREE(128) FIRST(t[0]), 512, H * N},
        {FILL(128) TREE(blockDim.x / 2) FIRST(t[0]), 128, H * N},
        {FILL(256) RISING_TREE("< 128") FIRST(t[0]), 128, H * N},
        {FILL(1024) RISING_TREE("<= 256") FIRST(t[0]), 512, H * N},
        {FILL(384) "if (x < 128) t[x] += t[x + 128] + t[x + 256]; sync_threads();" TREE(64) FIRST(t[0]), 384,
         H * N},
        {FILL(256) "if (x < 64) { int *own = t + x; own[0] += own[64]; } sync_threads();" TREE(32)
             FIRST(t[0]),
         128, H * N},
        {FILL(256) LEVELS("int c = 128; c > 1; c /= 2", "c / 2") FIRST(t[0]), 128, H * N},
        {FILL(256) LEVELS("int k = 5; k >= 0; k--", "(1 << k)") FIRST(t[0]), 64, H * N},
        {FILL(256) LEVELS("int k = 1; k <= 7; k++", "(128 >> k)") FIRST(t[0]), 128, H * N},
        {FILL(256) "for (int d = 1; d < 64; d += d) { if (x % (2 * d) == 0) t[x] += t[x + d]; "
                   "sync_threads(); }" FIRST(t[0]),
         64, H * N},
        {FILL(256) MIRROR(128) FIRST(t[0]), 128, H * N},
        {FILL(256) PAIRS(32) FIRST(t[0]), 64, H * N},
        {FILL(256) BY_FOURS(16) FIRST(t[0]), 64, H * N},
        {FILL(256) SUM("int k = 63; k >= 0; k--"), 64, H * N},
        {FILL(256) SUM("int k = 0; k != 64; k++"), 64, H * N},
        {STAGE(256) TREE(32) EACH(t[0] / 64), 64, N},
        {FILL(256) SERIAL(100), 100, H * N},
        {FILL(256) WALK("q = t; q < t + 64; q++", "*q"), 64, H * N},
        {FILL(256) WALK("q = t; q != t + 64;", "*q++"), 64, H * N},
        {FILL(256) WALK("q = t; q <= &t[63]; q++", "*q"), 64, H * N},
        {FILL(256) WALK("q = t + 64; q > t;", "*--q"), 64, H * N},
        {FILL(256) WALK("int k = (q = t, 0); k < 64; k++", "*q++"), 64, H * N},
        {FILL(256) WALK("int k = (q = t, 64); k > 0; k--", "*q++"), 64, H * N},
        {FILL(256) WALK("int k = (q = t, 63); k >= 0; k--", "*q++"), 64, H * N},
        {FILL(256) WALK("q = t; q < t + 64; q += 2", "q[0] + q[1]"), 64, H * N},
        {FILL(256) SCAN(64) FIRST(t[63]), 64, H * N},
        {FILL(256) SCAN(blockDim.x) FIRST(t[63]), 64, H * N},
        {FILL(512) SCAN(blockDim.x) FIRST(t[511]), 512, H * N},
        {BY_WARP SERIAL(4), 128, H * N},
        {BY_WARP FIRST(t[0] + t[1] + t[2]), 96, H * N},
        {FILL(256) TREE(H - 5) FIRST(t[0]), 64, H * N},
        {FILL(256) STEP(1) STEP(2) STEP(4) STEP(8) STEP(16) STEP(32) FIRST(t[0]), 64, H * N},
        {ROW "[shared] int all; v = warp_sum(v); if (x == 0) all = v; sync_threads();" FIRST(all), 32, H * N},
        {BY_WARP "v = warp_sum(x < 16 ? t[x % 32] : 0);" FIRST(v), 512, H * N},
        {BY_WARP "int lane = x & 31; if (x / 32 == 0) v = warp_sum(lane < 2 ? t[lane] : 0);" FIRST(v), 64,
         H * N},
        {ROW "v = warp_sum(v);" FIRST(v), 32, H * N},
        {ROW "for (int d = 16; d; d /= 2) v += warp_shuffle_down(~0u, v, d);" FIRST(v), 32, H * N},
        {FILL(256) "v = warp_sum(t[x]);" FIRST(v), 32, H * N},
        {ROW "v = warp_sum(v); for (int j = x; j < 1; j += blockDim.x) if (!blockIdx.x) o[j] = v;", 32, N},
        {"int v = warp_sum(1); if (i < 64 && threadIdx.x % 32 == 0) o[blockIdx.x] = v;", 32, 32},
        {"int v = block_sum((int)(i < N)); if (threadIdx.x == 0 && blockIdx.x < 2) atomic_add(&o[0], v);",
         512, N},
        {"[shared] int t[8][8]; t[threadIdx.y][threadIdx.x] = 1; sync_threads();"
         "if (i < W && y < H) atomic_add(&o[0], t[threadIdx.y][0]);",
         8, H * W},
    };
    Case cases[COUNT_OF(kernels)];
    for (size_t i = 0; i < COUNT_OF(kernels); i++) cases[i] = (Case){.body = kernels[i].body};
    kcc_module *module = cases_compile(cases, COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        kcc_config named = KCC_CONFIG(.threads = {KCC_AUTO}, .block = {kernels[i].block});
        cr_expect_eq(hits_count(module, i, AUTO, N, 0), ASKS_BLOCK, "%s", kernels[i].body);
        cr_expect_eq(hits_count(module, i, named, N, 0), kernels[i].hits, "%s: %s", kernels[i].body,
                     kcc_last_error());
    }
}

static const char *limit_write(Random *random) {
    return random_of(random, const char *, "N", "H", "W", "n", "u", "z", "s.rows", "3", "700", "(n - 650)",
                     "(H - W)");
}

// No index passes 2^31, so nothing overflows. Unsigned values do wrap below zero.
static const char *index_write(Random *random, int depth) {
    if (!depth) return random_of(random, const char *, "i", "i", "(int)i", "FLAT(x)", "(int)FLAT(x)");
    const char *inner = index_write(random, depth - 1), *limit = limit_write(random);
    switch (random_between(random, 0, 9)) {
    case 0: return test_format("(%s + %s)", inner, limit);
    case 1: return test_format("(%s - %s)", inner, limit);
    case 2: return test_format("(%s - %s)", limit, inner);
    case 3:
        return test_format("(%s * %s)", inner,
                           random_of(random, const char *, "2", "3", "-1", "(H - 40)", "(W - 47)"));
    case 4:
        return test_format("(%s / %s)", inner,
                           random_of(random, const char *, "2", "3", "(W - 47)", "(H - 40)"));
    case 5:
        return test_format("(%s %s)", inner,
                           random_of(random, const char *, ">> 1", "% 7", "& 15", "& ~7", "+ k", "+ i % 3"));
    case 6:
        return test_format("%s((long)%s, (long)%s)", random_chance(random, 50) ? "min" : "max", inner, limit);
    case 7:
        return test_format("(%s)%s", random_of(random, const char *, "int", "unsigned", "long", "size_t"),
                           inner);
    case 8: return test_format("(i < %s ? %s : %s)", limit, inner, limit_write(random));
    default: return inner;
    }
}

static const char *guard_write(Random *random, int depth) {
    if (depth && random_chance(random, 50)) {
        const char *left = guard_write(random, depth - 1), *right = guard_write(random, depth - 1);
        return test_format("(%s %s %s)", left, random_of(random, const char *, "&&", "&&", "&", "||", "|"),
                           right);
    }
    const char *index = index_write(random, (int)random_between(random, 0, 3)), *limit = limit_write(random);
    const char *test = test_format("(%s %s %s)", index,
                                   random_of(random, const char *, "<", "<", "<=", "==", ">", ">="), limit);
    return random_chance(random, 20) ? test_format("!%s", test) : test;
}

Test(guards, far_more_threads_do_no_more) {
    enum { COUNT = 120, FAR = 1 << 17 };
    Random random = {1};
    Case cases[COUNT];
    for (int i = 0; i < COUNT; i++)
        cases[i] = (Case){
            .body = test_format("for (int k = 0; k < H - 35; k++) if (%s) HIT;", guard_write(&random, 2))};
    kcc_module *module = cases_compile(cases, COUNT);
    int decided = 0;
    for (size_t i = 0; i < COUNT; i++) {
        long hits = hits_count(module, i, AUTO, N, SIGNED);
        if (hits == ASKS_THREADS) continue;
        cr_expect_eq(hits, hits_count(module, i, KCC_CONFIG(.threads = {FAR}), N, SIGNED), "%s: %ld",
                     cases[i].body, hits);
        decided++;
    }
    cr_assert_gt(decided, COUNT / 4);
}

Test(guards, a_launch_may_name_the_rest) {
    static const Case cases[] = {{.body = "if (blockIdx.x < H) HIT;"},
                                 {.body = "if (i < W) atomic_add(&o[0], 1 + m[y][i]);"},
                                 {.body = "if (i < n) HIT;"},
                                 {.body = "if (i < W) atomic_add(&o[0], 1 + m[blockIdx.y][i]);"}};
    kcc_module *module = cases_compile(cases, COUNT_OF(cases));
    cr_assert_eq(hits_count(module, 3, KCC_CONFIG(.threads = {KCC_AUTO, H}), N, 0), (long)H * W);
    cr_assert_eq(hits_count(module, 0, KCC_CONFIG(.threads = {KCC_AUTO}, .block = {7}), N, 0), 7L * H);
    cr_assert_eq(hits_count(module, 1, KCC_CONFIG(.threads = {KCC_AUTO, H}), N, 0), (long)H * W);
    cr_assert_eq(hits_count(module, 2, AUTO, N, 0), 0);
    cr_assert_eq(hits_count(module, 2, AUTO, N, -5), 0);
    cr_assert_eq(hits_count(module, 2, AUTO, N, 100003), 100003);
    cr_assert_lt(hits_count(module, 2, KCC_CONFIG(.grid = {KCC_AUTO}), N, 1), 0);
    assert_contains(kcc_last_error(), "KCC_AUTO is for .threads");
}

Test(guards, independent_threads_run_as_counted) {
    static const Case cases[] = {
        {.body = "HIT;"},
        {.body = "atomic_add(&o[0], FLAT(x) + FLAT(y) + 1 != 0);"},
        {.body = "if (i < 5000) HIT;"},
        {.body = "if (i < N) atomic_add(&o[1], 1); HIT;"},
    };
    static const int64_t counts[][3] = {{1},     {3},      {257},    {1000},    {1031},    {5, 3},
                                        {17, 1}, {37, 41}, {300, 7}, {3, 5, 7}, {1, 1, 67}};
    kcc_module *module = cases_compile(cases, COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t j = 0; j < COUNT_OF(counts); j++) {
            const int64_t *count = counts[j];
            long hits = hits_count(module, i, (kcc_config){.threads = {count[0], count[1], count[2]}}, N, 0);
            cr_expect_eq(hits, count[0] * (count[1] ? count[1] : 1) * (count[2] ? count[2] : 1),
                         "%s: %ld of count %zu", cases[i].body, hits, j);
        }
    cr_assert_eq(hits_count(module, 0, KCC_CONFIG(.threads = {2048, 67}), N, 0), 2048L * 67);
    cr_assert_eq(hits_count(module, 2, KCC_CONFIG(.threads = {5003, 67}), N, 0), 5000L * 67);
    cr_assert_eq(hits_count(module, 0, KCC_CONFIG(.threads = {100003}), N, 0), ASKS_BLOCK);
    cr_assert_eq(hits_count(module, 0, KCC_CONFIG(.threads = {100003}, .block = {256}), N, 0), 100096);
}

Test(guards, threads_that_cooperate_come_in_whole_blocks) {
    static const Case cases[] = {
        {"[shared] int t[256]; t[threadIdx.x] = 1; sync_threads(); if (i == 0) for (int j = 0; j < 256; j++) "
         "o[0] += t[j];",
         256},
        {"int sum = block_sum(1); if (i == 0) o[0] = sum;", 256},
        {"unsigned lanes = warp_ballot(~0u, true); if (i == 0) o[0] = __builtin_popcount(lanes);", 32},
        {"FIXED HIT;", 64},
        {"sync_threads(); HIT;", 5},
        {"atomic_add(&o[threadIdx.x / 5], 1);", 5},
        {"if (i < a[0] + 100) HIT;", 5},
    };
    cases_expect(cases, COUNT_OF(cases), KCC_CONFIG(.threads = {5}));
}

Test(guards, zero_is_no_work_and_no_count_is_an_error) {
    static const Case cases[] = {{.body = "HIT;"},
                                 {.body = "if (i < W) atomic_add(&o[0], 1 + m[y][i]);"},
                                 {.body = "if (i < n) HIT;"},
                                 {.body = "if (i < W) atomic_add(&o[0], n ? m[y][i] : 1);"}};
    kcc_module *module = cases_compile(cases, COUNT_OF(cases));
    int64_t none = 0;
    const kcc_config empty[] = {
        KCC_CONFIG(.threads = {none}),
        KCC_CONFIG(.threads = {4, none}),
        KCC_CONFIG(.threads = {none, 4}),
        KCC_CONFIG(.threads = {0}),
        KCC_CONFIG(.threads = {4, 0, 4}),
        KCC_CONFIG(.threads = {4, 4, none}, .stream = NULL),
        KCC_CONFIG(.stream = NULL, .shared_bytes = 0, .cooperative = false, .block = {2, 2, 2},
                   .grid = {4, 4, none}),
        KCC_CONFIG(.grid = {none}),
        KCC_CONFIG(.threads[1] = none, .threads[0] = 4),
        KCC_CONFIG({4, none}, .stream = NULL),
        KCC_CONFIG(.threads = {4, .5 * none}),
        {.grid = {4, KCC_EMPTY}},
    };
    for (size_t i = 0; i < COUNT_OF(empty); i++)
        cr_expect_eq(hits_count(module, 0, empty[i], N, 0), 0, "config %zu", i);
    const kcc_config four[] = {
        KCC_CONFIG(.threads = {4}, .stream = NULL, .shared_bytes = 0),
        KCC_CONFIG(.threads =
                       {
                           4,
                       }),
        KCC_CONFIG(.threads = {strtol("4", NULL, 10)}, .block = {2, 0}),
        KCC_CONFIG(.threads = {4}, .grid = {0}),
        KCC_CONFIG(.threads = {0}, .grid = {2}, .block = {2}),
        KCC_CONFIG(.grid = {2}, {2}, .stream = NULL),
        {.threads = {4, 0}},
        KCC_CONFIG(.threads = {4, 0}),
        KCC_CONFIG(.grid = {2, 0, 0}, .block = {2}),
        KCC_CONFIG(.threads = {(int[]){4, 5}[none]}),
    };
    for (size_t i = 0; i < COUNT_OF(four); i++)
        cr_expect_eq(hits_count(module, 0, four[i], N, 0), 4, "config %zu", i);

    cr_assert_eq(hits_count(module, 0, KCC_CONFIG(.block = {32}), N, 0), ASKS_THREADS);
    cr_assert_eq(hits_count(module, 2, (kcc_config){0}, N, 1), ASKS_THREADS);
    // In a plain struct, a zero is no work where the arguments agree.
    cr_assert_eq(hits_count(module, 2, (kcc_config){.threads = {none}}, N, 0), 0);
    cr_assert_eq(hits_count(module, 0, (kcc_config){.threads = {none}}, 0, 0), 0);
    cr_assert_eq(hits_count(module, 1, KCC_CONFIG(.threads = {W, none}), 0, 0), 0);
    cr_assert_eq(hits_count(module, 1, KCC_CONFIG(.threads = {W, 0}), 0, 0), 0);
    cr_assert_eq(hits_count(module, 1, (kcc_config){.threads = {W, none}}, 0, 0), 0);
    cr_assert_eq(hits_count(module, 1, (kcc_config){.grid = {1, none}}, 0, 0), 0);
    cr_assert_eq(hits_count(module, 3, (kcc_config){.threads = {W}}, 0, 0), W);
    cr_assert_eq(hits_count(module, 1, (kcc_config){.threads = {W}}, N, 0), W);
    kcc_kernel *rows =
        test_kernel(test_module("[kernel] void k(int m[][8]) { m[blockIdx.y][threadIdx.x] = 1; }"), "k");
    assert_ok(kcc_launch(rows, ((kcc_config){.grid = {1, none}, .block = {8}}),
                         zeros(KCC_I32, KCC_SHAPE(none, 8))));
    assert_ok(kcc_sync(test_device()));
}

// Rows of `pitch` cells, of which a block of 16 by 16 fills and reads one.
Test(guards, the_order_of_parameters_does_not_choose_the_block) {
    static const char body[] =
        "[shared] int t[512]; t[threadIdx.y * pitch + threadIdx.x] = 1; sync_threads(); int v = 0;"
        "if (!threadIdx.x && !threadIdx.y && blockIdx.x < n && blockIdx.y < n) {"
        "for (int k = 0; k < 16; k++) v += t[k]; atomic_add(&o[0], v); }";
    kcc_module *module =
        test_module(test_format("[kernel] void first(int o[1], long pitch, long n) { %s }\n"
                                "[kernel] void second(int o[1], long n, long pitch) { %s }\n",
                                body, body));
    kcc_config config = KCC_CONFIG(.threads = {KCC_AUTO, KCC_AUTO});
    KCC_SCOPED(tensor) o = zeros(KCC_I32, KCC_SHAPE(1));
    assert_ok(kcc_launch(test_kernel(module, "second"), config, o, 1, 32));
    assert_ok(kcc_launch(test_kernel(module, "first"), config, o, 32, 1));
    int sum = 0;
    assert_ok(kcc_tensor_read(o, &sum, sizeof sum));
    cr_assert_eq(sum, 2 * 16);
}

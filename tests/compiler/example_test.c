// The launches that are guessed from a kernel's code.
#include "ir/text/text.h"
#include "ir/variant/example/example.h"
#include "tests/compiler/fixture.h"

#define X "int x = blockIdx.x * blockDim.x + threadIdx.x;"
#define XY X "int y = blockIdx.y * blockDim.y + threadIdx.y;"

// A line for each example of this kind: its threads, its block and its integers. `=` marks one that is known,
// and `/` is followed by what divides one that varies.
static const char *guessed(const char *source, ExampleKind kind) {
    CompilerResult result;
    CompilerRequest request = {.path = "k.kc", .text = source, .target = 90, .keep_ir = true};
    cr_assert_eq(test_compiler()->compile(&request, &result), COMPILER_OK, "%s", result.diagnostics);
    IrModule *module = ir_parse(&result.arena, result.ir, &(const char *){0});
    Examples examples =
        examples_guess(&result.arena, vec_last(&module->functions), result.manifest.kernels.items);
    Text text = {.arena = &result.arena};
    vec_each (example, &examples) {
        const ImageFacts *facts = &example->facts;
        const uint32_t *grid = facts->grid, *block = facts->block;
        if (example->kind != kind) continue;
        cr_assert(facts->grid_varies);
        text_format(&text, "%ux%ux%u in %ux%ux%u", grid[0] * block[0], grid[1] * block[1], grid[2] * block[2],
                    block[0], block[1], block[2]);
        for (const ImageSlotFact *slot = facts->slots; slot < facts->slots + facts->slot_count; slot++) {
            if (slot->known) text_format(&text, " =%ld", slot->value);
            if (slot->varies) text_format(&text, " %ld/%u", slot->value, slot->alignment);
        }
        text_add(&text, "\n");
    }
    const char *lines = test_format("%s", text_string(&text));
    arena_free(&result.arena);
    return lines;
}

#define assert_guessed(source, kind, expected)                                                               \
    do {                                                                                                     \
        const char *lines = guessed(source, kind);                                                           \
        cr_assert(strcmp(lines, expected) == 0, "expected\n%sbut got\n%s", expected, lines);                 \
    } while (0)

Test(example, counts_are_as_large_as_memory_and_time_allow) {
    assert_guessed("[kernel] void k(float *a, int n) {" X "if (x < n) a[x] = 1; }", EXAMPLE_ROUND,
                   "16777216x1x1 in 256x1x1 16777216/4\n");
    assert_guessed("[kernel] void k(float *a, int n) {" X
                   "for (int i = 0; x < n && i < n; i++) a[x * n + i] = 1; }",
                   EXAMPLE_RAGGED, "8192x1x1 in 256x1x1 8191/1\n");
    assert_guessed("[kernel] void k(float *a, int c, int n) {" X "if (x < c * n * n) a[x] = 1; }",
                   EXAMPLE_RAGGED, "16777216x1x1 in 256x1x1 255/1 255/1\n");
}

Test(example, a_limit_that_no_guard_shows_covers_the_threads) {
    assert_guessed("[kernel] void k(float *a, int n, int m, int seed) {" X
                   "if (x < n) a[x] = x < m ? seed : 0; }",
                   EXAMPLE_RAGGED, "16777216x1x1 in 256x1x1 16777215/1 16777215/1 15/1\n");
}

Test(example, strides_follow_from_the_extents) {
    static const char source[] = "[kernel] void k(uint8_t a[H][W][4], uint8_t b[H][W + 1]) {" XY
                                 "if (x < W && y < H) a[y][x][0] = b[y][x]; }";
    assert_guessed(source, EXAMPLE_RAGGED, "4096x4096x1 in 16x16x1 4095/1 16380/4 4095/1 =4 4096/1\n");
    assert_guessed(source, EXAMPLE_ROUND, "4096x4096x1 in 16x16x1 4096/16 16384/16 4096/16 =4 4097/1\n");
}

Test(example, rows_may_be_round_where_their_count_is_not) {
    static const char source[] = "[kernel] void k(float *a, int n, int length) {" X
                                 "if (x < n) for (int i = 0; i < length; i++) a[x * length + i] = 1; }";
    assert_guessed(source, EXAMPLE_ROUND_INSIDE, "131072x1x1 in 256x1x1 131071/1 1024/4\n");
    assert_guessed(source, EXAMPLE_FEW, "8192x1x1 in 256x1x1 8191/1 1023/1\n");
    assert_guessed(source, EXAMPLE_WINDOW, "");
}

static const char *windows(const char *loop) {
    char *lines = (char *)guessed(
        test_format("[kernel] void k(float *a, float *b, int n, int w) {" X "if (x < n) %s; }", loop),
        EXAMPLE_WINDOW);
    const char *values = "";
    for (const char *line; *(line = strsep(&lines, "\n"));)
        values = test_format("%s%s", values, strrchr(line, '='));
    return values;
}

Test(example, a_window_gets_common_widths_however_it_is_spelled) {
    cr_assert_str_eq(windows("for (int i = -w; i <= w; i++) a[x] += b[x + i]"), "=1=2=3");
    cr_assert_str_eq(windows("for (int i = x - w; i < x + w + 1; i++) a[x] += b[i]"), "=1=2=3");
    cr_assert_str_eq(windows("for (int i = 0; i < w; i++) a[x] += b[x + i]"), "=3=5=7");
    cr_assert_str_eq(windows("for (int i = -(w / 2); i <= w / 2; i++) a[x] += b[x + i]"), "=3=5=7");
    cr_assert_str_eq(windows("for (int j = 0; j < w; j++) for (int i = 0; i < w; i++) "
                             "a[x] += b[(x / 64 * w + j) * 1024 + x % 64 * w + i]"),
                     "=2=3");
}

Test(example, a_row_that_is_read_again_gets_common_lengths) {
    cr_assert_str_eq(
        windows(
            "for (int j = 0; j < 100; j++) for (int i = 0; i < w; i++) a[x] += b[x * w + i] * b[j * w + i]"),
        "=2=3=4=8=16=32");
    assert_contains(
        guessed("[kernel] void k(float a[N][D], float b[K][D]) {" X
                "for (int j = 0; x < N && j < K; j++) for (int i = 0; i < D; i++) a[x][i] += b[j][i]; }",
                EXAMPLE_WINDOW),
        " =8 =8 ");
}

Test(example, the_block_follows_the_kernels_hints) {
    static const char *const cases[][2] = {
        {"[kernel, block(64, 2)] void k(float *a) {" XY "a[y * 4096 + x] = 1; }", " in 64x2x1"},
        {"[kernel] void k(float *a) { a[blockIdx.x * 192 + threadIdx.x] = 1; }", " in 192x1x1"},
        {"[kernel] void k(float *a, int n) { for (int i = threadIdx.x; i < n; i += 64) a[i] = 1; }",
         "64x1x1 in 64x1x1"},
        {"[kernel] void k(float *a) { [shared] float t[512];" X
         "t[threadIdx.x] = a[x]; sync_threads(); a[x] = t[511 - threadIdx.x]; }",
         " in 512x1x1"},
        {"[kernel] void k(float *a, int n) {" X "if (x < n) a[blockIdx.y * n + x] = 1; }", " in 256x1x1"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(guessed(cases[i][0], EXAMPLE_RAGGED), cases[i][1]);
    assert_guessed(cases[0][0], EXAMPLE_BLOCK, "");
}

Test(example, a_tiles_side_is_the_blocks) {
    static const char source[] = "[kernel] void k(float a[N][N], int side) { [shared] float t[side][side];" XY
                                 "t[threadIdx.y][threadIdx.x] = 1; sync_threads();"
                                 "for (int i = 0; x < N && y < N && i < side; i++) a[y][x] += t[i][0]; }";
    assert_contains(guessed(source, EXAMPLE_RAGGED), " in 16x16x1 =16 ");
    assert_contains(guessed(source, EXAMPLE_BLOCK), " in 32x32x1 =32 ");
}

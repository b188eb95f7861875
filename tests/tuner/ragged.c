// A variant for any size is checked on one launch, and then serves others. Here it meets every short length
// and every alignment of rows, in memory that ends at a page which cannot be touched.
#include "tests/tuner/spy.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

TestSuite(ragged, .fini = spy_close, .timeout = 120);

enum { ROWS = 37, EXAMPLE_LENGTH = 131, MOST_LENGTH = 72, ROOM = 1 << 16, ALIGNMENT = 16 };
enum { GAP = 33 }; // between rows, since a variant admits no stride that is far shorter than its example's

typedef struct Sweep {
    const char *type, *body, *plan;
    kcc_type element;
    int block[2]; // with one row, each thread has a row of the data
} Sweep;

// The ends of an input and an output.
static char *ends[2];

static char *guarded_end_make(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, ROOM + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(start != MAP_FAILED && !mprotect(start + ROOM, page, PROT_NONE));
    return start + ROOM;
}

static kcc_config sweep_config(const Sweep *sweep, int length) {
    return sweep->block[1] == 1
               ? KCC_CONFIG(.threads = {ROWS}, .block = {sweep->block[0]})
               : KCC_CONFIG(.threads = {length, ROWS}, .block = {sweep->block[0], sweep->block[1]});
}

static void sweep_launch(const Sweep *sweep, kcc_kernel *kernel, int length, int pitch) {
    int64_t count = (ROWS - 1) * pitch + length;
    size_t bytes = ((size_t)count * kcc_type_size(sweep->element) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    kcc_tensor *tensors[2];
    for (uint32_t i = 0; i < 2; i++) {
        for (uint32_t at = 1; at <= ROOM; at++) ends[i][-(int64_t)at] = (char)((at + i) * 2654435761U >> 24);
        assert_ok(kcc_tensor_wrap(spy.device, sweep->element, KCC_SHAPE(count), NULL, ends[i] - bytes,
                                  &tensors[i]));
    }
    assert_ok(kcc_launch(kernel, sweep_config(sweep, length), tensors[0], tensors[1], length, ROWS, pitch));
    assert_ok(kcc_sync(spy.device));
    for (int i = 0; i < 2; i++) kcc_tensor_free(tensors[i]);
}

static void sweep_run(Sweep sweep) {
    static char expected[ROOM];
    setenv("KCC_DEVICE", "cpu", true);
    spy_open("auto");
    for (int i = 0; i < 2; i++) ends[i] = ends[i] ?: guarded_end_make();
    const char *source = test_format(
        "extern \"C\" __global__ void k(const %1$s *in, %1$s *out, int n, int h, int pitch) {\n"
        "    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
        "    unsigned sum = 0;\n%2$s\n}",
        sweep.type, sweep.body);
    kcc_config config = sweep_config(&sweep, EXAMPLE_LENGTH);
    int grid[2] = {1, 1};
    for (int axis = 0; axis < 2 && config.threads[axis]; axis++)
        grid[axis] = (int)((config.threads[axis] + sweep.block[axis] - 1) / sweep.block[axis]);
    const char *signature =
        test_format("grid %1$d %2$d 1 block %3$d %4$d 1 slots 5 *16,1 *16,2 =%5$d =%6$d =%5$d", grid[0],
                    grid[1], sweep.block[0], sweep.block[1], EXAMPLE_LENGTH, ROWS);
    kcc_kernel *general = spy_kernel(source), *planned = spy_planned(source, signature, sweep.plan);
    assert_ok(kcc_tuning_pin(general, KCC_GENERAL));
    sweep_launch(&sweep, planned, EXAMPLE_LENGTH, EXAMPLE_LENGTH);
    assert_variant(planned, sweep.plan);
    int served = 0;
    for (int length = 0; length < MOST_LENGTH; length++)
        for (int pitch = length + GAP; pitch < length + GAP + 3; pitch++) {
            sweep_launch(&sweep, general, length, pitch);
            memcpy(expected, ends[1] - ROOM, ROOM);
            sweep_launch(&sweep, planned, length, pitch);
            cr_assert(!memcmp(expected, ends[1] - ROOM, ROOM), "%s rows of %d, %d apart", sweep.type, length,
                      pitch);
            served += spy.last != KCC_GENERAL;
        }
    cr_assert_gt(served, 2 * MOST_LENGTH, "%s", explanation_of(planned));
}

Test(ragged, rows_are_realigned_and_peeled) {
    static const char body[] = "if (x >= h) return;\n"
                               "for (int i = 0; i < n; i++) sum = 3 * sum + in[x * pitch + i];\n"
                               "for (int i = 0; i < n; i++) out[x * pitch + i] = in[x * pitch + i] + sum;";
    static const char plan[] = "specialized, unroll 16, any size";
    sweep_run((Sweep){"unsigned char", body, plan, KCC_U8, {32, 1}});
    sweep_run((Sweep){"unsigned", body, plan, KCC_U32, {32, 1}});
    sweep_run((Sweep){"unsigned long", body, plan, KCC_U64, {32, 1}});
}

Test(ragged, searches_stop_where_they_did) {
    sweep_run((Sweep){"unsigned",
                      "if (x >= h) return;\n"
                      "for (int i = n - 1; i >= 0; i -= 2) {\n"
                      "    if (in[x * pitch + i] % 23 == 0) return;\n"
                      "    out[x * pitch + i] += ++sum;\n"
                      "}",
                      "specialized, unroll 8, any size",
                      KCC_U32,
                      {32, 1}});
}

Test(ragged, each_block_runs_once_with_the_borders_first) {
    sweep_run(
        (Sweep){"unsigned",
                "__shared__ unsigned kept[4][8];\n"
                "for (int i = 0; i < n; i += 8) {\n"
                "    int at = i + threadIdx.x;\n"
                "    kept[threadIdx.y][threadIdx.x] = y < h && at < n ? in[y * pitch + at] : blockIdx.x;\n"
                "    __syncthreads();\n"
                "    for (int j = 0; j < 8; j++) sum = 3 * sum + kept[threadIdx.y][j];\n"
                "    __syncthreads();\n"
                "}\n"
                "if (x < n && y > 0 && y < h) out[y * pitch + x] += sum + blockIdx.y * gridDim.x;",
                "tile 2x1, any size",
                KCC_U32,
                {8, 4}});
}

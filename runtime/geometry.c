// The grid, the block and the shared memory of a launch. The limits are CUDA's on every device, so that what
// runs on the cpu runs on a GPU.
#include "runtime/launch.h"

#include "image/rules.h"

#include <inttypes.h>
#include <string.h>

#define SIZE_FORMAT "%" PRId64 "x%" PRId64 "x%" PRId64

static const int64_t block_limits[] = {IMAGE_MAX_BLOCK_THREADS, IMAGE_MAX_BLOCK_THREADS,
                                       IMAGE_MAX_BLOCK_DEPTH};
static const int64_t grid_limits[] = {INT32_MAX, IMAGE_MAX_GRID_HEIGHT, IMAGE_MAX_GRID_HEIGHT};

static int size_rank(const int64_t size[3]) { return size[2] ? 3 : size[1] ? 2 : size[0] ? 1 : 0; }

// Makes the axes that are not used 1.
static kcc_status size_complete(const int64_t given[3], const char *name, int64_t size[3]) {
    if ((given[0] | given[1] | given[2]) < 0)
        return fail(KCC_ERROR_ARGUMENT, ".%s is negative: " SIZE_FORMAT, name, given[0], given[1], given[2]);
    size[0] = given[0];
    size[1] = given[1] || given[2] ? given[1] : 1;
    size[2] = given[2] ? given[2] : 1;
    return KCC_OK;
}

static void block_default(const ImageKernel *image, int rank, int64_t block[3]) {
    static const int64_t defaults[][3] = {{256, 1, 1}, {256, 1, 1}, {16, 16, 1}, {8, 8, 4}};
    memcpy(block, defaults[rank], sizeof *defaults);
    for (int axis = 2; image->max_threads && block[0] * block[1] * block[2] > image->max_threads;) {
        if (block[axis] == 1)
            axis--;
        else
            block[axis] /= 2;
    }
}

static kcc_status block_choose(const ImageKernel *image, const kcc_config *config, int rank,
                               int64_t block[3]) {
    int64_t fixed[] = {image->block[0], image->block[1] ? image->block[1] : 1,
                       image->block[2] ? image->block[2] : 1};
    if (size_rank(config->block))
        TRY(size_complete(config->block, "block", block));
    else if (fixed[0])
        memcpy(block, fixed, sizeof fixed);
    else
        block_default(image, rank, block);
    if (fixed[0] && memcmp(block, fixed, sizeof fixed) != 0)
        return fail(KCC_ERROR_ARGUMENT,
                    "the block is " SIZE_FORMAT ", but the kernel's [block] is " SIZE_FORMAT, block[0],
                    block[1], block[2], fixed[0], fixed[1], fixed[2]);
    return KCC_OK;
}

static kcc_status block_check(const Function *function, const int64_t block[3]) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        if (block[axis] < 1 || block[axis] > block_limits[axis])
            return fail(KCC_ERROR_ARGUMENT,
                        "the block is " SIZE_FORMAT ", but its %c must be from 1 to %" PRId64, block[0],
                        block[1], block[2], "xyz"[axis], block_limits[axis]);
    if (block[0] * block[1] * block[2] <= function->max_threads) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT,
                "the block is " SIZE_FORMAT ", but this kernel's blocks hold at most %u threads", block[0],
                block[1], block[2], function->max_threads);
}

__attribute__((flatten)) kcc_status launch_set_geometry(Launch *launch, const kcc_config *config) {
    bool has_grid = size_rank(config->grid);
    if (has_grid && size_rank(config->threads))
        return fail(KCC_ERROR_ARGUMENT, "give .threads or .grid, but not both");
    const int64_t *given = has_grid ? config->grid : config->threads;
    int64_t size[3], block[3];
    TRY(size_complete(given, has_grid ? "grid" : "threads", size));
    TRY(block_choose(launch->image, config, size_rank(given), block));
    TRY(block_check(launch->dispatch.function, block));
    bool is_empty = !size[0] || !size[1];

#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        int64_t blocks = is_empty                      ? 0
                         : has_grid || size[axis] == 1 ? size[axis]
                                                       : (size[axis] - 1) / block[axis] + 1;
        if (blocks > grid_limits[axis])
            return fail(KCC_ERROR_ARGUMENT, "the grid has %" PRId64 " blocks in %c, but the most is %" PRId64,
                        blocks, "xyz"[axis], grid_limits[axis]);
        launch->dispatch.grid[axis] = (uint32_t)blocks;
        launch->dispatch.block[axis] = (uint32_t)block[axis];
    }
    launch->dispatch.cooperative = config->cooperative || launch->image->waits_on_grid;
    launch->extra_shared = config->shared_bytes;
    return KCC_OK;
}

kcc_status launch_size_shared(Launch *launch) {
    const ImageKernel *image = launch->image;
    int64_t sized = image->expressions.count ? launch->values[image->sized_shared] : 0;
    size_t room = launch->dispatch.function->max_sized_shared,
           limit = launch->instance->unit->object.device->info.max_shared_bytes;
    if (sized < 0) return fail(KCC_ERROR_ARGUMENT, "a shared array has a negative or an enormous extent");
    if ((size_t)sized > room || launch->extra_shared > room - (size_t)sized)
        return fail(KCC_ERROR_ARGUMENT, "a block needs %.0f bytes of shared memory, but the device has %zu",
                    (double)(limit - room) + (double)sized + (double)launch->extra_shared, limit);
    launch->dispatch.sized_shared = (uint32_t)((size_t)sized + launch->extra_shared);
    return KCC_OK;
}

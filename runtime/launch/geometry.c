// The grid, the block and the shared memory of a launch. The limits are CUDA's on every device, so that what
// runs on the cpu runs on a GPU.
#include "runtime/launch/launch.h"

#include "image/rules.h"

#include <inttypes.h>
#include <string.h>

#define SIZE_FORMAT "%" PRId64 "x%" PRId64 "x%" PRId64

static const int64_t block_limits[] = {IMAGE_MAX_BLOCK_THREADS, IMAGE_MAX_BLOCK_THREADS,
                                       IMAGE_MAX_BLOCK_DEPTH};
static const int64_t grid_limits[] = {INT32_MAX, IMAGE_MAX_GRID_HEIGHT, IMAGE_MAX_GRID_HEIGHT};

static int size_rank(const int64_t size[3]) { return size[2] ? 3 : size[1] ? 2 : size[0] ? 1 : 0; }

static bool size_has(const int64_t size[3], int64_t count) {
    return size[0] == count || size[1] == count || size[2] == count;
}

static bool size_is_blank(const int64_t size[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (size[axis] && size[axis] != KCC_EMPTY) return false;
    return true;
}

// Fills in the axes that `given` leaves out: with KCC_AUTO if another axis has it, and otherwise with 1.
static kcc_status size_complete(const int64_t given[3], const char *name, bool may_be_auto, int64_t size[3]) {
    int rank = size_rank(given);
    int64_t unused = may_be_auto && size_has(given, KCC_AUTO) ? KCC_AUTO : 1;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = axis >= rank ? unused : given[axis] == KCC_EMPTY ? 0 : given[axis];
        if (size[axis] >= 0 || size[axis] == unused) continue;
        if (size[axis] == KCC_AUTO)
            return fail(KCC_ERROR_ARGUMENT, "KCC_AUTO is for .threads, not .%s", name);
        return fail(KCC_ERROR_ARGUMENT, ".%s is negative: " SIZE_FORMAT, name, given[0], given[1], given[2]);
    }
    return KCC_OK;
}

// Lays the default block over the axes that a launch uses. With KCC_AUTO those are the ones along which the
// kernel tells its threads apart.
static void block_default(const ImageKernel *image, int rank, const int64_t size[3], int64_t block[3]) {
    static const int64_t defaults[][3] = {{256, 1, 1}, {256, 1, 1}, {16, 16, 1}, {8, 8, 4}};
    memcpy(block, defaults[rank], sizeof *defaults);
    if (size_has(size, KCC_AUTO)) {
        int used[3], count = 0;
        for (int axis = 0; axis < 3; axis++) {
            block[axis] = 1;
            const ImageAxis *along = &image->guards.axes[axis];
            if (along->reads == IMAGE_READS_THREADS || (!along->reads && size[axis] != KCC_AUTO))
                used[count++] = axis;
        }
        for (int i = 0; i < count; i++) block[used[i]] = defaults[count][i];
    }
    for (int axis = 2; image->max_threads && block[0] * block[1] * block[2] > image->max_threads;) {
        if (block[axis] == 1)
            axis--;
        else
            block[axis] /= 2;
    }
}

// The block that the launch or the kernel names.
static kcc_status block_take(const ImageKernel *image, const kcc_config *config, int64_t block[3]) {
    int64_t fixed[] = {image->block[0], image->block[1] ? image->block[1] : 1,
                       image->block[2] ? image->block[2] : 1};
    if (size_rank(config->block))
        TRY(size_complete(config->block, "block", false, block));
    else
        memcpy(block, fixed, sizeof fixed);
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

static bool launch_has_empty_tensor(const Launch *launch) {
    for (uint32_t i = 0; i < launch->image->parameters.count; i++)
        if (launch_tensor(launch, i) && !launch_tensor(launch, i)->bytes) return true;
    return false;
}

static bool outputs_are_empty(const Launch *launch) {
    bool has_output = false;
    for (uint32_t i = 0; i < launch->image->parameters.count; i++) {
        if (!launch->image->parameters.items[i].writable) continue;
        if (!launch_tensor(launch, i) || launch_tensor(launch, i)->bytes) return false;
        has_output = true;
    }
    return has_output && !launch->image->prints;
}

// In a kcc_config a count of zero looks the same as an axis that is left out. Such an axis is taken as zero,
// a batch of none, if the kernel reads its index and either indexes an empty dimension by it or has only
// empty outputs.
static bool batch_is_empty(const Launch *launch, int rank, const int64_t block[3]) {
    for (int axis = rank; axis < 3; axis++) {
        const ImageAxis *along = &launch->image->guards.axes[axis];
        if (along->reads && along->guard != IMAGE_BOUNDED &&
            (guards_axis_is_empty(launch, block, axis) || outputs_are_empty(launch)))
            return true;
    }
    return false;
}

// A config of all zeros means no threads only if a tensor is empty or the guards ask for none. Otherwise the
// caller has left the size out.
__attribute__((cold, noinline)) static kcc_status blank_check(const Launch *launch) {
    int64_t size[] = {KCC_AUTO, KCC_AUTO, KCC_AUTO}, block[] = {1, 1, 1};
    if (launch_has_empty_tensor(launch) ||
        (guards_count(launch, false, size, block) == KCC_OK && size_has(size, 0)))
        return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "give .threads or .grid; {KCC_AUTO} takes the threads from the kernel's "
                                    "guards, and {KCC_EMPTY} runs none");
}

static kcc_status geometry_set(Launch *launch, const kcc_config *config) {
    const ImageKernel *image = launch->image;
    bool has_grid = size_rank(config->grid) && (!size_rank(config->threads) || !size_is_blank(config->grid));
    if (has_grid && !size_is_blank(config->threads))
        return fail(KCC_ERROR_ARGUMENT, "give .threads or .grid, but not both");
    const int64_t *given = has_grid ? config->grid : config->threads;
    int64_t size[3], block[3];
    int rank = size_rank(given);
    TRY(size_complete(given, has_grid ? "grid" : "threads", !has_grid, size));
    bool has_block = size_rank(config->block) || image->block[0], is_auto = size_has(size, KCC_AUTO);
    if (has_block)
        TRY(block_take(image, config, block));
    else
        block_default(image, rank, size, block);
    if (!rank) TRY(blank_check(launch));
    if (is_auto) TRY(guards_count(launch, !has_block, size, block));
    TRY(block_check(launch->dispatch.function, block));
    bool is_empty = !rank || size_has(size, 0) || (!is_auto && batch_is_empty(launch, rank, block));
    if (!is_empty && !has_grid && !has_block && !config->cooperative)
        TRY(guards_fit_block(launch, size, block));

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

// Whether a size has only positive counts, followed by zeros for the axes that it leaves out.
static bool size_is_plain(const int64_t size[3]) {
    return size[0] > 0 && size[1] >= 0 && size[2] >= 0 && (size[1] || !size[2]);
}

// The two commonest configs each get a copy of the code, in which the tests that they decide are folded away.
__attribute__((flatten)) kcc_status launch_set_geometry(Launch *launch, const kcc_config *config) {
    if (!size_rank(config->threads) && size_is_plain(config->grid) && size_is_plain(config->block))
        return geometry_set(launch, config);
    if (config->threads[0] <= 0 || size_rank(config->threads) > 1 || size_rank(config->grid) ||
        size_rank(config->block))
        return geometry_set(launch, config);
    return geometry_set(launch, &(kcc_config){.threads = {config->threads[0]},
                                              .shared_bytes = config->shared_bytes,
                                              .cooperative = config->cooperative});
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

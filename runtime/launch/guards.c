// What a kernel's guards (ImageGuards) decide for a launch: how many threads it needs, and a block in which
// no surplus thread has an effect.
#include "image/rules.h"
#include "runtime/launch/launch.h"

#include <inttypes.h>

enum {
    WARP_SIZE = 32,
    FEW_BLOCKS = 4096, // a large GPU runs that many at once, however narrow they are
};

typedef struct Limits {
    int64_t values[IMAGE_MAX_GUARD_EXPRESSIONS];
} Limits;

static void limits_evaluate(Limits *limits, const Launch *launch, const int64_t block[3]) {
    ExpressionInputs inputs = {launch->image->slots.items, launch->slots,
                               .block = {block[0], block[1], block[2]}};
    limits->values[0] = 0;
    expressions_evaluate(&launch->image->guards.expressions, &inputs, limits->values);
}

// An undecided count is INT64_MAX, and arithmetic on it still leaves it larger than any launch.
static bool limit_is_undecided(int64_t value) { return value > INT64_MAX / IMAGE_MAX_BLOCK_THREADS; }

static int64_t volume(const int64_t size[3]) { return size[0] * size[1] * size[2]; }

// Widens the default block to cover the guards on threadIdx. A block whose threads cooperate is never
// widened, since the kernel may rely on a power of two. `limits` follows the block.
static kcc_status block_widen(const Launch *launch, const int64_t size[3], int64_t block[3], Limits *limits) {
    const ImageGuards *guards = &launch->image->guards;
    bool is_narrow = false;
    for (int axis = 0; axis < 3; axis++)
        is_narrow |= size[axis] == KCC_AUTO && limits->values[guards->axes[axis].width] > block[axis];
    for (int axis = 0; is_narrow && guards->blocks != IMAGE_BLOCKS_COOPERATE && axis < 3; axis++) {
        int64_t width = limits->values[guards->axes[axis].width];
        if (width > 1 && !limit_is_undecided(width)) block[axis] = width;
    }
    if (is_narrow) limits_evaluate(limits, launch, block);
    for (int axis = 0; axis < 3; axis++)
        if (size[axis] == KCC_AUTO &&
            (guards->axes[axis].needs_block || limits->values[guards->axes[axis].width] > block[axis]))
            return fail(KCC_ERROR_ARGUMENT,
                        "its guards do not decide how many threads a block needs in %c: give .block, or "
                        ".threads or .grid",
                        "xyz"[axis]);
    return KCC_OK;
}

kcc_status guards_count(const Launch *launch, bool may_widen, int64_t size[3], int64_t block[3]) {
    const ImageAxis *axes = launch->image->guards.axes;
    bool has_width = false;
    for (int axis = 0; axis < 3; axis++) {
        may_widen &= size[axis] != KCC_AUTO || axes[axis].threads;
        has_width |= axes[axis].width || axes[axis].needs_block;
    }
    Limits limits;
    limits_evaluate(&limits, launch, block);
    if (may_widen && has_width) TRY(block_widen(launch, size, block, &limits));
    int undecided = -1;
    for (int axis = 3; axis-- > 0;) {
        if (size[axis] != KCC_AUTO) continue;
        int64_t threads = limits.values[axes[axis].threads];
        size[axis] = threads > 0 ? threads : 0;
        if (axes[axis].threads && !limit_is_undecided(threads)) continue;
        size[axis] = 1;
        undecided = axis;
    }
    if (undecided < 0 || !size[0] || !size[1] || !size[2]) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT,
                "its guards do not decide how many threads it needs in %c: give .threads or .grid",
                "xyz"[undecided]);
}

bool guards_axis_is_empty(const Launch *launch, const int64_t block[3], int axis) {
    uint32_t extent = launch->image->guards.axes[axis].extent;
    if (!extent) return false;
    Limits limits;
    limits_evaluate(&limits, launch, block);
    return limits.values[extent] == 0;
}

static int64_t largest_divisor(int64_t count, int64_t most) {
    int64_t divisor = count < most ? count : most;
    while (count % divisor) divisor--;
    return divisor;
}

// Looks for a block that divides the count along the axes that are `exact`: first within the default block,
// then within the largest. If x need not be exact, it grows to make up for the threads that the other axes
// lose. Returns false if the block would waste most of a large launch's lanes.
static bool block_divide(const int64_t size[3], const bool exact[3], int64_t most_threads, int64_t block[3]) {
    int64_t best[3], blocks = 1;
    for (int axis = 0; axis < 3; axis++)
        best[axis] = exact[axis] ? largest_divisor(size[axis], block[axis]) : block[axis];
    while (!exact[0] && best[0] < size[0] && 2 * volume(best) <= volume(block)) best[0] *= 2;
    for (int axis = 0; axis < 3; axis++) {
        if (exact[axis] && volume(best) < 2L * WARP_SIZE) {
            int64_t room = most_threads / (volume(best) / best[axis]);
            best[axis] = largest_divisor(
                size[axis], axis == 2 && room > IMAGE_MAX_BLOCK_DEPTH ? IMAGE_MAX_BLOCK_DEPTH : room);
        }
        int64_t count = (size[axis] - 1) / best[axis] + 1;
        if (axis && count > IMAGE_MAX_GRID_HEIGHT) return false;
        blocks = integer_saturate(INTEGER_MUL, blocks, count);
    }
    if (volume(best) < WARP_SIZE && blocks > FEW_BLOCKS) return false;
    memcpy(block, best, sizeof best);
    return true;
}

static bool has_surplus(const int64_t size[3], const int64_t block[3], int axis) {
    return block[axis] > 1 && size[axis] % block[axis];
}

kcc_status guards_fit_block(const Launch *launch, const int64_t size[3], int64_t block[3]) {
    const ImageGuards *guards = &launch->image->guards;
    if (guards->blocks == IMAGE_BLOCKS_COOPERATE ||
        !(has_surplus(size, block, 0) || has_surplus(size, block, 1) || has_surplus(size, block, 2)))
        return KCC_OK;
    Limits limits;
    limits_evaluate(&limits, launch, block);
    bool exact[3] = {false}, must_divide = false;
    int unguarded = -1;
    for (int axis = 0; axis < 3; axis++) {
        const ImageAxis *along = &guards->axes[axis];
        if (along->guard == IMAGE_BOUNDED && limits.values[along->threads] <= size[axis]) continue;
        if (size[axis] < block[axis]) block[axis] = size[axis];
        exact[axis] = guards->blocks == IMAGE_BLOCKS_HIDDEN && along->guard != IMAGE_GUARDED;
        if (!exact[axis] || !has_surplus(size, block, axis)) continue;
        must_divide = true;
        if (along->guard == IMAGE_UNGUARDED) unguarded = axis;
    }
    if (!must_divide || block_divide(size, exact, launch->dispatch.function->max_threads, block) ||
        unguarded < 0)
        return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT,
                "%" PRId64 " threads in %c do not fill whole blocks, and nothing stops the surplus: test "
                "globalIdx.%c in the kernel, or give .block",
                size[unguarded], "xyz"[unguarded], "xyz"[unguarded]);
}

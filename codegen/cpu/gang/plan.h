// How a gang, a run of threads that are neighbours in x, shares one pass over a kernel in the lanes of vector
// registers. Each block has a mask of the lanes that wait to run it, and the gang always runs the first block
// that has any. Blocks are ordered so that this brings lanes together again after a branch and after a loop.
#pragma once

#include "image/cpu.h"
#include "ir/ir.h"

// Bit i is the block whose id is i.
__extension__ typedef unsigned __int128 BlockSet;
enum { GANG_MAX_BLOCKS = 128, GANG_MAX_LANES = CPU_WARP_SIZE };
enum { GANG_MAX_SPACING = 4 }; // in elements, between the lanes of one masked access

// How a value differs between the lanes that hold it. Lanes are numbered from 0, whether they run or not.
typedef struct Shape {
    enum {
        SHAPE_UNKNOWN,
        SHAPE_UNIFORM,
        SHAPE_STRIDED, // each lane has `stride` more than the one before
        SHAPE_LIKELY,  // the same, if a test at run time says so
        SHAPE_VARYING,
    } kind;
    int64_t stride;
} Shape;

typedef struct GangPlan {
    IrFunction *kernel;
    uint32_t lanes;
    BlockSet *pending; // by block id: where other lanes may be waiting while it runs
    BlockSet *live;    // by value id: the blocks whose waiting lanes still need it
    Shape *shapes;     // by value id
    bool *blended;     // by value id: it is set while lanes that need its old value wait elsewhere
} GangPlan;

// Returns NULL if the kernel's threads must run one by one. Otherwise its blocks are now in the gang's order.
// For a kernel with warp operations, each gang must be a warp.
GangPlan *gang_plan(IrFunction *kernel, uint32_t lanes);

// shapes.c
Shape shape_of(const GangPlan *plan, const IrValue *value);
// Widens the shape of an instruction to cover its operands', and returns whether that changed it.
bool shape_update(GangPlan *plan, const IrValue *value);
// What one dimension's stride in an address probably is, or 0.
int64_t stride_expected(const GangPlan *plan, const IrValue *stride);
// Whether the instruction's likely stride is a guess, which only a look at all its lanes can confirm.
bool stride_is_guessed(const IrValue *value);
// Whether a load or a store whose address is not uniform is always a gather or a scatter.
bool access_scatters(const GangPlan *plan, const IrValue *access);

// Those that a gang can do.
static inline bool is_warp_operation(const IrValue *value) {
    if (value->op != IR_BUILTIN) return false;
    IrBuiltin builtin = value->as.builtin;
    return ir_builtin_is(builtin, BUILTINS_SHUFFLE | BUILTINS_VOTE) || builtin == BUILTIN_SYNC_WARP ||
           builtin == BUILTIN_ACTIVE_MASK;
}

// These wait for no one, unless they are in a loop that polls.
static inline bool only_orders(const IrValue *value) {
    return value->op == IR_FENCE || value->flags & IR_VOLATILE;
}

static inline bool counts_lanes(const IrValue *value) {
    return value->op == IR_LAUNCH && value->as.launch.axis == 0 &&
           (value->as.launch.kind == IR_THREAD_IDX || value->as.launch.kind == IR_GLOBAL_IDX);
}

// Whether an instruction must run once for each lane even if its operands are the same in all.
static inline bool runs_for_each_thread(const IrValue *value) {
    return value->op == IR_ATOMIC || ir_effects(value) & IR_EXTERNAL;
}

static inline BlockSet block_set(const IrBlock *block) { return (BlockSet)1 << block->id; }
static inline BlockSet blocks_after(uint32_t id) { return ~(BlockSet)1 << id; }
static inline bool is_uniform(const GangPlan *plan, const IrValue *value) {
    return shape_of(plan, value).kind <= SHAPE_UNIFORM;
}

static inline uint32_t block_set_first(BlockSet set) {
    return (uint64_t)set ? __builtin_ctzll((uint64_t)set) : 64 + __builtin_ctzll((uint64_t)(set >> 64));
}

// The successor that has lanes if no earlier block does, after a branch on which the lanes may disagree.
static inline IrBlock *successor_last(const IrBlock *block) {
    return block->successors[block->successors[1]->id > block->successors[0]->id];
}

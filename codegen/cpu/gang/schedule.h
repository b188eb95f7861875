// How a gang, a run of threads that are neighbours in x, shares one pass over a kernel in the lanes of vector
// registers. Each block has a mask of the lanes that wait to run it, and the gang always runs the first block
// that has any. Blocks are ordered so that this brings lanes together again after a branch and after a loop.
#pragma once

#include "image/cpu.h"
#include "ir/analysis/strides.h"

// Bit i is the block whose id is i.
__extension__ typedef unsigned __int128 BlockSet;
enum { GANG_MAX_BLOCKS = 128, GANG_MAX_LANES = CPU_WARP_SIZE };
enum { GANG_MAX_SPACING = 4 };   // in elements, between the lanes of one masked access
enum { GANG_SEGMENT_LANES = 8 }; // of a gang that spans rows

typedef struct GangSchedule {
    IrFunction *kernel;
    uint32_t lanes;
    BlockSet *pending; // by block id: where other lanes may be waiting while it runs
    BlockSet *live;    // by value id: the blocks whose waiting lanes still need it
    Strides strides;   // from lane to lane, whether they run or not
    Strides segments;  // the same within each segment, if the gang spans rows
    bool *blended;     // by value id: it is set while lanes that need its old value wait elsewhere
} GangSchedule;

// Returns NULL if the kernel's threads must run one by one. Otherwise its blocks are now in the gang's order.
// For a kernel with warp operations, each gang must be a warp, which may span rows of the block (rows.c).
GangSchedule *gang_schedule(IrFunction *kernel, uint32_t lanes, bool spans_rows);

// cost.c
bool schedule_pays(const GangSchedule *schedule, const Loops *loops);

// Whether a load or a store whose address is not uniform is always a gather or a scatter.
bool access_scatters(const GangSchedule *schedule, const IrValue *access);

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

// Whether an instruction must run once for each lane even if its operands are the same in all.
static inline bool runs_for_each_thread(const IrValue *value) {
    return value->op == IR_ATOMIC || ir_effects(value) & IR_EXTERNAL;
}

static inline BlockSet block_set(const IrBlock *block) { return (BlockSet)1 << block->id; }
static inline BlockSet blocks_after(uint32_t id) { return ~(BlockSet)1 << id; }
static inline Stride lane_stride(const GangSchedule *schedule, const IrValue *value) {
    return stride_of(&schedule->strides, value);
}
static inline bool is_uniform(const GangSchedule *schedule, const IrValue *value) {
    return is_uniform_along(&schedule->strides, value);
}

static inline uint32_t block_set_first(BlockSet set) {
    return (uint64_t)set ? __builtin_ctzll((uint64_t)set) : 64 + __builtin_ctzll((uint64_t)(set >> 64));
}

// The successor that has lanes if no earlier block does, after a branch on which the lanes may disagree.
static inline IrBlock *successor_last(const IrBlock *block) {
    return block->successors[block->successors[1]->id > block->successors[0]->id];
}

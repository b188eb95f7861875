// Measures one body of a kernel, basic block by basic block.
#include "ir/analysis/pressure.h"
#include "ir/passes/loops/unrolling.h"
#include "ir/variant/features.h"
#include "ir/variant/uniform_branches.h"

#include <math.h>

// Roughly how many machine instructions stand for one in the IR.
enum {
    CHECK_COST = 2,
    CONVERSION_COST = 2,
    PRIVATE_ACCESS_COST = 4,
    QUICK_FUNCTION_COST = 4, // and a division by a constant
    EXACT_FUNCTION_COST = 8, // a quotient or a square root
    LONG_SEQUENCE_COST = 24, // a function of the library, any other division, an atomic or a call
};

// The longest chains that end at a value, within its block.
typedef struct Depth {
    double far_loads, near_loads, chain;
} Depth;

typedef struct Measurer {
    const Pass *pass;
    Accesses accesses;
    Uniformity uniformity[2]; // of a tile along x, and of one along y
    Strides along_x;
    Depth *depths; // by value id
    BodyFeatures body;
} Measurer;

static bool is_index(const Ranges *ranges, IrValue *value) {
    return value->op == IR_ELEMENT || ir_is(value, OP_RESIZE) || range_of(ranges, value)->never_wraps;
}

static bool is_loop_test(const Measurer *measurer, const IrValue *value) {
    const IrValue *branch = loop_around(&measurer->accesses.ranges.loops, value->block)->header->last;
    return value == branch || value == branch->operands[0];
}

static double builtin_cost(const IrValue *call) {
    if (ir_calls_builtin(call, BUILTINS_FAST) || call->as.builtin == BUILTIN_RSQRTF)
        return QUICK_FUNCTION_COST;
    if (ir_effects(call) & IR_APPROXIMATE) return LONG_SEQUENCE_COST;
    return call->as.builtin == BUILTIN_SQRTF || call->as.builtin == BUILTIN_SQRT ? EXACT_FUNCTION_COST : 1;
}

static double instruction_cost(const IrValue *value) {
    if (ir_is(value, OP_DIVISION))
        return (ir_is_constant(value->operands[1]) ? QUICK_FUNCTION_COST : LONG_SEQUENCE_COST) *
               (value->type == IR_I64 ? 2 : 1);
    switch (value->op) {
    case IR_PHI:
    case IR_JUMP:
    case IR_BITCAST:
    case IR_EXTRACT:
    case IR_FNEG: return 0;
    case IR_CHECK: return CHECK_COST;
    case IR_FDIV: return EXACT_FUNCTION_COST;
    case IR_BUILTIN: return builtin_cost(value);
    case IR_ATOMIC:
    case IR_CALL:
    case IR_COPY: return LONG_SEQUENCE_COST;
    default: return ir_is(value, OP_FLOAT_CONVERSION) ? CONVERSION_COST : 1;
    }
}

static Axes axes_of(const Measurer *measurer, const IrValue *value) {
    return varying_axes(&measurer->uniformity[0], value) | varying_axes(&measurer->uniformity[1], value);
}

static void depth_extend(Measurer *measurer, const IrValue *value, Depth own, BlockFeatures *block) {
    Depth before = {0};
    ir_each_operand (operand, value) {
        if ((*operand)->block != value->block || value->op == IR_PHI) continue;
        const Depth *depth = &measurer->depths[(*operand)->id];
        before = (Depth){fmax(before.far_loads, depth->far_loads), fmax(before.near_loads, depth->near_loads),
                         fmax(before.chain, depth->chain)};
    }
    own = measurer->depths[value->id] = (Depth){before.far_loads + own.far_loads,
                                                before.near_loads + own.near_loads, before.chain + own.chain};
    block->far_loads = fmax(block->far_loads, own.far_loads);
    block->near_loads = fmax(block->near_loads, own.near_loads);
    block->chain = fmax(block->chain, own.chain);
}

static ByAxes *operation_kind(const Measurer *measurer, const IrValue *value, BlockFeatures *block) {
    Stride stride = stride_of(&measurer->along_x, value);
    if (stride.kind == STRIDE_LIKELY && (!stride.step || ir_is(value, OP_DIVISION)))
        return &block->row_operations;
    return value->type == IR_F64 ? &block->doubles : &block->operations;
}

// Plain accesses to memory that threads share are counted by their groups.
static Depth access_measure(const Measurer *measurer, IrValue *access, BlockFeatures *block) {
    const IrValue *origin = origin_of(&measurer->accesses.origins, access->operands[0]);
    bool is_private = origin && ir_is_private(origin),
         is_near = is_private || (origin && ir_is_shared(origin));
    if (is_private || !is_plain_access(access))
        block->operations.along[axes_of(measurer, access)] += PRIVATE_ACCESS_COST;
    bool loads = ir_effects(access) & IR_READS;
    return (Depth){.far_loads = loads && !is_near, .near_loads = loads && is_near};
}

static void instruction_measure(Measurer *measurer, IrValue *value, BlockFeatures *block) {
    Depth own = {0};
    block->barriers += (ir_effects(value) & IR_BARRIER) != 0;
    if (value->op == IR_ATOMIC && ir_atomic_combines(value->as.atomic.op)) {
        const IrValue *origin = origin_of(&measurer->accesses.origins, value->operands[0]);
        block->atomics += !origin || !ir_is_shared(origin);
    }
    if (ir_is(value, OP_LOAD_STORE)) {
        own = access_measure(measurer, value, block);
    } else if (is_index(&measurer->accesses.ranges, value) ||
               (block->trips && is_loop_test(measurer, value))) {
        block->indexing.along[axes_of(measurer, value)]++;
    } else {
        own.chain = instruction_cost(value);
        operation_kind(measurer, value, block)->along[axes_of(measurer, value)] += own.chain;
    }
    depth_extend(measurer, value, own, block);
}

// A load cannot move ahead of a branch, or of a store that may reach it.
static bool iterations_overlap(const Measurer *measurer, const Loop *loop) {
    const Origins *origins = &measurer->accesses.origins;
    if (loop->blocks.count > 2 || loop->effects & IR_BARRIER) return false;
    ir_each (store, loop->latch) {
        if (store->op != IR_STORE) continue;
        const IrValue *written = origin_of(origins, store->operands[0]);
        vec_each (read, &origins->read)
            if (*read != written && origins_may_overlap(origins, *read, written)) return false;
    }
    return true;
}

// A loop that may also leave early is a search, whose bound says little.
static double likely_trips(const Ranges *ranges, const Loop *loop) {
    enum { SEARCH_TRIPS = 64 };
    double trips = ranges_expected_trips(ranges, loop);
    return loop->leaves_at_header ? trips : fmin(trips, SEARCH_TRIPS);
}

static uint32_t unrollable_trips(const Measurer *measurer, const Loop *loop) {
    Wide trips = unroll_trips(&(Unroller){measurer->pass, .ranges = measurer->accesses.ranges}, loop).low;
    return trips > 1 ? (uint32_t)trips : 0;
}

// Unrolling gives a loop a counter that the lanes share, even if each starts at its own index.
static void uniformity_measure(Measurer *measurer, const Legality *legality) {
    const Pass *pass = measurer->pass;
    vec_each (loop, &measurer->accesses.ranges.loops.all)
        if (unrollable_trips(measurer, *loop)) (*loop)->header->last->flags |= IR_ASSUMED_UNIFORM;
    if (!legality->needs_blocks)
        branches_assume_uniform(pass->scratch, pass->function, (UniformityQuery){.axes = BOTH_AXES});
    for (int axis = 0; axis < 2; axis++)
        measurer->uniformity[axis] =
            uniformity_find(pass->scratch, pass->function,
                            (UniformityQuery){.axes = (Axes)(1 << axis), .self_contained = true});
}

static BlockFeatures block_measure(Measurer *measurer, const IrBlock *block) {
    const Ranges *ranges = &measurer->accesses.ranges;
    Interval threads =
        interval_at(ranges, ir_launch(ranges->function, IR_THREAD_IDX, 0), ranges->at_end[block->id]);
    const Loop *around = loop_around(&ranges->loops, block);
    BlockFeatures features = {.frequency = 1,
                              .width = (double)(threads.high - threads.low + 1),
                              .branches = block->successors[1] && !(around && around->header == block)};
    for (const Loop *loop = around; loop; loop = loop->parent)
        features.frequency *= likely_trips(ranges, loop);
    for (int axis = 0; axis < 2; axis++)
        if (measurer->uniformity[axis].within[block->id]) features.divergent |= (Axes)(1 << axis);
    if (around && (features.trips = unrollable_trips(measurer, around))) {
        features.loop_size = around->size;
        features.has_many_loads = around->header != block && loop_has_many_loads(ranges, around);
        features.overlaps = iterations_overlap(measurer, around);
    }
    ir_each (value, block) instruction_measure(measurer, value, &features);
    return features;
}

// Whether a term of an address is a thread's index, the row or column of one, or a loop's counter.
static bool atom_moves(const Measurer *measurer, const IrValue *atom) {
    if (atom->op == IR_LAUNCH) return is_thread_index(atom, atom->as.launch.axis);
    const Loop *loop = loop_around(&measurer->accesses.ranges.loops, atom->block);
    Stride stride = stride_of(&measurer->along_x, atom);
    return (atom->op == IR_PHI && loop && loop->header == atom->block) ||
           (stride.kind == STRIDE_LIKELY && (stride.step || ir_is(atom, OP_DIVISION)));
}

// The terms that move are left to the model, since a plan changes their steps. An array that is as aligned as
// facts can say usually starts a line, and merging aligns a shared one.
static uint32_t still_alignment(const Measurer *measurer, const Address *address) {
    const Ranges *ranges = &measurer->accesses.ranges;
    Address still = {.base = address->base};
    linear_each (term, &address->offset)
        if (!atom_moves(measurer, term->atom)) still.offset.terms[still.offset.count++] = *term;
    uint32_t known = address_alignment(ranges, &still, LINE_BYTES);
    if (known < IMAGE_MOST_ALIGNMENT && !ir_is_shared(still.base)) return known;
    return alignment_after(LINE_BYTES, ldexp(1, (int)form_zeros(ranges, &still.offset)));
}

static void group_measure(Measurer *measurer, const AccessGroup *group) {
    Arena *arena = measurer->pass->function->module->arena;
    const Access *first = group->members.items, *end = first + group->members.count;
    AccessFeatures features = {.is_store = ir_effects(first->instruction) & IR_WRITES,
                               .is_shared = first->origin && ir_is_shared(first->origin),
                               .size = (uint32_t)first->size,
                               .alignment = still_alignment(measurer, &first->address),
                               .group_offsets = offsets_of(arena, first, group->members.count),
                               .repetitions = arena_copy(arena, group->repetitions.items,
                                                         group->repetitions.count * sizeof(Repetition)),
                               .repetition_count = group->repetitions.count,
                               .span = group->span};
    for (const Access *next = first; first < end; first = next) {
        const IrBlock *block = first->instruction->block;
        while (next < end && next->instruction->block == block) next++;
        features.offsets = offsets_of(arena, first, (uint32_t)(next - first));
        vec_push(arena, &measurer->body.blocks.items[block->id].accesses, features);
        features.group_offsets = (Offsets){0};
    }
}

// A copy of each loop's streams, by the block that loads them. Finding them moves instructions out of the
// loops, so this comes last.
static void streams_measure(Measurer *measurer) {
    const Pass *pass = measurer->pass;
    ir_each_block (block, pass->function) block->last->flags &= ~IR_ASSUMED_UNIFORM;
    Uniformity uniformity = uniformity_find(pass->scratch, pass->function, stream_query);
    vec_each (loop, &measurer->accesses.ranges.loops.all) {
        Streams streams = streams_find(&measurer->accesses, &uniformity, *loop);
        vec_each (stream, &streams)
            vec_push(pass->function->module->arena,
                     &measurer->body.blocks.items[stream->load->block->id].streams, *stream);
    }
}

static double pressure_along(const Measurer *measurer, Axes axes) {
    const Ranges *ranges = &measurer->accesses.ranges;
    double *words = arena_array(ranges->arena, double, ranges->function->value_count);
    ir_each_instruction (value, ranges->function)
        if (axes_of(measurer, value) == axes && value->type != IR_I1 && !is_index(ranges, value))
            words[value->id] = ceil((double)ir_type_size(value->type) / WORD_BYTES);
    return pressure_find(ranges->arena, ranges->function, &ranges->loops, words);
}

// Where a block is one thread wide, neighbouring threads differ in blockIdx, which then equals globalIdx.
static void thin_axes_rewrite(IrFunction *body) {
    IrBuilder builder = ir_builder_before(body, body->blocks.items[0]->first);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (body->block_size[axis] > 1) continue;
        IrValue *global = ir_resize(&builder, ir_launch(body, IR_GLOBAL_IDX, axis), IR_I32, false);
        ir_launch(body, IR_BLOCK_IDX, axis)->replacement = global;
    }
    ir_tidy(body);
}

BodyFeatures body_features_find(const Pass *pass, const Legality *legality) {
    IrFunction *body = pass->function;
    if (!legality->needs_blocks) thin_axes_rewrite(body);
    ir_launch(body, IR_THREAD_IDX, 0); // the tables by id must have room for it
    Measurer measurer = {pass, .accesses = accesses_find(pass->scratch, body, pass->box)};
    AccessGroups groups = access_groups_find(&measurer.accesses);
    uniformity_measure(&measurer, legality);
    measurer.along_x = strides_estimate_along_axis(&measurer.accesses.ranges, 0);
    measurer.depths = arena_array(pass->scratch, Depth, body->value_count);
    ir_each_block (block, body)
        vec_push(body->module->arena, &measurer.body.blocks, block_measure(&measurer, block));
    vec_each (group, &groups) group_measure(&measurer, *group);
    for (int axes = 0; axes <= BOTH_AXES; axes++)
        measurer.body.live.along[axes] = pressure_along(&measurer, (Axes)axes);
    if (!legality->needs_blocks && !legality->obstacle) streams_measure(&measurer);
    return measurer.body;
}

#include "ir/variant/features.h"

#include "ir/clone.h"
#include "support/set.h"

#include <math.h>

enum { WIDEST_ELEMENT = 8, TYPICAL_LANES = 8 };

static void code_measure(Arena *scratch, const IrFunction *body, Features *features) {
    Map arrays = {0};
    ir_each_instruction (value, body) {
        features->size++;
        ir_each_operand (operand, value)
            if ((*operand)->op == IR_GLOBAL && ir_is_shared(*operand) && set_add(scratch, &arrays, *operand))
                features->shared_bytes += (double)(*operand)->as.global->size;
        if (value->op != IR_LOAD && value->op != IR_STORE) continue;
        uint32_t size = ir_type_size(ir_access_type(value));
        if (size < features->narrowest) features->narrowest = size;
    }
}

// The groups that read one array share its bytes, and so do those that write it.
static void launch_footprint_add(Arena *scratch, Map *counted, const AccessGroup *group, double blocks,
                                 Features *features) {
    const Access *first = group->members.items;
    uint32_t key[] = {(first->origin ?: first->address.base)->id, ir_effects(first->instruction)};
    MapEntry *entry = map_enter(scratch, counted, key, sizeof key);
    double *bytes = entry->value = entry->value ?: arena_new(scratch, double);
    double added = fmax(0, fmin(group->footprint * blocks, group->span - *bytes));
    *bytes += added;
    features->launch_footprint += added;
}

static void reductions_measure(const Accesses *accesses, Features *features) {
    const IrFunction *body = accesses->ranges.function;
    Reductions reductions = reductions_find(accesses);
    double atomics = 0;
    ir_each_instruction (value, body) atomics += value->op == IR_ATOMIC;
    vec_each (reduction, &reductions)
        vec_push(body->module->arena, &features->reductions,
                 (ReductionFeatures){ir_type_size(reduction->type), reduction->count,
                                     reduction->updates.count / atomics});
}

static void memory_measure(Arena *scratch, const Interior *interior, Features *features) {
    Accesses accesses = accesses_find(scratch, interior->body, &interior->box);
    AccessGroups groups = access_groups_find(&accesses);
    const uint32_t *grid = interior->body->grid_size;
    double blocks = (double)grid[0] * grid[1] * grid[2];
    Map counted = {0};
    features->has_loops = accesses.ranges.loops.all.count;
    reductions_measure(&accesses, features);
    vec_each (group, &groups) {
        const IrValue *origin = (*group)->members.items->origin;
        if (origin && ir_is_shared(origin)) continue;
        features->traffic += (*group)->traffic;
        features->footprint += (*group)->footprint;
        if (!access_group_is_coalesced(*group)) features->uncoalesced += (*group)->traffic;
        launch_footprint_add(scratch, &counted, *group, blocks, features);
    }
    if (features->footprint > 0)
        features->first_touches = features->launch_footprint / (features->footprint * blocks);
}

// The passes themselves say best what becomes of short loops: a window's taps turn into constant offsets, and
// a small array into registers. Only partial unrolling is left to the model, since plans differ in it.
static BodyFeatures copy_measure(Pass trial, const Legality *legality, bool transforms_loops) {
    trial.function = clone_function(trial.scratch, trial.function);
    trial.lanes = TYPICAL_LANES;
    trial.unroll = 0;
    if (transforms_loops) passes_transform_loops(&trial);
    BodyFeatures body = body_features_find(&trial, legality);
    arena_free(trial.scratch);
    return body;
}

Features features_find(const Pass *pass, const Legality *legality, const Interior *interior) {
    Features features = {.inside = interior->box,
                         .busy = interior->busy,
                         .needs_blocks = legality->needs_blocks,
                         .narrowest = WIDEST_ELEMENT};
    memcpy(features.grid, pass->function->grid_size, sizeof features.grid);
    memcpy(features.block, pass->function->block_size, sizeof features.block);
    code_measure(pass->scratch, interior->body, &features);
    memory_measure(pass->scratch, interior, &features);
    arena_free(pass->scratch);
    features.interior = copy_measure(interior_pass(pass, interior), legality, features.has_loops);
    vec_each (block, &features.interior.blocks) features.has_streams |= block->streams.count;
    bool is_same = !features.has_loops && box_volume(&interior->box) == box_volume(&interior->whole);
    features.whole = is_same ? features.interior : copy_measure(*pass, legality, false);
    return features;
}

void features_explain(Text *text, const Features *features) {
    if (features->footprint > 0)
        text_format(text, "memory: footprint %.0f bytes a block, reuse %.1f, %.0f%% uncoalesced\n",
                    features->footprint, features->traffic / features->footprint,
                    100 * features->uncoalesced / features->traffic);
}

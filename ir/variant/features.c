#include "ir/variant/features.h"

#include "ir/analysis/accesses.h"
#include "ir/analysis/uniformity.h"
#include "ir/clone.h"
#include "ir/variant/uniform_branches.h"

enum { DIVERGENT_RATIO = 4, WIDEST_ELEMENT = 8 };

static double block_frequency(const Ranges *ranges, const IrBlock *block) {
    double frequency = 1;
    for (const Loop *loop = loop_around(&ranges->loops, block); loop; loop = loop->parent)
        frequency *= ranges_expected_trips(ranges, loop);
    return frequency;
}

static void work_measure(const Ranges *ranges, Features *features) {
    features->has_loops = ranges->loops.all.count;
    ir_each_block (block, ranges->function) {
        double frequency = block_frequency(ranges, block);
        ir_each (value, block) {
            features->size++;
            features->work += frequency;
            if (value->op != IR_LOAD && value->op != IR_STORE) continue;
            uint32_t size = ir_type_size(ir_access_type(value));
            if (size < features->narrowest) features->narrowest = size;
        }
    }
}

static void memory_measure(Accesses *accesses, Features *features) {
    AccessGroups groups = access_groups_find(accesses);
    vec_each (group, &groups) {
        const IrValue *origin = (*group)->members.items->origin;
        if (origin && ir_is_shared(origin)) continue;
        features->traffic += (*group)->traffic;
        features->footprint += (*group)->footprint;
        if (!access_group_is_coalesced(*group)) features->uncoalesced += (*group)->traffic;
    }
}

static bool axis_is_divergent(Pass *pass, int axis) {
    Pass trial = *pass;
    trial.function = clone_function(pass->scratch, pass->function);
    trial.lanes = 2;
    trial.unroll = 2;
    RUN(&trial, split_loops);
    RUN(&trial, unroll_partly); // which gives a loop a counter that the lanes share
    passes_simplify_ranges(&trial);
    UniformityQuery query = {.axes = (Axes)(1 << axis), .self_contained = true};
    Ranges ranges = ranges_find(pass->scratch, trial.function, pass->box);
    branches_assume_uniform(pass->scratch, trial.function, query);
    Uniformity uniformity = uniformity_find(pass->scratch, trial.function, query);
    double apart = 0, together = 0;
    ir_each_block (block, trial.function) {
        double frequency = block_frequency(&ranges, block);
        ir_each (value, block) *(uniformity.within[block->id] ? &apart : &together) += frequency;
    }
    return apart > DIVERGENT_RATIO * together;
}

Features features_find(const Pass *pass, const Legality *legality, const Interior *interior) {
    Pass inner = interior_pass(pass, interior);
    Features features = {.narrowest = WIDEST_ELEMENT};
    Accesses accesses = accesses_find(pass->scratch, interior->body, &interior->box);
    work_measure(&accesses.ranges, &features);
    memory_measure(&accesses, &features);
    if (features.has_loops && !legality->obstacle && !legality->needs_blocks)
        for (int axis = 0; axis < 2; axis++) features.is_divergent[axis] = axis_is_divergent(&inner, axis);
    return features;
}

void features_explain(Text *text, const Features *features) {
    if (features->footprint > 0)
        text_format(text, "memory: footprint %.0f bytes a block, reuse %.1f, %.0f%% uncoalesced\n",
                    features->footprint, features->traffic / features->footprint,
                    100 * features->uncoalesced / features->traffic);
}

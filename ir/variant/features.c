#include "ir/variant/features.h"

#include "ir/analysis/uniformity.h"
#include "ir/clone.h"
#include "ir/variant/guards.h"

enum { GUESSED_TRIPS = 16, DIVERGENT_RATIO = 4, WIDEST_ELEMENT = 8 };

static double block_frequency(const Ranges *ranges, const IrBlock *block) {
    double frequency = 1;
    for (const Loop *loop = loop_around(&ranges->loops, block); loop; loop = loop->parent) {
        Interval trips = ranges_trip_count(ranges, loop);
        frequency *= trips.low >= 0 && trips.high <= INT32_MAX / 2 ? (double)trips.high : GUESSED_TRIPS;
    }
    return frequency;
}

static void body_measure(Pass *pass, Features *features) {
    Ranges ranges = ranges_find(pass->scratch, pass->function, pass->box);
    features->has_loops = ranges.loops.all.count;
    ir_each_block (block, pass->function) {
        double frequency = block_frequency(&ranges, block);
        ir_each (value, block) {
            features->size++;
            features->work += frequency;
            if (value->op != IR_LOAD && value->op != IR_STORE) continue;
            uint32_t size = ir_type_size(ir_access_type(value));
            if (size < features->narrowest) features->narrowest = size;
        }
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
    guards_mark(pass->scratch, trial.function, query);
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
    body_measure(&inner, &features);
    if (features.has_loops && !legality->obstacle && !legality->needs_blocks)
        for (int axis = 0; axis < 2; axis++) features.is_divergent[axis] = axis_is_divergent(&inner, axis);
    return features;
}

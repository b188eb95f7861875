// A launch takes as long as its busiest resource: the issue slots, either level of cache, device memory,
// atomics, or the unit that starts blocks. It takes longer if too few warps are resident to hide each other's
// latency. Nothing overlaps perfectly, so the times are combined by a smooth maximum.
#include "image/tiling.h"
#include "ir/variant/cost/cost.h"
#include "ir/variant/cost/demand.h"

#include <math.h>

enum { REGISTER_FILE = 1 << 16, REGISTER_UNIT = 8, EMPTY_LAUNCH_CYCLES = 6000 };

static const double sharpness = 1.5;            // the power of the smooth maximum
static const double block_start_cycles = 0.61;  // for the whole device
static const double atomic_cycles = 1.7;        // the same, for one warp's atomic
static const double block_latency = 550;        // from the end of a block to the start of the next
static const double second_level_rate = 82;     // in bytes a cycle, for each multiprocessor
static const double dispatch_instructions = 18; // by which a thread finds its tile
static const double general_overhead = 1.1;     // the general variant's instructions over a specialized one's

// For plans that privatize. These are estimates, and not fitted.
static const double shared_atomic_cycles = 4; // of the first-level cache, for one warp's
static const double window_instructions = 16; // that clear and flush an element
static const double usual_hit_share = 0.95;
static const double flush_share = 0.25; // of the time of a scattered atomic

// Shares that are lost.
static const double tail_share = 0.17;    // of a wave, while the last blocks run alone
static const double stream_cost = 0.051;  // of bandwidth, for each further lane of a spread tile
static const double turn_cost = 0.03;     // of time, to the loop and the barrier of blocks that run in turn
static const double register_cost = 0.12; // of time, if a thread takes all the registers that it may

typedef struct Model {
    const Features *features;
    const Machine *machine;
    const ImagePlan *plan;
    bool is_general;
    Tiling tiling;
    double blocks, full_blocks; // of the hardware: all, and as many as its working threads would fill
    Mapping mapping;
    Demand total;   // of all warps, except that its registers and code are those of one
    double longest; // the latency of the slowest block
} Model;

// Fills a warp along x first, as the hardware does. A core's vectors lie only along x.
static void warp_shape(Mapping *mapping) {
    double left = mapping->machine->warp;
    for (int axis = 0; axis < 3; axis++) {
        mapping->warp[axis] =
            axis && machine_is_cpu(mapping->machine) ? 1 : fmin(mapping->block[axis], ceil(left));
        left /= mapping->warp[axis];
    }
}

static double block_warps(const Mapping *mapping) {
    double row = mapping->block[0] / mapping->machine->warp, rows = mapping->block[1] * mapping->block[2];
    return machine_is_cpu(mapping->machine) ? ceil(row) * rows : ceil(row * rows);
}

static bool tiling_find(Model *model) {
    const Features *features = model->features;
    model->tiling = tiling_start(features->grid, features->block);
    if (!model->plan->tile[0]) return true;
    return tiling_plan(&model->tiling, features->needs_blocks ? TILING_OF_BLOCKS : TILING_OF_THREADS,
                       model->plan, &features->inside, model->machine->processors);
}

static double threads_covered(const Model *model, int axis) {
    return (double)(tiling_positions(&model->tiling, axis) * tiling_lanes(model->plan, axis));
}

// Loops that are left to LLVM have their accesses merged only where sizes are exact, and a plan must also
// serve for any size.
static bool plan_merges(const Model *model) {
    bool leaves_loops = model->features->has_loops && !model->plan->unroll;
    return !model->is_general && !leaves_loops && !machine_is_cpu(model->machine);
}

static Mapping interior_mapping(const Model *model) {
    const Features *features = model->features;
    const ImagePlan *plan = model->plan;
    const Machine *machine = model->machine;
    Mapping mapping = {machine, .unroll = plan->unroll, .stage = plan->stage, .merges = plan_merges(model)};
    for (int axis = 0; axis < 3; axis++) {
        mapping.block[axis] = model->tiling.block[axis];
        mapping.lanes[axis] = axis < 2 && plan->tile[0] ? plan->tile[axis] : 1;
        mapping.thread_step[axis] = plan->tile[0] ? (double)tiling_scale(plan, axis) : 1;
        mapping.lane_step[axis] = 1;
    }
    if (plan->stage) mapping.block[2] = 1; // the rest are producers
    if (plan->spreads)
        mapping.lane_step[0] =
            features->needs_blocks ? mapping.block[0] : (double)model->tiling.numbers[0][TILING_STEP];
    mapping.neighbours =
        ceil(fmin(model->blocks / model->machine->processors, machine->threads / volume_of(mapping.block)));
    warp_shape(&mapping);
    return mapping;
}

// The borders are not unrolled, and unless blocks must be kept they are not tiled. Those at the ends of the
// rows come in short pieces, so their warps reach over many rows.
static Mapping border_mapping(const Model *model) {
    Mapping mapping = model->mapping;
    if (!model->plan->tile[0]) return mapping;
    mapping.unroll = mapping.stage = 0;
    if (model->features->needs_blocks) return mapping;
    double threads = volume_of(mapping.block);
    double ends = (double)model->tiling.numbers[0][TILING_THREADS] - threads_covered(model, 0);
    bool has_rows = model->tiling.numbers[1][TILING_THREADS] > 1;
    for (int axis = 0; axis < 3; axis++)
        mapping.lanes[axis] = mapping.thread_step[axis] = mapping.lane_step[axis] = 1;
    mapping.block[0] = has_rows && ends > 0 ? fmin(threads, ends) : threads;
    mapping.block[1] = floor(threads / mapping.block[0]);
    warp_shape(&mapping);
    return mapping;
}

static double launch_threads(const Features *features) {
    Box launch = box_of_grid(features->grid, features->block);
    return (double)box_volume(&launch);
}

// The logical threads that run the interior's body. Without a tile, the kernel is that body only if it has no
// borders and its loops are transformed.
static double interior_threads(const Model *model) {
    double inside = (double)box_volume(&model->features->inside), covered = 1;
    if (!model->plan->tile[0])
        return model->plan->unroll && inside == launch_threads(model->features) ? inside : 0;
    if (model->features->needs_blocks) return inside;
    for (int axis = 0; axis < 3; axis++) covered *= threads_covered(model, axis);
    return covered;
}

static void threads_add(Model *model, Mapping mapping, const BodyFeatures *body, double threads) {
    if (threads <= 0) return;
    Demand one = demand_find(&mapping, model->features, body), *total = &model->total;
    double blocks = threads / volume_of(mapping.lanes) / volume_of(mapping.block),
           warps = blocks * block_warps(&mapping);
    double turns = model->plan->blocks_in_turn ?: 1;
    model->full_blocks += blocks / turns;
    double overhead = model->is_general ? general_overhead : 1;
    if (model->plan->tile[0]) one.issue += dispatch_instructions / mapping.machine->issue_rate;
    total->issue += warps * one.issue * overhead;
    total->cache += warps * one.cache;
    total->sectors += warps * one.sectors;
    total->atomics += warps * one.atomics;
    total->latency += warps * one.latency * overhead;
    total->registers = fmax(total->registers, one.registers);
    total->ring_bytes = fmax(total->ring_bytes, one.ring_bytes);
    total->code += one.code;
    model->longest = fmax(model->longest, one.latency * overhead * turns);
}

// Occupancy: the blocks that a multiprocessor has room for.
static double resident_blocks(const Model *model) {
    const Machine *machine = model->machine;
    double registers = ceil(fmin(model->total.registers, machine->registers) / REGISTER_UNIT) * REGISTER_UNIT;
    double warps = fmin(machine->threads, REGISTER_FILE / registers) / machine->warp;
    double private_bytes = (double)features_private_bytes(model->features, model->plan->privatize);
    double by_memory = machine->shared_bytes /
                       fmax(1, model->features->shared_bytes + private_bytes + model->total.ring_bytes);
    if (model->plan->stage) warps /= model->tiling.block[2];
    return fmax(1, floor(fmin(fmin(machine->blocks, by_memory), warps / block_warps(&model->mapping))));
}

static double smooth_maximum(double a, double b) {
    return pow(pow(a, sharpness) + pow(b, sharpness), 1 / sharpness);
}

// `share` is the busiest multiprocessor's part of the work.
static double resource_cycles(const Model *model, double share) {
    const Features *features = model->features;
    double streams = model->plan->spreads && !features->needs_blocks ? model->plan->tile[0] : 1;
    double memory_rate =
        model->machine->processors * model->machine->memory_rate / (1 + stream_cost * (streams - 1));
    double times[] = {
        share * model->total.issue,
        share * model->total.cache,
        share * model->total.sectors * SECTOR_BYTES / second_level_rate,
        features->launch_footprint / memory_rate,
        model->total.atomics * atomic_cycles,
        model->blocks * block_start_cycles,
    };
    double cycles = 0;
    for (size_t i = 0; i < COUNT_OF(times); i++) cycles = smooth_maximum(cycles, times[i]);
    return cycles;
}

static double launch_cycles(const Model *model) {
    const Machine *machine = model->machine;
    double busiest = ceil(model->full_blocks / model->machine->processors);
    double cycles = resource_cycles(model, busiest / model->full_blocks);
    double crowding = 1 + register_cost * model->total.registers / machine->registers;
    if (machine_is_cpu(machine)) return cycles * crowding; // a core hides latency by running out of order
    double waves = fmax(1, busiest / resident_blocks(model));
    double life = block_latency + model->total.latency / (model->full_blocks * block_warps(&model->mapping));
    cycles = smooth_maximum(cycles, fmax(model->longest, life * waves));
    if (model->plan->blocks_in_turn) cycles *= 1 + turn_cost;
    if (waves > 1) cycles *= 1 + tail_share / waves;
    return cycles * crowding;
}

// Where nothing bounds a reduction's indices, most are taken to fall in its window. A block's last updates
// are of neighbouring elements, which the second level does a line at a time.
static void atomics_privatize(Model *model) {
    double missed = 1, elements = 0;
    vec_each (reduction, &model->features->reductions) {
        double window = (double)reduction_window(reduction->count, model->plan->privatize);
        missed -= reduction->share * (reduction->count ? window / (double)reduction->count : usual_hit_share);
        elements += window;
    }
    double passes = model->blocks * ceil(elements / model->machine->warp);
    model->total.cache += model->total.atomics * (1 - missed) * shared_atomic_cycles;
    model->total.atomics = model->total.atomics * missed + passes * flush_share;
    model->total.issue += passes * window_instructions / model->machine->issue_rate;
}

static Cost model_cost(Model model) {
    const Features *features = model.features;
    if (!tiling_find(&model)) return (Cost){INFINITY, 0};
    model.blocks = (double)model.tiling.grid[0] * model.tiling.grid[1] * model.tiling.grid[2];
    model.mapping = interior_mapping(&model);
    double inside = interior_threads(&model);
    double all = model.plan->stage ? (double)box_volume(&features->busy) : launch_threads(features);
    threads_add(&model, model.mapping, &features->interior, inside);
    threads_add(&model, border_mapping(&model), &features->whole, all - inside);
    if (model.plan->stage && !model.total.ring_bytes) return (Cost){INFINITY, 0};
    if (model.plan->privatize) atomics_privatize(&model);
    return (Cost){EMPTY_LAUNCH_CYCLES + launch_cycles(&model), model.total.code};
}

Cost plan_cost(const Features *features, const Machine *machine, const ImagePlan *plan) {
    return model_cost((Model){features, machine, .plan = plan});
}

double general_cycles(const Features *features, const Machine *machine) {
    return model_cost((Model){features, machine, &(ImagePlan){.unroll = 0}, .is_general = true}).cycles;
}

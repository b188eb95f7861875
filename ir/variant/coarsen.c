#include "ir/variant/coarsen.h"

#include "ir/analysis/loops.h"
#include "ir/clone.h"
#include "ir/edit.h"

#include <assert.h>

typedef struct Partition {
    Uniformity uniformity;
    Region *regions; // by the id of a divergence's entry
} Partition;

// Gives a region an exit that nothing else leads to, so that the exit's phis are the region's own.
static bool exit_separate(Arena *scratch, IrFunction *body, const Partition *partition, IrBlock *entry) {
    IrBlock *exit = partition->regions[entry->id].exit;
    IrBlocks sources = {0};
    vec_each (source, &exit->predecessors) {
        const Divergence *within =
            (*source)->id < body->blocks.count ? partition->uniformity.within[(*source)->id] : NULL;
        if (*source == entry || (within && within->entry == entry)) vec_push(scratch, &sources, *source);
    }
    if (sources.count == exit->predecessors.count) return false;
    ir_edges_gather(body, sources.items, sources.count, exit);
    ir_tidy(body);
    return true;
}

static const char *regions_collect(Arena *scratch, const IrFunction *body, Partition *partition) {
    Divergence **within = partition->uniformity.within;
    partition->regions = arena_array(scratch, Region, body->blocks.count);
    ir_each_block (block, body) {
        const Divergence *divergence = within[block->id];
        if (!divergence) continue;
        bool is_closed = divergence->exit && !within[divergence->entry->id] && !within[divergence->exit->id];
        vec_each (source, &block->predecessors)
            is_closed &= *source == divergence->entry || within[(*source)->id] == divergence;
        if (!is_closed) return "its threads diverge and do not meet again";
        ir_each (value, block)
            if (ir_effects(value) & IR_BARRIER)
                return "a barrier lies under a condition that differs between threads";
        Region *region = &partition->regions[divergence->entry->id];
        region->first = divergence->entry->last;
        region->exit = divergence->exit;
        vec_push(scratch, &region->blocks, block);
    }
    return NULL;
}

static const char *partition_find(Arena *scratch, IrFunction *body, UniformityQuery query,
                                  Partition *partition) {
    enum { SEPARATION_LIMIT = 256 };
    loops_find(scratch, body);
    for (int round = 0; round < SEPARATION_LIMIT; round++) {
        partition->uniformity = uniformity_find(scratch, body, query);
        const char *obstacle = regions_collect(scratch, body, partition);
        if (obstacle) return obstacle;
        bool changed = false;
        for (uint32_t i = 0; i < body->blocks.count && !changed; i++)
            changed =
                partition->regions[i].first && exit_separate(scratch, body, partition, body->blocks.items[i]);
        if (!changed) return NULL;
    }
    return "it branches too much";
}

const char *coarsen_obstacle(Arena *scratch, IrFunction *body, Axes axes, Axes block_axes) {
    return partition_find(scratch, body, (UniformityQuery){axes, block_axes, true}, &(Partition){0});
}

typedef struct Edge {
    IrBlock *from, *to;
} Edge;

typedef struct Coarsener {
    Arena *scratch;
    const Tile *tile;
    uint32_t lane_count;
    Partition partition;
    Cloner *cloners;  // by lane
    IrBlock **copies; // by the id of a block outside all regions
    bool *is_exit;
    Vec(Edge) edges; // between blocks outside all regions, in the order of their copies
    IrBlock *end;
} Coarsener;

// The first lane that agrees with `lane` on every value that varies only along `axes`.
static uint32_t lane_leader(const Coarsener *coarsener, uint32_t lane, Axes axes) {
    uint32_t width = coarsener->tile->size[0];
    return (axes & 1 ? lane % width : 0) + (axes & 2 ? lane - lane % width : 0);
}

static Axes axes_of(const Coarsener *coarsener, const IrValue *value) {
    return varying_axes(&coarsener->partition.uniformity, value);
}

static void value_share(Coarsener *coarsener, IrValue *value, uint32_t lane, uint32_t leader) {
    cloner_set(&coarsener->cloners[lane], value, cloner_find(&coarsener->cloners[leader], value));
}

static void instruction_coarsen(Coarsener *coarsener, IrBuilder *builder, IrValue *value) {
    for (uint32_t lane = 0; lane < coarsener->lane_count; lane++) {
        uint32_t leader = lane_leader(coarsener, lane, axes_of(coarsener, value));
        if (leader != lane)
            value_share(coarsener, value, lane, leader);
        else if (value->op == IR_PHI)
            cloner_set(&coarsener->cloners[lane], value, ir_emit(builder, IR_PHI, value->type, 0, NULL));
        else
            clone_instruction(&coarsener->cloners[lane], builder, value);
    }
}

static void region_coarsen(Coarsener *coarsener, IrBuilder *builder, const Region *region) {
    Axes axes = coarsener->partition.uniformity.within[region->blocks.items[0]->id]->axes;
    for (uint32_t lane = 0; lane < coarsener->lane_count; lane++) {
        uint32_t leader = lane_leader(coarsener, lane, axes);
        if (leader == lane) {
            clone_region(&coarsener->cloners[lane], builder, region);
            continue;
        }
        vec_each (block, &region->blocks)
            ir_each (value, *block) value_share(coarsener, value, lane, leader);
        ir_each_phi (phi, region->exit) value_share(coarsener, phi, lane, leader);
    }
    coarsener->is_exit[region->exit->id] = true;
    ir_jump(builder, coarsener->copies[region->exit->id]);
}

static void guard_coarsen(Coarsener *coarsener, IrBuilder *builder, const IrBlock *block) {
    IrValue *all = ir_constant(builder->function, IR_I1, true),
            *any = ir_constant(builder->function, IR_I1, false);
    for (uint32_t lane = 0; lane < coarsener->lane_count; lane++) {
        IrValue *own = cloner_find(&coarsener->cloners[lane], block->last->operands[0]);
        all = ir_binary(builder, IR_AND, all, own);
        any = ir_binary(builder, IR_OR, any, own);
    }
    assert(coarsener->tile->fallback);
    IrBlock *not_all = ir_block_new(builder->function);
    ir_branch(builder, all, coarsener->copies[block->successors[0]->id], not_all);
    builder->block = not_all;
    ir_branch(builder, any, coarsener->tile->fallback, coarsener->copies[block->successors[1]->id]);
}

static void block_coarsen(Coarsener *coarsener, IrFunction *function, IrBlock *block) {
    IrBuilder builder = {
        .function = function, .block = coarsener->copies[block->id], .position = block->last->position};
    builder.block->unroll = block->unroll;
    for (IrValue *value = coarsener->is_exit[block->id] ? ir_first_non_phi(block) : block->first; value->next;
         value = value->next)
        instruction_coarsen(coarsener, &builder, value);
    const Region *region = &coarsener->partition.regions[block->id];
    if (region->first) {
        region_coarsen(coarsener, &builder, region);
        return;
    }
    IrBlock **copies = coarsener->copies, *const *successors = block->successors;
    if (block->last->flags & IR_ASSUMED_UNIFORM)
        guard_coarsen(coarsener, &builder, block);
    else if (successors[1])
        ir_branch(&builder, cloner_find(coarsener->cloners, block->last->operands[0]),
                  copies[successors[0]->id], copies[successors[1]->id]);
    else
        ir_jump(&builder, successors[0] ? copies[successors[0]->id] : coarsener->end);
    ir_each_successor (successor, block)
        vec_push(coarsener->scratch, &coarsener->edges, (Edge){block, successor});
}

static void phis_feed(Coarsener *coarsener, const Edge *edge) {
    ir_each_phi (phi, edge->to)
        for (uint32_t lane = 0; lane < coarsener->lane_count; lane++) {
            const Cloner *cloner = &coarsener->cloners[lane];
            if (lane_leader(coarsener, lane, axes_of(coarsener, phi)) == lane)
                ir_operand_add(cloner->into, cloner_find(cloner, phi),
                               cloner_find(cloner, *ir_incoming(phi, edge->from)));
        }
}

static Cloner lane_cloner(Arena *scratch, IrFunction *body, IrFunction *into, const Tile *tile,
                          const Lane *lane) {
    Cloner cloner = {scratch, .into = into};
    vec_each (parameter, &body->parameters)
        cloner_set(&cloner, *parameter, into->parameters.items[(*parameter)->as.parameter.index]);
    for (uint32_t axis = 0; axis < 3; axis++) {
        cloner_set(&cloner, ir_launch(body, IR_THREAD_IDX, axis), lane->thread[axis]);
        cloner_set(&cloner, ir_launch(body, IR_BLOCK_IDX, axis), lane->block[axis]);
        cloner_set(&cloner, ir_launch(body, IR_GLOBAL_IDX, axis), lane->global[axis]);
        cloner_set(&cloner, ir_launch(body, IR_GRID_DIM, axis), tile->grid_size[axis]);
        cloner_set(&cloner, ir_launch(body, IR_GLOBAL_DIM, axis), tile->global_size[axis]);
    }
    return cloner;
}

// Adds globalIdx to the operands of each check, so that a fault names the logical thread. This must follow
// the uniformity analysis, or no check would be shared. A shared check is reported for the first of its
// lanes.
static void checks_name_thread(IrFunction *body) {
    ir_each_instruction (value, body)
        for (uint32_t axis = 0; axis < 3 && (value->op == IR_CHECK || value->op == IR_ASSERT); axis++)
            ir_operand_add(body, value, ir_launch(body, IR_GLOBAL_IDX, axis));
}

bool coarsen(Arena *scratch, IrBuilder *builder, IrFunction *body, const Tile *tile) {
    IrFunction *function = builder->function;
    for (uint32_t axis = 0; axis < 3; axis++) // the tables by id must have room for these
        for (IrLaunchKind kind = 0; kind < IR_LAUNCH_KIND_COUNT; kind++) ir_launch(body, kind, axis);
    Coarsener coarsener = {.scratch = scratch, .tile = tile, .lane_count = tile->size[0] * tile->size[1]};
    if (partition_find(scratch, body, tile_query(tile), &coarsener.partition)) return false;
    checks_name_thread(body);
    coarsener.cloners = arena_array(scratch, Cloner, coarsener.lane_count);
    for (uint32_t lane = 0; lane < coarsener.lane_count; lane++)
        coarsener.cloners[lane] = lane_cloner(scratch, body, function, tile, &tile->lanes[lane]);
    coarsener.is_exit = arena_array(scratch, bool, body->blocks.count);
    coarsener.copies = arena_array(scratch, IrBlock *, body->blocks.count);
    ir_each_block (block, body)
        if (!coarsener.partition.uniformity.within[block->id])
            coarsener.copies[block->id] = block->id ? ir_block_new(function) : builder->block;
    coarsener.end = builder->block = ir_block_new(function);
    ir_each_block (block, body)
        if (coarsener.copies[block->id]) block_coarsen(&coarsener, function, block);
    vec_each (edge, &coarsener.edges) phis_feed(&coarsener, edge);
    return true;
}

// Scalar promotion: keeps in a register a value that a loop accumulates in memory. The place is loaded before
// the loop and stored after it, both only if the loop runs; in between a local stands for it, which pass_sroa
// then removes.
//
// It needs an invariant address that every iteration stores to, so no access is made that the loop would not
// make. Nothing else in the loop may touch the place, so the thread itself sees no difference. Nor do other
// threads: the loop has no barrier, fence or atomic, so any access of theirs would be a race. The loop may
// have no check either, since that could be what keeps the address in bounds.
#include "ir/analysis/accesses.h"
#include "ir/passes/pass.h"

enum { LOOP_SIZE_LIMIT = 2000 };

typedef struct Promoter {
    Arena *scratch;
    Accesses accesses;
} Promoter;

// The loads and stores of the place that `store` writes; none if anything else in the loop may touch it.
static IrValues accesses_collect(const Promoter *promoter, const Loop *loop, IrValue *store) {
    Access place = access_of(&promoter->accesses, store);
    IrValues accesses = {0};
    vec_each (block, &loop->blocks)
        ir_each (value, *block) {
            if (!origin_is_touched(&promoter->accesses.origins, place.origin, value, IR_READS | IR_WRITES))
                continue;
            if (!is_plain_access(value) || (value->op != IR_LOAD && value->op != IR_STORE))
                return (IrValues){0};
            if (value->operands[0] == store->operands[0] && ir_access_type(value) == ir_access_type(store) &&
                *block != loop->header) {
                vec_push(promoter->scratch, &accesses, value);
                continue;
            }
            Access other = access_of(&promoter->accesses, value);
            if (accesses_may_overlap(&promoter->accesses, &place, &other)) return (IrValues){0};
        }
    return accesses;
}

typedef Vec(IrValues) Places;

static Places places_find(const Promoter *promoter, const Loop *loop) {
    const Loops *loops = &promoter->accesses.ranges.loops;
    Places places = {0};
    Map taken = {0};
    vec_each (block, &loop->blocks) {
        if (!dominates(&loops->dominators, *block, loop->latch)) continue;
        ir_each (store, *block) {
            if (store->op != IR_STORE || !loop_hoist(loops, loop, store->operands[0])) continue;
            MapEntry *entry = map_enter(promoter->scratch, &taken, &store->operands[0]->id, sizeof store->id);
            IrValues accesses = entry->value ? (IrValues){0} : accesses_collect(promoter, loop, store);
            entry->value = store;
            if (accesses.count) vec_push(promoter->scratch, &places, accesses);
        }
    }
    return places;
}

static void places_promote(IrFunction *function, const Loops *loops, const Loop *loop, const Counter *counter,
                           const Places *places) {
    IrBlock *exit = loop_exit_new(function, loops, loop);
    IrBuilder before = ir_builder_before(function, loop->preheader->last),
              after = ir_builder_before(function, exit->last);
    IrValue *runs = counter_test(&before, counter, counter->start);
    ir_begin_if(&before, runs);
    ir_begin_if(&after, runs);
    vec_each (place, places) {
        const IrValue *sample = place->items[0];
        IrValue *address = sample->operands[0];
        IrType type = ir_access_type(sample);
        uint32_t size = ir_type_size(type), alignment = size;
        vec_each (access, place) // an access that promises a larger alignment may never run
            if ((*access)->as.memory.alignment < alignment) alignment = (*access)->as.memory.alignment;
        IrValue *local = ir_local(&before, size, size);
        ir_store(&before, local, ir_load(&before, type, address, alignment), size);
        ir_store(&after, address, ir_load(&after, type, local, size), alignment);
        vec_each (access, place) (*access)->operands[0] = local;
    }
}

bool pass_promote_scalars(Pass *pass) {
    IrFunction *function = pass->function;
    Promoter promoter = {pass->scratch, accesses_find(pass->scratch, function, pass->box)};
    const Loops *loops = &promoter.accesses.ranges.loops;
    bool changed = false, *is_stale = arena_array(pass->scratch, bool, function->blocks.count);
    vec_each (at, &loops->all) {
        const Loop *loop = *at;
        Counter counter = loop_counter(function, loops, loop);
        bool is_eligible = counter.phi && loop->leaves_at_header &&
                           !(loop->effects & (IR_ORDERS | IR_FAULTS)) && loop->size <= LOOP_SIZE_LIMIT &&
                           !is_stale[loop->header->id];
        Places places = is_eligible ? places_find(&promoter, loop) : (Places){0};
        // The analysis does not know the new blocks, so the loops around them wait for the next run.
        if (loop->parent) is_stale[loop->parent->header->id] |= places.count || is_stale[loop->header->id];
        if (places.count) places_promote(function, loops, loop, &counter, &places);
        changed |= places.count != 0;
    }
    ir_tidy(function);
    return changed;
}

#include "ir/passes/memory/runs.h"

#include <stdlib.h>

_Static_assert((int)CHUNK_MAX_SIZE == IMAGE_MOST_ALIGNMENT, "a base with a partial alignment starts a chunk");

enum { WORD_SIZE = 4, MOST_EFFECTS = 4096 };

// An instruction that reads, writes or does more.
typedef struct Effect {
    Access access; // only its instruction, unless that is a plain access
    int64_t kind;  // the same for the loads that may share a run; zero for anything else
} Effect;

typedef Vec(Effect) Effects;

static int64_t load_kind(Accesses *accesses, const Access *access) {
    const IrValue *value = access->instruction;
    if (value->op != IR_LOAD || value->type == IR_I1 || value->as.memory.alignment > access->size ||
        !access_partial_alignment(&accesses->ranges, access))
        return 0;
    return (int64_t)access_family(accesses, access) * CHUNK_MAX_SIZE + access->size;
}

static Effects effects_find(Accesses *accesses, const IrBlock *block) {
    Effects effects = {0};
    ir_each (value, block) {
        if (!(ir_effects(value) & ~(IR_APPROXIMATE | IR_UNIQUE | IR_TERMINATES))) continue;
        Effect effect = {.access.instruction = value};
        if (is_plain_access(value)) {
            effect.access = access_of(accesses, value);
            effect.kind = load_kind(accesses, &effect.access);
        }
        vec_push(accesses->ranges.arena, &effects, effect);
    }
    return effects;
}

static int64_t effect_start(const Effect *effect) { return effect->access.address.offset.constant; }

static int places_compare(const void *one, const void *other) {
    const Effect *a = *(const Effect *const *)one, *b = *(const Effect *const *)other;
    if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
    return (effect_start(a) > effect_start(b)) - (effect_start(a) < effect_start(b));
}

static bool effects_adjoin(const Effect *before, const Effect *after) {
    return before->kind == after->kind &&
           (Wide)effect_start(after) - effect_start(before) - before->access.size < WORD_SIZE;
}

static bool effect_separates(const Accesses *accesses, const Effect *effect, const Access *span) {
    const IrValue *value = effect->access.instruction;
    return !is_plain_access(value) ||
           (ir_effects(value) & IR_WRITES && accesses_may_overlap(accesses, span, &effect->access));
}

// Adds the run of some loads, which are in the order of their addresses, unless something separates them.
static void run_add(const Accesses *accesses, const Effect *const *sorted, uint32_t count, Runs *runs) {
    const Effect *lowest = sorted[0], *first = lowest, *last = lowest;
    int64_t size = lowest->access.size, start = effect_start(lowest), end = effect_start(sorted[count - 1]);
    Run run = {lowest->access, (uint32_t)size,
               .alignment = access_partial_alignment(&accesses->ranges, &lowest->access)};
    run.span.size = end - start + size;
    int64_t merged = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (sorted[i] < first) first = sorted[i];
        if (sorted[i] > last) last = sorted[i];
        merged += (effect_start(sorted[i]) & -(int64_t)run.alignment) > effect_start(sorted[i - 1]);
    }
    if (merged < LEAST_RUN_LOADS) return;
    for (const Effect *effect = first; effect <= last; effect++) {
        if (effect->kind == lowest->kind && effect_start(effect) >= start && effect_start(effect) <= end)
            vec_push(accesses->ranges.arena, &run.members,
                     (Member){effect->access.instruction, (uint32_t)((effect_start(effect) - start) / size)});
        else if (effect_separates(accesses, effect, &run.span))
            return;
    }
    vec_push(accesses->ranges.arena, runs, run);
}

void runs_find(Accesses *accesses, const IrBlock *block, Runs *runs) {
    Effects effects = effects_find(accesses, block);
    Vec(const Effect *) sorted = {0};
    vec_each (effect, &effects)
        if (effect->kind) vec_push(accesses->ranges.arena, &sorted, effect);
    if (sorted.count < LEAST_RUN_LOADS || effects.count > MOST_EFFECTS) return;
    qsort((void *)sorted.items, sorted.count, sizeof *sorted.items, places_compare);
    for (uint32_t first = 0, end = 1; first < sorted.count; first = end++) {
        while (end < sorted.count && effects_adjoin(sorted.items[end - 1], sorted.items[end])) end++;
        run_add(accesses, sorted.items + first, end - first, runs);
    }
}

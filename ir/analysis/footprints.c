// Gathers accesses into groups, and finds how each group repeats over a block's threads and loops.
#include "ir/analysis/accesses.h"

#include <math.h>
#include <stdlib.h>

static int offset_compare(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

Offsets offsets_of(Arena *arena, const Access *members, uint32_t count) {
    Offsets offsets = {0};
    vec_reserve(arena, &offsets, count);
    for (uint32_t i = 0; i < count; i++)
        vec_push(arena, &offsets, (double)members[i].address.offset.constant);
    qsort(offsets.items, count, sizeof *offsets.items, offset_compare);
    return offsets;
}

// The bytes that the group can span according to the range analysis, which may bound even an index that is
// read from memory.
static double group_span(const Accesses *accesses, const AccessGroup *group) {
    const Access *first = group->members.items;
    if (first->address.base != first->origin) return INFINITY;
    Interval offsets = form_interval(&accesses->ranges, &first->address.offset, NULL);
    return (double)(offsets.high - offsets.low + group->width);
}

static void group_measure(const Accesses *accesses, AccessGroup *group) {
    Interval bytes = {INT64_MAX, INT64_MIN};
    vec_each (member, &group->members) {
        Wide start = member->address.offset.constant;
        bytes = interval_join(bytes, (Interval){start, start + member->size});
        group->traffic += (double)member->size;
    }
    group->width = (int64_t)wide_min(bytes.high - bytes.low, INT64_MAX);
    group->span = group_span(accesses, group);
    Lattice lattice = {offsets_of(accesses->ranges.arena, group->members.items, group->members.count),
                       (double)group->members.items->size, .copies = 1};
    vec_each (repetition, &group->repetitions) {
        group->traffic *= repetition->count;
        if (repetition->stride.kind == STRIDE_VARYING) lattice.copies *= repetition->count;
        lattice_repeat(&lattice, (double)repetition->stride.step, repetition->count);
    }
    group->footprint = fmin(fmin(round(lattice_granules(&lattice, 1)), group->traffic), group->span);
}

static AccessGroups groups_gather(Accesses *accesses) {
    Arena *arena = accesses->ranges.arena;
    AccessGroups groups = {0};
    Map by_key = {0};
    ir_each_instruction (value, accesses->ranges.function) {
        if (!is_plain_access(value)) continue;
        Access access = access_of(accesses, value);
        if (access.origin && ir_is_private(access.origin)) continue;
        const Loop *loop = loop_around(&accesses->ranges.loops, value->block);
        uint32_t key[] = {access_family(accesses, &access), loop ? loop->header->id : 0, ir_effects(value)};
        MapEntry *entry = map_enter(arena, &by_key, key, sizeof key);
        if (!entry->value) vec_push(arena, &groups, entry->value = arena_new(arena, AccessGroup));
        vec_push(arena, &((AccessGroup *)entry->value)->members, access);
    }
    return groups;
}

static void repetitions_add(Arena *arena, const AccessGroups *groups, const Strides *strides,
                            uint32_t count) {
    vec_each (group, groups) {
        const IrValue *first = (*group)->members.items->instruction;
        if (strides->loop && !loop_contains(strides->loops, strides->loop, first->block)) continue;
        vec_push(arena, &(*group)->repetitions, (Repetition){stride_of(strides, first->operands[0]), count});
    }
}

AccessGroups access_groups_find(Accesses *accesses) {
    const Ranges *ranges = &accesses->ranges;
    AccessGroups groups = groups_gather(accesses);
    Strides strides;
    for (uint32_t axis = 0; axis < 3; axis++) {
        strides = strides_estimate_along_axis(ranges, axis);
        repetitions_add(ranges->arena, &groups, &strides, ranges->function->block_size[axis]);
    }
    vec_each (loop, &ranges->loops.all) {
        strides = strides_along_loop(ranges, &accesses->origins, *loop, &strides);
        repetitions_add(ranges->arena, &groups, &strides, strides.run);
    }
    vec_each (group, &groups) group_measure(accesses, *group);
    return groups;
}

bool access_group_is_coalesced(const AccessGroup *group) {
    const Repetition *x = group->repetitions.items;
    double bytes = 0;
    vec_each (member, &group->members) bytes += (double)member->size;
    return x->count == 1 || (x->stride.kind != STRIDE_VARYING &&
                             fabs((double)x->stride.step) <= fmin(bytes, (double)group->width));
}

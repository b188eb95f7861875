// A group's addresses form a lattice, with one dimension for each repetition. Dimensions whose points overlap
// are merged, as those of `x` and `k` do in `a[x + k]`, and the footprint is the product of the counts of
// those that remain.
#include "ir/analysis/accesses.h"

#include <math.h>
#include <stdlib.h>

typedef struct Dimension {
    double step, count;
} Dimension;

typedef Vec(Dimension) Lattice;

static int dimension_compare(const void *a, const void *b) {
    double first = ((const Dimension *)a)->step, second = ((const Dimension *)b)->step;
    return (first > second) - (first < second);
}

// The lattice of one member, from the repetitions that have a stride. The bytes of the access are its first
// dimension.
static Lattice lattice_make(Arena *arena, const AccessGroup *group) {
    Lattice all = {0}, merged = {0};
    vec_push(arena, &all, (Dimension){1, (double)group->members.items->size});
    vec_each (repetition, &group->repetitions)
        if (repetition->stride.step)
            vec_push(arena, &all, (Dimension){fabs((double)repetition->stride.step), repetition->count});
    qsort(all.items, all.count, sizeof *all.items, dimension_compare);
    vec_each (next, &all) {
        Dimension *last = merged.count ? &vec_last(&merged) : NULL;
        if (last && fmod(next->step, last->step) == 0 && next->step / last->step <= last->count)
            last->count += next->step / last->step * (next->count - 1);
        else
            vec_push(arena, &merged, *next);
    }
    return merged;
}

// Estimates the distinct bytes of all members. Their lattices are shifted copies of one another, so their
// union lies within one bounding box.
static double lattice_points(Arena *arena, const AccessGroup *group) {
    Lattice lattice = lattice_make(arena, group);
    double *shifts = arena_array(arena, double, group->members.count), single = 1, box = 1;
    for (uint32_t i = 0; i < group->members.count; i++)
        shifts[i] = (double)((Wide)group->members.items[i].address.offset.constant -
                             group->members.items->address.offset.constant);
    while (lattice.count) {
        Dimension dimension = vec_pop(&lattice);
        double least = 0, most = 0;
        for (uint32_t i = 0; i < group->members.count; i++) {
            double steps = round(shifts[i] / dimension.step);
            shifts[i] -= steps * dimension.step;
            least = fmin(least, steps);
            most = fmax(most, steps);
        }
        single *= dimension.count;
        box *= dimension.count + most - least;
    }
    return fmin(box, single * group->members.count);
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
    group->footprint = lattice_points(accesses->ranges.arena, group);
    vec_each (repetition, &group->repetitions) {
        group->traffic *= repetition->count;
        if (repetition->stride.kind == STRIDE_VARYING) group->footprint *= repetition->count;
    }
    group->footprint = fmin(fmin(group->footprint, group->traffic), group_span(accesses, group));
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

static void repetitions_add(Arena *arena, const AccessGroups *groups, const Strides *strides) {
    vec_each (group, groups) {
        const IrValue *first = (*group)->members.items->instruction;
        if (strides->loop && !loop_contains(strides->loops, strides->loop, first->block)) continue;
        vec_push(arena, &(*group)->repetitions,
                 (Repetition){stride_of(strides, first->operands[0]), strides->run});
    }
}

AccessGroups access_groups_find(Accesses *accesses) {
    const Ranges *ranges = &accesses->ranges;
    AccessGroups groups = groups_gather(accesses);
    Strides strides;
    for (uint32_t axis = 0; axis < 3; axis++) {
        strides = strides_along_axis(ranges, axis, ranges->function->block_size[axis]);
        repetitions_add(ranges->arena, &groups, &strides);
    }
    vec_each (loop, &ranges->loops.all) {
        strides = strides_along_loop(ranges, &accesses->origins, *loop, &strides);
        repetitions_add(ranges->arena, &groups, &strides);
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

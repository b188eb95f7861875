#include "image/arrangement.h"

#include "image/rules.h"

#include <string.h>

static bool integer_is_admitted(const ImageSlot *slot, const ImageSlotFact *assumed, int64_t value) {
    if (assumed->known) return value == assumed->value;
    return integer_alignment(value) >= assumed->alignment &&
           (!slot->most || (value >= slot->least && value <= slot->most));
}

// Pointers that were taken to be apart must be, unless neither can be written through.
static bool pointer_is_admitted(const ImageKernel *kernel, const ImageFacts *launch, uint32_t index) {
    const ImageSlotFact *assumed = kernel->variant->assumed.slots, *actual = launch->slots;
    if (actual[index].alignment < assumed[index].alignment) return false;
    if (!assumed[index].region) return true;
    if (!actual[index].region) return false;
    for (uint32_t other = 0; other < index; other++)
        if (actual[other].region == actual[index].region && assumed[other].region &&
            assumed[other].region != assumed[index].region &&
            (effects_may_write(&kernel->effects, index) || effects_may_write(&kernel->effects, other)))
            return false;
    return true;
}

static bool size_is_admitted(const uint32_t assumed[3], const uint32_t actual[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (assumed[axis] && assumed[axis] != actual[axis]) return false;
    return true;
}

static bool facts_are_admitted(const ImageKernel *kernel, const ImageFacts *launch) {
    const ImageFacts *assumed = &kernel->variant->assumed;
    if (launch->slot_count != assumed->slot_count || !size_is_admitted(assumed->grid, launch->grid) ||
        !size_is_admitted(assumed->block, launch->block))
        return false;
    for (uint32_t i = 0; i < assumed->slot_count; i++) {
        const ImageSlot *slot = &kernel->slots.items[i];
        if (slot_holds_pointer(kernel, slot)
                ? !pointer_is_admitted(kernel, launch, i)
                : !integer_is_admitted(slot, &assumed->slots[i], launch->slots[i].value))
            return false;
    }
    return true;
}

// The hardware's blocks may reach past the last thread by less than a block, and their indices must be small
// too.
static bool threads_are_small(const uint32_t grid[3], const uint32_t block[3]) {
    bool are_small = image_is_grid(grid) && image_is_block(block);
    for (int axis = 0; axis < 3; axis++)
        are_small &= (int64_t)grid[axis] * block[axis] <= small_interval.high - IMAGE_MAX_BLOCK_THREADS;
    return are_small;
}

static bool conditions_hold(const ImageDomain *domain, bool inside, const Interval *values) {
    vec_each (condition, &domain->conditions)
        if ((condition->kind == DOMAIN_HOLDS_INSIDE) == inside && !domain_condition_holds(*condition, values))
            return false;
    return true;
}

// A variant that would run most threads as borders is of no use.
static bool interior_find(const ImageDomain *domain, const Interval *values, Box *box) {
    Box whole = *box;
    vec_each (border, &domain->borders)
        box->axes[border->axis] = domain_border_apply(border, values, box->axes[border->axis]);
    for (int axis = 0; axis < 3; axis++)
        if (2 * box_length(box, axis) < box_length(&whole, axis)) return false;
    return true;
}

static bool tiles_lay(const ImageVariant *variant, const ImageFacts *launch, const Box *interior,
                      Tiling *tiling) {
    if (!variant->plan.tile[0]) return true;
    TilingLayout layout = variant->domain->layout;
    if (!tiling_plan(tiling, layout, &variant->plan, interior, launch->processors)) return false;
    int64_t cells = layout == TILING_OF_THREADS
                        ? tiling_thread_blocks(tiling) * tiling->block[0] * tiling->block[1]
                        : tiling->grid[0];
    return cells <= small_interval.high;
}

// A node that had one value in the example has none in a launch where its arithmetic wraps.
static bool derived_find(const ImageDomain *domain, const Interval *values, int32_t *derived) {
    vec_each (node, &domain->derived) {
        if (!interval_is_point(values[*node])) return false;
        *derived++ = (int32_t)values[*node].low;
    }
    return true;
}

// The count of the first nodes, which hold those of all conditions and borders.
static uint32_t tested_nodes_count(const ImageDomain *domain) {
    uint32_t count = 0;
    vec_each (condition, &domain->conditions)
        if (condition->node >= count) count = condition->node + 1;
    vec_each (border, &domain->borders) {
        if (border->factor >= count) count = border->factor + 1;
        if (border->rest >= count) count = border->rest + 1;
    }
    return count;
}

// Those nodes are evaluated for all threads, which gives the interior and its tiling. The rest follow from
// that.
static bool domain_arrange(const ImageVariant *variant, const ImageFacts *launch, Arrangement *arrangement) {
    const ImageDomain *domain = variant->domain;
    Interval values[DOMAIN_MAX_NODES];
    Tiling tiling = tiling_start(launch->grid, launch->block);
    DomainInputs inputs = {launch->slots, &tiling, box_of_grid(launch->grid, launch->block)};
    if (!threads_are_small(launch->grid, launch->block)) return false;
    uint32_t tested = tested_nodes_count(domain);
    domain_evaluate(domain, &inputs, 0, tested, values);
    if (!conditions_hold(domain, false, values) || !interior_find(domain, values, &inputs.box) ||
        !tiles_lay(variant, launch, &inputs.box, &tiling))
        return false;
    // What holds in all threads holds in the interior's.
    bool holds_inside = conditions_hold(domain, true, values);
    domain_evaluate(domain, &inputs, holds_inside ? tested : 0, domain->nodes.count, values);
    memcpy(arrangement->grid, tiling.grid, sizeof tiling.grid);
    memcpy(arrangement->block, tiling.block, sizeof tiling.block);
    return (holds_inside || conditions_hold(domain, true, values)) &&
           derived_find(domain, values, arrangement->derived);
}

bool variant_arrange(const ImageKernel *variant, const ImageFacts *launch, Arrangement *arrangement) {
    if (!facts_are_admitted(variant, launch)) return false;
    if (variant->variant->domain) return domain_arrange(variant->variant, launch, arrangement);
    memcpy(arrangement->grid, variant->variant->grid, sizeof arrangement->grid);
    memcpy(arrangement->block, variant->variant->block, sizeof arrangement->block);
    return true;
}

void arrangement_pack(const Arrangement *arrangement, const ImageKernel *variant, char *packed) {
    const int32_t *derived = arrangement->derived;
    for (uint32_t i = variant->variant->assumed.slot_count; i < variant->slots.count; i++)
        memcpy(packed + variant->slots.items[i].offset, derived++, sizeof *derived);
}

#include "runtime/tuner/facts.h"

ImageFacts facts_copy(Arena *arena, const ImageFacts *facts) {
    ImageFacts copy = *facts;
    copy.slots = arena_copy(arena, facts->slots, facts->slot_count * sizeof *facts->slots);
    return copy;
}

static bool size_equals(const uint32_t size[3], const uint32_t other[3]) {
    return memcmp(size, other, 3 * sizeof *size) == 0;
}

bool facts_cover(const ImageFacts *facts, const ImageFacts *launch) {
    for (uint32_t i = 0; i < facts->slot_count; i++) {
        const ImageSlotFact *slot = &facts->slots[i];
        int64_t value = launch->slots[i].value;
        if (slot->known ? slot->value != value : slot->varies && integer_alignment(value) < slot->alignment)
            return false;
    }
    return size_equals(facts->block, launch->block) &&
           (facts->grid_varies || size_equals(facts->grid, launch->grid));
}

bool facts_know_as_much(const ImageFacts *facts, const ImageFacts *other) {
    for (uint32_t i = 0; i < facts->slot_count; i++)
        if (other->slots[i].known && !facts->slots[i].known) return false;
    return !facts->grid_varies || other->grid_varies;
}

bool facts_know_a_size(const ImageFacts *facts) {
    for (uint32_t i = 0; i < facts->slot_count; i++)
        if (facts->slots[i].known) return true;
    return !facts->grid_varies;
}

bool facts_equal(const ImageFacts *facts, const ImageFacts *other) {
    if (facts->slot_count != other->slot_count) return false;
    for (uint32_t i = 0; i < facts->slot_count; i++) {
        const ImageSlotFact *one = &facts->slots[i], *two = &other->slots[i];
        if (one->known != two->known || (one->known && one->value != two->value)) return false;
    }
    return facts_share_layout(facts, other) && size_equals(facts->grid, other->grid);
}

void facts_widen(ImageFacts *facts, ImageSlotFact *slots, const ImageFacts *launch) {
    facts->grid_varies |= !size_equals(facts->grid, launch->grid);
    memcpy(facts->grid, launch->grid, sizeof facts->grid);
    for (uint32_t i = 0; i < facts->slot_count; i++) {
        int64_t value = launch->slots[i].value;
        if (value == slots[i].value) continue;
        int64_t earlier = slots[i].known ? slots[i].value : slots[i].alignment;
        slots[i] =
            (ImageSlotFact){.varies = true, .value = value, .alignment = integer_alignment(earlier | value)};
    }
}

bool facts_share_layout(const ImageFacts *launch, const ImageFacts *other) {
    if (!size_equals(launch->block, other->block)) return false;
    for (uint32_t i = 0; i < launch->slot_count; i++)
        if (launch->slots[i].alignment != other->slots[i].alignment ||
            launch->slots[i].region != other->slots[i].region)
            return false;
    return true;
}

static double factor_raise(double factor, double one, double two) {
    double most = one > two ? one : two, least = one > two ? two : one;
    if (least < 1) least = 1;
    return most > factor * least ? most / least : factor;
}

double facts_distance(const ImageKernel *kernel, const ImageFacts *facts, const ImageFacts *other) {
    double factor = 1;
    for (int axis = 0; axis < 3; axis++)
        factor = factor_raise(factor, (double)facts->grid[axis] * facts->block[axis],
                              (double)other->grid[axis] * other->block[axis]);
    for (uint32_t i = 0; i < facts->slot_count; i++)
        if (kernel->slots.items[i].kind == IMAGE_SLOT_EXTENT)
            factor = factor_raise(factor, (double)facts->slots[i].value, (double)other->slots[i].value);
    return factor;
}

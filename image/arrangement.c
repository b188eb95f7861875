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

bool variant_arrange(const ImageKernel *variant, const ImageFacts *launch, Arrangement *arrangement) {
    if (!facts_are_admitted(variant, launch)) return false;
    memcpy(arrangement->grid, variant->variant->grid, sizeof arrangement->grid);
    memcpy(arrangement->block, variant->variant->block, sizeof arrangement->block);
    return true;
}

void arrangement_pack(const Arrangement *arrangement, const ImageKernel *variant, char *packed) {
    const int32_t *derived = arrangement->derived;
    for (uint32_t i = variant->variant->assumed.slot_count; i < variant->slots.count; i++)
        memcpy(packed + variant->slots.items[i].offset, derived++, sizeof *derived);
}

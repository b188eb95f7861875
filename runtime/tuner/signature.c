// Every tuned launch has its signature taken, so this allocates nothing and makes no call to the device.
#include "runtime/tuner/signature.h"

#include "image/rules.h"

#include <string.h>

enum { REGION_SHIFT = 8 };

void roles_assign(const ImageKernel *image, uint8_t *roles) {
    vec_each (slot, &image->slots)
        *roles++ = slot_holds_pointer(image, slot)   ? SLOT_POINTER
                   : slot_holds_integer(image, slot) ? SLOT_INTEGER
                                                     : SLOT_OTHER;
}

// The memory that one pointer may reach.
typedef struct Span {
    uintptr_t begin, end;
    int64_t *word;
} Span;

// False if the pointer may reach anything: it is a bare address, or may lead to a variable of the module.
static bool span_find(const Launch *launch, uint32_t slot, Span *span) {
    const kcc_tensor *tensor = launch_tensor(launch, slot);
    span->begin = span->end = 0;
    if (!tensor) return !launch->arguments[slot].as.pointer;
    const Storage *storage = tensor->storage;
    bool is_whole = launch->image->parameters.items[slot].kind == IMAGE_POINTER;
    span->begin = (uintptr_t)(is_whole ? storage->base : tensor->begin);
    span->end = is_whole ? span->begin + storage->size : (uintptr_t)tensor->end;
    return !storage->give_back || !launch->instance->unit->build.manifest.variables.count;
}

// A region is named after its first slot, whatever the addresses.
__attribute__((cold)) static void regions_join(const Span *spans, const Span *last, const Span *other) {
    int64_t one = *last->word >> REGION_SHIFT, two = *other->word >> REGION_SHIFT;
    int64_t kept = one < two ? one : two, lost = one + two - kept;
    for (const Span *span = spans; span <= last; span++)
        if (*span->word >> REGION_SHIFT == lost) *span->word -= (lost - kept) << REGION_SHIFT;
}

void signature_take(LaunchSignature *signature, const Launch *launch) {
    const Dispatch *dispatch = &launch->dispatch;
    memcpy(signature->geometry.grid, dispatch->grid, sizeof dispatch->grid);
    memcpy(signature->geometry.block, dispatch->block, sizeof dispatch->block);
    signature->geometry.sized_shared = dispatch->sized_shared;
    signature->geometry.is_cooperative = dispatch->cooperative;
    Span spans[FUNCTION_MAX_SLOTS], *last = spans;
    const uint8_t *roles = signature->roles;
    int64_t *word = signature->words;
    for (uint32_t i = 0, count = signature->count; i < count; i++, word++) {
        *word = roles[i] == SLOT_OTHER ? 0 : launch_slot(launch, i);
        if (roles[i] != SLOT_POINTER) continue;
        *word = integer_alignment(*word);
        if (!span_find(launch, i, last)) continue;
        *word |= (int64_t)(i + 1) << REGION_SHIFT;
        last->word = word;
        for (const Span *other = spans; other < last; other++)
            if (other->begin < last->end && last->begin < other->end) regions_join(spans, last, other);
        last++;
    }
}

uint32_t signature_hash(const LaunchSignature *signature) {
    enum { FACTOR = 0x01000193 };
    uint32_t hash = 0;
    for (int axis = 0; axis < 3; axis++) hash = hash * FACTOR + signature->geometry.grid[axis];
    for (uint32_t i = 0; i < signature->count; i++) hash = hash * FACTOR + (uint32_t)signature->words[i];
    return hash;
}

LaunchSignature signature_copy(Arena *arena, const LaunchSignature *signature) {
    LaunchSignature copy = *signature;
    copy.words = arena_copy(arena, signature->words, signature->count * sizeof *copy.words);
    return copy;
}

void signature_assign(LaunchSignature *signature, const LaunchSignature *from) {
    signature->geometry = from->geometry;
    for (uint32_t i = 0; i < from->count; i++) signature->words[i] = from->words[i];
}

ImageFacts signature_facts(const LaunchSignature *signature, const kcc_device *device, ImageSlotFact *slots) {
    for (uint32_t i = 0; i < signature->count; i++) {
        int64_t word = signature->words[i];
        slots[i] = signature->roles[i] == SLOT_INTEGER
                       ? (ImageSlotFact){.known = true, .value = word}
                       : (ImageSlotFact){.alignment = (uint32_t)word % (1 << REGION_SHIFT),
                                         .region = (uint32_t)word >> REGION_SHIFT};
    }
    ImageFacts facts = {
        .processors = (uint32_t)device->info.processors, .slot_count = signature->count, .slots = slots};
    memcpy(facts.grid, signature->geometry.grid, sizeof facts.grid);
    memcpy(facts.block, signature->geometry.block, sizeof facts.block);
    return facts;
}

// Every tuned launch has its signature taken, so this allocates nothing and makes no call to the device.
#include "runtime/tuner/signature.h"

#include "image/rules.h"

#include <string.h>

enum { MOST_ALIGNMENT = 16, REGION_SHIFT = 8 };

void roles_assign(const ImageKernel *image, uint8_t *roles) {
    vec_each (slot, &image->slots)
        *roles++ = slot_holds_pointer(image, slot)   ? SLOT_POINTER
                   : slot_holds_integer(image, slot) ? SLOT_FOLDED
                                                     : SLOT_FREE;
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

static int64_t address_alignment(int64_t address) {
    address = (address & (MOST_ALIGNMENT - 1)) | MOST_ALIGNMENT;
    return address & -address;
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
        *word = roles[i] == SLOT_FREE ? 0 : launch_slot(launch, i);
        if (roles[i] != SLOT_POINTER) continue;
        *word = address_alignment(*word);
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
    for (uint32_t i = 0; i < signature->count; i++)
        if (signature->roles[i] == SLOT_POINTER) hash = hash * FACTOR + (uint32_t)signature->words[i];
    return hash;
}

// Compares the geometry, and the slots whose role is `least` or stricter.
static inline bool signature_matches(const LaunchSignature *signature, const LaunchSignature *other,
                                     SlotRole least) {
    for (uint32_t i = 0; i < signature->count; i++)
        if (signature->roles[i] >= least && signature->words[i] != other->words[i]) return false;
    return memcmp(&signature->geometry, &other->geometry, sizeof signature->geometry) == 0;
}

bool signature_is_sibling(const LaunchSignature *signature, const LaunchSignature *other) {
    return signature_matches(signature, other, SLOT_POINTER);
}

bool signature_admits(const LaunchSignature *signature, const LaunchSignature *launched) {
    return signature_matches(signature, launched, SLOT_FOLDED);
}

void signature_copy(LaunchSignature *signature, const LaunchSignature *from, const uint8_t *roles) {
    signature->geometry = from->geometry;
    signature->count = from->count;
    for (uint32_t i = 0; i < from->count; i++) {
        signature->roles[i] = roles[i];
        signature->words[i] = roles[i] == SLOT_FREE ? 0 : from->words[i];
    }
}

ImageFacts signature_facts(Arena *arena, const LaunchSignature *signature, const kcc_device *device) {
    ImageSlotFact *slots = arena_array(arena, ImageSlotFact, signature->count);
    for (uint32_t i = 0; i < signature->count; i++) {
        int64_t word = signature->words[i];
        if (signature->roles[i] == SLOT_FOLDED) slots[i] = (ImageSlotFact){.known = true, .value = word};
        if (signature->roles[i] != SLOT_POINTER) continue;
        slots[i].alignment = (uint32_t)word % (1 << REGION_SHIFT);
        slots[i].region = (uint32_t)word >> REGION_SHIFT;
    }
    ImageFacts facts = {
        .processors = (uint32_t)device->info.processors, .slot_count = signature->count, .slots = slots};
    memcpy(facts.grid, signature->geometry.grid, sizeof facts.grid);
    memcpy(facts.block, signature->geometry.block, sizeof facts.block);
    return facts;
}

LaunchSignature signature_of_facts(Arena *arena, const ImageFacts *facts, const uint8_t *roles) {
    LaunchSignature signature = {.count = facts->slot_count,
                                 .roles = arena_copy(arena, roles, facts->slot_count),
                                 .words = arena_array(arena, int64_t, facts->slot_count)};
    memcpy(signature.geometry.grid, facts->grid, sizeof facts->grid);
    memcpy(signature.geometry.block, facts->block, sizeof facts->block);
    for (uint32_t i = 0; i < signature.count; i++) {
        const ImageSlotFact *slot = &facts->slots[i];
        if (roles[i] == SLOT_POINTER)
            signature.words[i] = slot->alignment | (int64_t)slot->region << REGION_SHIFT;
        else if (!slot->known)
            signature.roles[i] = SLOT_FREE;
        else if (roles[i] == SLOT_FOLDED)
            signature.words[i] = slot->value;
        else
            signature.geometry.grid[0] = 0;
    }
    return signature;
}

#include "image/tuning_record.h"

#include "image/rules.h"

#include <inttypes.h>
#include <string.h>

enum { CHOICE_VERSION = 2, MOST_SLOTS = 4096 };

static void triple_write(Text *text, const char *label, const uint32_t triple[3]) {
    text_format(text, " %s %u %u %u", label, triple[0], triple[1], triple[2]);
}

static void slot_fact_write(Text *text, const ImageSlotFact *slot) {
    if (slot->known)
        text_format(text, " =%" PRId64, slot->value);
    else if (slot->varies)
        text_format(text, " ~%" PRId64 ",%u", slot->value, slot->alignment);
    else if (slot->alignment || slot->region)
        text_format(text, " *%u,%u", slot->alignment, slot->region);
    else
        text_add(text, " ?");
}

void choice_write(Text *text, const ImageChoice *choice) {
    const ImageFacts *facts = &choice->facts;
    text_format(text, "kcc-choice %d ", CHOICE_VERSION);
    text_quote(text, choice->symbol, strlen(choice->symbol));
    text_format(text, " arch %u processors %u", choice->arch, facts->processors);
    triple_write(text, "grid", facts->grid);
    if (facts->grid_varies) text_add(text, " varies");
    triple_write(text, "block", facts->block);
    text_format(text, " slots %u", facts->slot_count);
    for (uint32_t i = 0; i < facts->slot_count; i++) slot_fact_write(text, &facts->slots[i]);
    text_add(text, " plan ");
    plan_write(text, choice->plan);
    text_add(text, "\n");
}

static uint32_t number_read(Reader *reader, const char *label, int64_t least, int64_t most) {
    reader_expect(reader, label);
    return (uint32_t)reader_integer(reader, least, most);
}

static void triple_read(Reader *reader, const char *label, uint32_t triple[3],
                        bool (*is_valid)(const uint32_t *)) {
    reader_expect(reader, label);
    for (int axis = 0; axis < 3; axis++) triple[axis] = (uint32_t)reader_integer(reader, 1, INT32_MAX);
    if (!is_valid(triple)) reader_fail(reader, "no launch has so large a %s", label);
}

static uint32_t alignment_read(Reader *reader, const char *label) {
    uint32_t alignment = number_read(reader, label, 0, IMAGE_MOST_ALIGNMENT);
    if (alignment & (alignment - 1)) reader_fail(reader, "an alignment must be a power of two");
    return alignment;
}

static ImageSlotFact slot_fact_read(Reader *reader) {
    if (reader_accept(reader, "?")) return (ImageSlotFact){0};
    if (reader_accept(reader, "="))
        return (ImageSlotFact){.known = true, .value = reader_integer(reader, INT64_MIN, INT64_MAX)};
    ImageSlotFact slot = {.varies = reader_accept(reader, "~")};
    if (slot.varies) slot.value = reader_integer(reader, INT64_MIN, INT64_MAX);
    slot.alignment = alignment_read(reader, slot.varies ? "," : "*");
    if (!slot.varies) slot.region = number_read(reader, ",", 0, MOST_SLOTS);
    return slot;
}

ImageChoice choice_read(Reader *reader) {
    uint32_t version = number_read(reader, "kcc-choice", 1, INT32_MAX);
    if (version > CHOICE_VERSION)
        reader_fail(reader, "the choice has version %u, and this kcc reads up to version %d", version,
                    CHOICE_VERSION);
    Text symbol = reader_string(reader);
    ImageChoice choice = {.symbol = text_string(&symbol), .arch = number_read(reader, "arch", 0, INT16_MAX)};
    ImageFacts *facts = &choice.facts;
    facts->processors = number_read(reader, "processors", 1, INT32_MAX);
    triple_read(reader, "grid", facts->grid, image_is_grid);
    facts->grid_varies = reader_accept(reader, "varies");
    triple_read(reader, "block", facts->block, image_is_block);
    facts->slot_count = number_read(reader, "slots", 0, MOST_SLOTS);
    ImageSlotFact *slots = arena_array(reader->arena, ImageSlotFact, facts->slot_count);
    for (uint32_t i = 0; i < facts->slot_count; i++) slots[i] = slot_fact_read(reader);
    facts->slots = slots;
    if (version == 1) {
        choice.candidate = candidate_number(number_read(reader, "candidate", 0, INT32_MAX), false);
        return choice;
    }
    reader_expect(reader, "plan");
    ImagePlan plan = plan_read(reader);
    choice.plan = arena_copy(reader->arena, &plan, sizeof plan);
    return choice;
}

bool choice_fits(const ImageChoice *choice, const ImageKernel *kernel) {
    if (choice->facts.slot_count != kernel->slots.count) return false;
    const ImageSlotFact *fact = choice->facts.slots;
    vec_each (slot, &kernel->slots) {
        if (fact->known || fact->varies ? !slot_holds_integer(kernel, slot)
                                        : fact->alignment && !slot_holds_pointer(kernel, slot))
            return false;
        fact++;
    }
    return !kernel->block[0] || memcmp(kernel->block, choice->facts.block, sizeof kernel->block) == 0;
}

// Reads the file that trial runs recorded. One file serves all of a program's sources, and any number of
// runs.
#include "cli/launchers/launchers.h"
#include "support/file.h"

#include <errno.h>
#include <string.h>

// A later run's choice for a signature replaces an earlier one's.
static void choice_add(Arena *arena, Choices *choices, Map *signatures, ImageChoice choice) {
    Text line = {.arena = arena};
    choice_write(&line, &choice);
    MapEntry *entry = map_enter(arena, signatures, line.data, (size_t)(strrchr(line.data, ' ') - line.data));
    if (!entry->value) {
        entry->value = arena_copy(arena, &choices->count, sizeof choices->count);
        vec_push(arena, choices, choice);
    }
    choices->items[*(uint32_t *)entry->value] = choice;
}

int choices_load(Command *command, Choices *choices) {
    const char *path = command->tuned;
    Text text = {.arena = command->arena};
    if (!file_read(AT_FDCWD, path, &text)) return command_fail("cannot read '%s': %s", path, strerror(errno));
    Reader reader = {command->arena, text_string(&text), .cursor = text_string(&text)};
    Map signatures = {0};
    while (reader_peek(&reader, false)) {
        ImageChoice choice = choice_read(&reader);
        if (!reader.error) choice_add(command->arena, choices, &signatures, choice);
    }
    return reader.error ? command_fail("'%s' is no record of a trial run: %s", path, reader.error) : 0;
}

static bool slot_is_integer(const ImageKernel *kernel, const ImageSlot *slot) {
    const ImageParameter *parameter = &kernel->parameters.items[slot->parameter];
    return slot->kind != IMAGE_SLOT_ARGUMENT ||
           (parameter->kind == IMAGE_BY_VALUE && parameter->type.kind <= IMAGE_U64 &&
            parameter->type.lanes == 1);
}

static bool slot_is_pointer(const ImageKernel *kernel, const ImageSlot *slot) {
    return slot->kind == IMAGE_SLOT_ARGUMENT &&
           kernel->parameters.items[slot->parameter].kind != IMAGE_BY_VALUE;
}

bool choice_fits(const ImageChoice *choice, const ImageKernel *kernel) {
    if (choice->facts.slot_count != kernel->slots.count) return false;
    const ImageSlotFact *fact = choice->facts.slots;
    vec_each (slot, &kernel->slots) {
        if (fact->known ? !slot_is_integer(kernel, slot) : fact->alignment && !slot_is_pointer(kernel, slot))
            return false;
        fact++;
    }
    return !kernel->block[0] || memcmp(kernel->block, choice->facts.block, sizeof kernel->block) == 0;
}

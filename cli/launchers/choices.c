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
    const char *error = file_take_text(&text);
    Reader reader = {command->arena, text_string(&text), text_string(&text), error};
    Map signatures = {0};
    while (reader_peek(&reader, false)) {
        ImageChoice choice = choice_read(&reader);
        if (!reader.error) choice_add(command->arena, choices, &signatures, choice);
    }
    return reader.error ? command_fail("'%s' is no record of a trial run: %s", path, reader.error) : 0;
}

// One file serves all of a program's sources, and any number of
// runs. People annotate it, and a line that its writer could not finish costs only itself.
#include "cli/common/record.h"
#include "support/file.h"
#include "support/utf8.h"

#include <errno.h>
#include <string.h>

static Text signature_text(Arena *arena, ImageChoice choice) {
    Text text = {.arena = arena};
    choice.plan = &(ImagePlan){0};
    choice_write(&text, &choice);
    return text;
}

RecordedChoice *record_find(Arena *arena, const Record *record, const ImageChoice *choice) {
    Text key = signature_text(arena, *choice);
    const uint32_t *index = map_find(&record->signatures, key.data, key.length);
    return index ? &record->choices.items[*index] : NULL;
}

// A later run's choice for a signature replaces an earlier one's.
static void choice_add(Arena *arena, Record *record, RecordedChoice recorded) {
    Text key = signature_text(arena, recorded.choice);
    MapEntry *entry = map_enter(arena, &record->signatures, key.data, key.length);
    if (!entry->value) {
        entry->value = arena_copy(arena, &record->choices.count, sizeof record->choices.count);
        vec_push(arena, &record->choices, recorded);
    }
    record->choices.items[*(uint32_t *)entry->value] = recorded;
}

// Blanks out all from # or // to the end of each line. No symbol holds either.
static void comments_erase(char *text) {
    for (; *text; text++)
        if (*text == '#' || strncmp(text, "//", 2) == 0) memset(text, ' ', strcspn(text, "\r\n"));
}

// A choice ends with its line, or where the next was appended to one that is torn.
static size_t choice_length(const char *start) {
    size_t length = strcspn(start, "\r\n");
    const char *next = memmem(start + 1, length - 1, "kcc-", strlen("kcc-"));
    if (next) length = (size_t)(next - start);
    while (start[length - 1] == ' ' || start[length - 1] == '\t') length--;
    return length;
}

int record_load(Command *command, const char *path, Record *record) {
    Text text = {.arena = command->arena};
    text_add(&text, "");
    if (!file_read(AT_FDCWD, path, &text)) return command_fail("cannot read '%s': %s", path, strerror(errno));
    *record = (Record){.text = {.arena = command->arena}};
    text_add(&record->text, text.data);
    const char *error = file_take_text(&text);
    size_t mark = error ? 0 : record->text.length - text.length; // the bytes of a byte-order mark
    comments_erase(text.data);
    unsigned line = 1;
    const char *counted = text.data;
    for (char *start = text.data; !error && *(start += strspn(start, " \t\r\n"));) {
        for (; counted < start; counted++) line += *counted == '\n';
        char *end = start + choice_length(start), following = *end;
        *end = '\0';
        Reader reader = {command->arena, text.data, .cursor = start};
        if (start + utf8_ascii_length(start, (size_t)(end - start)) < end)
            reader_fail(&reader, "only a comment may hold what is not ASCII, such as a no-break space");
        ImageChoice choice = choice_read(&reader);
        if (reader_peek(&reader, false)) reader_fail(&reader, "expected the end of the line, or a # comment");
        if (reader.is_cut_short)
            command_note(command, "a choice in '%s' is cut short, and is left out: %s", path, reader.error);
        else if (!(error = reader.error))
            choice_add(command->arena, record,
                       (RecordedChoice){choice, line, mark + (size_t)(start - text.data),
                                        mark + (size_t)(end - text.data)});
        *end = following;
        start = end;
    }
    return error ? command_fail("'%s' is not a tuning record: %s", path, error) : 0;
}

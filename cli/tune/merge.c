// People edit a record and keep it in version control, so all else in it stays as it is, byte for byte.
#include "cli/tune/tune.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void choice_copy(Text *text, const Record *record, const RecordedChoice *recorded) {
    text_append(text, record->text.data + recorded->start, recorded->end - recorded->start);
}

static int place_compare(const void *left, const void *right) {
    const RecordedChoice *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void choices_replace(Text *merged, const Record *old, const Record *run) {
    size_t count = old->choices.count, copied = 0;
    RecordedChoice *in_order = arena_copy(merged->arena, old->choices.items, count * sizeof *in_order);
    qsort(in_order, count, sizeof *in_order, place_compare);
    for (const RecordedChoice *recorded = in_order; recorded < in_order + count; recorded++) {
        const RecordedChoice *newer = record_find(merged->arena, run, &recorded->choice);
        if (!newer) continue;
        text_append(merged, old->text.data + copied, recorded->start - copied);
        choice_copy(merged, run, newer);
        copied = recorded->end;
    }
    text_add(merged, text_string(&old->text) + copied);
}

// The record is read only now, since another run may have added to it meanwhile. One with no choices is
// still created, for a build that names it.
int record_merge(Command *command, const char *path, const Record *run) {
    Record old = {0};
    bool exists = !path_is_stream(path) && access(path, F_OK) == 0;
    if (exists && record_load(command, path, &old)) return EXIT_FAILURE;
    Text merged = {.arena = command->arena};
    choices_replace(&merged, &old, run);
    const char *newline = strstr(text_string(&old.text), "\r\n") ? "\r\n" : "\n";
    unsigned added = 0;
    vec_each (recorded, &run->choices) {
        if (record_find(command->arena, &old, &recorded->choice)) continue;
        if (merged.length && merged.data[merged.length - 1] != '\n') text_add(&merged, newline);
        choice_copy(&merged, run, recorded);
        text_add(&merged, newline);
        added++;
    }
    bool is_same = exists && strcmp(merged.data, old.text.data) == 0;
    if (!is_same && !file_replace(AT_FDCWD, path, &(Bytes){merged.data, merged.length}, 1, DEFFILEMODE))
        return command_fail("cannot write '%s': %s", path, strerror(errno));
    unsigned count = old.choices.count + added;
    (void)fprintf(stderr, "kcc: '%s' holds %u choice%s, %u of them new\n", path, count, count == 1 ? "" : "s",
                  added);
    return 0;
}

// A line's comment is for people. Where no variant wins, the line is only a comment.
#include "runtime/tuner/record.h"

#include "runtime/core/environment.h"
#include "runtime/core/log.h"
#include "runtime/tuner/explain.h"
#include "runtime/tuner/search.h"

#include <errno.h>
#include <math.h>

// Whatever the program's locale.
static void time_write(Text *line, const char *label, double seconds) {
    long long tenths = llround(seconds * 1e7);
    text_format(line, "%s%lld.%lld us", label, tenths / 10, tenths % 10);
}

static void line_write(Text *line, const Tuner *tuner, const Entry *entry) {
    const char *symbol = tuner->instance->function.image->symbol, *obstacle = entry_obstacle(tuner, entry);
    const Variant *winner = entry->leader.variant;
    double general = entry->size_class->statistics.general_time;
    if (winner) {
        choice_write(line, &(ImageChoice){symbol, (uint32_t)tuner->device->info.arch,
                                          variant_example(line->arena, winner, &entry->facts),
                                          .plan = &winner->plan});
        if (entry->candidate == KCC_GENERAL) return;
        line->length--; // the newline
        time_write(line, " # ", entry->time);
        time_write(line, ", general ", general);
    } else {
        text_add(line, "# ");
        text_quote(line, symbol, strlen(symbol));
        if (obstacle)
            text_format(line, " is not tuned: %s", obstacle);
        else
            time_write(line, " keeps the general variant: ", general);
    }
    text_add(line, "\n");
}

bool entry_record(Arena *scratch, Tuner *tuner, const Entry *entry) {
    SizeClass *size_class = entry->size_class;
    Variant *winner = entry->leader.variant;
    if (winner ? winner->recorded & size_class->bit : size_class->is_recorded) return false;
    if (winner)
        winner->recorded |= size_class->bit;
    else
        size_class->is_recorded = true;
    const char *symbol = tuner->instance->function.image->symbol, *obstacle = entry_obstacle(tuner, entry);
    if (obstacle && !winner)
        log_line("not tuning %s, since %s", symbol, obstacle);
    else if (size_class->has_searched)
        log_line("tuned %s: %s, %.2f times as fast", symbol, variant_title(scratch, winner),
                 1 / statistics_ratio(&size_class->statistics, entry->candidate));
    const char *path = environment_get("KCC_TUNE_RECORD");
    if (!path) return true;
    Text line = {.arena = scratch};
    line_write(&line, tuner, entry);
    if (!file_append_line(path, (Bytes){line.data, line.length}))
        log_line("cannot write KCC_TUNE_RECORD '%s': %s", path, strerror(errno));
    return true;
}

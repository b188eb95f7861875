// A line for each kernel, from the run's choices and from the comments that libkcc writes among them
// (runtime/tuner/record.c). It goes to the standard error, since the standard output is the program's.
#include "cli/tune/tune.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Outcome {
    const char *symbol;
    unsigned choices;
    double tuned, general; // microseconds, summed over the choices
    double longest;        // of those general times
    const ImagePlan *plan; // of that choice
    const char *remark;    // on launches that have no choice
} Outcome;

typedef struct Summary {
    Arena *arena;
    Vec(Outcome *) outcomes;
    Map symbols;
} Summary;

static Outcome *outcome_of(Summary *summary, const char *symbol) {
    MapEntry *entry = map_enter(summary->arena, &summary->symbols, symbol, strlen(symbol));
    if (entry->value) return entry->value;
    entry->value = arena_copy(summary->arena, &(Outcome){.symbol = entry->key}, sizeof(Outcome));
    vec_push(summary->arena, &summary->outcomes, entry->value);
    return entry->value;
}

// Takes the number that follows `before`, or gives zero.
static double time_take(const char **cursor, const char *before) {
    if (strncmp(*cursor, before, strlen(before)) != 0) return 0;
    return strtod(*cursor + strlen(before), (char **)cursor);
}

static void choice_count(Summary *summary, const Record *run, const RecordedChoice *recorded) {
    Outcome *outcome = outcome_of(summary, recorded->choice.symbol);
    const char *comment = run->text.data + recorded->end;
    double tuned = time_take(&comment, " # "), general = time_take(&comment, " us, general ");
    if (!outcome->choices++ || general > outcome->longest) {
        outcome->plan = recorded->choice.plan;
        outcome->longest = general;
    }
    outcome->tuned += tuned;
    outcome->general += general;
}

static void remarks_read(Summary *summary, const Record *run) {
    char *rest = arena_string(summary->arena, run->text.data, run->text.length);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        Text symbol = {.arena = summary->arena};
        if (strncmp(line, "# \"", 3) != 0) continue;
        line += 2;
        if (text_unquote(&symbol, &line)) outcome_of(summary, text_string(&symbol))->remark = line;
    }
}

static void outcome_print(Arena *arena, const Outcome *outcome) {
    Text line = {.arena = arena};
    text_format(&line, "  %s", outcome->symbol);
    if (!outcome->choices) text_add(&line, outcome->remark);
    if (outcome->plan) text_format(&line, ": %s", plan_print(arena, outcome->plan));
    if (outcome->tuned > 0 && outcome->general > 0)
        text_format(&line, ": %.2fx, from %.1f to %.1f us", outcome->general / outcome->tuned,
                    outcome->general, outcome->tuned);
    if (outcome->choices > 1) text_format(&line, " over %u kinds of launch", outcome->choices);
    (void)fprintf(stderr, "%s\n", line.data);
}

void summary_print(Arena *arena, const Record *run) {
    Summary summary = {.arena = arena};
    vec_each (recorded, &run->choices) choice_count(&summary, run, recorded);
    unsigned gained = summary.outcomes.count;
    remarks_read(&summary, run);
    if (summary.outcomes.count)
        (void)fprintf(stderr, "kcc: a variant won for %u of %u kernel%s\n", gained, summary.outcomes.count,
                      summary.outcomes.count == 1 ? "" : "s");
    else
        (void)fputs("kcc: the program made no launch that kcc can tune\n", stderr);
    vec_each (outcome, &summary.outcomes) outcome_print(arena, *outcome);
}

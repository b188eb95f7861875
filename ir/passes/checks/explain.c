// Says which checks the passes could not remove.
#include "ir/pipeline.h"
#include "support/set.h"

#include <stdlib.h>

enum { MOST_SITES = 64 }; // more would not be read, and each kernel would repeat those of its helpers

typedef struct Fate {
    uint32_t site;
    bool is_in_loop;
} Fate;

typedef struct Survey {
    Arena *scratch;
    Map visited;
    Fate fates[MOST_SITES];
    uint32_t count;
    bool has_more;
} Survey;

static void check_note(Survey *survey, uint32_t site, bool is_in_loop) {
    Fate *fate = survey->fates, *end = fate + survey->count;
    while (fate < end && fate->site != site) fate++;
    if (fate < end)
        fate->is_in_loop |= is_in_loop;
    else if (survey->count < MOST_SITES)
        survey->fates[survey->count++] = (Fate){site, is_in_loop};
    else
        survey->has_more = true;
}

static void checks_survey(Survey *survey, IrFunction *function) {
    if (!set_add(survey->scratch, &survey->visited, function)) return;
    Loops loops = loops_find(survey->scratch, function);
    ir_each_instruction (value, function) {
        if (survey->has_more) return;
        if (value->op == IR_CALL && value->as.callee->effects & IR_FAULTS)
            checks_survey(survey, value->as.callee);
        if (value->op == IR_CHECK) check_note(survey, value->as.site, loop_around(&loops, value->block));
    }
}

static int fate_compare(const void *a, const void *b) {
    uint32_t x = ((const Fate *)a)->site, y = ((const Fate *)b)->site;
    return (x > y) - (x < y);
}

void explain_checks(Arena *scratch, Text *text, IrFunction *kernel) {
    Survey survey = {.scratch = scratch};
    if (ir_function_effects(kernel) & IR_FAULTS) checks_survey(&survey, kernel);
    qsort(survey.fates, survey.count, sizeof(Fate), fate_compare);
    text_add(text, "checks left:");
    Map said = {0};
    for (const Fate *fate = survey.fates; fate < survey.fates + survey.count; fate++) {
        const ImageSite *site = &kernel->module->manifest.sites.items[fate->site];
        const char *phrase = arena_format(scratch, " %s on line %u%s", site->text, site->line,
                                          fate->is_in_loop ? " (in a loop)" : "");
        MapEntry *entry = map_enter(scratch, &said, phrase, strlen(phrase));
        if (!entry->value) text_format(text, "%s%s", said.count > 1 ? "," : "", phrase);
        entry->value = kernel;
    }
    text_add(text, survey.has_more ? ", and more\n" : said.count ? "\n" : " none\n");
}

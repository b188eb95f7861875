// Says which checks the passes could not remove.
#include "ir/pipeline.h"

enum { GONE, OUTSIDE_LOOPS, INSIDE_LOOP };

static void checks_survey(Arena *scratch, IrFunction *function, uint8_t *fates, Map *visited) {
    MapEntry *entry = map_enter(scratch, visited, (const void *)&function, sizeof function);
    if (entry->value) return;
    entry->value = function;
    Loops loops = loops_find(scratch, function);
    ir_each_instruction (value, function) {
        if (value->op == IR_CALL && value->as.callee->effects & IR_FAULTS)
            checks_survey(scratch, value->as.callee, fates, visited);
        if (value->op != IR_CHECK) continue;
        uint8_t fate = loop_around(&loops, value->block) ? INSIDE_LOOP : OUTSIDE_LOOPS;
        if (fate > fates[value->as.site]) fates[value->as.site] = fate;
    }
}

void explain_checks(Arena *scratch, Text *text, IrFunction *kernel) {
    const ImageManifest *manifest = &kernel->module->manifest;
    Map visited = {0}, said = {0};
    uint8_t *fates = NULL;
    if (ir_function_effects(kernel) & IR_FAULTS) {
        fates = arena_array(scratch, uint8_t, manifest->sites.count);
        checks_survey(scratch, kernel, fates, &visited);
    }
    text_add(text, "checks left:");
    for (uint32_t i = 0; fates && i < manifest->sites.count; i++) {
        if (fates[i] == GONE) continue;
        const ImageSite *site = &manifest->sites.items[i];
        Text phrase = {.arena = scratch};
        text_format(&phrase, " %s on line %u%s", site->text, site->line,
                    fates[i] == INSIDE_LOOP ? " (in a loop)" : "");
        MapEntry *entry = map_enter(scratch, &said, phrase.data, phrase.length);
        if (!entry->value) text_format(text, "%s%s", said.count > 1 ? "," : "", phrase.data);
        entry->value = fates;
    }
    text_add(text, said.count ? "\n" : " none\n");
}

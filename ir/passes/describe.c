#include "ir/passes/describe.h"

#include "ir/analysis/loops.h"
#include "ir/edit.h"
#include "support/set.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SITES = 64 }; // nobody would read a longer list, and each kernel repeats the sites of its helpers

typedef struct Remaining {
    uint32_t site;
    bool is_in_loop;
} Remaining;

typedef struct Collector {
    Arena *scratch;
    Map visited;
    Remaining checks[MOST_SITES];
    uint32_t count;
    bool has_more;
} Collector;

static void check_note(Collector *collector, uint32_t site, bool is_in_loop) {
    Remaining *check = collector->checks, *end = check + collector->count;
    while (check < end && check->site != site) check++;
    if (check < end)
        check->is_in_loop |= is_in_loop;
    else if (collector->count < MOST_SITES)
        collector->checks[collector->count++] = (Remaining){site, is_in_loop};
    else
        collector->has_more = true;
}

static void checks_collect(Collector *collector, IrFunction *function) {
    if (!set_add(collector->scratch, &collector->visited, function)) return;
    Loops loops = loops_find(collector->scratch, function);
    ir_each_instruction (value, function) {
        if (collector->has_more) return;
        if (value->op == IR_CALL && value->as.callee->effects & IR_FAULTS)
            checks_collect(collector, value->as.callee);
        if (value->op == IR_CHECK) check_note(collector, value->as.site, loop_around(&loops, value->block));
    }
}

static int site_compare(const void *a, const void *b) {
    uint32_t x = ((const Remaining *)a)->site, y = ((const Remaining *)b)->site;
    return (x > y) - (x < y);
}

static void checks_explain(Arena *scratch, Text *text, IrFunction *kernel) {
    Collector collector = {.scratch = scratch};
    if (ir_function_effects(kernel) & IR_FAULTS) checks_collect(&collector, kernel);
    qsort(collector.checks, collector.count, sizeof(Remaining), site_compare);
    text_add(text, "checks left:");
    Map said = {0};
    for (const Remaining *check = collector.checks; check < collector.checks + collector.count; check++) {
        const ImageSite *site = &kernel->module->manifest.sites.items[check->site];
        const char *phrase = arena_format(scratch, " %s on line %u%s", site->text, site->line,
                                          check->is_in_loop ? " (in a loop)" : "");
        MapEntry *entry = map_enter(scratch, &said, phrase, strlen(phrase));
        if (!entry->value) text_format(text, "%s%s", said.count > 1 ? "," : "", phrase);
        entry->value = kernel;
    }
    text_add(text, collector.has_more ? ", and more\n" : said.count ? "\n" : " none\n");
}

static void needs_collect(Arena *arena, const IrFunction *function, ImageKernel *kernel, Map *visited) {
    if (!set_add(arena, visited, function)) return;
    ir_each_instruction (value, function) {
        if (value->op == IR_CALL) needs_collect(arena, value->as.callee, kernel, visited);
        kernel->polls |= value->op == IR_POLL;
        kernel->prints |= value->op == IR_PRINTF;
        kernel->waits_on_grid |= value->op == IR_BUILTIN && value->as.builtin == BUILTIN_SYNC_GRID;
        kernel->needs_fibers |= value->op == IR_POLL || ir_effects(value) & IR_CONVERGENT;
    }
}

void kernel_describe(Arena *scratch, IrFunction *kernel, Text *explanation) {
    checks_explain(scratch, explanation, kernel);
    ir_kernel_of(kernel)->explanation = explanation->data;
    needs_collect(scratch, kernel, ir_kernel_of(kernel), &(Map){0});
}

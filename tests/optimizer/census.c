#include "tests/optimizer/census.h"

#include "frontend/frontend.h"
#include "ir/pipeline/optimize.h"
#include "ir/text/text.h"
#include "support/file.h"
#include "tests/optimizer/plans.h"

#include <stdlib.h>

enum { WIDEST_ALIGNMENT = 16 };

const char *const census_names[] = {CENSUS_PASSES,
                                    "tile",
                                    "tile_in_blocks",
                                    "blocks_in_turn",
                                    "borders",
                                    "borders_first",
                                    "row_alignment",
                                    "fault_after_hoist_checks",
                                    "fault_after_defer_checks",
                                    PROGRAM_TOPICS,
                                    NULL};

_Static_assert(COUNT_OF(census_names) <= 8 * sizeof(Events), "each event has a bit");

static ImageSlotFact slot_describe(const Program *program, const ImageSlot *slot) {
    const Argument *argument = &program->launches.items->items[slot->parameter];
    const View *view = &argument->view;
    if (slot->kind == IMAGE_SLOT_EXTENT)
        return (ImageSlotFact){.known = true, .value = view->extents[slot->dimension]};
    if (slot->kind == IMAGE_SLOT_STRIDE)
        return (ImageSlotFact){.known = true, .value = view_stride(view, (int)slot->dimension)};
    if (!view->rank)
        return (ImageSlotFact){argument->value.kind == KCC_ARGUMENT_SIGNED,
                               .value = argument->value.as.integer};
    uint32_t bits =
        (uint32_t)(view->offset * program->buffers.items[view->buffer].element->size) | WIDEST_ALIGNMENT;
    return (ImageSlotFact){.alignment = bits & -bits, .region = view->buffer + 1};
}

static ImageFacts facts_make(Arena *arena, const Program *program, const ImageKernel *kernel) {
    ImageSlotFact *slots = arena_array(arena, ImageSlotFact, kernel->slots.count);
    for (uint32_t i = 0; i < kernel->slots.count; i++)
        slots[i] = slot_describe(program, &kernel->slots.items[i]);
    ImageFacts facts = {.processors = 1, .slot_count = kernel->slots.count, .slots = slots};
    for (int axis = 0; axis < 3; axis++) {
        facts.grid[axis] = (uint32_t)program->config.grid[axis];
        facts.block[axis] = (uint32_t)program->config.block[axis];
    }
    return facts;
}

// Adds to the trace, in its own words, what the passes' names do not tell.
static void variant_note(Text *trace, const ImageKernel *kernel) {
    const ImagePlan *plan = &kernel->variant->plan;
    bool is_tiled = plan->tile[0];
    if (is_tiled) text_add(trace, kernel->needs_fibers ? "; has tile_in_blocks\n" : "; has tile\n");
    if (is_tiled && !strstr(kernel->explanation, "interior: 100")) text_add(trace, "; has borders\n");
    const ImageDomain *domain = kernel->variant->domain;
    if (domain && domain->layout == TILING_OF_BLOCKS_BORDERS_FIRST) text_add(trace, "; has borders_first\n");
    if (plan->blocks_in_turn) text_add(trace, "; has blocks_in_turn\n");
    text_format(trace, "; that was %s\n%s", plan_print(trace->arena, plan), kernel->explanation);
}

static void module_trace(Text *trace, const IrModule *module, const char *title) {
    text_format(trace, "\n; %s", title);
    vec_each (function, &module->functions) ir_print_function(trace, *function);
}

static const char *candidates_build(Arena *arena, const Program *program, const char *ir,
                                    const IrPassOptions *options) {
    const char *error = NULL;
    for (uint32_t candidate = 0, count = 1; candidate < count; candidate++) {
        IrModule *module = ir_parse(arena, ir, &error);
        if (!module) return error;
        const ImageKernel *kernel = module->manifest.kernels.items;
        ImageFacts facts = facts_make(arena, program, kernel);
        module_trace(options->trace, module, arena_format(arena, "candidate %u", candidate));
        if ((error = ir_finish_candidate(module, options, kernel->symbol, &facts, candidate)))
            return arena_format(arena, "candidate %u: %s", candidate, error);
        variant_note(options->trace, kernel);
        count = kernel->variant->candidate_count;
    }
    for (uint32_t i = 0; i < ODD_PLANS; i++) {
        IrModule *module = ir_parse(arena, ir, &error);
        const ImageKernel *kernel = module->manifest.kernels.items;
        ImageFacts facts = facts_make(arena, program, kernel);
        ImagePlan plan = plan_odd(program->seed, i);
        const char *title = plan_print(arena, &plan), *refusal = NULL;
        module_trace(options->trace, module, title);
        error = ir_finish_variant(module, options, kernel->symbol, &facts, &plan, &refusal);
        if (error && !refusal) return arena_format(arena, "%s: %s", title, error);
        if (!error) variant_note(options->trace, kernel);
    }
    return NULL;
}

const char *census_trace(Arena *arena, const Program *program, Text *trace) {
    Sources sources = {.arena = arena};
    Diagnostics diagnostics = {.sources = &sources, .text.arena = arena};
    FrontendOptions source = {.source = {.path = program->path,
                                         .text = program->source,
                                         .length = strlen(program->source),
                                         .cuda = path_ends_with(program->path, ".cu")}};
    IrModule *module = frontend_compile(arena, &source, &diagnostics).module;
    if (!module) return text_string(&diagnostics.text);
    IrPassOptions options = {
        .optimize = true, .launches = IMAGE_SMALL_LAUNCHES, .verify = true, .trace = trace};
    module_trace(trace, module, "from the front end");
    const char *error = ir_prepare(module, &options);
    if (error) return error;
    Text prepared = {.arena = arena};
    ir_print(&prepared, module);
    return ir_finish(module, &options) ?: candidates_build(arena, program, prepared.data, &options);
}

static Events event_find(const char *name, size_t length) {
    for (int i = 0; census_names[i]; i++)
        if (strlen(census_names[i]) == length && memcmp(census_names[i], name, length) == 0)
            return (Events)1 << i;
    return 0;
}

// The event whose name follows `prefix` and ends the line.
static Events event_read(const char *line, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(line, prefix, length) != 0 ? 0 : event_find(line + length, strcspn(line + length, "\n"));
}

// The numbers of values and blocks are left out, since a change anywhere moves them.
static uint64_t instruction_hash(const char *text, const char *end) {
    uint64_t hash = 0;
    for (; text < end; text++) {
        hash = hash * 1000003 + (uint8_t)*text;
        if (*text == '%' || *text == 'b') text += strspn(text + 1, "0123456789");
    }
    return hash;
}

// Sums the hashes of the function's instructions that come from lines that are reached.
static uint64_t function_digest(const Program *program, const bool *is_reached, const char *text) {
    static const char mark[] = " at 0:"; // the program's is the first file
    uint64_t digest = 0;
    for (const char *end; *text != '}'; text = end + 1) {
        end = strchr(text, '\n');
        const char *position = memmem(text, (size_t)(end - text), mark, strlen(mark));
        unsigned long line = position ? strtoul(position + strlen(mark), NULL, 10) : 0;
        if (line <= program->line_count && is_reached[line]) digest += instruction_hash(text, end);
    }
    return digest;
}

static Events trace_read(Arena *arena, const Program *program, const bool *is_reached, const char *trace) {
    Map digests = {0}; // by the function's name
    Events events = 0, pass = 0;
    for (const char *line = trace; *line; line = strchr(line, '\n') + 1) {
        if (*line == ';') pass = event_read(line, "; after ");
        events |= event_read(line, "; has ");
        if (strncmp(line, "function ", strlen("function ")) != 0) continue;
        const char *name = strchr(line, '@');
        MapEntry *entry = map_enter(arena, &digests, name, strcspn(name, "("));
        if (!entry->value) entry->value = arena_new(arena, uint64_t);
        uint64_t *before = entry->value, after = function_digest(program, is_reached, line);
        if (*before != after) events |= pass;
        *before = after;
    }
    return events;
}

static Events topics_read(const Program *program, const bool *is_reached) {
    Events events = 0;
    uint32_t line = 1;
    for (const char *at = program->reference; *at; line += *at++ == '\n')
        if (at[0] == '/' && at[1] == '*' && is_reached[line])
            events |= event_find(at + 2, strcspn(at + 2, "*"));
    return events;
}

static Events fault_events(Arena *arena, Events passes) {
    Events events = 0;
    for (int i = 0; census_names[i]; i++) {
        const char *name = arena_format(arena, "fault_after_%s", census_names[i]);
        if (passes >> i & 1) events |= event_find(name, strlen(name));
    }
    return events;
}

// A kernel that faults owes too little to count for anything else.
Events census_take(Arena *arena, const Program *program, const Expectation *expectation, const char *trace) {
    size_t count = program->line_count + 1;
    bool *is_reached =
        expectation ? expectation->is_reached : memset(arena_array(arena, bool, count), true, count);
    Events events = trace_read(arena, program, is_reached, trace) | topics_read(program, is_reached);
    return (expectation ? expectation->failures.count : program->may_fault) ? fault_events(arena, events)
                                                                            : events;
}

#include "tests/optimizer/census.h"

#include "compiler/compiler.h"
#include "ir/optimize.h"
#include "ir/text.h"

#include <string.h>

enum { WIDEST_ALIGNMENT = 16 };

const char *const census_events[CENSUS_EVENT_COUNT] = {
    "tile",         "tile_in_blocks", "blocks_in_turn", "borders",       "global_index",
    "hoist_checks", "defer_checks",   "version_loops",  "small_offsets", "conjoin",
    "promote",      "split",          "unroll_fully",   "unroll_partly", "narrow",
    "merge_loads",  "merge_stores",   "presume_checks", "vectors"};

static ImageSlotFact slot_describe(const Program *program, const ImageSlot *slot) {
    const Argument *argument = &program->arguments.items[slot->parameter];
    const View *view = &argument->view;
    if (slot->kind == IMAGE_SLOT_EXTENT) return (ImageSlotFact){true, view->extents[slot->dimension], 0, 0};
    if (slot->kind == IMAGE_SLOT_STRIDE)
        return (ImageSlotFact){true, view_stride(view, (int)slot->dimension), 0, 0};
    if (!view->rank) return (ImageSlotFact){true, argument->number, 0, 0};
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
        facts.grid[axis] = (uint32_t)program->grid[axis];
        facts.block[axis] = (uint32_t)program->block[axis];
    }
    return facts;
}

// Adds to the trace, in its own words, what the passes' names do not tell.
static void variant_note(Text *trace, const ImageKernel *kernel) {
    bool is_tiled = strstr(kernel->variant->title, "tile");
    if (is_tiled) text_add(trace, kernel->needs_fibers ? "; after tile_in_blocks\n" : "; after tile\n");
    if (is_tiled && !strstr(kernel->explanation, "interior: 100")) text_add(trace, "; after borders\n");
    if (strstr(kernel->variant->title, "in turn")) text_add(trace, "; after blocks_in_turn\n");
    text_format(trace, "; that was %s\n%s", kernel->variant->title, kernel->explanation);
}

static const char *candidates_build(Arena *arena, const Program *program, const char *ir, Text *trace) {
    IrPassOptions options = {
        .optimize = true, .launches = IMAGE_SMALL_LAUNCHES, .verify = true, .trace = trace};
    const char *error = NULL;
    IrModule *general = ir_parse(arena, ir, &error);
    if (!general || (error = ir_finish(general, &options))) return error;
    for (uint32_t candidate = 0, count = 1; candidate < count; candidate++) {
        IrModule *module = ir_parse(arena, ir, &error);
        if (!module) return error;
        const ImageKernel *kernel = module->manifest.kernels.items;
        ImageFacts facts = facts_make(arena, program, kernel);
        text_format(trace, "\n; candidate %u\n", candidate);
        if ((error = ir_finish_variant(module, &options, kernel->symbol, &facts, candidate)))
            return arena_format(arena, "candidate %u: %s", candidate, error);
        variant_note(trace, kernel);
        count = kernel->variant->candidate_count;
    }
    return NULL;
}

const char *census_take(Arena *arena, const Program *program, Text *trace, unsigned *events) {
    const char *error;
    const Compiler *compiler = compiler_open(&error);
    if (!compiler) return error;
    CompilerResult result;
    CompilerRequest request = {
        .path = "random.kc", .text = program->source, .options.verify = true, .emit = COMPILER_EMIT_IR};
    error = compiler->compile(&request, &result) ? arena_format(arena, "%s", result.diagnostics)
                                                 : candidates_build(arena, program, result.output, trace);
    arena_free(&result.arena);
    *events = 0;
    for (int i = 0; i < CENSUS_EVENT_COUNT; i++)
        if (strstr(text_string(trace), arena_format(arena, "; after %s\n", census_events[i])))
            *events |= 1U << i;
    return error;
}

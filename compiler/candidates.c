// Each kernel goes down one list of wishes, each an example launch and a rank, until its allowance is spent.
// A wish is first only run through kcc's own passes, which cost little beside NVIDIA's tools, and its
// manifest then shows whether it adds anything. Nothing depends on the clock or on the count of cores, so
// every machine builds the same bytes.
#include "compiler/candidates.h"

#include "frontend/frontend.h"
#include "ir/analysis/calls.h"
#include "ir/edit.h"
#include "ir/pipeline/partition.h"
#include "ir/text/text.h"
#include "ir/variant/example/example.h"
#include "support/parallel.h"

#include <string.h>

enum {
    MOST_CANDIDATES = 5,
    MOST_INSTRUCTIONS = 60000, // in all of a kernel's candidates
    WORTHWHILE = 950,          // thousandths of the general variant's time
};

typedef struct Wish {
    ExampleKind kind;
    uint32_t rank;
} Wish;

// What is built for ragged sizes serves round ones too.
static const Wish wishes[] = {{EXAMPLE_RAGGED, 0}, {EXAMPLE_WINDOW, 0}, {EXAMPLE_ROUND_INSIDE, 0},
                              {EXAMPLE_ROUND, 0},  {EXAMPLE_FEW, 0},    {EXAMPLE_RAGGED, 1},
                              {EXAMPLE_BLOCK, 0}};

// The work on one kernel, which has a thread to itself.
typedef struct Selection {
    const CompilerRequest *request;
    const ImageKernel *general;
    const char *ir; // portable, of this kernel alone
    Arena *arena;
    Vec(const char *) identities; // of all that were considered
    Candidates chosen;
    Arena *job_arenas[MOST_CANDIDATES];
    uint32_t instructions;
} Selection;

typedef struct Attempt {
    Selection *selection;
    CompilerRequest request;
    CompilerResult result;
    Pipeline pipeline;
} Attempt;

// Two variants with one plan and the same assumptions are the same code, whatever their examples were.
static bool variant_is_new(Selection *selection, const ImageVariant *variant) {
    const ImageFacts *assumed = &variant->assumed;
    Text identity = {.arena = selection->arena};
    text_format(&identity, "%s %u %u %u", plan_print(selection->arena, &variant->plan), assumed->block[0],
                assumed->block[1], assumed->block[2]);
    for (const ImageSlotFact *slot = assumed->slots; slot < assumed->slots + assumed->slot_count; slot++)
        text_format(&identity, slot->known ? " =%ld" : " *%ld", slot->known ? slot->value : slot->alignment ?: 1);
    vec_each (earlier, &selection->identities)
        if (strcmp(*earlier, identity.data) == 0) return false;
    vec_push(selection->arena, &selection->identities, identity.data);
    return true;
}

static void attempt_run(void *context) {
    Attempt *attempt = context;
    Selection *selection = attempt->selection;
    Pipeline *pipeline = &attempt->pipeline;
    pipeline_run(pipeline);
    if (pipeline->status) return;
    const ImageVariant *variant = manifest_variant(&attempt->result.manifest)->variant;
    uint32_t size = ir_instruction_count(vec_last(&pipeline->module->functions));
    if (!variant_is_new(selection, variant) || variant->predicted > WORTHWHILE ||
        selection->instructions + size > MOST_INSTRUCTIONS)
        return;
    NvvmJob *job = arena_new(selection->arena, NvvmJob);
    job->arena = selection->job_arenas[selection->chosen.count];
    attempt->request.emit = attempt->request.later_target ? COMPILER_EMIT_PTX : COMPILER_EMIT_BINARY;
    if (!pipeline_prepare_job(pipeline, pipeline->module, job)) return;
    selection->instructions += size;
    vec_push(selection->arena, &selection->chosen,
             (Candidate){selection->general->symbol, variant->predicted, job});
}

// A candidate is an extra, so one that does not compile is left out without a word.
static void wish_try(Selection *selection, const Example *example, uint32_t rank) {
    const CompilerRequest *whole = selection->request;
    CompilerVariant variant = {selection->general->symbol, example->facts,
                               .candidate = candidate_number(rank, true)};
    Attempt attempt = {selection, .request = {.path = whole->path,
                                              .text = selection->ir,
                                              .is_prepared = true,
                                              .options = whole->options,
                                              .target = whole->target,
                                              .target_suffix = whole->target_suffix,
                                              .later_target = whole->later_target,
                                              .variant = &variant}};
    pipeline_start(&attempt.pipeline, &attempt.request, &attempt.result);
    bool has_memory = arena_try(attempt_run, &attempt);
    pipeline_release(&attempt.pipeline);
    arena_free(&attempt.result.arena);
    if (!has_memory) arena_exhausted();
}

static Examples selection_examples(const Selection *selection) {
    IrModule *module = ir_parse(selection->arena, selection->ir, &(const char *){0});
    for (uint32_t i = 0; module && i < module->functions.count; i++) {
        IrFunction *function = module->functions.items[i];
        if (function->kernel >= 0 && strcmp(ir_kernel_of(function)->symbol, selection->general->symbol) == 0)
            return examples_guess(selection->arena, function, selection->general);
    }
    return (Examples){0};
}

static void selection_run(void *selections, size_t index) {
    Selection *selection = (Selection *)selections + index;
    Examples examples = selection_examples(selection);
    for (const Wish *wish = wishes; wish < wishes + COUNT_OF(wishes); wish++)
        vec_each (example, &examples)
            if (example->kind == wish->kind && selection->chosen.count < MOST_CANDIDATES)
                wish_try(selection, example, wish->rank);
}

// No variant is used unless a replay has checked it.
static bool kernel_can_be_checked(const ImageKernel *kernel) {
    return !kernel->is_template && !kernel->effects.obstacle && !kernel->prints && !kernel->polls &&
           !kernel->waits_on_grid;
}

// Each attempt parses its IR anew, so that holds only the kernels of one name.
static const char *kernel_text(Arena *arena, IrModule *portable, Map *texts, const char *name) {
    MapEntry *entry = map_enter(arena, texts, name, strlen(name));
    if (entry->value) return entry->value;
    Text text = {.arena = arena};
    IrModule *kept = ir_keep_kernel(portable, name);
    ir_drop_unused(kept);
    ir_print(&text, kept);
    return entry->value = text.data;
}

// Stable, since the model may expect the same of several.
static void candidates_append_in_order(Arena *arena, Candidates *all, const Candidates *more) {
    uint32_t first = all->count;
    vec_each (candidate, more) {
        vec_push(arena, all, *candidate);
        for (Candidate *at = &vec_last(all); at > all->items + first && at[-1].predicted > at->predicted;
             at--)
            *at = at[-1], at[-1] = *candidate;
    }
}

Candidates candidates_prepare(Pipeline *pipeline) {
    Arena *arena = pipeline->arena;
    IrModule *portable = ir_parse(arena, pipeline->result->ir, &(const char *){0});
    Vec(Selection) selections = {0};
    Map texts = {0};
    vec_each (kernel, &pipeline->module->manifest.kernels) {
        if (!portable || !kernel_can_be_checked(kernel)) continue;
        Selection selection = {pipeline->request, kernel, kernel_text(arena, portable, &texts, kernel->name),
                               .arena = pipeline_new_arena(pipeline)};
        for (int i = 0; i < MOST_CANDIDATES; i++) selection.job_arenas[i] = pipeline_new_arena(pipeline);
        vec_push(arena, &selections, selection);
    }
    if (!parallel_for(selections.count, FRONTEND_STACK_SIZE, selection_run, selections.items))
        arena_exhausted();
    Candidates candidates = {0};
    vec_each (selection, &selections) candidates_append_in_order(arena, &candidates, &selection->chosen);
    return candidates;
}

static Bytes text_keep(Arena *arena, const Text *text) {
    return (Bytes){arena_copy(arena, text->data, text->length), text->length};
}

void candidates_keep(Pipeline *pipeline, const Candidates *candidates) {
    Arena *arena = pipeline->arena;
    vec_each (candidate, candidates) {
        const NvvmJob *job = candidate->job;
        if (job->status == NVVM_DONE)
            vec_push(
                arena, &pipeline->result->candidates,
                (CompilerCandidate){candidate->symbol, text_keep(arena, &job->ptx),
                                    text_keep(arena, job->later_arch ? &job->later_cubin : &job->cubin)});
    }
}

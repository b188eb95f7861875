// Each kernel gets a proposal for each of a few guessed launches, and keeps those that add something until
// its allowance is spent. The allowance is in instructions and not in time, so that every machine builds the
// same bytes.
#include "compiler/candidates.h"

#include "frontend/frontend.h"
#include "ir/edit.h"
#include "ir/pipeline/partition.h"
#include "ir/text/text.h"
#include "support/parallel.h"

#include <string.h>

enum {
    MOST_CANDIDATES = 8,
    ALLOWANCE = 1500, // in instructions, not counting windows; beyond it a kernel gets only what it needs
    // In thousandths of another time.
    WORTH_KEEPING = 980, // the model cannot see all that a kernel gains from knowing its arrays apart
    WORTHWHILE = 950,
    WORTH_MORE = 850,
    CONTENDING = 1300,
};

// In order of need. What is built for ragged sizes serves round ones too.
static const struct {
    ExampleKind kind;
    uint32_t rank;
} wishes[] = {{EXAMPLE_RAGGED, 0}, {EXAMPLE_WINDOW, 0}, {EXAMPLE_BLOCK, 0}, {EXAMPLE_ROUND_INSIDE, 0},
              {EXAMPLE_ROUND, 0},  {EXAMPLE_FEW, 0},    {EXAMPLE_RAGGED, 1}};

typedef Vec(Proposal) Proposals;

// No variant is used unless a replay has checked it.
static bool kernel_can_be_checked(const ImageKernel *kernel) {
    return !kernel->is_template && !kernel->effects.obstacle && !kernel->prints && !kernel->polls &&
           !kernel->waits_on_grid;
}

// Proposes for the kernel of this name and its instances. Each attempt parses its IR anew, so that holds no
// others.
static void proposals_add(Pipeline *pipeline, IrModule *portable, const char *name, Proposals *proposals) {
    Arena *arena = pipeline->arena;
    IrModule *kept = ir_keep_kernel(portable, name);
    Text ir = {.arena = arena};
    ir_print_alone(&ir, kept);
    vec_each (general, &pipeline->module->manifest.kernels) {
        if (strcmp(general->name, name) != 0 || !kernel_can_be_checked(general)) continue;
        Examples examples = {0};
        vec_each (function, &kept->functions)
            if ((*function)->kernel >= 0 && strcmp(ir_kernel_of(*function)->symbol, general->symbol) == 0 &&
                ir_instruction_count(*function) <= PROPOSAL_MOST_SIZE)
                examples = examples_guess(arena, *function, general);
        for (size_t i = 0; i < COUNT_OF(wishes); i++)
            vec_each (example, &examples)
                if (example->kind == wishes[i].kind && !(wishes[i].rank && example->has_open_window))
                    vec_push(arena, proposals,
                             (Proposal){pipeline->request, ir.data, general->symbol, example, wishes[i].rank,
                                        .arena = pipeline_new_arena(pipeline)});
    }
}

static void proposal_work(void *proposals, size_t index) { proposal_build((Proposal *)proposals + index); }

static bool plans_share_tile(const ImagePlan *a, const ImagePlan *b) {
    return a->tile[0] == b->tile[0] && a->tile[1] == b->tile[1] && a->spreads == b->spreads;
}

// A variant for round sizes must beat those that serve its launches already. A second plan must come near the
// first, and differ in more than its block.
static bool proposal_adds_to(const Proposal *proposal, const Proposal *earlier) {
    if (strcmp(proposal->identity, earlier->identity) == 0) return false;
    ExampleKind earlier_kind = earlier->example->kind;
    switch (proposal->example->kind) {
    case EXAMPLE_ROUND_INSIDE:
    case EXAMPLE_ROUND:
        return earlier_kind > EXAMPLE_ROUND || 1000 * proposal->predicted <= WORTHWHILE * earlier->predicted;
    case EXAMPLE_RAGGED:
        return earlier_kind != EXAMPLE_RAGGED ||
               (1000 * proposal->predicted <= CONTENDING * earlier->predicted &&
                !plans_share_tile(&proposal->plan, &earlier->plan));
    case EXAMPLE_BLOCK: return earlier->assumes_block;
    default: return true;
    }
}

// Such a one serves launches that no other serves as well. The rest only refine.
static bool proposal_is_needed(const Proposal *proposal) {
    ExampleKind kind = proposal->example->kind;
    return kind == EXAMPLE_WINDOW || kind == EXAMPLE_BLOCK || (kind == EXAMPLE_RAGGED && !proposal->rank);
}

static void kernel_choose(Arena *arena, Proposal *begin, const Proposal *end, Candidates *candidates) {
    uint32_t first = candidates->count, spent = 0;
    for (Proposal *proposal = begin; proposal < end && candidates->count - first < MOST_CANDIDATES;
         proposal++) {
        bool adds = proposal->identity &&
                    (proposal_is_needed(proposal) ? proposal->predicted <= WORTH_KEEPING
                                                  : proposal->predicted <= WORTH_MORE && spent < ALLOWANCE);
        for (uint32_t i = first; adds && i < candidates->count; i++)
            adds = proposal_adds_to(proposal, candidates->items[i]);
        if (!adds) continue;
        if (proposal->example->kind != EXAMPLE_WINDOW) spent += proposal->size;
        vec_push(arena, candidates, proposal);
        Proposal **at = &vec_last(candidates);
        for (; at > candidates->items + first && at[-1]->predicted > proposal->predicted; at--) *at = at[-1];
        *at = proposal;
    }
}

Candidates candidates_choose(Pipeline *pipeline) {
    Arena *arena = pipeline->arena;
    IrModule *portable = ir_parse(arena, pipeline->result->ir, &(const char *){0});
    Proposals proposals = {0};
    vec_each (kernel, &pipeline->module->manifest.kernels)
        if (portable && (kernel->is_template || !*kernel->instance))
            proposals_add(pipeline, portable, kernel->name, &proposals);
    if (!parallel_for(proposals.count, FRONTEND_STACK_SIZE, proposal_work, proposals.items))
        arena_exhausted();
    Candidates candidates = {0};
    for (uint32_t first = 0, end = 0; first < proposals.count; first = end) {
        while (end < proposals.count && proposals.items[end].symbol == proposals.items[first].symbol) end++;
        kernel_choose(arena, proposals.items + first, proposals.items + end, &candidates);
    }
    return candidates;
}

Proposal *candidate_guess(Pipeline *pipeline, const char *symbol) {
    IrModule *portable = ir_parse(pipeline->arena, pipeline->request->text, &(const char *){0});
    Proposals proposals = {0};
    vec_each (kernel, &pipeline->module->manifest.kernels)
        if (portable && strcmp(kernel->symbol, symbol) == 0)
            proposals_add(pipeline, portable, kernel->name, &proposals);
    vec_each (proposal, &proposals) {
        if (strcmp(proposal->symbol, symbol) != 0) continue;
        proposal_build(proposal);
        return proposal->identity && proposal->predicted <= WORTH_MORE ? proposal : NULL;
    }
    return NULL;
}

static Bytes text_keep(Arena *arena, const Text *text) {
    return (Bytes){arena_copy(arena, text->data, text->length), text->length};
}

void candidates_keep(Pipeline *pipeline, const Candidates *candidates) {
    Arena *arena = pipeline->arena;
    vec_each (candidate, candidates) {
        const NvvmJob *job = &(*candidate)->job;
        if (job->status == NVVM_DONE)
            vec_push(
                arena, &pipeline->result->candidates,
                (CompilerCandidate){(*candidate)->symbol, text_keep(arena, &job->ptx),
                                    text_keep(arena, job->later_arch ? &job->later_cubin : &job->cubin)});
    }
}

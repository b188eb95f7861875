// Each attempt is a compile of its own. A candidate is an extra, so one that fails is left out without a
// word.
#include "compiler/proposal.h"

#include "ir/edit.h"

#include <inttypes.h>
#include <math.h>

// Within a basic block libNVVM's time is quadratic, above all in integer arithmetic and
// in accesses to device memory.
enum { MOST_BLOCK_WEIGHT = 4000, INTEGER_WEIGHT = 2, ACCESS_WEIGHT = 6 };

typedef struct Attempt {
    Proposal *proposal;
    CompilerRequest request;
    CompilerResult result;
    Pipeline pipeline;
} Attempt;

// Two variants with one plan and the same assumptions are the same code, whatever their examples were.
static const char *variant_identity(Arena *arena, const ImageVariant *variant) {
    const ImageFacts *assumed = &variant->assumed;
    Text text = {.arena = arena};
    text_format(&text, "%s %u %u %u", plan_print(arena, &variant->plan), assumed->block[0], assumed->block[1],
                assumed->block[2]);
    for (const ImageSlotFact *slot = assumed->slots; slot < assumed->slots + assumed->slot_count; slot++) {
        if (slot->known)
            text_format(&text, " =%" PRId64, slot->value);
        else
            text_format(&text, " *%u", slot->alignment ?: 1);
    }
    return text.data;
}

static uint32_t instruction_weight(const IrValue *value) {
    if (ir_is(value, OP_LOAD_STORE) && !ir_is_shared(ir_address_root(value->operands[0])))
        return ACCESS_WEIGHT;
    return ir_is(value, OP_INTEGER) ? INTEGER_WEIGHT : 1;
}

static bool kernel_is_too_long(const IrFunction *kernel) {
    ir_each_block (block, kernel) {
        uint32_t weight = 0;
        ir_each (value, block) weight += instruction_weight(value);
        if (weight > MOST_BLOCK_WEIGHT) return true;
    }
    return ir_instruction_count(kernel) > PROPOSAL_MOST_SIZE;
}

// Plans are priced with the example's values folded. Most of a tile's gain on a window needs its width to be
// known, so where that stays open, half of it is expected on a logarithmic scale.
static uint32_t prediction_temper(const Example *example, uint32_t predicted) {
    return example->has_open_window ? (uint32_t)sqrt(1000.0 * predicted) : predicted;
}

static void attempt_run(void *context) {
    Attempt *attempt = context;
    Proposal *proposal = attempt->proposal;
    Pipeline *pipeline = &attempt->pipeline;
    pipeline_run(pipeline);
    if (pipeline->status) return;
    const IrFunction *kernel = vec_last(&pipeline->module->functions);
    ImageVariant *variant = ir_kernel_of(kernel)->variant;
    proposal->plan = variant->plan;
    if (!attempt->request.variant->plan)
        proposal->predicted = prediction_temper(proposal->example, variant->predicted);
    variant->predicted = proposal->predicted; // the tuner tries candidates in that order
    if (kernel_is_too_long(kernel)) return;
    proposal->size = ir_instruction_count(kernel);
    attempt->request.emit = attempt->request.later_target ? COMPILER_EMIT_PTX : COMPILER_EMIT_BINARY;
    proposal->job.arena = proposal->arena;
    if (!pipeline_prepare_job(pipeline, pipeline->module, &proposal->job)) return;
    proposal->identity = variant_identity(proposal->arena, variant);
    proposal->assumes_block = variant->assumed.block[0];
}

// Takes the proposal's rank if `plan` is NULL. Returns false if there is no such variant.
static bool plan_try(Proposal *proposal, const ImagePlan *plan) {
    const CompilerRequest *whole = proposal->request;
    CompilerVariant variant = {proposal->symbol, proposal->example->facts, plan,
                               .candidate = candidate_number(proposal->rank, true)};
    Attempt attempt = {proposal, .request = {.path = whole->path,
                                             .text = proposal->ir,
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
    return !attempt.pipeline.status;
}

// A plan whose code is too long is tried with half its tile, which keeps most of its gain. A known window
// gains by what the lanes of a tile share, so with few of them it is not worth its compile.
void proposal_build(Proposal *proposal) {
    uint32_t least_lanes = proposal->example->kind == EXAMPLE_WINDOW ? 8 : 1;
    for (bool exists = plan_try(proposal, NULL); exists && !proposal->identity;) {
        ImagePlan plan = proposal->plan;
        plan.tile[plan.tile[1] >= plan.tile[0]] /= 2;
        exists = plan.tile[0] * plan.tile[1] >= least_lanes && plan_try(proposal, &plan);
    }
}

// Builds a kernel for the launches that meet some facts: specializes it, analyses it, and carries out a plan.
#include "ir/analysis/calls.h"
#include "ir/clone.h"
#include "ir/pipeline.h"
#include "ir/variant/dispatch.h"
#include "ir/variant/ranking.h"

#include <string.h>

enum { PROMOTE_ROUNDS = 3, UNROLL_ROUNDS = 4 };

const char ir_no_such_variant[] = "the kernel has no such variant";

typedef struct Request {
    const char *symbol;
    const ImageFacts *facts;
    const ImagePlan *plan; // or NULL, for the one that is ranked as `candidate`
    uint32_t candidate;
    const char *refusal; // why `plan` is not legal
} Request;

// Drops the other kernels. The wanted one then comes last.
static IrFunction *kernel_isolate(IrModule *module, const char *symbol) {
    IrFunction *wanted = NULL;
    uint32_t kept = 0;
    vec_each (function, &module->functions) {
        if ((*function)->kernel < 0)
            module->functions.items[kept++] = *function;
        else if (strcmp(ir_kernel_of(*function)->symbol, symbol) == 0)
            wanted = *function;
    }
    if (wanted) module->functions.items[kept++] = wanted;
    module->functions.count = kept;
    ir_drop_unused(module);
    return wanted;
}

static void facts_apply(IrFunction *kernel, const ImageFacts *facts) {
    memcpy(kernel->block_size, facts->block, sizeof facts->block);
    memcpy(kernel->grid_size, facts->grid, sizeof facts->grid);
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        IrValue *parameter = kernel->parameters.items[i];
        const ImageSlotFact *fact = &facts->slots[i];
        if (fact->known && ir_type_is_integer(parameter->type))
            parameter->replacement = ir_constant(kernel, parameter->type, fact->value);
        if (parameter->type != IR_PTR || parameter->as.parameter.size) continue;
        parameter->as.parameter.region = fact->region;
        if (fact->alignment > parameter->as.parameter.alignment)
            parameter->as.parameter.alignment = fact->alignment;
    }
    ir_tidy(kernel);
}

static void memory_promote(Pass *pass) {
    for (int round = 0; round < PROMOTE_ROUNDS && RUN(pass, promote); round++) {
        RUN(pass, sroa);
        passes_simplify_ranges(pass);
    }
}

static void kernel_specialize(Pass *pass, const ImageFacts *facts) {
    RUN(pass, extents);
    facts_apply(pass->function, facts);
    RUN(pass, geometry);
    passes_clean(pass);
    RUN(pass, global_index);
    pipeline_settle(pass);
    memory_promote(pass);
}

static void short_loops_unroll(Pass *pass) {
    for (int round = 0; round < UNROLL_ROUNDS && RUN(pass, unroll_fully); round++) {
        passes_simplify_ranges(pass);
        if (RUN(pass, sroa)) passes_simplify_ranges(pass);
    }
}

static void loops_reshape(Pass *pass) {
    if (RUN(pass, split_loops)) passes_simplify_ranges(pass);
    pipeline_hoist(pass);
    memory_promote(pass);
    short_loops_unroll(pass);
    if (!RUN(pass, unroll_partly)) return;
    passes_simplify_ranges(pass);
    short_loops_unroll(pass);
}

static void accesses_combine(Pass *pass) {
    passes_simplify_ranges(pass);
    if (RUN(pass, narrow)) passes_clean(pass);
    if (RUN(pass, merge_loads)) passes_clean(pass);
    RUN(pass, merge_stores);
    RUN(pass, addresses);
    passes_simplify_ranges(pass);
    RUN(pass, aliasing);
}

// Returns the kernel that runs the tiles, or NULL if they turn out not to be legal.
static IrFunction *kernel_tile(Pass *pass, const KernelAnalysis *analysis, const ImagePlan *plan) {
    Pass inner = interior_pass(pass, &analysis->interior);
    inner.lanes = plan->tile[0] * plan->tile[1];
    loops_reshape(&inner);
    IrFunction *kernel = clone_heading(pass->function);
    memcpy(kernel->logical_block_size, kernel->block_size, sizeof kernel->block_size);
    Dispatch dispatch = {
        pass->scratch,
        analysis,
        plan,
        clone_function(pass->scratch, pass->function),
        {.function = kernel, .block = kernel->blocks.items[0], .position = kernel->position}};
    if (*pass->error || !(analysis->legality.needs_blocks ? dispatch_blocks : dispatch_free)(&dispatch))
        return NULL;
    ir_return(&dispatch.builder, NULL);
    ir_tidy(kernel);
    return kernel;
}

static void folded_explain(Text *text, const ImageKernel *kernel, const ImageFacts *facts) {
    text_format(text, "folded: grid %ux%ux%u, block %ux%ux%u", facts->grid[0], facts->grid[1], facts->grid[2],
                facts->block[0], facts->block[1], facts->block[2]);
    for (uint32_t i = 0; i < kernel->slots.count; i++) {
        const ImageSlot *slot = &kernel->slots.items[i];
        const ImageParameter *parameter = &kernel->parameters.items[slot->parameter];
        const char *extent = parameter->extents[slot->dimension].text;
        if (!facts->slots[i].known) continue;
        if (slot->kind == IMAGE_SLOT_ARGUMENT || (slot->kind == IMAGE_SLOT_EXTENT && *extent))
            text_format(text, ", %s", slot->kind == IMAGE_SLOT_ARGUMENT ? parameter->name : extent);
        else
            text_format(text, ", %s %u of %s", slot->kind == IMAGE_SLOT_EXTENT ? "extent" : "stride",
                        slot->dimension, parameter->name);
        text_format(text, " = %ld", facts->slots[i].value);
    }
    text_add(text, "\n");
}

// The count of the plans, if it is none of them.
static uint32_t plan_rank(const Plans *ranked, const ImagePlan *plan) {
    uint32_t rank = 0;
    while (rank < ranked->count && !plan_equals(&ranked->items[rank], plan)) rank++;
    return rank;
}

static void variant_describe(Pass *pass, const Request *request, const KernelAnalysis *analysis,
                             const ImagePlan *plan, const Plans *ranked) {
    IrFunction *kernel = pass->function;
    Arena *arena = kernel->module->arena;
    ImageKernel *described = ir_kernel_of(kernel);
    ImageVariant *variant = described->variant = arena_new(arena, ImageVariant);
    *variant =
        (ImageVariant){*plan, .candidate = request->plan ? plan_rank(ranked, plan) : request->candidate,
                       .candidate_count = ranked->count};
    memcpy(variant->block, kernel->block_size, sizeof variant->block);
    memcpy(variant->grid, kernel->grid_size, sizeof variant->grid);
    Text text = {.arena = arena};
    folded_explain(&text, described, request->facts);
    if (analysis->legality.obstacle)
        text_format(&text, "no tile is legal: %s\n", analysis->legality.obstacle);
    if (plan->tile[0])
        text_format(&text, "interior: %.1f%% of the threads\n",
                    100 * (double)box_volume(&analysis->interior.box) /
                        (double)box_volume(&analysis->interior.whole));
    features_explain(&text, &analysis->features);
    explain_checks(pass->scratch, &text, kernel);
    described->explanation = text.data;
    pipeline_describe(kernel);
}

// Returns false, with the kernel as it was, if the plan's tiles turn out not to be legal.
static bool plan_carry_out(Pass *pass, const KernelAnalysis *analysis, const ImagePlan *plan) {
    pass->unroll = plan->unroll;
    if (plan->tile[0]) {
        IrFunction *tiled = kernel_tile(pass, analysis, plan);
        if (!tiled) return false;
        pass->function = vec_last(&tiled->module->functions) = tiled;
        RUN(pass, geometry);
    } else if (plan->unroll) {
        loops_reshape(pass);
    }
    accesses_combine(pass);
    return true;
}

static void plan_build(Pass *pass, Request *request, const KernelAnalysis *analysis, const Plans *ranked) {
    request->refusal = plan_obstacle(pass->function->module->arena, analysis, request->plan);
    if (!request->refusal && !plan_carry_out(pass, analysis, request->plan))
        request->refusal = "its threads cannot be grouped into such tiles";
    if (*pass->error) return;
    if (request->refusal)
        *pass->error = ir_no_such_variant;
    else
        variant_describe(pass, request, analysis, request->plan, ranked);
}

// Every candidate exists: one whose tiles turn out not to be legal keeps only its unrolling.
static void candidate_build(Pass *pass, const Request *request, const KernelAnalysis *analysis,
                            const Plans *ranked) {
    if (request->candidate >= ranked->count) {
        *pass->error = ir_no_such_variant;
        return;
    }
    ImagePlan plan = ranked->items[request->candidate];
    while (!plan_carry_out(pass, analysis, &plan)) plan = (ImagePlan){.unroll = plan.unroll};
    if (!*pass->error) variant_describe(pass, request, analysis, &plan, ranked);
}

static void variant_build(Pass *pass, IrModule *module, void *context) {
    Request *request = context;
    IrFunction *kernel = kernel_isolate(module, request->symbol);
    if (!kernel || kernel->parameters.count != request->facts->slot_count) {
        *pass->error = ir_no_such_variant;
        return;
    }
    vec_each (function, &module->functions) {
        pass->function = *function;
        if (*function != kernel) pipeline_settle(pass);
    }
    kernel_specialize(pass, request->facts);
    if (*pass->error) return;
    KernelAnalysis analysis = {.kernel = kernel, .processors = request->facts->processors};
    analysis.legality = legality_find(pass->scratch, kernel);
    analysis.interior = interior_find(pass, &analysis.legality);
    analysis.features = features_find(pass, &analysis.legality, &analysis.interior);
    Plans ranked = plans_rank(module->arena, &analysis);
    if (request->plan)
        plan_build(pass, request, &analysis, &ranked);
    else
        candidate_build(pass, request, &analysis, &ranked);
}

const char *ir_finish_variant(IrModule *module, const IrPassOptions *options, const char *symbol,
                              const ImageFacts *facts, const ImagePlan *plan, const char **refusal) {
    Request request = {symbol, facts, .plan = plan};
    const char *error = pipeline_enter(module, options, variant_build, &request);
    *refusal = error == ir_no_such_variant ? request.refusal : NULL;
    return error;
}

const char *ir_finish_candidate(IrModule *module, const IrPassOptions *options, const char *symbol,
                                const ImageFacts *facts, uint32_t candidate) {
    return pipeline_enter(module, options, variant_build, &(Request){symbol, facts, .candidate = candidate});
}

#include "ir/variant/variant.h"

#include "ir/clone.h"
#include "ir/passes/describe.h"
#include "ir/variant/dispatch.h"

#include <string.h>

const char ir_no_such_variant[] = "the kernel has no such variant";

bool variant_plan(Variant *variant, Pass *pass) {
    if (*pass->error) return false;
    KernelAnalysis *analysis = &variant->analysis;
    *analysis = (KernelAnalysis){.kernel = pass->function, .processors = pass->facts->processors};
    analysis->legality = legality_find(pass->scratch, pass->function);
    analysis->interior = interior_find(pass, &analysis->legality);
    analysis->features = features_find(pass, &analysis->legality, &analysis->interior);
    Arena *arena = pass->function->module->arena;
    variant->ranked = plans_rank(arena, analysis);
    if (variant->wanted ? (variant->refusal = plan_obstacle(arena, analysis, variant->wanted)) != NULL
                        : candidate_rank(variant->candidate) >= variant->ranked.count) {
        *pass->error = ir_no_such_variant;
        return false;
    }
    variant->plan =
        variant->wanted ? *variant->wanted : variant->ranked.items[candidate_rank(variant->candidate)].plan;
    if (!variant->wanted) variant->plan.any_size = candidate_is_any_size(variant->candidate);

    pass->unroll = variant->plan.unroll;
    variant->interior = interior_pass(pass, &analysis->interior);
    variant->interior.lanes = variant->plan.tile[0] * variant->plan.tile[1];
    return true;
}

// Returns the kernel that runs the tiles, or NULL if they turn out not to be legal.
static IrFunction *kernel_tile(const Pass *pass, const KernelAnalysis *analysis, const ImagePlan *plan) {
    IrFunction *kernel = clone_signature(pass->function);
    memcpy(kernel->logical_block_size, kernel->block_size, sizeof kernel->block_size);
    Dispatcher dispatch = {
        pass->scratch,
        analysis,
        plan,
        clone_function(pass->scratch, pass->function),
        {.function = kernel, .block = kernel->blocks.items[0], .position = kernel->position}};
    if (*pass->error || !(analysis->legality.needs_blocks ? dispatch_blocks : dispatch_threads)(&dispatch))
        return NULL;
    ir_return(&dispatch.builder, NULL);
    ir_tidy(kernel);
    return kernel;
}

bool variant_tile(Variant *variant, Pass *pass) {
    if (!variant->plan.tile[0]) return false;
    IrFunction *tiled = kernel_tile(pass, &variant->analysis, &variant->plan);
    if (tiled) {
        pass->function = vec_last(&tiled->module->functions) = tiled;
    } else if (!variant->wanted) {
        variant->plan = plan_untiled(variant->plan);
    } else if (!*pass->error) {
        variant->refusal = "its threads cannot be grouped into such tiles";
        *pass->error = ir_no_such_variant;
    }
    return tiled;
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

// A plan's number as a candidate, or the count of those if it is not ranked.
static uint32_t plan_number(const Plans *ranked, ImagePlan plan) {
    bool any_size = plan.any_size;
    plan.any_size = false;
    for (uint32_t rank = 0; rank < ranked->count; rank++)
        if (plan_equals(&ranked->items[rank].plan, &plan)) return candidate_number(rank, any_size);
    return candidate_number(ranked->count, true);
}

void variant_describe(const Variant *variant, const Pass *pass) {
    const KernelAnalysis *analysis = &variant->analysis;
    IrFunction *kernel = pass->function;
    Arena *arena = kernel->module->arena;
    ImageVariant *described = ir_kernel_of(kernel)->variant = arena_new(arena, ImageVariant);
    *described = (ImageVariant){
        variant->plan,
        .candidate = variant->wanted ? plan_number(&variant->ranked, *variant->wanted) : variant->candidate,
        .candidate_count = candidate_number(variant->ranked.count, true), .assumed = *pass->facts};
    described->assumed.slots =
        arena_copy(arena, pass->facts->slots, pass->facts->slot_count * sizeof(ImageSlotFact));
    if (described->candidate < described->candidate_count)
        described->predicted =
            (uint32_t)(1000 * variant->ranked.items[candidate_rank(described->candidate)].predicted);
    memcpy(described->block, kernel->block_size, sizeof described->block);
    memcpy(described->grid, kernel->grid_size, sizeof described->grid);
    Text text = {.arena = arena};
    folded_explain(&text, ir_kernel_of(kernel), pass->facts);
    if (analysis->legality.obstacle)
        text_format(&text, "no tile is legal: %s\n", analysis->legality.obstacle);
    if (variant->plan.tile[0])
        text_format(&text, "interior: %.1f%% of the threads\n",
                    100 * (double)box_volume(&analysis->interior.box) /
                        (double)box_volume(&analysis->interior.whole));
    features_explain(&text, &analysis->features);
    kernel_describe(pass->scratch, kernel, &text);
}

#include "ir/variant/variant.h"

#include "image/arrangement.h"
#include "image/rules.h"
#include "ir/passes/describe.h"
#include "ir/passes/loops/staging.h"
#include "ir/passes/symbolic/domain.h"
#include "ir/variant/assumptions.h"
#include "ir/variant/dispatch.h"

#include <math.h>
#include <string.h>

const char ir_no_such_variant[] = "the kernel has no such variant";

const ImageFacts *variant_exact_facts(const Variant *variant, Arena *arena) {
    ImageFacts *facts = arena_copy(arena, variant->example, sizeof *facts);
    ImageSlotFact *slots = arena_copy(arena, facts->slots, facts->slot_count * sizeof *slots);
    for (ImageSlotFact *slot = slots; slot < slots + facts->slot_count; slot++)
        if (slot->varies) *slot = (ImageSlotFact){.known = true, .value = slot->value};
    facts->slots = slots;
    facts->grid_varies = false;
    return facts;
}

static void interior_adopt(Variant *variant, Pass *pass) {
    pass->unroll = variant->plan.unroll;
    variant->interior = interior_pass(pass, &variant->analysis.interior);
    variant->interior.lanes = variant->plan.tile[0] * variant->plan.tile[1];
    if (variant->plan.stage)
        variant->interior.staging = arena_copy(pass->function->module->arena,
                                               &(Staging){.chunk = variant->plan.stage}, sizeof(Staging));
}

bool variant_plan(Variant *variant, Pass *pass) {
    if (*pass->error) return false;
    KernelAnalysis *analysis = &variant->analysis;
    *analysis = (KernelAnalysis){.kernel = pass->function,
                                 .machine = machine_of(pass->options->arch, pass->facts->processors),
                                 .processors = pass->facts->processors};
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
    interior_adopt(variant, pass);
    return true;
}

bool variant_wants_symbolic(const Variant *variant) {
    const ImageFacts *example = variant->example;
    bool wants = variant->plan.any_size || example->grid_varies;
    for (uint32_t i = 0; i < example->slot_count; i++) wants |= example->slots[i].varies;
    return wants;
}

void variant_begin_symbolic(const Variant *variant, Pass *pass) {
    Arena *arena = pass->function->module->arena;
    ImageFacts assumed =
        assumptions_choose(pass, variant->example, &variant->plan, variant->analysis.legality.needs_blocks);
    pass->facts = arena_copy(arena, &assumed, sizeof assumed);
    pass->domain = domain_create(arena, variant->example);
    pass->function->is_symbolic = true;
}

bool variant_decide_interior(Variant *variant, Pass *pass) {
    KernelAnalysis *analysis = &variant->analysis;
    bool has_tile = variant->plan.tile[0], needs_blocks = analysis->legality.needs_blocks;
    Legality legality = legality_find(pass->scratch, pass->function);
    if (*pass->error || (has_tile && (legality.obstacle || legality.needs_blocks != needs_blocks)))
        return false;
    analysis->kernel = pass->function;
    analysis->interior = interior_decide(pass, &legality, &analysis->interior.busy, has_tile);
    interior_adopt(variant, pass);
    return true;
}

bool variant_tile(Variant *variant, Pass *pass) {
    IrFunction *tiled = kernel_dispatch(pass, &variant->analysis, &variant->plan);
    if (!tiled) return false;
    pass->function = tiled;
    pass->staging = variant->interior.staging;
    if (pass->domain) pass->domain->is_closed = true;
    return true;
}

void variant_drop_tile(Variant *variant, Pass *pass) {
    variant->plan = plan_untiled(variant->plan);
    if (!variant->wanted || *pass->error) return;
    variant->refusal = "its threads cannot be grouped into such tiles";
    *pass->error = ir_no_such_variant;
}

static void size_explain(Text *text, const char *name, const uint32_t size[3]) {
    text_format(text, "%s ", name);
    for (int axis = 0; axis < 3; axis++) {
        if (size[axis])
            text_format(text, "%s%u", axis ? "x" : "", size[axis]);
        else
            text_add(text, axis ? "x?" : "?");
    }
}

static void slot_explain(Text *text, const ImageKernel *kernel, const ImageSlot *slot) {
    const ImageParameter *parameter = &kernel->parameters.items[slot->parameter];
    const char *extent = parameter->extents[slot->dimension].text;
    if (slot->kind == IMAGE_SLOT_ARGUMENT || (slot->kind == IMAGE_SLOT_EXTENT && *extent))
        text_format(text, ", %s", slot->kind == IMAGE_SLOT_ARGUMENT ? parameter->name : extent);
    else
        text_format(text, ", %s %u of %s", slot->kind == IMAGE_SLOT_EXTENT ? "extent" : "stride",
                    slot->dimension, parameter->name);
}

static void folded_explain(Text *text, const ImageKernel *kernel, const ImageFacts *facts) {
    size_explain(text, "folded: grid", facts->grid);
    size_explain(text, ", block", facts->block);
    for (uint32_t i = 0; i < facts->slot_count; i++) {
        const ImageSlotFact *fact = &facts->slots[i];
        if (!slot_holds_integer(kernel, &kernel->slots.items[i]) || (!fact->known && !fact->alignment))
            continue;
        slot_explain(text, kernel, &kernel->slots.items[i]);
        if (fact->known)
            text_format(text, " = %ld", fact->value);
        else
            text_format(text, " is a multiple of %u", fact->alignment);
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

bool variant_describe(const Variant *variant, const Pass *pass) {
    if (*pass->error) return false;
    const KernelAnalysis *analysis = &variant->analysis;
    IrFunction *kernel = pass->function;
    Arena *arena = kernel->module->arena;
    ImageVariant *described = ir_kernel_of(kernel)->variant = arena_new(arena, ImageVariant);
    *described = (ImageVariant){
        variant->plan,
        .candidate = variant->wanted ? plan_number(&variant->ranked, *variant->wanted) : variant->candidate,
        .candidate_count = candidate_number(variant->ranked.count, true), .assumed = *pass->facts};
    if (described->candidate < described->candidate_count)
        described->predicted =
            (uint32_t)ceil(1000 * variant->ranked.items[candidate_rank(described->candidate)].predicted);
    memcpy(described->block, kernel->block_size, sizeof described->block);
    memcpy(described->grid, kernel->grid_size, sizeof described->grid);
    if (pass->domain) {
        described->domain = &pass->domain->image;
        if (!domain_finish(pass->domain, pass->scratch, kernel) ||
            !variant_arrange(ir_kernel_of(kernel), variant->example, &(Arrangement){0}))
            return false;
    }
    Text text = {.arena = arena};
    folded_explain(&text, ir_kernel_of(kernel), pass->facts);
    if (analysis->legality.obstacle)
        text_format(&text, "no tile is legal: %s\n", analysis->legality.obstacle);
    if (variant->plan.tile[0])
        text_format(&text, "interior: %.1f%% of the threads\n",
                    100 * (double)box_volume(&analysis->interior.box) /
                        (double)box_volume(&analysis->interior.whole));
    features_explain(&text, &analysis->features);
    if (described->predicted)
        text_format(&text, "predicted: %.2fx the general variant's speed\n", 1000.0 / described->predicted);
    kernel_describe(pass->scratch, kernel, &text);
    return true;
}

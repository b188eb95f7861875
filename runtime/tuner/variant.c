// Reading, loading and launching variants.
#include "runtime/tuner/variant.h"

#include "image/rules.h"
#include "runtime/core/log.h"
#include "runtime/tuner/facts.h"

#include <stdio.h>
#include <string.h>

CompilerRequest variant_request(Arena *arena, const Instance *instance, const ImageFacts *facts,
                                const ImagePlan *plan, uint32_t candidate) {
    const kcc_device *device = instance->unit->object.device;
    const ImageKernel *image = instance->function.image;
    CompilerRequest request = module_request(device, arena_format(arena, "a variant of %s", image->name));
    CompilerVariant *variant = arena_new(arena, CompilerVariant);
    *variant = (CompilerVariant){.symbol = image->symbol, .plan = plan, .candidate = candidate};
    if (facts) variant->facts = *facts;
    request.text = instance->unit->build.ir;
    request.is_prepared = true;
    request.keep_ir = false;
    request.options.line_tables = instance->unit->module->request.options.line_tables;
    request.variant = variant;
    return request;
}

ImageFacts variant_example(Arena *arena, const Variant *variant, const ImageFacts *launch) {
    if (variant->example.grid[0]) return variant->example;
    const ImageFacts *assumed = &variant->image->variant->assumed;
    ImageSlotFact *slots = arena_copy(arena, assumed->slots, assumed->slot_count * sizeof *slots);
    for (uint32_t i = 0; i < assumed->slot_count; i++) {
        if (!launch->slots[i].known || slots[i].known) continue;
        slots[i] = (ImageSlotFact){.varies = true,
                                   .value = launch->slots[i].value,
                                   .alignment = slots[i].alignment ? slots[i].alignment : 1};
    }
    ImageFacts example = *launch;
    example.slots = slots;
    example.grid_varies = !assumed->grid[0];
    return example;
}

void variant_drop(const Instance *instance, Variant *variant, bool is_for_good) {
    const char *error = kcc_last_error();
    if (variant_is_out(variant) && !is_for_good) return;
    (void)snprintf(variant->reason, sizeof variant->reason, "%.*s", (int)strcspn(error, "\n"), error);
    log_line("dropped candidate %u of %s: %s", variant->number, instance->function.image->symbol, error);
    if (is_for_good)
        variant->trust = TRUST_DROPPED;
    else
        variant->has_failed = true;
}

// The model predicts a plan, however much its variant assumes. Each assumption tends to help a little.
static float variant_predict(const ImageVariant *described) {
    enum { USUAL_PREDICTION = 700, MOST_ASSUMPTIONS = 8 };
    int assumptions = !described->plan.any_size;
    for (uint32_t i = 0; i < described->assumed.slot_count && assumptions < MOST_ASSUMPTIONS; i++) {
        const ImageSlotFact *slot = &described->assumed.slots[i];
        assumptions += slot->known || (slot->alignment && !slot->region);
    }
    return (float)(described->predicted ? described->predicted : USUAL_PREDICTION) / 1000 *
           (1 - (float)assumptions / 50);
}

kcc_status variant_adopt(const Instance *instance, Variant *variant, Build *build) {
    const ImageKernel *general = instance->function.image;
    variant->build = *build;
    if (build != &variant->build) *build = (Build){0};
    const ImageKernel *image = manifest_variant(&variant->build.manifest);
    if (!image || !kernels_take_same_arguments(image, general))
        return fail(KCC_ERROR_FILE, "the code is no variant of '%s'", general->name);
    ImageVariant *described = image->variant;
    if (!described->assumed.slot_count && variant_is_choice(variant)) described->assumed = variant->example;
    if (described->assumed.slot_count != general->slots.count)
        return fail(KCC_ERROR_FILE, "the code does not say what it assumes");
    variant->image = image;
    variant->plan = described->plan;
    variant->number = described->candidate;
    variant->count = described->candidate_count;
    if (!variant->predicted) variant->predicted = variant_predict(described);
    return KCC_OK;
}

static kcc_status variant_fetch(const Instance *instance, Variant *variant) {
    const Preset *preset = variant->preset;
    Build *build = &variant->build;
    arena_free(&build->arena);
    *build = (Build){0};
    if (!preset) {
        variant->is_lost = !build_unpack(cache_get(&build->arena, variant->key), build);
        return variant->is_lost ? fail(KCC_ERROR_FILE, "its code is no longer in the cache") : KCC_OK;
    }
    if (preset->image.size) return build_from_image(preset->image.data, preset->image.size, build);
    if (!instance->unit->build.ir) return fail(KCC_ERROR_UNAVAILABLE, "it has no code, and no IR to compile");
    variant->example.processors = (uint32_t)instance->unit->object.device->info.processors;
    CompilerRequest request = variant_request(&build->arena, instance, &variant->example, preset->choice.plan,
                                              preset->choice.candidate);
    Arena requesting = build->arena;
    *build = (Build){0};
    kcc_status status = build_obtain(&request, instance->unit->module->uses_cache, build);
    arena_free(&requesting);
    return status;
}

bool variant_read(const Instance *instance, Variant *variant) {
    if (variant->image || variant->has_failed) return variant->image;
    if (variant_fetch(instance, variant) != KCC_OK ||
        variant_adopt(instance, variant, &variant->build) != KCC_OK)
        variant_drop(instance, variant, false);
    return variant->image;
}

static kcc_status function_find(void *context) {
    Variant *variant = context;
    Function *function = arena_new(&variant->unit->build.arena, Function);
    TRY(unit_function(variant->unit, variant->image, function));
    variant->function = function;
    variant->registers = function->registers;
    return KCC_OK;
}

kcc_status variant_load(const Instance *instance, Variant *variant, bool is_given) {
    Build build = variant->build;
    *(is_given ? &variant->build.arena : &build.arena) = (Arena){0};
    TRY(unit_load(instance->unit->module, &build, true, &variant->unit));
    kcc_status status = error_guard(function_find, variant);
    if (status != KCC_OK) variant_unload(variant);
    return status;
}

void variant_unload(Variant *variant) {
    object_release((Object *)variant->unit);
    variant->unit = NULL;
    variant->function = NULL;
}

bool plans_are_alike(const ImagePlan *plan, const ImagePlan *other) {
    ImagePlan same = *plan;
    same.any_size = other->any_size;
    return plan_equals(&same, other);
}

bool variant_may_admit(const Variant *variant, const ImageFacts *launch) {
    return variant->plan.any_size || !variant->example.grid[0] || facts_cover(&variant->example, launch);
}

bool variant_admits(const Instance *instance, Variant *variant, const ImageFacts *launch, Fit *fit) {
    fit->variant = variant;
    fit->knows_shared = false;
    return variant_may_admit(variant, launch) && variant_read(instance, variant) &&
           variant_arrange(variant->image, launch, &fit->arrangement);
}

Dispatch fit_dispatch(const Instance *instance, const Fit *fit, const Geometry *geometry) {
    bool is_general = !fit || !fit->variant;
    Dispatch dispatch = {.function = is_general ? &instance->function : fit->variant->function,
                         .sized_shared = geometry->sized_shared,
                         .cooperative = geometry->is_cooperative};
    memcpy(dispatch.grid, is_general ? geometry->grid : fit->arrangement.grid, sizeof dispatch.grid);
    memcpy(dispatch.block, is_general ? geometry->block : fit->arrangement.block, sizeof dispatch.block);
    return dispatch;
}

// Blocks that wait for each other must all be running, so a variant may not fit fewer of them at once.
static kcc_status residence_check(kcc_device *device, const Dispatch *general, const Dispatch *own) {
    if (!own->cooperative && !own->function->image->polls) return KCC_OK;
    int64_t before = 0, after = 0;
    TRY(device->backend->resident_blocks(device, general, &before));
    TRY(device->backend->resident_blocks(device, own, &after));
    if (after >= before || after >= (int64_t)dispatch_block_count(own)) return KCC_OK;
    return fail(KCC_ERROR_UNAVAILABLE, "fewer of the variant's blocks run at once");
}

kcc_status fit_check(const Instance *instance, const Fit *fit, const Geometry *geometry) {
    const Variant *variant = fit->variant;
    if (variant->plan.tile[0] && (geometry->is_cooperative || variant->image->polls))
        return fail(KCC_ERROR_UNAVAILABLE, "a launch whose blocks run together takes no tiles");
    if (!variant->unit) return KCC_OK;
    const uint32_t *block = fit->arrangement.block;
    if (block[0] * block[1] * block[2] > variant->function->max_threads)
        return fail(KCC_ERROR_UNAVAILABLE, "the variant needs too many registers for its block");
    if (!geometry->is_cooperative && !variant->image->polls) return KCC_OK;
    Dispatch general = fit_dispatch(instance, NULL, geometry), own = fit_dispatch(instance, fit, geometry);
    return residence_check(instance->unit->object.device, &general, &own);
}

// A variant lays out its shared arrays anew, from the sizes that the kernel sees. It may align them further,
// and so need launch-sized memory where the general variant needs none.
static kcc_status shared_size(Launch *launch, Dispatch *dispatch) {
    const ImageKernel *image = launch->image;
    const ImageKernel *own = dispatch->function->image;
    const ImageExpression *sized = &own->expressions.items[own->sized_shared];
    if (!dispatch->sized_shared && sized->kind == IMAGE_LITERAL && !sized->value) return KCC_OK;
    Dispatch general = launch->dispatch;
    launch->image = own;
    launch->dispatch.function = dispatch->function;
    launch_evaluate(launch);
    kcc_status status = launch_size_shared(launch);
    dispatch->sized_shared = launch->dispatch.sized_shared;
    launch->image = image;
    launch->dispatch = general;
    if (status != KCC_OK || dispatch->sized_shared <= general.sized_shared) return status;
    return residence_check(launch->instance->unit->object.device, &general, dispatch);
}

kcc_status fit_apply(Fit *fit, Launch *launch, Contender *contender) {
    const Variant *variant = fit->variant;
    *contender = (Contender){launch->dispatch, .slots = launch->slots};
    if (!variant) return KCC_OK;
    Dispatch *dispatch = &contender->dispatch;
    contender->unit = variant->unit;
    dispatch->function = variant->function;
    memcpy(dispatch->grid, fit->arrangement.grid, sizeof dispatch->grid);
    memcpy(dispatch->block, fit->arrangement.block, sizeof dispatch->block);
    arrangement_pack(&fit->arrangement, variant->image, launch->slots);
    if (!fit->knows_shared) {
        TRY(shared_size(launch, dispatch));
        fit->sized_shared = dispatch->sized_shared;
        fit->knows_shared = true;
    }
    dispatch->sized_shared = fit->sized_shared;
    return KCC_OK;
}

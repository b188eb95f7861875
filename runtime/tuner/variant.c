// Loading and launching variants.
#include "runtime/tuner/variant.h"

#include "image/rules.h"

#include <string.h>

CompilerRequest variant_request(Arena *arena, const Instance *instance, const LaunchSignature *signature,
                                const ImagePlan *plan, uint32_t candidate) {
    const kcc_device *device = instance->unit->object.device;
    const ImageKernel *image = instance->function.image;
    CompilerRequest request = module_request(device, arena_format(arena, "a variant of %s", image->name));
    CompilerVariant *variant = arena_new(arena, CompilerVariant);
    *variant = (CompilerVariant){.symbol = image->symbol, .plan = plan, .candidate = candidate};
    if (signature) variant->facts = signature_facts(arena, signature, device);
    request.text = instance->unit->build.ir;
    request.is_prepared = true;
    request.keep_ir = false;
    request.options.line_tables = instance->unit->module->request.options.line_tables;
    request.variant = variant;
    return request;
}

bool variant_is_unranked(Variant variant) {
    const ImageVariant *image = variant.function ? variant.function->image->variant : NULL;
    return image && image->candidate == image->candidate_count;
}

int variant_candidate_count(Variant variant) {
    return (int)variant.function->image->variant->candidate_count + variant_is_unranked(variant);
}

Dispatch geometry_dispatch(const Geometry *geometry, const Function *function) {
    const ImageVariant *variant = function->image->variant;
    Dispatch dispatch = {.function = function,
                         .sized_shared = geometry->sized_shared,
                         .cooperative = geometry->is_cooperative};
    memcpy(dispatch.grid, variant ? variant->grid : geometry->grid, sizeof dispatch.grid);
    memcpy(dispatch.block, variant ? variant->block : geometry->block, sizeof dispatch.block);
    return dispatch;
}

// Blocks that wait for each other must all be running, so a variant may not fit fewer of them at once.
static kcc_status residence_check(kcc_device *device, const Dispatch *general, const Dispatch *own) {
    if (!own->cooperative && !own->function->image->polls) return KCC_OK;
    if (memcmp(general->grid, own->grid, sizeof own->grid) != 0 ||
        memcmp(general->block, own->block, sizeof own->block) != 0)
        return fail(KCC_ERROR_UNAVAILABLE, "a launch whose blocks run together takes no tiles");
    int64_t before = 0, after = 0;
    TRY(device->backend->resident_blocks(device, general, &before));
    TRY(device->backend->resident_blocks(device, own, &after));
    if (after >= before || after >= (int64_t)dispatch_block_count(own)) return KCC_OK;
    return fail(KCC_ERROR_UNAVAILABLE, "fewer of the variant's blocks run at once");
}

typedef struct Fitting {
    const Instance *instance;
    const Geometry *geometry;
    Variant *variant;
} Fitting;

static kcc_status variant_fit(void *context) {
    const Fitting *fitting = context;
    const Function *general = &fitting->instance->function;
    Unit *unit = fitting->variant->unit;
    const ImageKernel *image = manifest_variant(&unit->build.manifest);
    Function *function = arena_new(&unit->build.arena, Function);
    if (!image || !kernels_take_same_arguments(image, general->image))
        return fail(KCC_ERROR_FILE, "the code is no variant of '%s'", general->image->name);
    TRY(unit_function(unit, image, function));
    fitting->variant->function = function;
    Dispatch own = geometry_dispatch(fitting->geometry, function);
    if (dispatch_block_threads(&own) > function->max_threads)
        return fail(KCC_ERROR_UNAVAILABLE, "the variant needs too many registers for its block");
    Dispatch launched = geometry_dispatch(fitting->geometry, general);
    return residence_check(unit->object.device, &launched, &own);
}

kcc_status variant_load(const Instance *instance, const Geometry *geometry, Build *build, Variant *variant) {
    TRY(unit_load(instance->unit->module, build, true, &variant->unit));
    kcc_status status = error_guard(variant_fit, &(Fitting){instance, geometry, variant});
    if (status != KCC_OK) variant_release(variant);
    return status;
}

void variant_release(Variant *variant) {
    object_release((Object *)variant->unit);
    *variant = (Variant){0};
}

// A variant lays out its shared arrays anew, from the sizes that the kernel sees. It may align them further,
// and so need launch-sized memory where the general variant needs none.
static kcc_status variant_size_shared(Launch *launch, Dispatch *dispatch) {
    const ImageKernel *image = launch->image;
    Dispatch general = launch->dispatch;
    launch->image = dispatch->function->image;
    launch->dispatch.function = dispatch->function;
    launch_evaluate(launch);
    kcc_status status = launch_size_shared(launch);
    dispatch->sized_shared = launch->dispatch.sized_shared;
    launch->image = image;
    launch->dispatch = general;
    return status;
}

kcc_status variant_dispatch(Variant variant, Launch *launch, Dispatch *dispatch) {
    const ImageVariant *geometry = variant.function->image->variant;
    *dispatch = launch->dispatch;
    dispatch->function = variant.function;
    memcpy(dispatch->grid, geometry->grid, sizeof dispatch->grid);
    memcpy(dispatch->block, geometry->block, sizeof dispatch->block);
    TRY(variant_size_shared(launch, dispatch));
    if (dispatch->sized_shared <= launch->dispatch.sized_shared) return KCC_OK; // as variant_load assumed
    return residence_check(variant.unit->object.device, &launch->dispatch, dispatch);
}

kcc_status variant_submit(Variant variant, Launch *launch) {
    if (!variant.function) return launch_submit(launch, &launch->dispatch);
    Dispatch dispatch;
    TRY(variant_dispatch(variant, launch, &dispatch));
    launch->resources[launch->resource_count++] = unit_resource(variant.unit);
    kcc_status status = launch_submit(launch, &dispatch);
    launch->resource_count--;
    return status;
}

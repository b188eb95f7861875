// Infers the type and the shape of a tensor that is yet to be made, from a kernel's other arguments.
#include "runtime/launch/shape.h"

#include <string.h>

static bool extents_find(const kcc_extent *extents, const char *name, int64_t *value) {
    for (; extents && extents->name; extents++) {
        *value = extents->value;
        if (strcmp(extents->name, name) == 0) return true;
    }
    return false;
}

// A bound name's value: from any given tensor that has the name alone in its brackets, or else from
// `extents`.
static bool name_look_up(const Launch *launch, const kcc_extent *extents, const char *name, int64_t *value) {
    for (uint32_t i = 0; *name && i < launch->image->parameters.count; i++) {
        const ImageParameter *parameter = &launch->image->parameters.items[i];
        for (uint32_t j = 0; launch_tensor(launch, i) && j < parameter->rank; j++) {
            *value = launch_tensor(launch, i)->shape.extents[j];
            if (strcmp(parameter->extents[j].text, name) == 0) return true;
        }
    }
    return extents_find(extents, name, value);
}

// Selects the instance as if each tensor that is left out had the type that `extents` gives its type
// parameter.
static kcc_status instance_infer(Launch *launch, kcc_kernel *kernel, const kcc_argument *arguments,
                                 size_t count, const kcc_extent *extents) {
    if (count != kernel->image->parameters.count || count > FUNCTION_MAX_SLOTS)
        return launch_start(launch, kernel, arguments, count);
    kcc_argument typed[FUNCTION_MAX_SLOTS];
    kcc_tensor models[KCC_F64 + 1];
    for (size_t i = 0; i < count; i++) {
        const ImageParameter *parameter = &kernel->image->parameters.items[i];
        int64_t type = 0;
        typed[i] = arguments[i];
        if (typed[i].kind != KCC_ARGUMENT_NONE || parameter->kind == IMAGE_BY_VALUE ||
            parameter->type.kind != IMAGE_GENERIC || !extents_find(extents, parameter->type.name, &type))
            continue;
        if (!kcc_type_is_scalar((kcc_type)type))
            return fail(KCC_ERROR_ARGUMENT, "%s must be a scalar type, such as KCC_F32",
                        parameter->type.name);
        models[type] = (kcc_tensor){.type = (kcc_type)type, .shape = {.rank = 1}};
        typed[i] = kcc_argument_tensor(&models[type]);
    }
    kcc_status status = launch_start(launch, kernel, typed, count);
    launch->arguments = arguments;
    return status;
}

// Fills every slot that can be known, and marks it.
static kcc_status slots_infer(Launch *launch, const kcc_extent *extents, InputSet *known) {
    const ImageKernel *image = launch->image;
    TRY(launch_bind(launch, true));
    for (uint32_t i = 0; i < image->parameters.count; i++)
        known->slots[i] = launch->arguments[i].kind != KCC_ARGUMENT_NONE;
    for (uint32_t i = image->parameters.count; i < image->slots.count; i++) {
        const ImageSlot *slot = &image->slots.items[i];
        int64_t value = 0;
        known->slots[i] = known->slots[slot->parameter];
        if (known->slots[i] || slot->kind != IMAGE_SLOT_EXTENT) continue;
        known->slots[i] = name_look_up(launch, extents, slot_name(image, slot), &value);
        memcpy(launch->slots + slot->offset, &value, sizeof value);
    }
    return KCC_OK;
}

static kcc_status extent_infer(const Launch *launch, const InputSet *known, uint32_t index,
                               uint32_t dimension, int64_t *value) {
    const ImageKernel *image = launch->image;
    const ImageParameter *parameter = &image->parameters.items[index];
    const ImageExtent *extent = &parameter->extents[dimension];
    InputSet inputs = {0};
    if (extent->kind == IMAGE_EXTENT_CHECKED) {
        inputs = expression_inputs(image, extent->expression);
        *value = launch->values[extent->expression];
    }
    for (uint32_t i = 0; i < image->slots.count; i++) {
        const ImageSlot *slot = &image->slots.items[i];
        bool is_own =
            slot->kind == IMAGE_SLOT_EXTENT && slot->parameter == index && slot->dimension == dimension;
        if (is_own) *value = launch_slot(launch, i);
        if (known->slots[i] || !(is_own || inputs.slots[i])) continue;
        if (!*slot_name(image, slot))
            return fail(KCC_ERROR_ARGUMENT, "%s takes any extent, so it must be given", parameter->name);
        return fail(KCC_ERROR_ARGUMENT, "the shape of %s depends on %s, which is not known", parameter->name,
                    slot_name(image, slot));
    }
    if (inputs.geometry)
        return fail(KCC_ERROR_ARGUMENT, "the shape of %s depends on the launch's size", parameter->name);
    return KCC_OK;
}

kcc_status kcc_kernel_infer(kcc_kernel *kernel, const kcc_argument *arguments, size_t count,
                            const kcc_extent *extents, size_t index, kcc_type *type, kcc_shape *shape) {
    REQUIRE(kernel);
    REQUIRE(arguments);
    REQUIRE(type);
    REQUIRE(shape);
    TRY(device_check(kernel->module->object.device));
    Launch launch;
    TRY(instance_infer(&launch, kernel, arguments, count, extents));
    if (index >= count)
        return fail(KCC_ERROR_ARGUMENT, "%s has no parameter %zu", kernel->signature.text, index);
    const ImageParameter *parameter = &launch.image->parameters.items[index];
    if (parameter->kind != IMAGE_TENSOR)
        return fail(KCC_ERROR_ARGUMENT, "%s has no extents to give it a shape", parameter->name);
    InputSet known = {0};
    TRY(slots_infer(&launch, extents, &known));
    launch_evaluate(&launch);
    *shape = (kcc_shape){.rank = (int)parameter->rank};
    for (uint32_t i = 0; i < parameter->rank; i++)
        TRY(extent_infer(&launch, &known, (uint32_t)index, i, &shape->extents[i]));
    for (int i = 0; i < shape->rank; i++)
        if (shape->extents[i] < 0)
            return fail(KCC_ERROR_ARGUMENT, "%s would have the shape %s, with a negative extent",
                        parameter->name, SHAPE_TEXT(*shape));
    return type_of_elements(&parameter->type, type, shape);
}

// Checks each argument against its parameter, and packs it into the kernel's slots.
#include "runtime/launch/launch.h"

#include <inttypes.h>
#include <string.h>

// A vector's lanes lie in the tensor's last dimension, unless its elements are whole vectors.
static uint32_t tensor_lanes(const kcc_tensor *tensor, const ImageType *type) {
    return type->lanes > 1 && kcc_type_is_scalar(tensor->type) ? type->lanes : 1;
}

static kcc_status type_check(const ImageParameter *parameter, const kcc_tensor *tensor) {
    const ImageType *type = &parameter->type;
    if (tensor->type == type_scalar_of(type) || type->kind == IMAGE_VOID) return KCC_OK;
    if (kcc_type_is_scalar(tensor->type) || (type->kind != IMAGE_STRUCT && type->lanes == 1))
        return fail(KCC_ERROR_ARGUMENT, "%s must hold %s, but holds %s", parameter->name, type->name,
                    kcc_type_name(tensor->type));
    if (tensor->element_size == type->size && type_alignment(tensor->type) == type->alignment) return KCC_OK;
    return fail(
        KCC_ERROR_ARGUMENT,
        "%s holds %s, of size %zu and alignment %zu, but the kernel's %s has size %u and alignment %u",
        parameter->name, kcc_type_name(tensor->type), tensor->element_size, type_alignment(tensor->type),
        type->name, type->size, type->alignment);
}

static kcc_status lanes_check(const ImageParameter *parameter, const kcc_tensor *tensor, uint32_t lanes) {
    int last = tensor->shape.rank - 1;
    int64_t extent = tensor->shape.extents[last];
    if (parameter->kind == IMAGE_POINTER ? extent % lanes != 0 : extent != lanes)
        return fail(KCC_ERROR_ARGUMENT, "%s holds %s, so its last extent must be %u, but is %" PRId64,
                    parameter->name, parameter->type.name, lanes, extent);
    for (int i = 0; !tensor->is_contiguous && i < last; i++)
        if (tensor->shape.extents[i] > 1 &&
            (i == last - 1 ? tensor->strides[i] != lanes : tensor->strides[i] % lanes))
            return fail(KCC_ERROR_ARGUMENT, "the strides of %s do not fit %s: make a contiguous copy",
                        parameter->name, parameter->type.name);
    return KCC_OK;
}

static kcc_status layout_check(const ImageParameter *parameter, const kcc_tensor *tensor) {
    uint32_t lanes = tensor_lanes(tensor, &parameter->type), rank = parameter->rank + (lanes > 1);
    if (parameter->kind == IMAGE_TENSOR && tensor->shape.rank != (int)rank)
        return fail(KCC_ERROR_ARGUMENT, "%s must have rank %u%s, but has the shape %s", parameter->name, rank,
                    lanes > 1 ? ", the last for a vector's lanes" : "", SHAPE_TEXT(tensor->shape));
    if (parameter->kind != IMAGE_TENSOR && !tensor->is_contiguous)
        return fail(KCC_ERROR_ARGUMENT, "%s is a pointer, so its tensor must be contiguous", parameter->name);
    if (lanes > 1) TRY(lanes_check(parameter, tensor, lanes));
    if (parameter->writable && tensor->overlaps_itself)
        return fail(KCC_ERROR_ARGUMENT, "%s is writable, but its tensor overlaps itself", parameter->name);
    if (parameter->writable && tensor->storage->is_constant)
        return fail(KCC_ERROR_ARGUMENT, "%s is writable, but its tensor is a [constant] variable",
                    parameter->name);
    return KCC_OK;
}

static kcc_status address_store(const ImageParameter *parameter, const void *address, void *slot) {
    uint32_t alignment = parameter->type.alignment;
    if (alignment && (uintptr_t)address & (alignment - 1))
        return fail(KCC_ERROR_ARGUMENT, "%s is not aligned to %u bytes, as %s must be", parameter->name,
                    alignment, parameter->type.name);
    memcpy(slot, (const void *)&address, sizeof address);
    return KCC_OK;
}

static kcc_status memory_bind(Launch *launch, const ImageParameter *parameter, const kcc_argument *argument,
                              void *slot) {
    if (argument->kind == KCC_ARGUMENT_POINTER && parameter->kind != IMAGE_TENSOR)
        return address_store(parameter, argument->as.pointer, slot);
    if (argument->kind != KCC_ARGUMENT_TENSOR || !argument->as.tensor)
        return fail(KCC_ERROR_ARGUMENT, "%s must be a tensor, but is %s", parameter->name,
                    argument_kind_name(argument));
    const kcc_tensor *tensor = argument->as.tensor;
    const kcc_device *device = launch->instance->unit->object.device;
    if (tensor->object.device != device) TRY(tensor_check_device(tensor, device, parameter->name));
    TRY(type_check(parameter, tensor));
    TRY(layout_check(parameter, tensor));
    bool writes = parameter->writable || launch->instance->unit->build.is_foreign;
    launch->resources[launch->resource_count++] = tensor_resource(tensor, writes);
    return address_store(parameter, tensor->bytes ? tensor->data : NULL, slot);
}

// Of a kernel that kcc did not compile, only each parameter's size is known.
static kcc_status foreign_bind(Launch *launch, const ImageParameter *parameter, const kcc_argument *argument,
                               void *slot) {
    uint32_t size = parameter->type.size;
    switch (argument->kind) {
    case KCC_ARGUMENT_VALUE:
        return value_convert(argument, "the parameter", size, argument->alignment, parameter->name, slot);
    case KCC_ARGUMENT_FLOAT:
        if (size != sizeof(float) && size != sizeof(double)) break;
        return scalar_convert(argument, size == sizeof(float) ? KCC_F32 : KCC_F64, parameter->name, slot);
    case KCC_ARGUMENT_SIGNED:
    case KCC_ARGUMENT_UNSIGNED:
        for (kcc_type type = KCC_I8; type <= KCC_U64; type++)
            if (kcc_type_size(type) == size &&
                kcc_type_is_signed_integer(type) ==
                    (argument->kind == KCC_ARGUMENT_SIGNED && argument->as.integer < 0))
                return scalar_convert(argument, type, parameter->name, slot);
        break;
    default:
        if (size == sizeof(void *)) return memory_bind(launch, parameter, argument, slot);
    }
    return fail(KCC_ERROR_ARGUMENT, "%s has %u bytes, so it cannot be %s", parameter->name, size,
                argument_kind_name(argument));
}

static kcc_status argument_bind(Launch *launch, uint32_t index) {
    const ImageParameter *parameter = &launch->image->parameters.items[index];
    const ImageType *type = &parameter->type;
    const kcc_argument *argument = &launch->arguments[index];
    void *slot = launch->slots + launch->image->slots.items[index].offset;
    if (parameter->kind != IMAGE_BY_VALUE) return memory_bind(launch, parameter, argument, slot);
    if (type->kind == IMAGE_VOID) return foreign_bind(launch, parameter, argument, slot);
    if (type_scalar_of(type) && type->lanes == 1)
        return scalar_convert(argument, type_scalar_of(type), parameter->name, slot);
    return value_convert(argument, type->name, type->size, type->alignment, parameter->name, slot);
}

static void extents_bind(Launch *launch) {
    const ImageKernel *image = launch->image;
    for (uint32_t i = image->parameters.count; i < image->slots.count; i++) {
        const ImageSlot *slot = &image->slots.items[i];
        const kcc_tensor *tensor = launch_tensor(launch, slot->parameter);
        if (!tensor) continue;
        int64_t value = tensor->shape.extents[slot->dimension];
        if (slot->kind == IMAGE_SLOT_STRIDE) {
            uint32_t lanes = tensor_lanes(tensor, &image->parameters.items[slot->parameter].type);
            value = lanes > 1 ? tensor->strides[slot->dimension] / lanes : tensor->strides[slot->dimension];
        }
        memcpy(launch->slots + slot->offset, &value, sizeof value);
    }
}

// Flattened, since for a valid argument the calls would cost more than the checks.
__attribute__((flatten)) kcc_status launch_bind(Launch *launch, bool allows_missing) {
    for (uint32_t i = 0; i < launch->image->parameters.count; i++)
        if (!allows_missing || launch->arguments[i].kind != KCC_ARGUMENT_NONE) TRY(argument_bind(launch, i));
    extents_bind(launch);
    return KCC_OK;
}

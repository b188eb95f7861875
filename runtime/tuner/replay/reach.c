// Parameters that overlap move to the copy together, so the challenger finds them as far apart as they were.
#include "runtime/tuner/replay/reach.h"

const char *effects_refusal(const ImageKernel *image) {
    static const char *const obstacles[IMAGE_OBSTACLE_COUNT] = {
        [IMAGE_WRITES_ANYWHERE] = "it writes through a pointer that cannot be traced to a parameter",
        [IMAGE_WRITES_VARIABLES] = "it writes a variable of its module",
        [IMAGE_IS_WATCHED] = "it has volatile accesses to device memory, or atomics of system scope",
        [IMAGE_READS_CLOCKS] = "it reads a clock",
        [IMAGE_HAS_MEMORY_PTX] = "it has inline PTX that may touch memory"};
    if (image->prints) return "it prints";
    return image->polls ? "it has a loop that may wait for other threads"
                        : obstacles[image->effects.obstacle];
}

static const char *argument_refusal(const Launch *launch, uint32_t index, bool is_written) {
    const kcc_tensor *tensor = launch_tensor(launch, index);
    if (tensor && tensor->storage->pointee) return "it uses a queue";
    if (!is_written || !launch_slot(launch, index)) return NULL;
    if (!tensor) return "it writes through a KCC_POINTER, whose extent is unknown";
    const Storage *storage = tensor->storage;
    if (storage->memory != KCC_MEMORY_DEVICE) return "it writes pinned or unified memory";
    if (storage->object.device != launch->stream->object.device) return "it writes a peer's memory";
    return storage->uses == &storage->own_uses ? NULL : "it writes a module's variable";
}

// A bare address counts for its first byte, which is enough to move it with the tensor that holds it.
static Region parameter_region(const Launch *launch, uint32_t index) {
    const kcc_tensor *tensor = launch_tensor(launch, index);
    if (!launch_slot(launch, index)) return (Region){0};
    if (!tensor) {
        char *address = (char *)launch->arguments[index].as.pointer;
        return (Region){address, .end = address + 1};
    }
    if (launch->image->parameters.items[index].kind == IMAGE_TENSOR)
        return (Region){tensor->begin, .end = tensor->end};
    return (Region){tensor->storage->base, .end = tensor->storage->base + tensor->storage->size};
}

// The float that a type consists of, or IMAGE_VOID.
static ImageTypeKind type_float(const ImageType *type) {
    if (!type->fields.count)
        return image_is_scalar(type->kind) && !image_is_integer(type->kind) ? type->kind : IMAGE_VOID;
    ImageTypeKind first = type_float(&type->fields.items->type);
    vec_each (field, &type->fields)
        if (field != type->fields.items && type_float(&field->type) != first) return IMAGE_VOID;
    return first;
}

static ImageTypeKind type_element(const ImageType *type) {
    ImageTypeKind kind = type_float(type);
    return kind != IMAGE_VOID     ? kind
           : type->alignment >= 4 ? IMAGE_U32
           : type->alignment == 2 ? IMAGE_U16
                                  : IMAGE_U8;
}

static void region_join(Region *region, Region other, const ImageType *type, unsigned accesses) {
    if ((uintptr_t)other.begin < (uintptr_t)region->begin) region->begin = other.begin;
    if ((uintptr_t)other.end > (uintptr_t)region->end) region->end = other.end;
    if (accesses & IMAGE_WRITES && type_element(type) != region->element) region->element = IMAGE_U8;
    region->accesses |= accesses;
}

static bool regions_overlap(const Region *a, const Region *b) {
    return (uintptr_t)a->begin < (uintptr_t)b->end && (uintptr_t)b->begin < (uintptr_t)a->end;
}

// Starts a region with a written parameter, and grows it until no other overlaps it.
static void region_add(Reach *reach, const Launch *launch, const uint8_t *accesses, uint32_t first) {
    const ImageParameter *parameters = launch->image->parameters.items;
    Region *region = &reach->regions[reach->count++];
    *region = parameter_region(launch, first);
    region->parameter = (uint16_t)first;
    region->element = type_element(&parameters[first].type);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t i = 0; i < launch->image->parameters.count; i++) {
            if (reach->moved[i] || parameters[i].kind == IMAGE_BY_VALUE) continue;
            Region other = parameter_region(launch, i);
            if (!regions_overlap(region, &other)) continue;
            region_join(region, other, &parameters[i].type, accesses[i]);
            const kcc_tensor *tensor = launch_tensor(launch, i);
            reach->is_exposed |= tensor && tensor->storage->uses->is_exposed;
            reach->moved[i] = (uint8_t)reach->count;
            has_grown = true;
        }
    }
}

static const char *regions_find(Reach *reach, const Launch *launch, const uint8_t *accesses) {
    for (uint32_t i = 0; i < launch->image->parameters.count; i++) {
        if (launch->image->parameters.items[i].kind == IMAGE_BY_VALUE) continue;
        bool is_written = accesses[i] & IMAGE_WRITES;
        const char *refusal = argument_refusal(launch, i, is_written);
        if (refusal) return refusal;
        if (!is_written || reach->moved[i] || !launch_slot(launch, i)) continue;
        if (reach->count == REACH_MAX_REGIONS) return "it writes more than 16 tensors";
        region_add(reach, launch, accesses, i);
    }
    return NULL;
}

void reach_take(Reach *reach, const Launch *launch, const ImageKernel *described) {
    const ImageEffects *effects = &described->effects;
    *reach = (Reach){effects_refusal(described), .is_unordered = effects->is_unordered};
    if (reach->refusal) return;
    reach->is_unknown = !effects->is_known;
    reach->refusal = reach->is_unknown ? "its code does not say what it writes"
                                       : regions_find(reach, launch, effects->accesses.items);
}

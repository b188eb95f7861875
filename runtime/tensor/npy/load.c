// Loads a .npy file as the elements that a parameter takes.
#include "runtime/tensor/npy/origin.h"
#include "runtime/tensor/tensor.h"

#include <limits.h>
#include <stdlib.h>

typedef struct Loading {
    kcc_device *device;
    const char *path;
    const kcc_parameter *parameter;
    kcc_tensor **tensor;
    Origin origin;
    Arena scratch;
} Loading;

void origin_free(Origin *origin) {
    if (origin) arena_free(&(Arena){.chunks = origin->arena.chunks});
}

// Else the two parts of each number would pass for a row.
static bool parameter_takes_pairs(const kcc_parameter *parameter) {
    if (parameter->lanes > 1) return parameter->lanes == 2;
    if (parameter->rank < 1 || parameter->rank > KCC_MAX_RANK) return true;
    const char *last = parameter->extents[parameter->rank - 1];
    return last && strcmp(last, "2") == 0;
}

static kcc_status elements_choose(Origin *origin, const kcc_parameter *parameter) {
    const Dtype *stored = &origin->header.dtype;
    origin->type = parameter->type ? parameter->type : stored->scalar;
    origin->lanes = 1;
    if (origin->type && !kcc_type_is_scalar(origin->type))
        return dtype_of_struct(&origin->arena, parameter, &origin->held);
    if (stored->kind == DTYPE_RECORD) {
        if (!origin->type || parameter->lanes < 2)
            return fail(KCC_ERROR_ARGUMENT, "its elements are structs, which load only for a parameter of a "
                                            "struct or vector type with their fields");
        origin->held = dtype_of_vector(&origin->arena, origin->type, (size_t)parameter->lanes);
        origin->lanes = origin->held.fields.count;
    } else if (stored->kind == DTYPE_COMPLEX) {
        if (!parameter_takes_pairs(parameter))
            return fail(KCC_ERROR_ARGUMENT,
                        "its elements are complex, and need float2, double2 or a last [2]");
        origin->held = dtype_of_complex(origin->type);
        origin->lanes = 2;
    } else {
        origin->held = dtype_of_scalar(origin->type);
    }
    return KCC_OK;
}

static kcc_status shape_choose(Origin *origin) {
    origin->shape = origin->header.shape.rank ? origin->header.shape : KCC_SHAPE(1);
    if (origin->lanes == 1) return KCC_OK;
    if (origin->shape.rank == KCC_MAX_RANK)
        return fail(KCC_ERROR_FILE, "it has more than %d dimensions, with one for its elements' parts",
                    KCC_MAX_RANK);
    origin->shape.extents[origin->shape.rank++] = origin->lanes;
    return KCC_OK;
}

// Whether a tensor that remembers nothing would be saved as this file.
static bool origin_is_plain(const Origin *origin) {
    return origin->held.kind == DTYPE_NUMBER && mapping_is_identity(&origin->mapping) &&
           origin->header.shape.rank && !origin->header.is_column_major;
}

static kcc_status loading_run(void *context) {
    Loading *loading = context;
    Origin *origin = &loading->origin;
    Arena *arena = &origin->arena;
    char *stored, *held, absolute[PATH_MAX];
    TRY(npy_read(arena, &loading->scratch, loading->path, &origin->header, &stored));
    TRY(elements_choose(origin, loading->parameter));
    TRY(shape_choose(origin));
    TRY(mapping_build(arena, &origin->header.dtype, &origin->held, &origin->mapping));
    size_t count = npy_count(&origin->header);
    held = stored;
    if (!mapping_is_identity(&origin->mapping)) {
        TRY(npy_allocate(&loading->scratch, count, origin->held.size, &held));
        TRY(mapping_load(&loading->scratch, &origin->mapping, origin->header.shape, stored, held));
    }
    if (origin->mapping.is_partial)
        origin->data = arena_copy(arena, stored, count * origin->header.dtype.size);
    if (!path_is_stream(loading->path) && realpath(loading->path, absolute))
        origin->path = arena_string(arena, absolute, strlen(absolute));
    Origin *kept = origin_is_plain(origin) ? NULL : arena_new(arena, Origin);
    TRY(kcc_tensor_upload(loading->device, origin->type, origin->shape, held, loading->tensor));
    if (!kept) return KCC_OK;
    *kept = *origin;
    *origin = (Origin){0};
    (*loading->tensor)->storage->origin = kept;
    return KCC_OK;
}

static kcc_status tensor_load(kcc_device *device, const char *path, const kcc_parameter *parameter,
                              kcc_tensor **tensor) {
    Loading loading = {device, path, parameter, .tensor = tensor};
    kcc_status status = error_guard(loading_run, &loading);
    arena_free(&loading.scratch);
    arena_free(&loading.origin.arena);
    if (status == KCC_OK) return KCC_OK;
    return fail(status, "cannot load '%s'%s%s: %s", path, parameter->name ? " for " : "",
                parameter->name ? parameter->name : "", kcc_last_error());
}

kcc_status kcc_tensor_load(kcc_device *device, const char *path, kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    REQUIRE(device);
    REQUIRE(path);
    return tensor_load(device, path, &(kcc_parameter){0}, tensor);
}

kcc_status kcc_tensor_load_as(kcc_device *device, const char *path, kcc_type type, kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    REQUIRE(device);
    REQUIRE(path);
    if (!kcc_type_is_scalar(type))
        return fail(KCC_ERROR_ARGUMENT, "cannot load '%s' as %s, which is no scalar: use kcc_tensor_load_for",
                    path, kcc_type_name(type));
    return tensor_load(device, path, &(kcc_parameter){.type = type}, tensor);
}

kcc_status kcc_tensor_load_for(kcc_device *device, const char *path, const kcc_parameter *parameter,
                               kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    REQUIRE(device);
    REQUIRE(path);
    REQUIRE(parameter);
    return tensor_load(device, path, parameter, tensor);
}

// Saves tensors as .npy files. One that was loaded goes back in its file's form. When it replaces that file
// it always does, and a value that does not fit is an error. Elsewhere it is done if the form can hold
// whatever the tensor can, so that the type that is saved never depends on the values.
#include "runtime/tensor/npy/origin.h"
#include "runtime/tensor/tensor.h"

#include <sys/stat.h>

// The origin of `source`, if `tensor` has elements of the same kind.
static const Origin *origin_for(const kcc_tensor *tensor, const kcc_tensor *source) {
    const Origin *origin = source ? source->storage->origin : NULL;
    if (!origin || origin->type != tensor->type) return NULL;
    return origin->lanes == 1 || tensor->shape.extents[tensor->shape.rank - 1] == origin->lanes ? origin
                                                                                                : NULL;
}

// Whether the tensor is all that was loaded, however it has been reshaped.
static bool tensor_is_whole(const kcc_tensor *tensor, const Origin *origin) {
    return origin && origin == tensor->storage->origin && tensor->is_contiguous &&
           tensor->bytes == tensor->storage->size;
}

static bool shapes_are_equal(const kcc_shape *a, const kcc_shape *b) {
    return a->rank == b->rank && memcmp(a->extents, b->extents, (size_t)a->rank * sizeof *a->extents) == 0;
}

// The tensor's own type, but complex numbers stay so.
static kcc_status header_describe(Arena *arena, const kcc_file *file, const Origin *origin,
                                  NpyHeader *header) {
    kcc_type type = file->tensor->type;
    *header = (NpyHeader){.dtype = dtype_of_scalar(type), .shape = file->tensor->shape};
    if (origin && (origin->held.kind == DTYPE_RECORD ||
                   (origin->held.kind == DTYPE_COMPLEX && (type == KCC_F32 || type == KCC_F64)))) {
        header->dtype = origin->held;
        header->shape.rank -= origin->lanes > 1;
    } else if (!kcc_type_is_scalar(type)) {
        if (!file->parameter || kcc_type_size(file->parameter->type) != kcc_type_size(type))
            return fail(KCC_ERROR_ARGUMENT, "the fields of %s are unknown: give kcc_files_save its parameter",
                        kcc_type_name(type));
        TRY(dtype_of_struct(arena, file->parameter, &header->dtype));
    }
    Text descr = {.arena = arena};
    TRY(dtype_write(&descr, &header->dtype));
    header->descr = descr.data;
    return KCC_OK;
}

// Gives the data of the file that is to be replaced, or NULL if it has since become another.
static kcc_status origin_reread(Arena *arena, const Origin *origin, char **data) {
    NpyHeader header;
    char *message = error_set_aside();
    kcc_status status = npy_read(arena, arena, origin->path, &header, data);
    error_put_back(message);
    if (status != KCC_OK || strcmp(header.descr, origin->header.descr) != 0 ||
        npy_count(&header) != npy_count(&origin->header))
        *data = NULL;
    return status == KCC_ERROR_MEMORY ? fail_memory() : KCC_OK;
}

// Starts from the file's old data, where that has more than the tensor: digits, or whole fields.
static kcc_status data_convert(Arena *arena, const Origin *origin, const NpyHeader *header, bool replaces,
                               char **data) {
    char *stored = NULL;
    if (replaces) TRY(origin_reread(arena, origin, &stored));
    if (!stored && origin->data)
        stored = arena_copy(arena, origin->data, npy_count(header) * header->dtype.size);
    bool keeps = stored != NULL;
    if (!stored) TRY(npy_allocate(arena, npy_count(header), header->dtype.size, &stored));
    TRY(mapping_store(arena, &origin->mapping, header->shape, *data, stored, keeps));
    *data = stored;
    return KCC_OK;
}

static kcc_status tensor_encode(Arena *arena, const kcc_file *file, Bytes parts[2]) {
    const kcc_tensor *tensor = file->tensor;
    const Origin *origin = origin_for(tensor, tensor);
    if (!origin) origin = origin_for(tensor, file->like);
    bool is_whole = tensor_is_whole(tensor, origin);
    bool replaces = is_whole && origin->path && paths_collide(origin->path, file->path);
    bool follows =
        replaces || (origin && mapping_can_store_all(&origin->mapping) && (is_whole || !origin->data));
    NpyHeader header;
    if (follows) {
        header = (NpyHeader){origin->header.descr, origin->header.dtype, .shape = tensor->shape};
        header.shape.rank -= origin->lanes > 1;
        if (is_whole && shapes_are_equal(&tensor->shape, &origin->shape)) header = origin->header;
    } else {
        TRY(header_describe(arena, file, origin, &header));
    }
    char *data;
    TRY(npy_allocate(arena, tensor->bytes / tensor->element_size, tensor->element_size, &data));
    TRY(kcc_tensor_read(tensor, data, tensor->bytes));
    if (follows && !mapping_is_identity(&origin->mapping))
        TRY(data_convert(arena, origin, &header, replaces, &data));
    npy_write(arena, &header, data, parts);
    return KCC_OK;
}

typedef struct Saving {
    const kcc_file *files;
    size_t count;
    Arena arena;
} Saving;

static kcc_status file_encode(Saving *saving, const kcc_file *file, NewFile *encoded) {
    for (const kcc_file *other = saving->files; other < file; other++) {
        if (paths_collide(other->path, file->path))
            return fail(KCC_ERROR_ARGUMENT, "'%s' is the same file", other->path);
    }
    Bytes *parts = arena_array(&saving->arena, Bytes, 2);
    parts[0] = (Bytes){file->bytes, file->size};
    *encoded = (NewFile){file->path, parts, 2};
    return file->tensor ? tensor_encode(&saving->arena, file, parts) : KCC_OK;
}

static kcc_status saving_run(void *context) {
    Saving *saving = context;
    NewFile *encoded = arena_array(&saving->arena, NewFile, saving->count);
    for (size_t i = 0; i < saving->count; i++) {
        kcc_status status = file_encode(saving, &saving->files[i], &encoded[i]);
        if (status != KCC_OK)
            return fail(status, "cannot save '%s': %s", saving->files[i].path, kcc_last_error());
    }
    size_t failed = files_replace(encoded, saving->count, DEFFILEMODE);
    if (failed == saving->count) return KCC_OK;
    return fail_file("cannot write '%s': %s", encoded[failed].path, strerror(errno));
}

kcc_status kcc_files_save(const kcc_file *files, size_t count) {
    if (count) REQUIRE(files);
    for (const kcc_file *file = files; count && file < files + count; file++) {
        REQUIRE(file->path);
        if (!file->bytes) REQUIRE(file->tensor);
    }
    Saving saving = {files, .count = count};
    kcc_status status = error_guard(saving_run, &saving);
    arena_free(&saving.arena);
    return status;
}

kcc_status kcc_tensor_save(const kcc_tensor *tensor, const char *path) {
    REQUIRE(tensor);
    REQUIRE(path);
    return kcc_files_save(&(kcc_file){.path = path, .tensor = tensor}, 1);
}

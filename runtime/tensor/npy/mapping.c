#include "runtime/tensor/npy/mapping.h"

#include "image/scalar.h"
#include "runtime/tensor/type.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

// A part of the file's element, and the part of the tensor's that it is for.
typedef struct Pair {
    const char *path;
    const Dtype *stored, *held;
    size_t file_offset, tensor_offset;
} Pair;

static size_t scalars_count(const Dtype *dtype) {
    size_t each = dtype->kind == DTYPE_COMPLEX ? 2 : dtype->kind == DTYPE_BYTES ? dtype->size : 1;
    if (dtype->kind == DTYPE_RECORD) each = 0;
    vec_each (field, &dtype->fields) each += scalars_count(field);
    return each * dtype->count;
}

static const char *item_path(Arena *arena, const Pair *pair, size_t index) {
    return pair->held->count == 1 ? pair->path : arena_format(arena, "%s[%zu]", pair->path, index);
}

// Gives the held scalars, in order, the stored ones from `file_offset` on. Returns the offset after those.
static size_t spans_add(Arena *arena, Mapping *mapping, Pair pair) {
    const Dtype *held = pair.held;
    if (held->kind != DTYPE_RECORD) {
        kcc_type type = pair.stored->scalar ? pair.stored->scalar : held->size == 1 ? held->scalar : KCC_U8;
        Span span = {pair.path, scalars_count(held), pair.file_offset,          pair.tensor_offset,
                     type,      held->scalar,        pair.stored->is_big_endian};
        vec_push(arena, &mapping->spans, span);
        return pair.file_offset + span.count * kcc_type_size(type);
    }
    for (size_t i = 0; i < held->count; i++) {
        vec_each (field, &held->fields) {
            const char *path = arena_format(arena, "%s.%s", item_path(arena, &pair, i), field->name);
            pair.file_offset = spans_add(arena, mapping,
                                         (Pair){path, pair.stored, field, pair.file_offset,
                                                pair.tensor_offset + i * held->size + field->offset});
        }
    }
    return pair.file_offset;
}

static kcc_status pair_match(Arena *arena, Mapping *mapping, Pair pair);

static kcc_status field_refuse(Arena *arena, const Dtype *stored, const char *path) {
    Text names = {.arena = arena};
    vec_each (field, &stored->fields) text_format(&names, "%s%s", names.length ? ", " : "", field->name);
    return fail(KCC_ERROR_ARGUMENT, "it has no field '%s', only %s", path + 1, text_string(&names));
}

static kcc_status fields_match(Arena *arena, Mapping *mapping, const Pair *pair, size_t index) {
    mapping->is_partial |= pair->stored->fields.count > pair->held->fields.count;
    vec_each (held, &pair->held->fields) {
        Pair field = {arena_format(arena, "%s.%s", item_path(arena, pair, index), held->name), .held = held};
        vec_each (stored, &pair->stored->fields)
            if (strcmp(stored->name, held->name) == 0) field.stored = stored;
        if (!field.stored) return field_refuse(arena, pair->stored, field.path);
        field.file_offset = pair->file_offset + index * pair->stored->size + field.stored->offset;
        field.tensor_offset = pair->tensor_offset + index * pair->held->size + held->offset;
        TRY(pair_match(arena, mapping, field));
    }
    return KCC_OK;
}

static kcc_status pair_match(Arena *arena, Mapping *mapping, Pair pair) {
    const Dtype *stored = pair.stored;
    size_t lanes = stored->fields.count;
    Dtype vectors; // a signature lists an array of them as one of scalars
    if (lanes > 1 && lanes <= 4 && pair.held->kind == DTYPE_NUMBER &&
        pair.held->count == lanes * stored->count) {
        vectors = dtype_of_vector(arena, pair.held->scalar, lanes);
        vectors.count = stored->count;
        pair.held = &vectors;
    }
    const char *place = *pair.path ? arena_format(arena, "its field '%s'", pair.path + 1) : "each element";
    bool is_record = stored->kind == DTYPE_RECORD;
    if (stored->kind == DTYPE_OTHER || (is_record && pair.held->kind != DTYPE_RECORD))
        return fail(KCC_ERROR_ARGUMENT, "%s is %s, where a number is needed", place,
                    dtype_name(arena, stored));
    size_t has = is_record ? stored->count : scalars_count(stored);
    size_t needs = is_record ? pair.held->count : scalars_count(pair.held);
    if (has != needs)
        return fail(KCC_ERROR_ARGUMENT, "%s holds %zu %s%s, but must hold %zu", place, has,
                    is_record ? "struct" : "number", has == 1 ? "" : "s", needs);
    if (!is_record) spans_add(arena, mapping, pair);
    for (size_t i = 0; is_record && i < stored->count; i++) TRY(fields_match(arena, mapping, &pair, i));
    return KCC_OK;
}

kcc_status mapping_build(Arena *arena, const Dtype *stored, const Dtype *held, Mapping *mapping) {
    *mapping = (Mapping){.file_size = stored->size, .tensor_size = held->size};
    return pair_match(arena, mapping, (Pair){"", stored, .held = held});
}

bool mapping_is_identity(const Mapping *mapping) {
    vec_each (span, &mapping->spans) {
        if (span->file_offset != span->tensor_offset || span->file_type != span->tensor_type ||
            span->is_big_endian)
            return false;
    }
    return mapping->file_size == mapping->tensor_size && !mapping->is_partial;
}

static bool type_holds(kcc_type wide, kcc_type narrow) {
    if (wide == narrow || narrow == KCC_BOOL) return true;
    if (kcc_type_size(wide) <= kcc_type_size(narrow)) return false;
    return kcc_type_is_float(wide) || (!kcc_type_is_float(narrow) && (kcc_type_is_signed_integer(wide) ||
                                                                      !kcc_type_is_signed_integer(narrow)));
}

bool mapping_can_store_all(const Mapping *mapping) {
    vec_each (span, &mapping->spans)
        if (!type_holds(span->file_type, span->tensor_type)) return false;
    return true;
}

// ---- Conversion

enum { WIDEST = sizeof(double) };

static void bytes_order(char *to, const char *from, size_t size, bool reverses) {
    for (size_t i = 0; i < size; i++) to[i] = from[reverses ? size - 1 - i : i];
}

// The conversion of one scalar.
typedef struct Step {
    const Span *span;
    size_t file_size, tensor_size;
    bool is_storing, keeps;
    long double value; // that did not fit
} Step;

static bool step_load(Step *step, const char *file, char *tensor) {
    const Span *span = step->span;
    if (span->file_type == span->tensor_type) {
        bytes_order(tensor, file, step->file_size, span->is_big_endian);
        return true;
    }
    char native[WIDEST];
    if (span->is_big_endian) bytes_order(native, file, step->file_size, true);
    step->value = scalar_load(type_image_kind(span->file_type), span->is_big_endian ? native : file);
    return scalar_store(type_image_kind(span->tensor_type), tensor, step->value);
}

static bool step_store(Step *step, char *file, const char *tensor) {
    const Span *span = step->span;
    char native[WIDEST];
    if (span->file_type != span->tensor_type) {
        if (step->keeps && step_load(step, file, native) && memcmp(native, tensor, step->tensor_size) == 0)
            return true;
        step->value = scalar_load(type_image_kind(span->tensor_type), tensor);
        if (!scalar_store(type_image_kind(span->file_type), native, step->value) ||
            (!isnan(step->value) && scalar_load(type_image_kind(span->file_type), native) != step->value))
            return false;
        tensor = native;
    }
    bytes_order(file, tensor, step->file_size, span->is_big_endian);
    return true;
}

// Converts one span of the first `count` elements. Returns the place of the first scalar that does not fit
// among all of the span's, or their number.
static size_t span_convert(const Mapping *mapping, Step *step, size_t count, char *file, char *tensor) {
    const Span *span = step->span;
    for (size_t i = 0; i < count; i++) {
        char *stored = file + i * mapping->file_size + span->file_offset;
        char *held = tensor + i * mapping->tensor_size + span->tensor_offset;
        for (size_t j = 0; j < span->count; j++, stored += step->file_size, held += step->tensor_size)
            if (!(step->is_storing ? step_store(step, stored, held) : step_load(step, stored, held)))
                return i * span->count + j;
    }
    return count * span->count;
}

static const char *value_text(Arena *arena, kcc_type type, long double value) {
    for (int digits = 6;; digits++) {
        const char *text = arena_format(arena, kcc_type_is_float(type) ? "%.*Lg" : "%.*Lf",
                                        kcc_type_is_float(type) ? digits : 0, value);
        char bytes[WIDEST];
        if (digits == 17 || (scalar_store(type_image_kind(type), bytes, strtold(text, NULL)) &&
                             scalar_load(type_image_kind(type), bytes) == value))
            return text;
    }
}

typedef struct Conversion {
    Arena *scratch;
    const Mapping *mapping;
    kcc_shape shape;
    char *file, *tensor;
    bool is_storing, keeps;
} Conversion;

static kcc_status conversion_fail(const Conversion *conversion, const Step *step, size_t place) {
    Arena *arena = conversion->scratch;
    const Span *span = step->span;
    const char *path =
        span->count > 1 ? arena_format(arena, "%s[%zu]", span->path, place % span->count) : span->path;
    size_t element = place / span->count;
    for (int i = conversion->shape.rank; i--; element /= (size_t)conversion->shape.extents[i])
        path = arena_format(arena, "[%zu]%s", element % (size_t)conversion->shape.extents[i], path);
    Dtype stored = dtype_of_scalar(span->file_type);
    const char *value =
        value_text(arena, step->is_storing ? span->tensor_type : span->file_type, step->value);
    if (!step->is_storing)
        return fail(KCC_ERROR_ARGUMENT, "its %s value%s%s is %s, which does not fit in %s",
                    dtype_name(arena, &stored), *path ? " at " : "", path, value,
                    kcc_type_name(span->tensor_type));
    return fail(KCC_ERROR_FILE,
                "the value%s%s is now %s, which the file's %s cannot hold; save to another file",
                *path ? " at " : "", path, value, dtype_name(arena, &stored));
}

// After a failure, later spans are tried only on the elements before it.
static kcc_status conversion_run(void *context) {
    const Conversion *conversion = context;
    size_t count = npy_count(&(NpyHeader){.shape = conversion->shape}), failed_place = 0;
    Step failed = {0};
    vec_each (span, &conversion->mapping->spans) {
        Step step = {span, kcc_type_size(span->file_type), kcc_type_size(span->tensor_type),
                     conversion->is_storing, .keeps = conversion->keeps};
        size_t place = span_convert(conversion->mapping, &step, count, conversion->file, conversion->tensor);
        if (place == count * span->count) continue;
        failed = step;
        failed_place = place;
        count = place / span->count;
    }
    return failed.span ? conversion_fail(conversion, &failed, failed_place) : KCC_OK;
}

// The program's rounding mode and traps are set aside.
static kcc_status conversion_guard(Conversion conversion) {
    fenv_t floats;
    fegetenv(&floats);
    fesetenv(FE_DFL_ENV);
    kcc_status status = error_guard(conversion_run, &conversion);
    fesetenv(&floats);
    return status;
}

kcc_status mapping_load(Arena *scratch, const Mapping *mapping, kcc_shape shape, const char *file,
                        char *tensor) {
    return conversion_guard((Conversion){scratch, mapping, shape, (char *)file, .tensor = tensor});
}

kcc_status mapping_store(Arena *scratch, const Mapping *mapping, kcc_shape shape, const char *tensor,
                         char *file, bool keeps) {
    return conversion_guard((Conversion){scratch, mapping, shape, file, (char *)tensor, true, keeps});
}

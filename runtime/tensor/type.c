// A scalar type is a small number. A struct type is the address of its interned description, so that types
// compare with == and a generic kernel can be instantiated from a struct's name.
#include "runtime/tensor/type.h"

#include "image/scalar.h"
#include "runtime/core/error.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct TypeInfo {
    const char *name;
    size_t size, alignment;
    enum { TYPE_UNSIGNED, TYPE_SIGNED, TYPE_FLOAT, TYPE_STRUCT } class;
    struct TypeInfo *next;
} TypeInfo;

static const TypeInfo scalars[] = {
    {"no type", 0, 1, TYPE_STRUCT, NULL},
#define SCALAR(id, name, size, class) {name, size, size, TYPE_##class, NULL},
#include "image/scalars.def"
#undef SCALAR
};

// Only ever grows, by one entry for each struct that the program names.
static _Atomic(TypeInfo *) structs;

static const TypeInfo *type_info(kcc_type type) {
    if (type < COUNT_OF(scalars)) return &scalars[type];
    for (const TypeInfo *info = structs; info; info = info->next)
        if ((kcc_type)info == type) return info;
    return &scalars[KCC_NO_TYPE];
}

static bool type_is(const TypeInfo *info, const char *name, size_t size, size_t alignment) {
    return info->size == size && info->alignment == alignment && strcmp(info->name, name) == 0;
}

// KCC_NO_TYPE if memory runs out.
static kcc_type struct_intern(const char *name, size_t size, size_t alignment) {
    for (kcc_type type = KCC_BOOL; type <= KCC_F64; type++)
        if (type_is(&scalars[type], name, size, alignment)) return type;
    for (TypeInfo *first = structs;;) {
        for (const TypeInfo *info = first; info; info = info->next)
            if (type_is(info, name, size, alignment)) return (kcc_type)info;
        size_t name_size = strlen(name) + 1;
        TypeInfo *info = malloc(sizeof *info + name_size);
        if (!info) return KCC_NO_TYPE;
        *info = (TypeInfo){memcpy(info + 1, name, name_size), size, alignment, TYPE_STRUCT, first};
        if (atomic_compare_exchange_strong(&structs, &first, info)) return (kcc_type)info;
        free(info);
    }
}

kcc_status type_intern(const char *name, size_t size, size_t alignment, kcc_type *type) {
    bool is_type =
        name && size && size <= UINT32_MAX && __builtin_popcountl(alignment) == 1 && size % alignment == 0;
    *type = is_type ? struct_intern(name, size, alignment) : KCC_NO_TYPE;
    return is_type && !*type ? fail_memory() : KCC_OK;
}

kcc_type kcc_type_struct(const char *name, size_t size, size_t alignment) {
    kcc_type type = KCC_NO_TYPE;
    (void)type_intern(name, size, alignment, &type);
    return type;
}

size_t kcc_type_size(kcc_type type) { return type_info(type)->size; }
const char *kcc_type_name(kcc_type type) { return type_info(type)->name; }
size_t type_alignment(kcc_type type) { return type_info(type)->alignment; }
bool type_is_valid(kcc_type type) { return type_info(type)->size != 0; }

kcc_status type_of_image(const ImageType *image, kcc_type *type) {
    if (image->kind == IMAGE_STRUCT) return type_intern(image->name, image->size, image->alignment, type);
    *type = type_scalar_of(image);
    return KCC_OK;
}

kcc_status type_of_elements(const ImageType *image, kcc_type *type, kcc_shape *shape) {
    if (image->lanes > 1 && shape->rank == KCC_MAX_RANK)
        return type_intern(image->name, image->size, image->alignment, type);
    if (image->lanes > 1) shape->extents[shape->rank++] = image->lanes;
    return type_of_image(image, type);
}

const char *type_vector_stem(kcc_type type) {
    static const char *const stems[] = {
        [KCC_I8] = "char",  [KCC_U8] = "uchar",  [KCC_I16] = "short", [KCC_U16] = "ushort",
        [KCC_I32] = "int",  [KCC_U32] = "uint",  [KCC_I64] = "long",  [KCC_U64] = "ulong",
        [KCC_F16] = "half", [KCC_F32] = "float", [KCC_F64] = "double"};
    return type < COUNT_OF(stems) ? stems[type] : NULL;
}

const char *argument_kind_name(const kcc_argument *argument) {
    switch (argument->kind) {
    case KCC_ARGUMENT_TENSOR: return argument->as.tensor ? "a tensor" : "a NULL tensor";
    case KCC_ARGUMENT_SIGNED:
    case KCC_ARGUMENT_UNSIGNED: return "an integer";
    case KCC_ARGUMENT_FLOAT: return "a floating-point number";
    case KCC_ARGUMENT_VALUE: return "a KCC_VALUE";
    case KCC_ARGUMENT_POINTER: return argument->as.pointer ? "a KCC_POINTER" : "NULL";
    default: return "missing, or a host pointer";
    }
}

static void float_store(const kcc_argument *argument, kcc_type type, void *bytes) {
    // long double holds every 64-bit integer, so float is rounded once. The common types are inline, since
    // each launch converts its arguments.
    long double value = argument->kind == KCC_ARGUMENT_FLOAT    ? argument->as.real
                        : argument->kind == KCC_ARGUMENT_SIGNED ? (long double)argument->as.integer
                                                                : (long double)argument->as.natural;
    if (type == KCC_F32)
        memcpy(bytes, &(float){(float)value}, sizeof(float));
    else if (type == KCC_F64)
        memcpy(bytes, &(double){(double)value}, sizeof(double));
    else
        (void)scalar_store(type_image_kind(type), bytes, value);
}

static kcc_status integer_store(const kcc_argument *argument, kcc_type type, const char *name, void *bytes) {
    const TypeInfo *info = &scalars[type];
    unsigned bits = (unsigned)info->size * 8;
    uint64_t value = type == KCC_BOOL ? argument->as.natural != 0 : argument->as.natural;
    bool negative = argument->kind == KCC_ARGUMENT_SIGNED && (int64_t)value < 0;
    bool fits = info->class == TYPE_SIGNED
                    ? integer_wrap(value, bits) == (int64_t)value && negative == ((int64_t)value < 0)
                    : !negative && integer_unsigned((int64_t)value, bits) == value;
    if (!fits)
        return fail(KCC_ERROR_ARGUMENT, "%s is %s%" PRIu64 ", which does not fit in %s", name,
                    negative ? "-" : "", negative ? -value : value, info->name);
    memcpy(bytes, &value, info->size); // every device is little-endian
    return KCC_OK;
}

kcc_status scalar_convert(const kcc_argument *argument, kcc_type type, const char *name, void *bytes) {
    const TypeInfo *info = &scalars[type];
    if (argument->kind == KCC_ARGUMENT_VALUE)
        return value_convert(argument, info->name, info->size, info->alignment, name, bytes);
    bool is_integer = argument->kind == KCC_ARGUMENT_SIGNED || argument->kind == KCC_ARGUMENT_UNSIGNED;
    if (info->class != TYPE_FLOAT && is_integer) return integer_store(argument, type, name, bytes);
    if (info->class != TYPE_FLOAT || (!is_integer && argument->kind != KCC_ARGUMENT_FLOAT))
        return fail(KCC_ERROR_ARGUMENT, "%s must be %s, but is %s", name, info->name,
                    argument_kind_name(argument));
    float_store(argument, type, bytes);
    return KCC_OK;
}

kcc_status value_convert(const kcc_argument *argument, const char *type_name, size_t size, size_t alignment,
                         const char *name, void *bytes) {
    if (argument->kind != KCC_ARGUMENT_VALUE || !argument->as.pointer)
        return fail(KCC_ERROR_ARGUMENT, "%s must be a %s, passed as KCC_VALUE(...), but is %s", name,
                    type_name, argument_kind_name(argument));
    if (argument->size != size || argument->alignment != alignment)
        return fail(KCC_ERROR_ARGUMENT,
                    "%s has size %u and alignment %u, but %s has size %zu and alignment %zu", name,
                    argument->size, argument->alignment, type_name, size, alignment);
    memcpy(bytes, argument->as.pointer, size);
    return KCC_OK;
}

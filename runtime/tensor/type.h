// Element types, and the conversion of tagged numbers to them.
#pragma once

#include "image/manifest.h"

#include <kcc.h>

_Static_assert(KCC_BOOL == IMAGE_BOOL + 1 && KCC_F64 == IMAGE_F64 + 1, "the scalars are listed in one order");

// The scalar that the type is or, for a vector, is made of; else KCC_NO_TYPE.
static inline kcc_type type_scalar_of(const ImageType *type) {
    return image_is_scalar(type->kind) ? (kcc_type)type->kind + 1 : KCC_NO_TYPE;
}

static inline ImageTypeKind type_image_kind(kcc_type scalar) { return (ImageTypeKind)(scalar - KCC_BOOL); }

// As kcc_type_struct, but tells a want of memory from a description that is no type.
kcc_status type_intern(const char *name, size_t size, size_t alignment, kcc_type *type);

// The scalar, or the struct that it is. KCC_NO_TYPE for void and for a type parameter.
kcc_status type_of_image(const ImageType *image, kcc_type *type);

// The element type of a tensor of `image`. A vector's lanes become one more dimension of `shape`.
kcc_status type_of_elements(const ImageType *image, kcc_type *type, kcc_shape *shape);

// The name of the vector of `lanes` scalars, less that number: "uchar". NULL if the type has no vectors.
const char *type_vector_stem(kcc_type type);

bool type_is_valid(kcc_type type);
size_t type_alignment(kcc_type type);

// Stores a number as a scalar of `type`, as C converts it but never losing an integer's value. `name` says
// what it is for, in the error.
kcc_status scalar_convert(const kcc_argument *argument, kcc_type type, const char *name, void *bytes);

// Stores a KCC_VALUE whose size and alignment must be as given.
kcc_status value_convert(const kcc_argument *argument, const char *type_name, size_t size, size_t alignment,
                         const char *name, void *bytes);

// "a tensor", "an integer": for errors.
const char *argument_kind_name(const kcc_argument *argument);

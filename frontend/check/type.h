// C's types, laid out as on LP64. A tensor is an array whose extents and strides are held in variables.
#pragma once

#include "frontend/lexer/token.h"
#include "ir/ir.h"

typedef struct Type Type;
typedef struct Symbol Symbol;
typedef struct Signature Signature;

typedef enum TypeKind {
#define TYPE(id, name, size, is_signed, ir, image) TYPE_##id,
#include "frontend/check/types.def"
#undef TYPE
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
    TYPE_GENERIC, // a type parameter, in the prototype of a template
} TypeKind;

// A kind's number is its conversion rank, and the tests for a class of types are ranges of ranks.
_Static_assert(TYPE_VOID < TYPE_BOOL && TYPE_BOOL < TYPE_CHAR && TYPE_UNSIGNED_CHAR < TYPE_SHORT &&
                   TYPE_UNSIGNED_SHORT < TYPE_INT && TYPE_UNSIGNED_LONG_LONG + 1 == TYPE_HALF &&
                   TYPE_BFLOAT16 < TYPE_FLOAT && TYPE_FLOAT + 1 == TYPE_DOUBLE &&
                   TYPE_DOUBLE + 1 == TYPE_POINTER,
               "types.def rises in rank");
_Static_assert(TYPE_UNSIGNED_CHAR == TYPE_SIGNED_CHAR + 1 && TYPE_SHORT == TYPE_SIGNED_CHAR + 2 &&
                   TYPE_UNSIGNED_SHORT == TYPE_SHORT + 1 && TYPE_INT == TYPE_SHORT + 2 &&
                   TYPE_UNSIGNED == TYPE_INT + 1 && TYPE_LONG == TYPE_INT + 2 &&
                   TYPE_UNSIGNED_LONG == TYPE_LONG + 1 && TYPE_LONG_LONG == TYPE_LONG + 2 &&
                   TYPE_UNSIGNED_LONG_LONG == TYPE_LONG_LONG + 1,
               "each unsigned type follows its signed counterpart");

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4 };

#define TYPE_MAX_SIZE ((uint64_t)1 << 47)

// An aggregate of no more scalars than this is handled one scalar at a time.
enum { TYPE_MAX_LEAVES = 32 };

typedef struct Member {
    Name *name; // NULL for an anonymous struct or union
    const Type *type;
    uint64_t offset;
} Member;

// A struct, union or enum. It is completed in place, so every type that mentions it sees that.
typedef struct Tag {
    TokenKind keyword;
    const char *name, *typedef_name; // either may be NULL
    Location location;
    const Type *type;
    bool is_complete, is_being_defined, has_const_member, is_vector;
    bool is_dim3, holds_dim3; // CUDA's, which has constructors
    uint32_t alignment, depth, leaf_count, enumerator_count;
    uint64_t size;
    Vec(Member) members;
} Tag;

typedef struct Extent {
    int64_t length;   // negative if it is not a constant
    Symbol *variable; // holds it at run time; without one either, the array is incomplete
} Extent;

struct Type {
    uint8_t kind;       // a TypeKind; an enum has the kind of its integer type, and a tag
    uint8_t qualifiers; // an array repeats those of its elements
    bool is_reference;  // a pointer that is followed wherever its variable is named
    bool is_variable;   // an array whose layout is known only at run time
    uint16_t depth;
    uint32_t alignment; // from an attribute of a typedef, or 0
    const Type *base;   // the target, element or result
    union {
        struct {
            Extent extent;
            Symbol *stride; // in innermost elements; NULL where the rows are contiguous
            uint64_t size;
        } array;
        Tag *tag;
        Signature *signature;
        struct {
            uint32_t index;
            const char *name;
        } generic;
    };
};

extern const Type basic_types[TYPE_POINTER];
#define BASIC(id) (&basic_types[TYPE_##id])

static inline bool type_is_error(const Type *type) { return type->kind == TYPE_ERROR; }
static inline bool type_is_integer(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind < TYPE_HALF;
}
static inline bool type_is_float(const Type *type) {
    return type->kind >= TYPE_HALF && type->kind <= TYPE_DOUBLE;
}
static inline bool type_is_float16(const Type *type) {
    return type->kind == TYPE_HALF || type->kind == TYPE_BFLOAT16;
}
static inline bool type_is_arithmetic(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_DOUBLE;
}
static inline bool type_is_scalar(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_POINTER;
}
static inline bool type_is_aggregate(const Type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

bool type_is_signed(const Type *type);
bool type_is_complete(const Type *type);
// Whether it is a tensor whose rows may lie apart.
bool type_is_strided(const Type *type);
// Not for variable arrays.
uint64_t type_size(const Type *type);
uint32_t type_alignment(const Type *type);
// Those of a kernel's argument of this type. An empty struct takes a byte, since PTX has no empty parameter.
uint64_t type_argument_size(const Type *type);
uint32_t type_argument_alignment(const Type *type);
uint32_t type_depth(const Type *type);
// The number of scalars in it; more than TYPE_MAX_LEAVES if there are many, or some overlap.
uint32_t type_leaf_count(const Type *type);
// The number of arrays around its innermost element.
uint32_t type_rank(const Type *type);
const Type *type_element(const Type *type);
static inline bool type_is_dim3(const Type *type) { return type->kind == TYPE_RECORD && type->tag->is_dim3; }
static inline bool type_holds_dim3(const Type *type) {
    type = type_element(type);
    return type->kind == TYPE_RECORD && type->tag->holds_dim3;
}
// An aggregate is handled through its address.
IrType type_ir(const Type *type);
ImageTypeKind type_image_kind(const Type *type);

Type *type_copy(Arena *arena, const Type *type);
const Type *type_qualified(Arena *arena, const Type *type, unsigned qualifiers);
const Type *type_unqualified(Arena *arena, const Type *type);
const Type *type_pointer(Arena *arena, const Type *target);
const Type *type_reference(Arena *arena, const Type *target);
const Type *type_array(Arena *arena, const Type *element, Extent extent, Symbol *stride);

// The integer promotions (C11 6.3.1.1), and the usual arithmetic conversions (6.3.1.8).
const Type *type_promoted(const Type *type);
const Type *type_common(const Type *a, const Type *b);
bool type_is_pair(const Type *type); // half2 or bfloat162
static inline bool type_has_float16_form(const Type *type) {
    return type_is_float16(type) || type_is_pair(type);
}
// Of a 16-bit float or a pair: what to add to a BUILTIN_FLOAT16_.
unsigned type_float16_form(const Type *type);

// How a float becomes an integer: it saturates at `bits`, and then loses those that the integer lacks.
typedef struct Truncation {
    unsigned bits;
    bool nan_sets_top_bit; // else NaN gives 0
} Truncation;

Truncation type_truncation(const Type *from, const Type *to, bool is_cuda);

// C11 6.2.7. The first ignores the outermost qualifiers. An erroneous type matches any other.
bool type_matches(const Type *a, const Type *b);
bool type_is_compatible(const Type *a, const Type *b);
bool signature_matches(const Signature *a, const Signature *b);

// As C spells it.
const char *type_name(Arena *arena, const Type *type);

// C's types, laid out as on LP64. A tensor is an array whose extents and strides are held in variables.
#pragma once

#include "frontend/lexer/token.h"
#include "ir/ir.h"

typedef struct Type Type;
typedef struct Symbol Symbol;
typedef struct Signature Signature;
typedef struct Scope Scope;
typedef struct Template Template;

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
    Name *name; // NULL for a base, and for an anonymous struct or union
    const Type *type;
    uint64_t offset;
    bool is_base, is_mutable;
    bool is_hidden;    // a base that is not public
    bool is_dependent; // a base that a template's arguments choose, in which no plain name is looked up
    const struct SyntaxInitializer *initializer; // its default
} Member;

// An error that is not reported yet, and may never be.
typedef struct Problem {
    Location location;
    const char *message; // NULL while there is none
    bool is_absence;     // something of a library that kcc lacks was named
    bool is_hard;        // it does not just mean that a template's arguments do not fit

    const struct Origin *origin;
} Problem;

typedef Vec(struct TemplateArgument) TemplateArguments;

// One of these is set, or both of the first two for a class that stands for its template.
typedef struct TemplateArgument {
    const Type *type;
    Template *template;
    const struct Expression *value;
    TemplateArguments *pack; // all that a parameter pack takes
} TemplateArgument;

static inline bool template_argument_is_empty(TemplateArgument argument) {
    return !argument.type && !argument.template && !argument.value && !argument.pack;
}

// A class or an enum. It is completed in place, so every type that mentions it sees that.
typedef struct Tag {
    TokenKind keyword;               // `class` counts as `struct`
    const char *name, *typedef_name; // either may be NULL
    Location location;
    const Type *type;
    Scope *scope; // of its members
    bool is_complete, is_being_defined, has_const_member, has_mutable_member, has_float16, is_vector;
    uint32_t alignment, depth, leaf_count, enumerator_count;
    uint64_t size;
    uint64_t data_size;  // without any padding at its end that a derived class may use
    Vec(Member) members; // the bases come first
    // The rest is for C++.
    bool is_cxx, is_scoped, is_closure;
    bool is_dependent; // an instance for placeholders, which never gets members
    bool has_functions, has_constructors, has_assignments,
        has_conversions;                         // that it declares; it inherits the last
    bool is_encapsulated;                        // it is no aggregate
    bool shares_padding;                         // it is no POD, as the Itanium ABI means that
    bool needs_construction;                     // even where it has no initializer
    bool has_custom_copy, has_custom_assignment; // its own or a member's, so its bytes cannot just be copied
    bool has_custom_default;                     // the same for making it without arguments, on the host too
    bool has_host_special;     // the host copies, assigns or destroys it or a member by a function
    bool has_destructor;       // that is not defaulted, its own or a member's
    Location destructor;       // of its own, once that is known to do something
    uint32_t visible_until;    // the serial of the last binding that its text can see
    Vec(const Name *) friends; // NULL stands for any class
    Template *template;        // of an instance
    Template *source;          // the definition or specialization that gave its members
    TemplateArguments arguments;
    const Problem *problem;
    const Problem *layout_problem; // so it has no objects, though its constants and types serve
} Tag;

typedef struct Extent {
    int64_t length;   // negative if it is not a constant
    Symbol *variable; // holds it at run time; without one either, the array is incomplete
} Extent;

struct Type {
    uint8_t kind;       // a TypeKind; an enum has the kind of its integer type, and a tag
    uint8_t qualifiers; // an array repeats those of its elements
    bool is_reference;  // a pointer that is followed wherever its variable is named
    bool is_rvalue;     // a reference with `&&`
    bool is_null;       // the type of nullptr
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
            bool is_pack; // it stands for any number of types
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

static inline bool type_is_function_pointer(const Type *type) {
    return type->kind == TYPE_POINTER && type->base->kind == TYPE_FUNCTION;
}

// What stands for a function's result until its body gives that.
static inline bool type_is_undeduced(const Type *type) {
    return type->kind == TYPE_GENERIC && type->generic.index == UINT32_MAX;
}

bool type_is_signed(const Type *type);
bool type_is_variably_modified(const Type *type); // C11 6.7.6
bool type_is_complete(const Type *type);
// Whether it is a tensor whose rows may lie apart.
bool type_is_strided(const Type *type);
// Not for variable arrays.
uint64_t type_size(const Type *type);
// What a copy may write. The padding at the end of a base may hold members of the derived class.
uint64_t type_data_size(const Type *type);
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
// The class that a type is, or is an array of; else NULL.
static inline Tag *type_class(const Type *type) {
    type = type_element(type);
    return type->kind == TYPE_RECORD ? type->tag : NULL;
}

static inline bool type_is_enum(const Type *type) { return type_is_integer(type) && type->tag; }
static inline bool type_is_scoped(const Type *type) { return type_is_enum(type) && type->tag->is_scoped; }
static inline const Type *type_referred(const Type *type) { return type->is_reference ? type->base : type; }

// An aggregate is handled through its address.
IrType type_ir(const Type *type);
ImageTypeKind type_image_kind(const Type *type);

Type *type_copy(Arena *arena, const Type *type);
const Type *type_qualified(Arena *arena, const Type *type, unsigned qualifiers);
const Type *type_unqualified(Arena *arena, const Type *type);
const Type *type_pointer(Arena *arena, const Type *target);
const Type *type_reference(Arena *arena, const Type *target);
// As C++ collapses references: `T &&` of a reference is that reference.
const Type *type_rvalue_reference(Arena *arena, const Type *target);
// What a value of it becomes as an argument: an array or a function a pointer, and all unqualified.
const Type *type_decayed(Arena *arena, const Type *type);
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

// With the names of the namespaces and classes around it in front.
const char *scope_qualify(Arena *arena, const Scope *scope, const char *name);

// As C spells it, or C++ in a namespace or a class.
const char *type_name(Arena *arena, const Type *type);

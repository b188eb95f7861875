// Making, measuring, comparing and naming types.
#include "frontend/check/tree.h"

const Type basic_types[TYPE_POINTER] = {
#define TYPE(id, name, size, is_signed, ir, image) {.kind = TYPE_##id},
#include "frontend/check/types.def"
#undef TYPE
};

static const struct {
    const char *name;
    uint8_t size;
    bool is_signed;
    IrType ir;
    ImageTypeKind image;
} basics[TYPE_GENERIC + 1] = {
#define TYPE(id, name, size, is_signed, ir, image) {name, size, is_signed, IR_##ir, IMAGE_##image},
#include "frontend/check/types.def"
#undef TYPE
    [TYPE_POINTER] = {.size = 8, .ir = IR_PTR, .image = IMAGE_STRUCT},
    [TYPE_ARRAY] = {.ir = IR_PTR},
    [TYPE_RECORD] = {.ir = IR_PTR, .image = IMAGE_STRUCT},
    [TYPE_FUNCTION] = {.size = 1},
    [TYPE_GENERIC] = {.size = 1, .image = IMAGE_GENERIC},
};

bool type_is_signed(const Type *type) { return basics[type->kind].is_signed; }

IrType type_ir(const Type *type) { return basics[type->kind].ir; }

ImageTypeKind type_image_kind(const Type *type) { return basics[type->kind].image; }

bool type_is_complete(const Type *type) {
    if (type->kind == TYPE_ARRAY) return type->array.extent.length >= 0 || type->array.extent.variable;
    if (type->kind == TYPE_RECORD) return type->tag->is_complete;
    return type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION;
}

bool type_is_variably_modified(const Type *type) {
    while (type && !type->is_variable) type = type->base;
    return type;
}

bool type_is_strided(const Type *type) { return type->kind == TYPE_ARRAY && type->array.stride; }

uint64_t type_size(const Type *type) {
    if (type->kind == TYPE_ARRAY) return type->array.size;
    return type->kind == TYPE_RECORD ? type->tag->size : basics[type->kind].size;
}

uint64_t type_data_size(const Type *type) {
    return type->kind == TYPE_RECORD ? type->tag->data_size : type_size(type);
}

uint32_t type_alignment(const Type *type) {
    if (type->alignment) return type->alignment;
    if (type->kind == TYPE_ARRAY) return type_alignment(type->base);
    return type->kind == TYPE_RECORD ? type->tag->alignment : basics[type->kind].size;
}

uint64_t type_argument_size(const Type *type) { return type_size(type) ? type_size(type) : 1; }

uint32_t type_argument_alignment(const Type *type) {
    return type->kind == TYPE_RECORD ? type_alignment(type) : (uint32_t)type_size(type);
}

uint32_t type_depth(const Type *type) { return type->kind == TYPE_RECORD ? type->tag->depth : type->depth; }

uint32_t type_leaf_count(const Type *type) {
    if (type->kind != TYPE_ARRAY) return type->kind == TYPE_RECORD ? type->tag->leaf_count : 1;
    int64_t length = type->array.extent.length;
    if (length <= 0 || !type->array.size) return 0;
    uint64_t count = length > TYPE_MAX_LEAVES ? UINT64_MAX : (uint64_t)length * type_leaf_count(type->base);
    return count > TYPE_MAX_LEAVES ? TYPE_MAX_LEAVES + 1 : (uint32_t)count;
}

uint32_t type_rank(const Type *type) { return type->kind == TYPE_ARRAY ? 1 + type_rank(type->base) : 0; }

const Type *type_element(const Type *type) {
    while (type->kind == TYPE_ARRAY) type = type->base;
    return type;
}

Type *type_copy(Arena *arena, const Type *type) { return arena_copy(arena, type, sizeof *type); }

const Type *type_qualified(Arena *arena, const Type *type, unsigned qualifiers) {
    if (!(qualifiers & ~type->qualifiers) || type_is_error(type) || type->kind == TYPE_FUNCTION) return type;
    if (type->is_reference && !(qualifiers & QUALIFIER_RESTRICT)) return type;
    Type *copy = type_copy(arena, type);
    copy->qualifiers |= qualifiers;
    if (type->kind == TYPE_ARRAY) copy->base = type_qualified(arena, type->base, qualifiers);
    return copy;
}

const Type *type_unqualified(Arena *arena, const Type *type) {
    if (!type->qualifiers) return type;
    if (type->kind < TYPE_POINTER || type->kind == TYPE_RECORD)
        return type->tag ? type->tag->type : &basic_types[type->kind];
    Type *copy = type_copy(arena, type);
    copy->qualifiers = 0;
    if (type->kind == TYPE_ARRAY) copy->base = type_unqualified(arena, type->base);
    return copy;
}

static const Type *indirection(Arena *arena, const Type *target, bool is_reference) {
    if (type_is_error(target)) return target;
    return type_copy(arena, &(Type){TYPE_POINTER, .is_reference = is_reference, .depth = target->depth + 1,
                                    .base = target});
}

const Type *type_pointer(Arena *arena, const Type *target) { return indirection(arena, target, false); }

const Type *type_reference(Arena *arena, const Type *target) {
    return indirection(arena, type_referred(target), true);
}

const Type *type_rvalue_reference(Arena *arena, const Type *target) {
    if (target->is_reference || type_is_error(target)) return target;
    Type *reference = type_copy(arena, type_reference(arena, target));
    reference->is_rvalue = true;
    return reference;
}

const Type *type_decayed(Arena *arena, const Type *type) {
    if (type->kind == TYPE_FUNCTION) return type_pointer(arena, type);
    return type->kind == TYPE_ARRAY ? type_pointer(arena, type->base) : type_unqualified(arena, type);
}

const Type *type_array(Arena *arena, const Type *element, Extent extent, Symbol *stride) {
    if (type_is_error(element)) return element;
    uint64_t size = extent.length > 0 ? (uint64_t)extent.length * type_size(element) : 0;
    return type_copy(arena, &(Type){TYPE_ARRAY, element->qualifiers,
                                    .is_variable = extent.variable || stride || element->is_variable,
                                    .depth = type_depth(element) + 1, .base = element,
                                    .array = {extent, stride, size}});
}

const Type *type_promoted(const Type *type) {
    if (!type_is_arithmetic(type)) return type;
    return &basic_types[type->kind < TYPE_INT ? TYPE_INT : type->kind];
}

const Type *type_common(const Type *a, const Type *b) {
    a = type_promoted(a);
    b = type_promoted(b);
    const Type *high = a->kind > b->kind ? a : b, *low = a->kind > b->kind ? b : a;
    if (low->kind == TYPE_HALF && high->kind == TYPE_BFLOAT16) return BASIC(FLOAT); // neither holds the other
    bool needs_unsigned = type_is_signed(high) && !type_is_signed(low) && type_size(high) == type_size(low);
    return high + needs_unsigned;
}

bool type_is_pair(const Type *type) {
    return type->kind == TYPE_RECORD && type->tag->is_vector &&
           type_is_float16(type->tag->members.items[0].type);
}

unsigned type_float16_form(const Type *type) {
    if (type->kind == TYPE_RECORD) return FLOAT16_PAIR + type_float16_form(type->tag->members.items[0].type);
    return type->kind == TYPE_BFLOAT16 ? FLOAT16_BFLOAT : 0;
}

// In CUDA a conversion is one instruction of PTX, whatever that makes of a NaN, and only those of 16-bit
// floats saturate at less than 32 bits.
Truncation type_truncation(const Type *from, const Type *to, bool is_cuda) {
    unsigned bits = 8 * (unsigned)type_size(to);
    if (bits < 32 && !(is_cuda && type_is_float16(from))) bits = 32;
    return (Truncation){bits, is_cuda && (from->kind == TYPE_DOUBLE || bits == 64)};
}

// A member function that is static matches one that is not, since its definition does not say so.
bool signature_matches(const Signature *a, const Signature *b) {
    if (!a->has_prototype || !b->has_prototype) return true;
    uint32_t i = a->has_object && !b->has_object, j = b->has_object && !a->has_object;
    if (a->parameters.count - i != b->parameters.count - j || a->is_variadic != b->is_variadic) return false;
    for (; i < a->parameters.count; i++, j++)
        if (!type_matches(a->parameters.items[i].symbol->type, b->parameters.items[j].symbol->type))
            return false;
    return true;
}

bool type_matches(const Type *a, const Type *b) {
    if (a == b || type_is_error(a) || type_is_error(b)) return true;
    if (a->kind != b->kind) return false;
    switch (a->kind) {
    case TYPE_POINTER:
        return a->is_null == b->is_null && a->is_reference == b->is_reference &&
               a->is_rvalue == b->is_rvalue && type_is_compatible(a->base, b->base);
    case TYPE_ARRAY: {
        int64_t first = a->array.extent.length, second = b->array.extent.length;
        return (first < 0 || second < 0 || first == second) && !a->array.stride == !b->array.stride &&
               type_matches(a->base, b->base);
    }
    case TYPE_FUNCTION:
        return type_matches(a->base, b->base) && signature_matches(a->signature, b->signature);
    case TYPE_GENERIC:
        return a->generic.index == b->generic.index && a->generic.is_pack == b->generic.is_pack;
    default: // in C an enum matches its integer type
        return a->tag == b->tag || ((!a->tag || !b->tag) && !(a->tag ? a : b)->tag->is_cxx);
    }
}

bool type_is_compatible(const Type *a, const Type *b) {
    return a->qualifiers == b->qualifiers && type_matches(a, b);
}

const char *scope_qualify(Arena *arena, const Scope *scope, const char *name) {
    for (; scope; scope = scope->parent) {
        const Tag *tag = scope->tag;
        const char *outer = tag           ? (tag->typedef_name ? tag->typedef_name : tag->name)
                            : scope->name ? scope->name->text
                                          : NULL;
        if (outer) name = arena_format(arena, "%s::%s", outer, name);
    }
    return name;
}

static const char *specifier_name(Arena *arena, const Type *type) {
    if (type->kind == TYPE_GENERIC) return type->generic.name;
    const Tag *tag = type->tag;
    if (!tag) return basics[type->kind].name;
    const char *name = tag->typedef_name ? tag->typedef_name : tag->name;
    const char *qualified = name && tag->is_cxx ? scope_qualify(arena, tag->scope->parent, name) : name;
    if (tag->typedef_name || qualified != name) return qualified;
    return arena_format(arena, "%s %s", token_kind_text(tag->keyword), tag->name ? tag->name : "<unnamed>");
}

static const char *extent_name(Arena *arena, Extent extent) {
    if (extent.length >= 0) return arena_format(arena, "%lld", (long long)extent.length);
    return extent.variable && extent.variable->name ? extent.variable->name->text : "";
}

// `inner` is the part of the declarator that has been spelt so far.
static const char *declaration_name(Arena *arena, const Type *type, const char *inner) {
    static const char *const qualifiers[] = {"", "const ", "volatile ", "const volatile "};
    const char *qualifier = qualifiers[type->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE)];
    if (type->is_null) return "nullptr_t";
    if (type->kind == TYPE_POINTER) {
        int length = (int)strlen(qualifier) - (*qualifier && !*inner);
        inner = arena_format(arena, "%s%.*s%s",
                             type->is_rvalue      ? "&&"
                             : type->is_reference ? "&"
                                                  : "*",
                             length, qualifier, inner);
        if (type->base->kind == TYPE_ARRAY || type->base->kind == TYPE_FUNCTION)
            inner = arena_format(arena, "(%s)", inner);
    } else if (type->kind == TYPE_ARRAY) {
        inner = arena_format(arena, "%s[%s]", inner, extent_name(arena, type->array.extent));
    } else if (type->kind == TYPE_FUNCTION) {
        Text list = {.arena = arena};
        vec_each (parameter, &type->signature->parameters) {
            const Type *declared = parameter->symbol->type;
            if (type->signature->has_object && parameter == type->signature->parameters.items) {
                qualifier = declared->base->qualifiers & QUALIFIER_CONST ? " const" : "";
                continue;
            }
            text_format(&list, "%s%s", list.length ? ", " : "",
                        type_name(arena, parameter->dimensions ? declared->base : declared));
        }
        inner = arena_format(arena, "%s(%s)%s", inner, text_string(&list), qualifier);
    } else {
        return arena_format(arena, "%s%s%s%s", qualifier, specifier_name(arena, type),
                            *inner && *inner != '[' ? " " : "", inner);
    }
    return declaration_name(arena, type->base, inner);
}

const char *type_name(Arena *arena, const Type *type) { return declaration_name(arena, type, ""); }

// Describes kernels and variables for the host.
#include "frontend/lower/lowerer.h"

// Structs of structs can have very many fields in all. Past this many, a struct has just a name and a size.
enum { MAX_FIELDS = 1024 };

static ImageType type_describe(Lowerer *lowerer, const Type *type, uint32_t *budget);

static void fields_describe(Lowerer *lowerer, ImageType *described, const Tag *tag, uint64_t offset,
                            uint32_t *budget) {
    vec_each (member, &tag->members) {
        const Type *element = type_element(member->type);
        uint64_t size = type_size(member->type);
        if (!size) continue;
        if (member->name)
            vec_push(lowerer->arena, &described->fields,
                     (ImageField){member->name->text, (uint32_t)(offset + member->offset),
                                  (uint32_t)(size / type_size(element)),
                                  type_describe(lowerer, element, budget)});
        else
            fields_describe(lowerer, described, element->tag, offset + member->offset, budget);
    }
}

// Whether a C compiler could read its definition, and would know it by its name.
static bool tag_is_c(const Tag *tag) {
    const Scope *around = tag->scope->parent;
    bool is_at_file =
        around->kind == SCOPE_NAMESPACE && (!around->parent || !around->parent->parent) && !around->name;
    return !tag->is_cxx || (is_at_file && !tag->has_functions && !tag->shares_padding);
}

static ImageType type_describe(Lowerer *lowerer, const Type *type, uint32_t *budget) {
    if (!type_is_complete(type)) type = BASIC(VOID);
    ImageType described = {type_image_kind(type), 1, (uint32_t)type_size(type), type_alignment(type),
                           .name = type_name(lowerer->arena, type_unqualified(lowerer->arena, type))};
    if (type->kind != TYPE_RECORD) return described;
    const Tag *tag = type->tag;
    const SourceFile *file = source_file(lowerer->sources, tag->location);
    described.file = file && tag_is_c(tag) ? file->path : NULL;
    if (tag->is_vector) {
        described.kind = type_image_kind(tag->members.items[0].type);
        described.lanes = tag->members.count;
    } else if (tag->members.count <= *budget) {
        *budget -= tag->members.count;
        fields_describe(lowerer, &described, tag, 0, budget);
    }
    return described;
}

static ImageType element_describe(Lowerer *lowerer, const Type *type) {
    return type_describe(lowerer, type_element(type), &(uint32_t){MAX_FIELDS});
}

static ImageParameter parameter_describe(Lowerer *lowerer, const Parameter *parameter) {
    const Symbol *symbol = parameter->symbol;
    bool is_indirect = symbol->type->kind == TYPE_POINTER;
    const Type *type = is_indirect ? symbol->type->base : symbol->type;
    ImageParameter described = {
        .name = symbol->name ? symbol->name->text : "",
        .kind = parameter->dimensions ? IMAGE_TENSOR
                : is_indirect         ? IMAGE_POINTER
                                      : IMAGE_BY_VALUE,
        .type = element_describe(lowerer, type),
        .writable = is_indirect && !(type->qualifiers & QUALIFIER_CONST),
        .specialize = parameter->is_specialized,
        .rank = parameter->dimensions ? type_rank(type) : 0,
    };
    for (uint32_t i = 0; i < described.rank; i++) {
        const Dimension *dimension = &parameter->dimensions[i];
        described.extents[i] = (ImageExtent){dimension->binds ? IMAGE_EXTENT_BINDS : IMAGE_EXTENT_CHECKED,
                                             .text = dimension->text};
    }
    return described;
}

ImageKernel manifest_kernel(Lowerer *lowerer, const Function *kernel) {
    ImageKernel described = {.name = kernel->name,
                             .namespaces = kernel->namespaces,
                             .is_template = kernel->is_template,
                             .instance = kernel->instance ? kernel->instance : "",
                             .symbol = "",
                             .max_threads = kernel->max_threads,
                             .resident_blocks = kernel->resident_blocks,
                             .max_registers = kernel->max_registers,
                             .max_cluster_blocks = kernel->max_cluster_blocks,
                             .explanation = ""};
    memcpy(described.block, kernel->block_size, sizeof described.block);
    syntax_each (generic, kernel->generic ? kernel->generic->arguments : NULL)
        vec_push(lowerer->arena, &described.generics, generic->token->name->text);
    vec_each (generic, &kernel->generics) vec_push(lowerer->arena, &described.generics, *generic);
    vec_each (parameter, &kernel->type->signature->parameters)
        vec_push(lowerer->arena, &described.parameters, parameter_describe(lowerer, parameter));
    return described;
}

ImageVariable manifest_variable(Lowerer *lowerer, const Symbol *symbol, const char *name) {
    const StaticStorage *storage = symbol->storage;
    ImageVariable described = {name,
                               "",
                               "",
                               storage->space == IR_SPACE_CONSTANT,
                               storage->is_host_visible,
                               element_describe(lowerer, symbol->type),
                               .size = storage->ir->size,
                               .namespaces = storage->namespaces};
    for (const Type *type = symbol->type; type->kind == TYPE_ARRAY && described.rank < IMAGE_MAX_RANK;
         type = type->base)
        described.extents[described.rank++] = type->array.extent.length;
    return described;
}

// A manifest's kernel in the public header's terms.
#include "runtime/kernel.h"

typedef Vec(kcc_field) Fields;

static void fields_add(Arena *arena, Fields *fields, const ImageType *type, const char *name, size_t offset,
                       size_t count) {
    kcc_type scalar = type_scalar_of(type);
    if (scalar && (type->lanes == 1 || count > 1)) {
        vec_push(arena, fields, (kcc_field){name, scalar, offset, count * type->lanes});
        return;
    }
    for (uint32_t lane = 0; scalar && lane < type->lanes; lane++)
        vec_push(arena, fields,
                 (kcc_field){arena_format(arena, "%s.%c", name, "xyzw"[lane % 4]), scalar,
                             offset + lane * kcc_type_size(scalar), 1});
    for (size_t i = 0; !scalar && i < count; i++) {
        const char *stem = count > 1 ? arena_format(arena, "%s[%zu]", name, i) : name;
        vec_each (field, &type->fields)
            fields_add(arena, fields, &field->type,
                       arena_format(arena, "%s%s%s", stem, *stem ? "." : "", field->name),
                       offset + i * type->size + field->offset, field->count);
    }
}

static kcc_parameter parameter_describe(Arena *arena, const ImageParameter *image) {
    static const kcc_parameter_kind kinds[] = {[IMAGE_BY_VALUE] = KCC_PARAMETER_VALUE,
                                               [IMAGE_POINTER] = KCC_PARAMETER_POINTER,
                                               [IMAGE_TENSOR] = KCC_PARAMETER_TENSOR};
    Fields fields = {0};
    if (image->type.kind == IMAGE_STRUCT) fields_add(arena, &fields, &image->type, "", 0, 1);
    kcc_type type = KCC_NO_TYPE;
    if (type_of_image(&image->type, &type) != KCC_OK) arena_exhausted();
    kcc_parameter parameter = {.name = image->name,
                               .kind = kinds[image->kind],
                               .type = type,
                               .lanes = image->type.lanes ? (int)image->type.lanes : 1,
                               .type_name = image->type.name,
                               .writable = image->writable,
                               .rank = (int)image->rank,
                               .field_count = fields.count,
                               .fields = fields.items,
                               .size = image->type.size,
                               .alignment = image->type.alignment};
    for (uint32_t i = 0; i < image->rank; i++) parameter.extents[i] = image->extents[i].text;
    return parameter;
}

static void parameter_format(Text *text, const kcc_parameter *parameter) {
    bool is_const = parameter->kind != KCC_PARAMETER_VALUE && !parameter->writable;
    text_format(text, "%s%s %s%s", is_const ? "const " : "", parameter->type_name,
                parameter->kind == KCC_PARAMETER_POINTER ? "*" : "", parameter->name);
    for (int i = 0; i < parameter->rank; i++) text_format(text, "[%s]", parameter->extents[i]);
}

kcc_signature signature_describe(Arena *arena, const ImageKernel *kernel) {
    uint32_t count = kernel->parameters.count;
    kcc_parameter *parameters = arena_array(arena, kcc_parameter, count);
    Text text = {.arena = arena};
    text_format(&text, "%s(", kernel->name);
    for (uint32_t i = 0; i < count; i++) {
        parameters[i] = parameter_describe(arena, &kernel->parameters.items[i]);
        if (i) text_add(&text, ", ");
        parameter_format(&text, &parameters[i]);
    }
    text_add(&text, ")");
    return (kcc_signature){
        kernel->name, text.data, count, parameters, {kernel->block[0], kernel->block[1], kernel->block[2]}};
}

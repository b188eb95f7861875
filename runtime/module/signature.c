// A manifest's kernel in the public header's terms.
#include "image/signature.h"
#include "runtime/module/kernel.h"

// Arrays of structs can make a struct's list of fields as long as the struct is large.
enum { MOST_STEPS = 1 << 16 };

typedef struct Listing {
    Arena *arena;
    Vec(kcc_field) fields;
    uint32_t steps;
} Listing;

static void scalars_list(Listing *listing, const ImageType *type, const char *name, size_t offset,
                         size_t count) {
    kcc_type scalar = type_scalar_of(type);
    if (type->lanes == 1 || count > 1) {
        vec_push(listing->arena, &listing->fields, (kcc_field){name, scalar, offset, count * type->lanes});
        return;
    }
    for (uint32_t lane = 0; lane < type->lanes; lane++)
        vec_push(listing->arena, &listing->fields,
                 (kcc_field){arena_format(listing->arena, "%s.%c", name, "xyzw"[lane]), scalar,
                             offset + lane * kcc_type_size(scalar), 1});
}

static bool field_fits(const ImageField *field, const ImageType *type) {
    return field->count && field->offset + (uint64_t)field->count * field->type.size <= type->size;
}

// Returns false if there are too many fields, or if one does not fit: a manifest's sizes have only 32 bits.
static bool fields_list(Listing *listing, const ImageType *type, const char *name, size_t offset,
                        size_t count) {
    if (type_scalar_of(type)) scalars_list(listing, type, name, offset, count);
    for (size_t i = 0; type->kind == IMAGE_STRUCT && type->fields.count && i < count; i++) {
        const char *stem = count > 1 ? arena_format(listing->arena, "%s[%zu]", name, i) : name;
        vec_each (field, &type->fields) {
            const char *path = arena_format(listing->arena, "%s%s%s", stem, *stem ? "." : "", field->name);
            if (++listing->steps > MOST_STEPS || !field_fits(field, type) ||
                !fields_list(listing, &field->type, path, offset + i * type->size + field->offset,
                             field->count))
                return false;
        }
    }
    return true;
}

static kcc_parameter parameter_describe(Arena *arena, const ImageParameter *image) {
    static const kcc_parameter_kind kinds[] = {[IMAGE_BY_VALUE] = KCC_PARAMETER_VALUE,
                                               [IMAGE_POINTER] = KCC_PARAMETER_POINTER,
                                               [IMAGE_TENSOR] = KCC_PARAMETER_TENSOR};
    kcc_type type = KCC_NO_TYPE;
    if (type_of_image(&image->type, &type) != KCC_OK) arena_exhausted();
    Listing listing = {.arena = arena};
    if (image->type.kind == IMAGE_STRUCT && !fields_list(&listing, &image->type, "", 0, 1))
        listing.fields.count = 0;
    kcc_parameter parameter = {.name = image->name,
                               .kind = kinds[image->kind],
                               .type = type,
                               .lanes = image->type.lanes ? (int)image->type.lanes : 1,
                               .type_name = image->type.name,
                               .writable = image->writable,
                               .rank = (int)image->rank,
                               .field_count = listing.fields.count,
                               .fields = listing.fields.items,
                               .size = image->type.size,
                               .alignment = image->type.alignment};
    for (uint32_t i = 0; i < image->rank; i++) parameter.extents[i] = image->extents[i].text;
    return parameter;
}

kcc_signature signature_describe(Arena *arena, const ImageKernel *kernel) {
    uint32_t count = kernel->parameters.count;
    kcc_parameter *parameters = arena_array(arena, kcc_parameter, count);
    Text text = {.arena = arena};
    signature_write(&text, kernel);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = parameter_describe(arena, &kernel->parameters.items[i]);
    return (kcc_signature){
        kernel->name, text.data, count, parameters, {kernel->block[0], kernel->block[1], kernel->block[2]}};
}

// Checks a manifest against the invariants that manifest.h describes.
#include "image/rules.h"

bool image_is_block(const uint32_t block[3]) {
    uint64_t plane = (uint64_t)block[0] * block[1];
    return plane && plane <= IMAGE_MAX_BLOCK_THREADS && block[2] && block[2] <= IMAGE_MAX_BLOCK_DEPTH &&
           plane * block[2] <= IMAGE_MAX_BLOCK_THREADS;
}

bool image_is_grid(const uint32_t grid[3]) {
    return grid[0] && grid[0] <= INT32_MAX && grid[1] && grid[1] <= IMAGE_MAX_GRID_HEIGHT && grid[2] &&
           grid[2] <= IMAGE_MAX_GRID_HEIGHT;
}

uint32_t image_scalar_size(ImageTypeKind kind) {
    static const uint8_t sizes[] = {
#define SCALAR(id, name, size, class) size,
#include "image/scalars.def"
#undef SCALAR
    };
    return sizes[kind];
}

bool slot_holds_integer(const ImageKernel *kernel, const ImageSlot *slot) {
    if (slot->kind != IMAGE_SLOT_ARGUMENT) return true;
    const ImageParameter *parameter = &kernel->parameters.items[slot->parameter];
    return parameter->kind == IMAGE_BY_VALUE && image_is_integer(parameter->type.kind) &&
           parameter->type.lanes == 1;
}

bool slot_holds_pointer(const ImageKernel *kernel, const ImageSlot *slot) {
    return slot->kind == IMAGE_SLOT_ARGUMENT &&
           kernel->parameters.items[slot->parameter].kind != IMAGE_BY_VALUE;
}

uint32_t kernel_given_slots(const ImageKernel *kernel) {
    uint32_t count = kernel->slots.count;
    while (count && kernel->slots.items[count - 1].kind == IMAGE_SLOT_DERIVED) count--;
    return count;
}

bool kernels_take_same_arguments(const ImageKernel *a, const ImageKernel *b) {
    uint32_t count = kernel_given_slots(a);
    if (count != kernel_given_slots(b) || a->parameters.count != b->parameters.count) return false;
    for (uint32_t i = 0; i < count; i++)
        if (memcmp(&a->slots.items[i], &b->slots.items[i], offsetof(ImageSlot, least)) != 0) return false;
    for (uint32_t i = 0; i < a->parameters.count; i++) {
        const ImageParameter *one = &a->parameters.items[i], *other = &b->parameters.items[i];
        if (one->kind != other->kind || one->rank != other->rank || one->type.kind != other->type.kind ||
            one->type.lanes != other->type.lanes)
            return false;
    }
    return true;
}

static bool type_is_sound(const ImageType *type) {
    vec_each (field, &type->fields)
        if (!type_is_sound(&field->type)) return false;
    if (!image_is_alignment(type->alignment)) return false;
    if (!image_is_scalar(type->kind)) return type->lanes == 1;
    return type->lanes && type->lanes <= IMAGE_MAX_LANES &&
           type->size == type->lanes * image_scalar_size(type->kind);
}

static bool parameter_is_sound(const ImageKernel *kernel, const ImageParameter *parameter) {
    if (parameter->kind == IMAGE_BY_VALUE ? parameter->type.kind == IMAGE_VOID : parameter->specialize)
        return false;
    if (!kernel->is_template &&
        (parameter->type.kind == IMAGE_GENERIC || (parameter->specialize && !*kernel->instance)))
        return false;
    return (parameter->kind == IMAGE_TENSOR) == (parameter->rank > 0) && type_is_sound(&parameter->type);
}

static bool slot_is_sound(const ImageKernel *kernel, uint32_t index) {
    const ImageSlot *slot = &kernel->slots.items[index];
    if (index && slot->offset < slot[-1].offset + slot[-1].size) return false;
    if (slot->least > slot->most || (slot->most && !slot_holds_integer(kernel, slot))) return false;
    if (slot->kind == IMAGE_SLOT_DERIVED)
        return kernel->variant && index >= kernel_given_slots(kernel) && slot->size == sizeof(int32_t);
    const ImageParameter *parameter = &kernel->parameters.items[slot->parameter];
    if (index >= kernel->parameters.count)
        return slot->kind != IMAGE_SLOT_ARGUMENT && slot->dimension < parameter->rank &&
               slot->size == sizeof(int64_t);
    uint32_t size = parameter->kind == IMAGE_BY_VALUE ? parameter->type.size : sizeof(void *);
    return slot->kind == IMAGE_SLOT_ARGUMENT && slot->parameter == index &&
           slot->size == (size ?: 1); // an empty struct has a byte
}

static bool slots_are_sound(const ImageKernel *kernel) {
    for (uint32_t i = 0; i < kernel->slots.count; i++)
        if (!slot_is_sound(kernel, i)) return false;
    return kernel->is_template ? !kernel->slots.count
                               : kernel_given_slots(kernel) >= kernel->parameters.count;
}

static bool expression_is_sound(const ImageKernel *kernel, const ImageExpression *expression) {
    const ImageSlot *slots = kernel->slots.items;
    switch (expression->kind) {
    case IMAGE_SLOT: return slot_holds_integer(kernel, &slots[expression->value]);
    case IMAGE_FIELD:
        return kernel->slots.count &&
               expression->value + (expression->bits + 7) / 8 <=
                   (int64_t)vec_last(&kernel->slots).offset + vec_last(&kernel->slots).size;
    case IMAGE_SATURATING: return integer_op_is(expression->op, OP_WRAPPING);
    default: return true;
    }
}

static bool guards_are_sound(const ImageKernel *kernel) {
    const ImageGuards *guards = &kernel->guards;
    uint32_t limit = guards->expressions.count ? guards->expressions.count : 1;
    vec_each (expression, &guards->expressions)
        if (expression->kind == IMAGE_GRID_DIM || !expression_is_sound(kernel, expression)) return false;
    for (const ImageAxis *axis = guards->axes; axis < guards->axes + 3; axis++)
        if (axis->threads >= limit || axis->width >= limit || axis->extent >= limit ||
            (axis->guard == IMAGE_BOUNDED && !axis->threads))
            return false;
    return limit <= IMAGE_MAX_GUARD_EXPRESSIONS;
}

// A kernel has no expressions until the passes have finished with it.
static bool expressions_are_sound(const ImageKernel *kernel) {
    uint32_t limit = kernel->expressions.count ? kernel->expressions.count : 1;
    vec_each (expression, &kernel->expressions)
        if (!expression_is_sound(kernel, expression)) return false;
    vec_each (parameter, &kernel->parameters)
        for (uint32_t i = 0; i < parameter->rank; i++)
            if (parameter->extents[i].expression >= limit) return false;
    return kernel->sized_shared < limit && kernel->assumption < limit;
}

static bool variant_is_sound(const ImageKernel *kernel) {
    const ImageVariant *variant = kernel->variant;
    const ImageDomain *domain = variant->domain;
    uint32_t given = kernel_given_slots(kernel), derived = domain ? domain->derived.count : 0;
    if (variant->candidate > variant->candidate_count || !variant->candidate_count ||
        variant->candidate_count >= INT32_MAX || given + derived != kernel->slots.count ||
        (variant->assumed.slot_count && variant->assumed.slot_count != given))
        return false;
    if (!domain) return image_is_grid(variant->grid) && image_is_block(variant->block);
    return domain->nodes.count <= DOMAIN_MAX_NODES && derived <= IMAGE_MAX_DERIVED &&
           variant->assumed.slot_count == given &&
           variant->plan.block[0] * variant->plan.block[1] <= IMAGE_MAX_BLOCK_THREADS;
}

static bool version32_is_sound(const ImageKernel *version32, const ImageKernel *kernel) {
    return version32->assumes_small && !kernel->assumes_small &&
           kernels_take_same_arguments(version32, kernel);
}

const char *kernel_find_flaw(const ImageKernel *kernel) {
    const uint32_t *block = kernel->block;
    if (!kernel->is_template && (!*kernel->symbol || (kernel->generics.count && !*kernel->instance)))
        return "names";
    vec_each (parameter, &kernel->parameters)
        if (!parameter_is_sound(kernel, parameter)) return "parameters";
    if (!slots_are_sound(kernel)) return "slots";
    if (!expressions_are_sound(kernel)) return "expressions";
    if (!guards_are_sound(kernel)) return "guards";
    if (kernel->effects.is_known && kernel->effects.accesses.count != kernel->parameters.count)
        return "effects";
    if (((block[0] || block[1] || block[2]) && !image_is_block(block)) ||
        kernel->max_threads > IMAGE_MAX_BLOCK_THREADS)
        return "block size";
    if (kernel->version32 && !version32_is_sound(kernel->version32, kernel)) return "32-bit version";
    return kernel->variant && !variant_is_sound(kernel) ? "variant" : NULL;
}

// The size may be more than the extents say: a flexible array adds to it, and so do dimensions past the rank.
const char *variable_find_flaw(const ImageVariable *variable) {
    uint64_t size = variable->type.size;
    for (uint32_t i = 0; i < variable->rank; i++)
        if (__builtin_mul_overflow(size, variable->extents[i], &size)) return "extents";
    return size > variable->size ? "extents" : type_is_sound(&variable->type) ? NULL : "type";
}

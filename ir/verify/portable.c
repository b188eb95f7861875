// The passes and codegen take the manifest's word on the functions and the data, and expect none of their own
// results in their input.
#include "ir/verify/portable.h"

#include "image/rules.h"

#include <string.h>

static IrType scalar_type(ImageTypeKind kind) {
    switch (kind) {
    case IMAGE_F32: return IR_F32;
    case IMAGE_F64: return IR_F64;
    default: return ir_integer_type(8 * image_scalar_size(kind));
    }
}

static bool parameter_fits(const IrValue *parameter, const ImageKernel *kernel, const ImageSlot *slot) {
    const ImageParameter *described = &kernel->parameters.items[slot->parameter];
    uint32_t size = parameter->as.parameter.size;
    if (slot->kind != IMAGE_SLOT_ARGUMENT) return parameter->type == IR_I64;
    if (described->kind != IMAGE_BY_VALUE) return parameter->type == IR_PTR && !size;
    if (parameter->type == IR_PTR) return size == slot->size;
    return image_is_scalar(described->type.kind) && described->type.lanes == 1 &&
           parameter->type == scalar_type(described->type.kind);
}

static bool kernel_fits(const IrFunction *function) {
    const ImageKernel *kernel = ir_kernel_of(function);
    if (kernel->is_template || function->parameters.count != kernel->slots.count) return false;
    for (uint32_t i = 0; i < kernel->slots.count; i++)
        if (!parameter_fits(function->parameters.items[i], kernel, &kernel->slots.items[i])) return false;
    return memcmp(function->block_size, kernel->block, sizeof kernel->block) == 0;
}

static bool value_is_finished(const IrValue *value) {
    if (value->op == IR_CHECK || value->op == IR_ASSERT) return value->operand_count > 2;
    return value->op == IR_SHARED_AT || value->op == IR_AWAIT_COPIES ||
           value->flags & (IR_UNIFORM | IR_ASSUMED_UNIFORM | IR_SMALL | IR_ASYNC | IR_UNALIGNED);
}

static bool function_is_finished(const IrFunction *function) {
    ir_each_instruction (value, function)
        if (value_is_finished(value)) return true;
    if (function->kernel < 0 && function->block_size[0]) return true;
    return function->grid_size[0] || function->logical_block_size[0];
}

static bool kernel_is_finished(const ImageKernel *kernel) {
    vec_each (slot, &kernel->slots)
        if (slot->least || slot->most) return true;
    return kernel->expressions.count || kernel->variant || kernel->version32 || kernel->assumes_small;
}

static const char *functions_check(const IrModule *module) {
    const ImageManifest *manifest = &module->manifest;
    uint32_t *definitions = arena_array(module->arena, uint32_t, manifest->kernels.count);
    vec_each (at, &module->functions) {
        if (function_is_finished(*at))
            return arena_format(module->arena, "@%s is already built for a launch", (*at)->name);
        if ((*at)->kernel < 0) continue;
        if (!kernel_fits(*at))
            return arena_format(module->arena, "@%s does not fit the manifest", (*at)->name);
        definitions[(*at)->kernel]++;
    }
    vec_each (kernel, &manifest->kernels) {
        if (kernel_is_finished(kernel))
            return arena_format(module->arena, "kernel '%s' is already built for a launch", kernel->name);
        if (*definitions++ != !kernel->is_template)
            return arena_format(module->arena, "kernel '%s' must have one function", kernel->name);
    }
    return NULL;
}

// Kernels of one name take as many parameters, unless they are instances of a template, which may have a
// pack.
static const char *instances_check(const IrModule *module) {
    Map firsts = {0};
    vec_each (kernel, &module->manifest.kernels) {
        MapEntry *entry = map_enter(module->arena, &firsts, kernel->name, strlen(kernel->name));
        if (!entry->value) entry->value = kernel;
        const ImageKernel *first = entry->value;
        if (!first->is_template && first->parameters.count != kernel->parameters.count)
            return arena_format(module->arena, "the instances of '%s' differ in their parameters",
                                kernel->name);
    }
    return NULL;
}

static bool global_fits(const IrGlobal *global, const ImageManifest *manifest) {
    bool lasts = global->space == IR_SPACE_GLOBAL || global->space == IR_SPACE_CONSTANT;
    if (!lasts || global->variable < 0) return !lasts && global->variable < 0;
    const ImageVariable *variable = &manifest->variables.items[global->variable];
    return strcmp(variable->name, global->name) == 0 && variable->size == global->size &&
           variable->is_constant == (global->space == IR_SPACE_CONSTANT);
}

const char *ir_check_portable(const IrModule *module) {
    vec_each (global, &module->globals)
        if (!global_fits(*global, &module->manifest))
            return arena_format(module->arena, "@%s does not fit the manifest", (*global)->name);
    const char *error = functions_check(module);
    return error ? error : instances_check(module);
}

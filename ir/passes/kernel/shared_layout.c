// Lays out the shared arrays whose sizes depend on the launch, and moves their total to the manifest, for the
// runtime to allocate.
//
// Each size must be a function of the launch. So it is pure, and can be computed at the top of the kernel;
// all threads find the same offsets, and the runtime the same total. Each array starts, aligned, where the
// last one ends, so none overlap. `extern __shared__` comes last, since its size is not known.
#include "ir/passes/kernel/launch_expressions.h"

enum { SHARED_ALIGNMENT = 16 };

typedef struct Array {
    uint32_t id, alignment;
    IrValue *bytes, *offset;
} Array;

typedef Vec(Array) Arrays;

static Array *array_find(Arena *scratch, Arrays *arrays, uint32_t id) {
    vec_each (array, arrays)
        if (array->id == id) return array;
    vec_push(scratch, arrays, (Array){.id = id, .alignment = SHARED_ALIGNMENT});
    return &vec_last(arrays);
}

// Moves the computation of a launch value to `block`, where each instruction follows its operands.
static void value_gather(IrValue *value, IrBlock *block) {
    if (!value->block || value->block == block) return;
    ir_each_operand (operand, value) value_gather(*operand, block);
    ir_speculate(value, block);
}

static void array_measure(Exporter *exporter, IrBuilder *builder, Array *array, IrValue *shared) {
    // Sizes are clamped to this, so that a negative one is refused as too large and no sum wraps.
    const int64_t beyond_any_device = (int64_t)1 << 40;
    uint32_t index;
    if (shared->as.memory.alignment > array->alignment) array->alignment = shared->as.memory.alignment;
    if (!array->id || !operand_export(exporter, shared, &index)) return;
    value_gather(shared->operands[0], builder->block);
    IrValue *bytes = ir_binary_with(builder, IR_UMIN, shared->operands[0], beyond_any_device);
    array->bytes = array->bytes ? ir_binary(builder, IR_UMAX, array->bytes, bytes) : bytes;
}

static IrValue *array_place(IrBuilder *builder, Array *array, IrValue *end) {
    array->offset =
        ir_binary_with(builder, IR_AND, ir_binary_with(builder, IR_ADD, end, array->alignment - 1),
                       -(int64_t)array->alignment);
    return array->bytes ? ir_binary(builder, IR_ADD, array->offset, array->bytes) : array->offset;
}

// A block of its own at the top of the function, which holds only the locals.
static IrBuilder prologue_begin(IrFunction *function) {
    IrBlock *entry = function->blocks.items[0], *rest = ir_block_new(function);
    ir_block_move_tail(entry->first, rest);
    IrBuilder builder = {.function = function, .block = entry, .position = function->position};
    ir_jump(&builder, rest);
    ir_each (value, rest)
        if (value->op == IR_LOCAL) ir_move_to_end(value, entry);
    return ir_builder_before(function, entry->last);
}

bool pass_shared_layout(Pass *pass) {
    IrFunction *function = pass->function;
    Exporter exporter = {.pass = pass, .kernel = function->kernel < 0 ? NULL : ir_kernel_of(function)};
    IrValues uses = {0};
    ir_each_instruction (value, function)
        if (value->op == IR_SHARED) vec_push(pass->scratch, &uses, value);
    IrValue *end = ir_constant(function, IR_I64, 0);
    IrBuilder builder = uses.count ? prologue_begin(function) : (IrBuilder){0};
    Arrays arrays = {0};
    vec_each (use, &uses)
        array_measure(&exporter, &builder, array_find(pass->scratch, &arrays, (*use)->as.memory.id), *use);
    for (int is_extern = 0; is_extern < 2; is_extern++)
        vec_each (array, &arrays)
            if ((array->id == 0) == is_extern) end = array_place(&builder, array, end);
    vec_each (use, &uses) {
        const Array *array = array_find(pass->scratch, &arrays, (*use)->as.memory.id);
        IrValue *placed = IR_EMIT(&builder, IR_SHARED_AT, IR_PTR, array->offset);
        placed->as.memory.id = array->id;
        placed->as.memory.alignment = array->alignment;
        ir_replace(*use, placed);
    }
    if (exporter.kernel) value_export(&exporter, end, INT32_MAX, &exporter.kernel->sized_shared);
    ir_tidy(function);
    return uses.count;
}

// Reads an integer that is the same in every thread as a formula of the launch: of its arguments, its block
// and its grid. The formula wraps just as the kernel's arithmetic does.
#include "image/rules.h"
#include "ir/analysis/guards/frame.h"

static const Formula *size_of(Analysis *analysis, IrLaunchKind kind, uint32_t axis) {
    uint32_t fixed = kind == IR_BLOCK_DIM ? ir_kernel_of(analysis->kernel)->block[axis] : 0;
    ImageExpression size = {fixed                  ? IMAGE_LITERAL
                            : kind == IR_BLOCK_DIM ? IMAGE_BLOCK_DIM
                                                   : IMAGE_GRID_DIM,
                            .bits = 32, .value = fixed ? fixed : axis};
    return formula_make(&analysis->formulas, size, NULL, SIGN_POSITIVE);
}

const Formula *block_size_of(Analysis *analysis, uint32_t axis) {
    return formula_widen(&analysis->formulas, size_of(analysis, IR_BLOCK_DIM, axis), false);
}

static const Formula *launch_formula(Analysis *analysis, IrLaunchKind kind, uint32_t axis) {
    if (kind != IR_GLOBAL_DIM)
        return kind == IR_BLOCK_DIM || kind == IR_GRID_DIM ? size_of(analysis, kind, axis) : NULL;
    const Formula *grid = formula_widen(&analysis->formulas, size_of(analysis, IR_GRID_DIM, axis), false);
    return formula_multiply(&analysis->formulas, grid, block_size_of(analysis, axis));
}

static void parameter_writes_find(Analysis *analysis) {
    analysis->is_written = arena_array(analysis->arena, bool, analysis->kernel->parameters.count);
    ir_each_instruction (value, analysis->kernel) {
        if (value->op == IR_LOAD || value->op == IR_ELEMENT || value->op == IR_PROBE) continue;
        for (uint32_t i = 0; i < (value->op == IR_COPY ? 1 : value->operand_count); i++) {
            const IrValue *root = ir_address_root(value->operands[i]);
            if (root->op == IR_PARAMETER) analysis->is_written[root->as.parameter.index] = true;
        }
    }
}

static const Formula *field_formula(Ref load) {
    Analysis *analysis = load.frame->analysis;
    const IrValue *address = load.value->operands[0];
    int64_t offset = 0;
    for (; address->op == IR_ELEMENT; address = address->operands[0])
        if (!ir_element_offset(address, &offset)) return NULL;
    if (load.frame->caller || address->op != IR_PARAMETER || offset < 0 ||
        offset > (int64_t)address->as.parameter.size - ir_type_size(load.value->type))
        return NULL;
    if (!analysis->is_written) parameter_writes_find(analysis);
    if (analysis->is_written[address->as.parameter.index]) return NULL;
    offset += ir_kernel_of(analysis->kernel)->slots.items[address->as.parameter.index].offset;
    return formula_make(
        &analysis->formulas,
        (ImageExpression){IMAGE_FIELD, .bits = ir_type_bits(load.value->type), .value = offset}, NULL,
        SIGN_ANY);
}

static const Formula *formula_find(Ref ref, int depth);

static const Formula *operation_formula(Ref ref, int depth) {
    const IrValue *value = ref.value;
    Formulas *formulas = &ref.frame->analysis->formulas;
    const Formula *operands[3] = {0};
    Sign least = SIGN_POSITIVE;
    bool is_size = false;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        if (!(operands[i] = formula_find(ref_operand(ref, i), depth - 1))) return NULL;
        if (operands[i]->sign < least) least = operands[i]->sign;
        is_size |= operands[i]->reads_block || operands[i]->reads_grid;
    }
    if (ir_is_extension(value) && value->type == IR_I64)
        return formula_widen(formulas, operands[0], value->op == IR_SEXT);
    // Arithmetic on the block's and the grid's sizes is assumed not to overflow, like that on indices.
    bool keeps_sign =
        value->op == IR_ADD || value->op == IR_MUL || value->op == IR_SHL || value->op == IR_TRUNC;
    ImageExpression expression = {value->op == IR_SELECT ? IMAGE_SELECT : IMAGE_OPERATION,
                                  value->op == IR_SELECT ? 0 : (IntegerOp)value->op,
                                  .bits = ir_type_bits(value->type)};
    return formula_make(formulas, expression, operands,
                        is_size && keeps_sign && ir_type_bits(value->type) >= 32 ? least : SIGN_ANY);
}

static const Formula *formula_derive(Ref ref, int depth) {
    const IrValue *value = ref.value;
    Analysis *analysis = ref.frame->analysis;
    switch (value->op) {
    case IR_PARAMETER: {
        uint32_t index = value->as.parameter.index;
        const ImageKernel *kernel = ir_kernel_of(analysis->kernel);
        if (!slot_holds_integer(kernel, &kernel->slots.items[index])) return NULL; // the bits of a half
        bool is_extent = kernel->slots.items[index].kind == IMAGE_SLOT_EXTENT;
        return formula_make(&analysis->formulas,
                            (ImageExpression){IMAGE_SLOT, .bits = ir_type_bits(value->type), .value = index},
                            NULL, is_extent ? SIGN_NATURAL : SIGN_ANY);
    }
    case IR_LAUNCH: return launch_formula(analysis, value->as.launch.kind, value->as.launch.axis);
    case IR_LOAD: return field_formula(ref);
    default: return ir_is(value, OP_INTEGER) || value->op == IR_SELECT ? operation_formula(ref, depth) : NULL;
    }
}

static const Formula *formula_find(Ref ref, int depth) {
    ref = ref_resolve(ref);
    const IrValue *value = ref.value;
    if (!depth || !ir_type_is_integer(value->type)) return NULL;
    if (ir_is_constant(value))
        return formula_make(
            &ref.frame->analysis->formulas,
            (ImageExpression){IMAGE_LITERAL, .bits = ir_type_bits(value->type), .value = value->as.bits},
            NULL, SIGN_ANY);
    Note *note = &ref.frame->notes[value->id];
    if (!note->has_formula && !note->sources.grid && !note->sources.thread)
        note->formula = formula_derive(ref, depth);
    note->has_formula = true;
    return note->formula;
}

const Formula *formula_of(Ref ref) { return formula_find(ref, DEEPEST_OPERAND); }

// Reads an integer as a formula of the launch, or as an affine form of the thread's indices. A formula wraps
// just as the kernel does. A form takes index arithmetic of 32 bits or more not to overflow: a kernel whose
// indices do cannot cover its data with any launch.
#include "image/rules.h"
#include "ir/analysis/guards/frame.h"

enum { DEEPEST = 64 };

Ref ref_resolve(Ref ref) {
    for (;;) {
        const Frame *callee = ref.value->op == IR_CALL ? ref.frame->notes[ref.value->id].callee : NULL;
        if (ref.value->op == IR_PARAMETER && ref.frame->caller)
            ref = (Ref){ref.frame->caller, ref.frame->call->operands[ref.value->as.parameter.index]};
        else if (callee && callee->returns.count == 1 && ref.value->type != IR_VOID)
            ref = (Ref){(Frame *)callee, callee->returns.items[0]->operands[0]};
        else
            return ref;
    }
}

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

static void changes_find(Analysis *analysis) {
    analysis->is_changed = arena_array(analysis->arena, bool, analysis->kernel->parameters.count);
    ir_each_instruction (value, analysis->kernel) {
        if (value->op == IR_LOAD || value->op == IR_ELEMENT || value->op == IR_PROBE) continue;
        for (uint32_t i = 0; i < (value->op == IR_COPY ? 1 : value->operand_count); i++) {
            const IrValue *root = ir_address_root(value->operands[i]);
            if (root->op == IR_PARAMETER) analysis->is_changed[root->as.parameter.index] = true;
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
    if (!analysis->is_changed) changes_find(analysis);
    if (analysis->is_changed[address->as.parameter.index]) return NULL;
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
    // Sizes of the launch are taken not to overflow, as indices are.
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

const Formula *formula_of(Ref ref) { return formula_find(ref, DEEPEST); }

static bool affine_varies(const Affine *form) {
    return affine_reads(form, 0) || affine_reads(form, 1) || affine_reads(form, 2) || form->step;
}

bool affine_is_natural(const Affine *form) {
    for (int axis = 0; axis < 3; axis++)
        for (Index index = 0; index < INDEX_COUNT; index++)
            if (!formula_is_natural(form->factors[axis][index])) return false;
    return formula_is_natural(form->constant) && formula_is_natural(form->step) &&
           formula_is_natural(form->divisor);
}

// blockIdx * blockDim + threadIdx is globalIdx.
static void axis_rebase(Analysis *analysis, const Formula *factors[INDEX_COUNT], uint32_t axis) {
    const Formula *thread = factors[INDEX_THREAD], *size = block_size_of(analysis, axis);
    if (factors[INDEX_BLOCK] != formula_multiply(&analysis->formulas, size, thread)) return;
    factors[INDEX_GLOBAL] = formula_add(&analysis->formulas, factors[INDEX_GLOBAL], thread);
    factors[INDEX_BLOCK] = factors[INDEX_THREAD] = NULL;
}

bool affine_add(Analysis *analysis, Affine *sum, const Affine *other, const Formula *factor) {
    Formulas *formulas = &analysis->formulas;
    if (other->divisor || (sum->divisor && affine_varies(other))) return false;
    if (other->may_be_more && !formula_is_natural(factor)) return false;
    if (sum->divisor) factor = formula_multiply(formulas, factor, sum->divisor);
    const Formula *step = formula_multiply(formulas, other->step, factor);
    if (sum->step && step && (!formula_is_natural(sum->step) || !formula_is_natural(step))) return false;
    sum->step = formula_add(formulas, sum->step, step);
    sum->constant = formula_add(formulas, sum->constant, formula_multiply(formulas, other->constant, factor));
    sum->may_be_more |= other->may_be_more;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const Formula **factors = sum->factors[axis];
        for (Index index = 0; index < INDEX_COUNT; index++)
            factors[index] = formula_add(formulas, factors[index],
                                         formula_multiply(formulas, other->factors[axis][index], factor));
        if (factors[INDEX_BLOCK] && factors[INDEX_THREAD]) axis_rebase(analysis, factors, axis);
    }
    return true;
}

static const Affine *affine_find(Ref ref, int depth);

// What a shift by a constant multiplies or divides by, or any other operation's second operand as a number.
static const Formula *factor_of(Ref ref) {
    Formulas *formulas = &ref.frame->analysis->formulas;
    const Formula *second = formula_of(ref_operand(ref, 1));
    if (!second) return NULL;
    if (!ir_is(ref.value, OP_SHIFT)) return formula_widen(formulas, second, ref.value->op != IR_UDIV);
    const Formula *operands[3] = {formula_literal(formulas, 1), formula_widen(formulas, second, false)};
    if (!formula_is_literal(second))
        return formula_make(formulas, (ImageExpression){IMAGE_OPERATION, INTEGER_SHL, .bits = 64}, operands,
                            SIGN_ANY);
    uint64_t count = (uint64_t)formula_value(second);
    return count < ir_type_bits(ref.value->type) - 1 ? formula_literal(formulas, (int64_t)1 << count) : NULL;
}

// A term of a sum. Of a quotient beside something that varies, only the sign is kept.
static bool term_add(Analysis *analysis, Affine *sum, const Affine *term, const Formula *factor) {
    if (!term || !term->divisor) return term && affine_add(analysis, sum, term, factor);
    return affine_is_natural(term) &&
           affine_add(analysis, sum, &(Affine){.step = formula_literal(&analysis->formulas, 1)}, factor);
}

static bool sum_derive(Ref ref, int depth, Affine *form) {
    Analysis *analysis = ref.frame->analysis;
    const Affine *a = affine_find(ref_operand(ref, 0), depth),
                 *b = a ? affine_find(ref_operand(ref, 1), depth) : NULL;
    if (!b) return false;
    const Formula *one = formula_literal(&analysis->formulas, 1),
                  *sign = formula_literal(&analysis->formulas, ref.value->op == IR_SUB ? -1 : 1);
    if (!affine_varies(b)) return *form = *a, affine_add(analysis, form, b, sign);
    if (!affine_varies(a) && sign == one) return *form = *b, affine_add(analysis, form, a, one);
    return term_add(analysis, form, a, one) && term_add(analysis, form, b, sign);
}

static bool product_derive(Ref ref, int depth, Affine *form) {
    Analysis *analysis = ref.frame->analysis;
    const Formula *factor = factor_of(ref),
                  *first = ref.value->op == IR_MUL ? formula_of(ref_operand(ref, 0)) : NULL;
    if (first) factor = formula_widen(&analysis->formulas, first, true);
    return factor && term_add(analysis, form, affine_find(ref_operand(ref, first != NULL), depth), factor);
}

static bool quotient_derive(Ref ref, int depth, Affine *form) {
    const Formula *divisor = factor_of(ref);
    const Affine *dividend = divisor ? affine_find(ref_operand(ref, 0), depth) : NULL;
    if (!dividend || (dividend->divisor && !formula_is_natural(divisor))) return false;
    *form = *dividend;
    form->divisor =
        form->divisor ? formula_multiply(&ref.frame->analysis->formulas, form->divisor, divisor) : divisor;
    return form->divisor;
}

// A loop's counter, which starts at a form and moves by a formula.
static bool counter_derive(Ref phi, int depth, Affine *form) {
    const IrBlock *header = phi.value->block;
    if (header->predecessors.count != 2 || !block_is_header(header)) return false;
    Analysis *analysis = phi.frame->analysis;
    uint32_t latch = header->predecessors.items[1]->id >= header->id;
    Ref next = ref_operand(phi, latch);
    if (next.value->op != IR_ADD && next.value->op != IR_SUB) return false;
    uint32_t side = next.value->op == IR_ADD && next.value->operands[1] == phi.value;
    const Formula *step =
        next.value->operands[side] == phi.value ? formula_of(ref_operand(next, !side)) : NULL;
    if (!step) return false;
    Affine steps = {.step = formula_widen(&analysis->formulas, step, true)};
    return term_add(analysis, form, affine_find(ref_operand(phi, !latch), depth),
                    formula_literal(&analysis->formulas, 1)) &&
           affine_add(analysis, form, &steps,
                      formula_literal(&analysis->formulas, next.value->op == IR_SUB ? -1 : 1));
}

static bool is_natural(Ref ref, int depth) {
    const Affine *form = affine_find(ref, depth);
    return form && affine_is_natural(form);
}

static bool affine_derive(Ref ref, int depth, Affine *form) {
    static const Index indices[] = {
        [IR_THREAD_IDX] = INDEX_THREAD, [IR_BLOCK_IDX] = INDEX_BLOCK, [IR_GLOBAL_IDX] = INDEX_GLOBAL};
    const IrValue *value = ref.value;
    const Formula *one = formula_literal(&ref.frame->analysis->formulas, 1);
    const Affine *operand = NULL;
    switch (value->op) {
    case IR_LAUNCH: form->factors[value->as.launch.axis][indices[value->as.launch.kind]] = one; return true;
    case IR_ADD:
    case IR_SUB: return sum_derive(ref, depth, form);
    case IR_MUL:
    case IR_SHL: return product_derive(ref, depth, form);
    case IR_SDIV:
    case IR_UDIV:
    case IR_LSHR:
    case IR_ASHR: return quotient_derive(ref, depth, form);
    case IR_PHI: return counter_derive(ref, depth, form);
    case IR_SEXT:
    case IR_ZEXT:
    case IR_TRUNC:
        operand = affine_find(ref_operand(ref, 0), depth);
        *form = operand ? *operand : (Affine){.step = one};
        form->may_be_more |= value->op == IR_ZEXT && !affine_is_natural(form);
        return operand || value->op == IR_ZEXT;
    case IR_SREM:
    case IR_UREM: form->step = one; return is_natural(ref_operand(ref, 0), depth);
    case IR_AND:
        form->step = one;
        return is_natural(ref_operand(ref, 1), depth) || is_natural(ref_operand(ref, 0), depth);
    default: return false;
    }
}

static const Affine *affine_find(Ref ref, int depth) {
    ref = ref_resolve(ref);
    Analysis *analysis = ref.frame->analysis;
    if (!depth || !ir_type_is_integer(ref.value->type)) return NULL;
    Note *note = ir_is_constant(ref.value) ? &(Note){0} : &ref.frame->notes[ref.value->id];
    if (note->has_affine) return note->affine;
    note->has_affine = true;
    const Formula *formula = formula_of(ref);
    Affine form = {.constant = formula ? formula_widen(&analysis->formulas, formula, true) : NULL};
    if (formula || (ir_type_bits(ref.value->type) >= 32 && affine_derive(ref, depth - 1, &form)))
        note->affine = arena_copy(analysis->arena, &form, sizeof form);
    return note->affine;
}

const Affine *affine_of(Ref ref) { return affine_find(ref, DEEPEST); }

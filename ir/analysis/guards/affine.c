// Reads an integer as an affine form of the thread's indices. Index arithmetic of 32 bits or more is assumed
// not to overflow: a kernel whose indices overflow cannot cover its data with any launch.
#include "ir/analysis/guards/frame.h"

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
    if (other->is_lower_bound && !formula_is_natural(factor)) return false;
    if (sum->divisor) factor = formula_multiply(formulas, factor, sum->divisor);
    const Formula *step = formula_multiply(formulas, other->step, factor);
    if (sum->step && step && (!formula_is_natural(sum->step) || !formula_is_natural(step))) return false;
    sum->step = formula_add(formulas, sum->step, step);
    sum->constant = formula_add(formulas, sum->constant, formula_multiply(formulas, other->constant, factor));
    sum->is_lower_bound |= other->is_lower_bound;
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

// Adds `factor * term` to a sum. A quotient cannot be combined with other terms, so it is added as an unknown
// natural number.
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

// The form of a loop's counter whose start is affine and whose step is a formula.
static bool counter_derive(Ref phi, int depth, Affine *form) {
    if (!is_counter(phi.value)) return false;
    Analysis *analysis = phi.frame->analysis;
    Ref next = counter_operand(phi, true);
    if (next.value->op != IR_ADD && next.value->op != IR_SUB) return false;
    uint32_t side = next.value->op == IR_ADD && next.value->operands[1] == phi.value;
    const Formula *step =
        next.value->operands[side] == phi.value ? formula_of(ref_operand(next, !side)) : NULL;
    if (!step) return false;
    Affine steps = {.step = formula_widen(&analysis->formulas, step, true)};
    return term_add(analysis, form, affine_find(counter_operand(phi, false), depth),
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
        form->is_lower_bound |= value->op == IR_ZEXT && !affine_is_natural(form);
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

const Affine *affine_of(Ref ref) { return affine_find(ref, DEEPEST_OPERAND); }

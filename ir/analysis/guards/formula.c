#include "ir/analysis/guards/formula.h"

#include "image/expression.h"

const Formula *formula_make(Formulas *formulas, ImageExpression expression, const Formula *const operands[3],
                            Sign sign) {
    Formula formula = {expression, .sign = sign, .reads_block = expression.kind == IMAGE_BLOCK_DIM,
                       .reads_grid = expression.kind == IMAGE_GRID_DIM};
    uint64_t key[] = {0, 0, 0, expression.kind << 16 | expression.op << 8 | expression.bits,
                      (uint64_t)expression.value};
    for (int i = 0; operands && i < expression_operand_count(&expression); i++) {
        const Formula *operand = formula.operands[i] =
            operands[i] ? operands[i] : formula_literal(formulas, 0);
        formula.reads_block |= operand->reads_block;
        formula.reads_grid |= operand->reads_grid;
        if (operand->depth >= formula.depth) formula.depth = operand->depth + 1;
        key[i] = (uintptr_t)operand;
    }
    if (expression.kind == IMAGE_LITERAL)
        formula.sign = expression.value > 0 ? SIGN_POSITIVE : expression.value ? SIGN_ANY : SIGN_NATURAL;
    MapEntry *entry = map_enter(formulas->arena, &formulas->all, key, sizeof key);
    if (!entry->value) entry->value = arena_copy(formulas->arena, &formula, sizeof formula);
    return entry->value;
}

const Formula *formula_literal(Formulas *formulas, int64_t value) {
    return formula_make(formulas, (ImageExpression){IMAGE_LITERAL, .bits = 64, .value = value}, NULL,
                        SIGN_ANY);
}

static Sign sign_of(const Formula *formula) { return formula ? formula->sign : SIGN_NATURAL; }

static const Formula *operation(Formulas *formulas, IntegerOp op, const Formula *a, const Formula *b,
                                Sign sign) {
    bool saturates = integer_op_is(op, OP_WRAPPING);
    uint32_t bits = integer_op_is(op, OP_COMPARISON) ? 1 : 64;
    if (formula_is_literal(a) && formula_is_literal(b)) {
        int64_t x = formula_value(a), y = formula_value(b);
        return formula_literal(formulas,
                               saturates ? integer_saturate(op, x, y) : integer_evaluate(op, 64, bits, x, y));
    }
    return formula_make(formulas,
                        (ImageExpression){saturates ? IMAGE_SATURATING : IMAGE_OPERATION, op, .bits = bits},
                        (const Formula *[]){a, b, NULL}, sign);
}

const Formula *formula_widen(Formulas *formulas, const Formula *formula, bool is_signed) {
    uint32_t bits = formula->expression.bits;
    if (bits == 64 && (is_signed || formula_is_natural(formula))) return formula;
    if (bits == 64) return formula_provided(formulas, formula, NULL, formula); // past the signed range
    bool is_natural = !is_signed || formula_is_natural(formula);
    IntegerOp op = is_natural ? INTEGER_ZEXT : INTEGER_SEXT;
    if (formula_is_literal(formula))
        return formula_literal(formulas, integer_evaluate(op, bits, 64, formula_value(formula), 0));
    return formula_make(formulas, (ImageExpression){IMAGE_OPERATION, op, .bits = 64},
                        (const Formula *[]){formula, NULL, NULL},
                        formula->sign ? formula->sign
                        : is_natural  ? SIGN_NATURAL
                                      : SIGN_ANY);
}

// Removes and returns the literal at the end of a sum or a product. Returns `neutral` if there is none.
static int64_t literal_take(const Formula **formula, IntegerOp op, int64_t neutral) {
    const Formula *whole = *formula;
    if (formula_is_literal(whole)) {
        *formula = NULL;
        return formula_value(whole);
    }
    if (whole->expression.kind != IMAGE_SATURATING || whole->expression.op != op ||
        !formula_is_literal(whole->operands[1]))
        return neutral;
    *formula = whole->operands[0];
    return formula_value(whole->operands[1]);
}

static Sign sign_combine(IntegerOp op, const Formula *a, const Formula *b) {
    Sign least = sign_of(a) < sign_of(b) ? sign_of(a) : sign_of(b), most = sign_of(a) + sign_of(b) - least;
    return op == INTEGER_SMAX || (op == INTEGER_ADD && least) ? most : least;
}

// Gathers the literals of a sum or a product at its end, so that `(a + 1) + b` and `a + (b + 1)` are one
// formula.
static const Formula *gather(Formulas *formulas, IntegerOp op, int64_t neutral, const Formula *a,
                             const Formula *b) {
    int64_t number = integer_saturate(op, literal_take(&a, op, neutral), literal_take(&b, op, neutral));
    const Formula *rest = a && b ? operation(formulas, op, a, b, sign_combine(op, a, b)) : a ? a : b;
    if (!number && (!rest || op == INTEGER_MUL)) return NULL;
    if (rest && number == neutral) return rest;
    const Formula *literal = formula_literal(formulas, number);
    return rest ? operation(formulas, op, rest, literal, sign_combine(op, rest, literal)) : literal;
}

const Formula *formula_add(Formulas *formulas, const Formula *a, const Formula *b) {
    return a || b ? gather(formulas, INTEGER_ADD, 0, a, b) : NULL;
}

const Formula *formula_multiply(Formulas *formulas, const Formula *a, const Formula *b) {
    return a && b ? gather(formulas, INTEGER_MUL, 1, a, b) : NULL;
}

static bool is_operation(const Formula *formula, IntegerOp op) {
    return formula && formula->expression.kind == IMAGE_OPERATION && formula->expression.op == op;
}

// Whether `a <= b` follows from the formulas' structure alone. It simplifies `max(a, min(a, b))` to `a`,
// which is the bound where the paths from a nested guard meet again.
static bool is_at_most(const Formula *a, const Formula *b, int depth) {
    const Formula *a_rest = a, *b_rest = b;
    if (literal_take(&a_rest, INTEGER_ADD, 0) <= literal_take(&b_rest, INTEGER_ADD, 0) &&
        (a_rest == b_rest || (!a_rest && formula_is_natural(b_rest))))
        return true;
    if (!depth) return false;
    if (is_operation(a, INTEGER_SMIN))
        return is_at_most(a->operands[0], b, depth - 1) || is_at_most(a->operands[1], b, depth - 1);
    return is_operation(b, INTEGER_SMAX) &&
           (is_at_most(a, b->operands[0], depth - 1) || is_at_most(a, b->operands[1], depth - 1));
}

static const Formula *extreme(Formulas *formulas, IntegerOp op, const Formula *a, const Formula *b) {
    enum { DEPTH = 6 };
    if (a == b || is_at_most(a, b, DEPTH)) return op == INTEGER_SMIN ? a : b;
    if (is_at_most(b, a, DEPTH)) return op == INTEGER_SMIN ? b : a;
    return operation(formulas, op, a, b, sign_combine(op, a, b));
}

const Formula *formula_min(Formulas *formulas, const Formula *a, const Formula *b) {
    return extreme(formulas, INTEGER_SMIN, a, b);
}

const Formula *formula_max(Formulas *formulas, const Formula *a, const Formula *b) {
    return extreme(formulas, INTEGER_SMAX, a, b);
}

// a <= b ? if_true : if_false
static const Formula *choose(Formulas *formulas, const Formula *a, const Formula *b, const Formula *if_true,
                             const Formula *if_false) {
    if (is_at_most(a, b, 0) || (a == formula_literal(formulas, 1) && sign_of(b) == SIGN_POSITIVE))
        return if_true;
    const Formula *condition = operation(formulas, INTEGER_SLE, a, b, SIGN_ANY);
    if (formula_is_literal(condition)) return if_false;
    return formula_make(formulas, (ImageExpression){IMAGE_SELECT, .bits = 64},
                        (const Formula *[]){condition, if_true, if_false},
                        sign_combine(INTEGER_SMIN, if_true, if_false));
}

const Formula *formula_provided(Formulas *formulas, const Formula *count, const Formula *a,
                                const Formula *b) {
    return choose(formulas, a, b, count, formula_literal(formulas, FORMULA_UNDECIDED));
}

const Formula *formula_count_below(Formulas *formulas, const Formula *factor, const Formula *limit) {
    const Formula *zero = formula_literal(formulas, 0), *one = formula_literal(formulas, 1);
    if (factor == one) return limit ? limit : zero;
    const Formula *raised =
        formula_add(formulas, limit, formula_add(formulas, factor, formula_literal(formulas, -1)));
    const Formula *quotient = operation(formulas, INTEGER_SDIV, raised, factor, SIGN_ANY);
    const Formula *flat =
        formula_provided(formulas, formula_provided(formulas, zero, limit, zero), zero, factor);
    return choose(formulas, one, factor, quotient, flat);
}

uint32_t formula_export(Formulas *formulas, Map *indices, const Formula *formula, Arena *arena,
                        ImageExpressions *list) {
    const uint32_t *known = map_find_pointer(indices, formula);
    if (known) return *known;
    // Index 0 means none.
    if (!list->count) vec_push(arena, list, (ImageExpression){IMAGE_LITERAL, .bits = 64});
    if (formula->depth >= IMAGE_MAX_GUARD_EXPRESSIONS) return 0;
    ImageExpression expression = formula->expression;
    for (int i = 0; i < expression_operand_count(&expression); i++)
        if (!(expression.operands[i] = formula_export(formulas, indices, formula->operands[i], arena, list)))
            return 0;
    uint32_t index = list->count;
    if (index == IMAGE_MAX_GUARD_EXPRESSIONS) return 0;
    vec_push(arena, list, expression);
    map_enter_pointer(formulas->arena, indices, formula)->value =
        arena_copy(formulas->arena, &index, sizeof index);
    return index;
}

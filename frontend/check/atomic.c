// Atomic operations and fences. What a GPU has no instruction for becomes a loop of compare-and-swap.
#include "frontend/check/checker.h"

static bool option_check(Checker *checker, const CallSite *site, uint32_t index, int first, int count,
                         const char *example, int *value) {
    if (index >= site->arguments.count) return true;
    const Expression *argument = convert_to_value(checker, site->arguments.items[index]);
    if (expression_is_constant(argument) && type_is_integer(argument->type) && argument->integer >= first &&
        argument->integer < first + count) {
        *value = (int)argument->integer - first;
        return true;
    }
    report_error(checker, argument->location, "argument %u of '%s' must be a constant such as %s", index + 1,
                 site->name, example);
    return false;
}

// Takes the order and the scope off the arguments, leaving `count`.
static bool options_check(Checker *checker, CallSite *site, uint32_t count, int order, IrDetail *detail) {
    int scope = IR_SCOPE_DEVICE;
    if (!option_check(checker, site, count, IR_RELAXED, IR_SEQ_CST + 1, "memory_order_relaxed", &order) ||
        !option_check(checker, site, count + 1, FIRST_SCOPE, IR_SCOPE_SYSTEM + 1, "memory_scope_device",
                      &scope))
        return false;
    detail->atomic.order = order;
    detail->atomic.scope = scope;
    site->arguments.count = count;
    return true;
}

Expression *intrinsic_fence(Checker *checker, CallSite *site, UNUSED int variant) {
    IrDetail detail = {0};
    if (!options_check(checker, site, 0, IR_SEQ_CST, &detail)) return &checker->error;
    return node_instruction(checker, IR_FENCE, BASIC(VOID), detail, site->arguments, site->location);
}

static bool op_takes(int op, const Type *type) {
    if (type_is_pair(type)) return op == IR_ATOMIC_ADD;
    if (!type_is_scalar(type) || type_size(type) == 1) return false;
    if (ir_atomic_wraps(op)) return type_is_integer(type) && type_size(type) == 4;
    if (ir_atomic_is_bitwise(op)) return type_is_integer(type);
    if (op == IR_ATOMIC_LOAD || op == IR_ATOMIC_STORE) return type_size(type) > 2;
    return type_is_arithmetic(type) || op == IR_ATOMIC_EXCHANGE || op == IR_ATOMIC_COMPARE;
}

static Expression *value_combine(Checker *checker, const CallSite *site, IrAtomicOp op, Expression *current,
                                 Expression *operand) {
    static const TokenKind operators[] = {[IR_ATOMIC_ADD] = TOKEN_PLUS,
                                          [IR_ATOMIC_AND] = TOKEN_AMPERSAND,
                                          [IR_ATOMIC_OR] = TOKEN_PIPE,
                                          [IR_ATOMIC_XOR] = TOKEN_CARET};
    if (op == IR_ATOMIC_EXCHANGE) return operand;
    if (!ir_atomic_is_min_max(op))
        return operator_apply(checker, operators[op], current, operand, site->location);
    CallSite pair = {.name = site->name, .location = site->location};
    vec_push(checker->arena, &pair.arguments, current);
    vec_push(checker->arena, &pair.arguments, operand);
    return intrinsic_extreme(checker, &pair, op == IR_ATOMIC_SMIN ? IR_SMIN : IR_SMAX);
}

static Expression *loop_make(Checker *checker, const CallSite *site, const Type *type, IrDetail detail) {
    Expression *operand = site->arguments.items[1], *saving = node_save(checker, &operand);
    Expression *combined =
        value_combine(checker, site, detail.atomic.op,
                      node_new(checker, EXPRESSION_CURRENT, type, site->location), operand);
    Expression *loop = node_pair(checker, EXPRESSION_ATOMIC_UPDATE, type, site->arguments.items[0],
                                 convert(checker, combined, type));
    loop->atomic = arena_copy(checker->arena, &detail, sizeof detail);
    return node_comma(checker, saving, loop);
}

static Expression *float16_add_make(Checker *checker, CallSite *site, const Type *type, IrDetail detail) {
    const Type *bits = type_is_pair(type) ? BASIC(UNSIGNED) : BASIC(UNSIGNED_SHORT);
    detail.atomic.op = type_float16_form(type) & FLOAT16_BFLOAT ? IR_ATOMIC_ADD_BFLOAT : IR_ATOMIC_ADD_HALF;
    site->arguments.items[1] = convert_bits(checker, site->arguments.items[1], bits);
    return convert_bits(
        checker, node_instruction(checker, IR_ATOMIC, bits, detail, site->arguments, site->location), type);
}

// The type that an atomic works on, or the error type. `&a[i]` is accessed at once, so it must be in bounds.
static const Type *target_check(Checker *checker, CallSite *site, int op) {
    Expression *address = site->arguments.items[0] = convert_to_value(checker, site->arguments.items[0]);
    if (expression_is_error(address)) return address->type;
    if (address->type->kind != TYPE_POINTER)
        return report_type_error(checker, address->location, "'%s' takes an address, such as &a[i], not '%s'",
                                 site->name, NAME_OF(address->type));
    const Type *type = address->type->base;
    if (!op_takes(op, type) || (op != IR_ATOMIC_LOAD && type->qualifiers & QUALIFIER_CONST))
        return report_type_error(checker, address->location, "'%s' cannot work on '%s'", site->name,
                                 NAME_OF(type));
    address->flags &= ~MAY_BE_END;
    return type_unqualified(checker->arena, type);
}

Expression *intrinsic_atomic(Checker *checker, CallSite *site, int op) {
    uint32_t count = op == IR_ATOMIC_LOAD ? 1 : op == IR_ATOMIC_COMPARE ? 3 : 2;
    IrDetail detail = {.atomic.op = op == ATOMIC_SUBTRACT ? IR_ATOMIC_ADD : op};
    const Type *type = target_check(checker, site, op);
    if (type_is_error(type) || !options_check(checker, site, count, IR_RELAXED, &detail))
        return &checker->error;
    Expression **arguments = site->arguments.items;
    for (uint32_t i = 1; i < count; i++)
        if (!call_convert(checker, site, i, type)) return &checker->error;
    if (op == ATOMIC_SUBTRACT) { // an integer is negated as unsigned, since atomics wrap
        const Type *wrapping = type_is_integer(type) ? BASIC(UNSIGNED_LONG) : type;
        arguments[1] =
            convert(checker, operator_negate(checker, convert(checker, arguments[1], wrapping)), type);
    }
    if (detail.atomic.op == IR_ATOMIC_ADD && type_has_float16_form(type))
        return float16_add_make(checker, site, type, detail);
    bool is_extreme = op == IR_ATOMIC_SMIN || op == IR_ATOMIC_SMAX;
    if ((type_size(type) == 2 && op != IR_ATOMIC_COMPARE) || (is_extreme && type_is_float(type)))
        return loop_make(checker, site, type, detail);
    if (is_extreme && !type_is_signed(type))
        detail.atomic.op = op == IR_ATOMIC_SMIN ? IR_ATOMIC_UMIN : IR_ATOMIC_UMAX;
    const Type *word = type->kind == TYPE_POINTER ? BASIC(UNSIGNED_LONG) : type;
    for (uint32_t i = 1; i < count; i++) arguments[i] = convert(checker, arguments[i], word);
    if (op == IR_ATOMIC_STORE)
        return node_instruction(checker, IR_ATOMIC, BASIC(VOID), detail, site->arguments, site->location);
    return convert(checker,
                   node_instruction(checker, IR_ATOMIC, word, detail, site->arguments, site->location), type);
}

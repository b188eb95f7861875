// Arithmetic, comparison and assignment (C11 6.5.3 to 6.5.17).
#include "frontend/lexer/operator.h"
#include "frontend/check/cxx.h"

// The IR's integer operations have the numbers of IntegerOp.
static IrOp operator_op(const Operator *row, const Type *type) {
    static const IrOp for_float[INTEGER_OP_COUNT] = {
        [IR_ADD] = IR_FADD, [IR_SUB] = IR_FSUB, [IR_MUL] = IR_FMUL, [IR_SDIV] = IR_FDIV,
        [IR_EQ] = IR_FEQ,   [IR_NE] = IR_FNE,   [IR_SLT] = IR_FLT,  [IR_SLE] = IR_FLE};
    if (type_is_float(type) || type_is_pair(type)) return for_float[row->for_signed];
    return (IrOp)(type_is_signed(type) ? row->for_signed : row->for_unsigned);
}

// As in GCC and Clang, a compound assignment reads its variable after it has evaluated its right side.
static Expression *operation_make(Checker *checker, const Operator *row, const Type *type, Expression *left,
                                  Expression *right) {
    IrOp op = operator_op(row, type);
    bool is_reversed = row->class == COMPARES_REVERSED, is_update = left->kind == EXPRESSION_CURRENT;
    left = convert(checker, left, type);
    right = convert(checker, right, type);
    Expression *node = node_binary(checker, op, row->class >= COMPARES ? BASIC(BOOL) : left->type,
                                   is_reversed ? right : left, is_reversed ? left : right);
    node->location = left->location;
    if (is_reversed || is_update) node->flags |= RIGHT_IS_FIRST;
    return row->class >= COMPARES ? truth_result(checker, node) : convert(checker, node, type);
}

// A wide count is capped before it is narrowed, so that it still shifts every bit out.
static Expression *shift_make(Checker *checker, const Operator *row, Expression *left, Expression *count) {
    const Type *type = type_promoted(left->type);
    if (type_size(count->type) > type_size(type))
        count = node_binary(checker, IR_UMIN, count->type, count,
                            constant_integer(checker, count->type, 64, count->location));
    return operation_make(checker, row, type, left, count);
}

static Expression *pointer_move(Checker *checker, Expression *pointer, Expression *count, bool is_back,
                                Location location) {
    count = convert(checker, count, BASIC(LONG));
    Expression *element =
        element_make(checker, pointer, is_back ? operator_negate(checker, count) : count, location);
    return expression_is_error(element) ? element : node_address(checker, element, pointer->type);
}

static Expression *pointers_subtract(Checker *checker, Expression *left, Expression *right,
                                     Location location) {
    const Type *element = left->type->base;
    if (!type_matches(element, right->type->base) ||
        (!type_complete(checker, element, location) && element->kind != TYPE_VOID))
        return NULL;
    Relocation first, second;
    Expression *bytes =
        constant_address(left, &first) && constant_address(right, &second) && first.target == second.target
            ? constant_integer(checker, BASIC(LONG),
                               (int64_t)((uint64_t)first.addend - (uint64_t)second.addend), location)
            : node_binary(checker, IR_SUB, BASIC(LONG), convert(checker, left, BASIC(LONG)),
                          convert(checker, right, BASIC(LONG)));
    uint64_t size = element->is_variable ? 0 : type_size(element);
    if (size && !(size & (size - 1))) // the division is exact
        return node_binary(checker, IR_ASHR, BASIC(LONG), bytes,
                           constant_integer(checker, BASIC(LONG), __builtin_ctzll(size), location));
    return node_binary(checker, IR_SDIV, BASIC(LONG), bytes,
                       convert(checker, node_size(checker, element, location), BASIC(LONG)));
}

static Expression *pointers_compare(Checker *checker, const Operator *row, Expression *left,
                                    Expression *right, Location location) {
    const Type *a = left->type, *b = right->type;
    if (a->kind != b->kind && !is_null_constant(a->kind == TYPE_POINTER ? right : left)) return NULL;
    if (a->kind == b->kind && class_derivation(checker, a->base, b->base).distance)
        left = pointer_shift(checker, left, (int64_t)class_derivation(checker, a->base, b->base).offset, b);
    else if (a->kind == b->kind && class_derivation(checker, b->base, a->base).distance)
        right = pointer_shift(checker, right, (int64_t)class_derivation(checker, b->base, a->base).offset, a);
    else if (a->kind == b->kind && a->base->kind != TYPE_VOID && b->base->kind != TYPE_VOID &&
             !type_matches(a->base, b->base))
        report_warning(checker, WARNING_POINTER_TYPES, location, "this compares '%s' with '%s'", NAME_OF(a),
                       NAME_OF(b));
    return operation_make(checker, row, a->kind == TYPE_POINTER ? a : b, left, right);
}

static Expression *pointer_apply(Checker *checker, TokenKind kind, Expression *left, Expression *right,
                                 Location location) {
    if (binary_operators[kind].class >= COMPARES)
        return pointers_compare(checker, &binary_operators[kind], left, right, location);
    if (kind != TOKEN_PLUS && kind != TOKEN_MINUS) return NULL;
    if (type_is_integer(right->type))
        return pointer_move(checker, left, right, kind == TOKEN_MINUS, location);
    if (kind == TOKEN_PLUS)
        return type_is_integer(left->type) ? pointer_move(checker, right, left, false, location) : NULL;
    return left->type->kind == right->type->kind ? pointers_subtract(checker, left, right, location) : NULL;
}

static void promotion_warn(Checker *checker, const Expression *variable, const Expression *constant) {
    if (variable->type->kind == TYPE_FLOAT && !expression_is_constant(variable) &&
        constant->type->kind == TYPE_DOUBLE && expression_is_constant(constant))
        report_warning(checker, WARNING_DOUBLE_PROMOTION, constant->location,
                       "this double constant makes float arithmetic run in double, which is slow on most "
                       "GPUs; end it in f");
}

// In a template, the same text may serve signed types too.
static void sign_warn(Checker *checker, const Expression *variable, const Expression *zero, bool result,
                      Location location) {
    const Function *function = checker->context.function;
    if (!type_is_integer(variable->type) || type_is_signed(type_promoted(variable->type)) ||
        expression_is_constant(variable))
        return;
    if (type_is_integer(zero->type) && is_null_constant(zero) &&
        !(function && (function->arguments.types.count || function->origin.is_instance)))
        report_warning(checker, WARNING_UNSIGNED_COMPARE, location,
                       "this is %s true: '%s' is never below zero; convert it to int or long first",
                       result ? "always" : "never", NAME_OF(variable->type));
}

static Expression *numbers_apply(Checker *checker, TokenKind kind, Expression *left, Expression *right,
                                 Location location) {
    const Operator *row = &binary_operators[kind];
    bool needs_integers = row->class == TAKES_INTEGERS || row->class == SHIFTS;
    if (needs_integers && (type_is_float(left->type) || type_is_float(right->type))) return NULL;
    if (row->class == SHIFTS) return shift_make(checker, row, left, right);
    if (row->class == TAKES_NUMBERS) {
        promotion_warn(checker, left, right);
        promotion_warn(checker, right, left);
    }
    if (kind == TOKEN_LESS || kind == TOKEN_GREATER_EQUAL)
        sign_warn(checker, left, right, kind != TOKEN_LESS, location);
    if (kind == TOKEN_GREATER || kind == TOKEN_LESS_EQUAL)
        sign_warn(checker, right, left, kind != TOKEN_GREATER, location);
    return operation_make(checker, row, type_common(left->type, right->type), left, right);
}

static Expression *pairs_apply(Checker *checker, TokenKind kind, Expression *left, Expression *right,
                               Location location) {
    const Operator *row = &binary_operators[kind];
    if (row->class >= COMPARES && checker->cuda) return pair_compare(checker, kind, left, right, location);
    return row->class == TAKES_NUMBERS
               ? node_binary(checker, operator_op(row, left->type), left->type, left, right)
               : NULL;
}

Expression *operator_apply(Checker *checker, TokenKind kind, Expression *left, Expression *right,
                           Location location) {
    if (expression_is_error(left) || expression_is_error(right)) return &checker->error;
    Expression *result = NULL;
    bool is_scoped = type_is_scoped(left->type) || type_is_scoped(right->type);
    if (is_scoped && (binary_operators[kind].class < COMPARES || !type_matches(left->type, right->type)))
        return report_error(checker, location, "'%s' cannot take '%s' and '%s'; an enum class needs a cast",
                            token_kind_text(kind), NAME_OF(left->type), NAME_OF(right->type));
    if (type_is_arithmetic(left->type) && type_is_arithmetic(right->type))
        result = numbers_apply(checker, kind, left, right, location);
    else if (type_is_scalar(left->type) && type_is_scalar(right->type))
        result = pointer_apply(checker, kind, left, right, location);
    else if (type_is_pair(left->type) && type_matches(left->type, right->type))
        result = pairs_apply(checker, kind, left, right, location);
    if (result) return result;
    const char *advice =
        left->type->kind == TYPE_RECORD || right->type->kind == TYPE_RECORD
            ? (checker->cuda ? "; no __device__ operator is declared for them" : "; apply it to each member")
        : kind == TOKEN_PERCENT && type_is_arithmetic(left->type) ? "; use fmod"
                                                                  : "";
    return report_error(checker, location, "'%s' cannot take '%s' and '%s'%s", token_kind_text(kind),
                        NAME_OF(left->type), NAME_OF(right->type), advice);
}

Expression *operator_negate(Checker *checker, Expression *value) {
    const Type *type = value->type;
    if (!type_is_float(type) && !type_is_pair(type))
        return node_binary(checker, IR_SUB, type, constant_integer(checker, type, 0, value->location), value);
    if (expression_is_constant(value)) return constant_real(checker, type, -value->real, value->location);
    return node_pair(checker, EXPRESSION_NEGATE, type, value, NULL);
}

// In C++ a comma gives an lvalue if its right side is one.
static Expression *sequence_make(Checker *checker, Expression *first, Expression *second) {
    if (expression_is_error(first) || expression_is_error(second)) return &checker->error;
    if (checker->cuda && second->flags & IS_LVALUE && !type_is_scalar(second->type) &&
        second->type->kind != TYPE_VOID)
        return node_place_after(checker, first, second);
    Expression *sequence =
        node_comma(checker, first, (checker->cuda ? operand_load : convert_to_value)(checker, second));
    sequence->flags = sequence->right->flags & STANDS_FOR_PLACE;
    return sequence;
}

static Expression *assignment_check(Checker *checker, const Token *token, Expression *place,
                                    Expression *source, bool gives_old) {
    TokenKind kind = binary_operators[token->kind].assigns;
    place = expression_as_place(checker, place);
    if (kind) usage_read(checker, place, true);
    usage_check_bounds(checker, place);
    if (!place_check_writable(checker, place, token->location)) return &checker->error;
    const Type *type = type_unqualified(checker->arena, place->type);
    if (kind && type_is_pair(type))
        return pair_update(checker, kind, place, convert_to_value(checker, source), gives_old,
                           token->location);
    if (kind) source = convert_to_value(checker, source);
    // C++17 evaluates the right side first. A number's update finds its place only as it reads it.
    bool is_saved = kind && checker->cuda && type->kind == TYPE_POINTER && !expression_is_constant(source) &&
                    place->kind != EXPRESSION_VARIABLE;
    Expression *saving = is_saved ? node_save(checker, &source) : NULL;
    if (kind)
        source = operator_apply(checker, kind, node_new(checker, EXPRESSION_CURRENT, type, place->location),
                                source, token->location);
    source = convert_to_assign(checker, source, type, "the left side");
    usage_write(place);
    if (expression_is_error(source)) return source;
    Expression *assignment =
        node_pair(checker, kind ? EXPRESSION_UPDATE : EXPRESSION_ASSIGN, type, place, source);
    if (checker->cuda) assignment->flags = RIGHT_IS_FIRST | (gives_old ? 0 : STANDS_FOR_PLACE);
    if (gives_old) assignment->flags |= GIVES_OLD;
    return saving ? sequence_make(checker, saving, assignment) : assignment;
}

static Expression *step_make(Checker *checker, const Type *type, Location location) {
    return type_is_pair(type) ? pair_of_ones(checker, type_unqualified(checker->arena, type), location)
                              : constant_integer(checker, BASIC(INT), 1, location);
}

static Expression *sign_check(Checker *checker, const Token *token, Expression *value) {
    if (expression_is_error(value)) return value;
    if (token->kind != TOKEN_TILDE && type_is_pair(value->type))
        return token->kind == TOKEN_MINUS ? operator_negate(checker, value) : value;
    if (checker->cuda && token->kind == TOKEN_PLUS && value->type->kind == TYPE_POINTER) return value;
    if (!(token->kind == TOKEN_TILDE ? type_is_integer : type_is_arithmetic)(value->type) ||
        type_is_scoped(value->type))
        return report_error(checker, token->location, "'%s' cannot take '%s'", token_text(token),
                            NAME_OF(value->type));
    value = convert(checker, value, type_promoted(value->type));
    if (token->kind == TOKEN_TILDE)
        return node_binary(checker, IR_XOR, value->type, value,
                           constant_integer(checker, value->type, -1, token->location));
    return token->kind == TOKEN_MINUS ? operator_negate(checker, value) : value;
}

// `S::x`, with no parentheses.
static bool names_member(Checker *checker, const SyntaxExpression *syntax) {
    const SyntaxPath *path = syntax->kind == SYNTAX_NAME ? syntax->path : NULL;
    if (!path || !path->qualifier || syntax->first != path->range.first) return false;
    Problem *outer = trial_begin(checker, &(Problem){0});
    const Symbol *symbol = path_require(checker, syntax->token, path, WANT_ANY, "name").symbol;
    trial_end(checker, outer);
    return symbol && symbol->kind == SYMBOL_FIELD;
}

Expression *unary_check(Checker *checker, const SyntaxExpression *syntax) {
    const Token *token = syntax->token;
    if (token->kind == TOKEN_AMPERSAND && names_member(checker, syntax->left))
        return report_error(checker, token->location, "pointers to members are not supported");
    Expression *operand = expression_check(checker, syntax->left);
    Expression *marker = syntax->kind == SYNTAX_POSTFIX && checker->cuda
                             ? constant_integer(checker, BASIC(INT), 0, token->location)
                             : NULL;
    Expression *call = call_operator(checker, token, &operand, &marker);
    if (call) return call;
    switch (token->kind) {
    case TOKEN_AMPERSAND: return address_check(checker, operand, token->location);
    case TOKEN_STAR: return dereference_check(checker, operand, token->location);
    case TOKEN_BANG:
        operand = convert_to_condition(checker, operand);
        if (expression_is_error(operand)) return operand;
        return truth_result(checker,
                            node_binary(checker, IR_XOR, BASIC(BOOL), operand,
                                        constant_integer(checker, BASIC(BOOL), true, token->location)));
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT:
        return assignment_check(checker, token, operand, step_make(checker, operand->type, token->location),
                                syntax->kind == SYNTAX_POSTFIX);
    default: return sign_check(checker, token, convert_to_value(checker, operand));
    }
}

Expression *binary_check(Checker *checker, const SyntaxExpression *syntax) {
    const Token *token = syntax->token;
    if (token->kind == TOKEN_AND || token->kind == TOKEN_OR) return logical_check(checker, syntax);
    Expression *left = expression_check(checker, syntax->left);
    if (token->kind == TOKEN_COMMA && (left->type->kind != TYPE_RECORD || !checker->cuda)) {
        left = effect_make(checker, left);
        return sequence_make(checker, left, expression_check(checker, syntax->right));
    }
    Expression *right = expression_check(checker, syntax->right),
               *call = call_operator(checker, token, &left, &right);
    if (call) return call;
    if (token->kind == TOKEN_COMMA) return sequence_make(checker, effect_make(checker, left), right);
    if (binary_operators[token->kind].class) {
        left = convert_to_value(checker, left);
        return operator_apply(checker, token->kind, left, convert_to_value(checker, right), token->location);
    }
    if (token->kind == TOKEN_TYPES_COMPATIBLE)
        return constant_integer(checker, BASIC(INT), type_matches(left->type, right->type), token->location);
    return assignment_check(checker, token, left, right, false);
}

// The expression of an #if (C11 6.10.1), by precedence climbing over 64-bit values.
#include "frontend/lexer/literal.h"
#include "frontend/lexer/operator.h"
#include "frontend/preprocessor/state.h"

#include <string.h>

typedef struct Value {
    uint64_t bits;
    bool is_unsigned;
} Value;

typedef struct Evaluator {
    Preprocessor *pp;
    Location directive;
    Token token;
    uint32_t depth, unevaluated;
    bool failed;
} Evaluator;

static Value failure(Evaluator *evaluator, const char *problem) {
    Location location = evaluator->token.kind == TOKEN_END ? evaluator->directive : evaluator->token.location;
    if (!evaluator->failed && problem && !evaluator->pp->stopped)
        diagnostic_error(evaluator->pp->diagnostics, location, "%s in this condition", problem);
    evaluator->failed = true;
    evaluator->token.kind = TOKEN_END;
    return (Value){0};
}

static void advance(Evaluator *evaluator) {
    if (!evaluator->failed) evaluator->token = token_next(evaluator->pp);
}

static void expect(Evaluator *evaluator, TokenKind kind) {
    if (evaluator->token.kind != kind)
        failure(evaluator, arena_format(evaluator->pp->arena, "expected '%s'", token_kind_text(kind)));
    advance(evaluator);
}

static Value truth(bool holds) { return (Value){holds, false}; }

static Value defined_evaluate(Evaluator *evaluator) {
    evaluator->token = token_next_raw(evaluator->pp);
    bool parenthesized = evaluator->token.kind == TOKEN_LEFT_PAREN;
    if (parenthesized) evaluator->token = token_next_raw(evaluator->pp);
    if (evaluator->token.kind != TOKEN_IDENTIFIER)
        return failure(evaluator, "'defined' needs a macro's name");
    bool defined = macro_is_defined(evaluator->pp, evaluator->token.name);
    if (!evaluator->unevaluated) taint_name_tested(evaluator->pp, &evaluator->token, defined);
    advance(evaluator);
    if (parenthesized) expect(evaluator, TOKEN_RIGHT_PAREN);
    return truth(defined);
}

static Value has_include_evaluate(Evaluator *evaluator) {
    advance(evaluator);
    if (evaluator->token.kind != TOKEN_LEFT_PAREN) return failure(evaluator, "expected '('");
    const char *name = header_name_read(evaluator->pp, evaluator->token.location);
    if (!name) return failure(evaluator, NULL);
    bool exists = header_find(evaluator->pp, name, false, evaluator->token.location).contents;
    advance(evaluator);
    expect(evaluator, TOKEN_RIGHT_PAREN);
    return truth(exists);
}

static Value identifier_evaluate(Evaluator *evaluator) {
    Token token = evaluator->token;
    if (token.name == evaluator->pp->defined) return defined_evaluate(evaluator);
    if (token.name->macro && token.name->macro->kind == MACRO_HAS_INCLUDE)
        return has_include_evaluate(evaluator);
    advance(evaluator);
    if (evaluator->token.kind == TOKEN_LEFT_PAREN)
        return failure(evaluator, arena_format(evaluator->pp->arena, "'%s' is not a function-like macro",
                                               token.name->text));
    bool is_true = token_is_word(&token, "true");
    if (!evaluator->unevaluated)
        taint_name_tested(evaluator->pp, &token, is_true || token_is_word(&token, "false"));
    return truth(is_true);
}

static Value literal_evaluate(Evaluator *evaluator) {
    Literal literal;
    const Token *token = &evaluator->token;
    if (!literal_decode(evaluator->pp->diagnostics, token, &literal)) return failure(evaluator, NULL);
    if (literal.type >= LITERAL_FLOAT) return failure(evaluator, "a floating constant is not allowed");
    // Every type is 64 bits wide here, so 0xFFFFFFFF is signed.
    bool is_unsigned =
        strpbrk(token->name->text, "uU") && (token->kind == TOKEN_NUMBER || literal.type != LITERAL_INT);
    is_unsigned |= token->kind == TOKEN_NUMBER && literal.integer > INT64_MAX;
    advance(evaluator);
    return (Value){literal.integer, is_unsigned};
}

enum { COMMA_PRECEDENCE = 1, CONDITIONAL_PRECEDENCE, UNARY_PRECEDENCE = 13 };

static const uint8_t precedences[TOKEN_KIND_COUNT] = {
    [TOKEN_COMMA] = COMMA_PRECEDENCE,
    [TOKEN_QUESTION] = CONDITIONAL_PRECEDENCE,
    [TOKEN_OR] = 3,
    [TOKEN_AND] = 4,
    [TOKEN_PIPE] = 5,
    [TOKEN_CARET] = 6,
    [TOKEN_AMPERSAND] = 7,
    [TOKEN_EQUAL] = 8,
    [TOKEN_NOT_EQUAL] = 8,
    [TOKEN_LESS] = 9,
    [TOKEN_GREATER] = 9,
    [TOKEN_LESS_EQUAL] = 9,
    [TOKEN_GREATER_EQUAL] = 9,
    [TOKEN_SHIFT_LEFT] = 10,
    [TOKEN_SHIFT_RIGHT] = 10,
    [TOKEN_PLUS] = 11,
    [TOKEN_MINUS] = 11,
    [TOKEN_STAR] = 12,
    [TOKEN_SLASH] = 12,
    [TOKEN_PERCENT] = 12,
};

static Value expression_evaluate(Evaluator *evaluator, int least_precedence, bool evaluated);

static Value unary_evaluate(Evaluator *evaluator) {
    TokenKind kind = evaluator->token.kind;
    if (kind == TOKEN_IDENTIFIER) return identifier_evaluate(evaluator);
    if (kind == TOKEN_NUMBER || kind == TOKEN_CHARACTER) return literal_evaluate(evaluator);
    if (kind != TOKEN_LEFT_PAREN && kind != TOKEN_PLUS && kind != TOKEN_MINUS && kind != TOKEN_TILDE &&
        kind != TOKEN_BANG)
        return failure(evaluator, "expected a value");
    advance(evaluator);
    Value value =
        expression_evaluate(evaluator, kind == TOKEN_LEFT_PAREN ? COMMA_PRECEDENCE : UNARY_PRECEDENCE, true);
    if (kind == TOKEN_LEFT_PAREN) expect(evaluator, TOKEN_RIGHT_PAREN);
    if (kind == TOKEN_MINUS) value.bits = -value.bits;
    if (kind == TOKEN_TILDE) value.bits = ~value.bits;
    return kind == TOKEN_BANG ? truth(!value.bits) : value;
}

static Value binary_apply(Evaluator *evaluator, TokenKind kind, Value left, Value right) {
    if (kind == TOKEN_COMMA) return right;
    if (kind == TOKEN_OR) return truth(left.bits || right.bits);
    if (kind == TOKEN_AND) return truth(left.bits && right.bits);
    if ((kind == TOKEN_SLASH || kind == TOKEN_PERCENT) && !right.bits && !evaluator->unevaluated)
        return failure(evaluator, "division by zero");
    const Operator *row = &binary_operators[kind];
    if (row->class == SHIFTS && !right.is_unsigned && (int64_t)right.bits < 0) { // GCC shifts the other way
        row = &binary_operators[kind == TOKEN_SHIFT_LEFT ? TOKEN_SHIFT_RIGHT : TOKEN_SHIFT_LEFT];
        right.bits = -right.bits;
    }
    bool is_unsigned = left.is_unsigned || (right.is_unsigned && row->class != SHIFTS);
    bool swaps = row->class == COMPARES_REVERSED;
    int64_t result =
        integer_evaluate(is_unsigned ? row->for_unsigned : row->for_signed, 64, 64,
                         (int64_t)(swaps ? right : left).bits, (int64_t)(swaps ? left : right).bits);
    return (Value){(uint64_t)result, is_unsigned && row->class < COMPARES};
}

static Value conditional_evaluate(Evaluator *evaluator, bool holds) {
    Value yes = expression_evaluate(evaluator, COMMA_PRECEDENCE, holds);
    expect(evaluator, TOKEN_COLON);
    Value no = expression_evaluate(evaluator, CONDITIONAL_PRECEDENCE, !holds);
    return (Value){holds ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
}

static Value expression_evaluate(Evaluator *evaluator, int least_precedence, bool evaluated) {
    if (evaluator->depth > LIMIT_CONDITION_DEPTH) {
        preprocessor_stop(evaluator->pp, evaluator->directive, "%s", OVER_LIMIT(CONDITION_DEPTH));
        return failure(evaluator, NULL);
    }
    evaluator->depth++;
    evaluator->unevaluated += !evaluated;
    Value left = unary_evaluate(evaluator);
    for (TokenKind kind; precedences[kind = evaluator->token.kind] >= least_precedence;) {
        advance(evaluator);
        bool needed = kind == TOKEN_AND ? left.bits != 0 : kind != TOKEN_OR || !left.bits;
        left = kind == TOKEN_QUESTION
                   ? conditional_evaluate(evaluator, left.bits)
                   : binary_apply(evaluator, kind, left,
                                  expression_evaluate(evaluator, precedences[kind] + 1, needed));
    }
    evaluator->unevaluated -= !evaluated;
    evaluator->depth--;
    return left;
}

bool condition_evaluate(Preprocessor *pp, Location location) {
    Evaluator evaluator = {pp, location, .token = token_next(pp)};
    Value value = expression_evaluate(&evaluator, COMMA_PRECEDENCE, true);
    if (evaluator.token.kind != TOKEN_END) failure(&evaluator, "expected an operator");
    return value.bits && !evaluator.failed;
}

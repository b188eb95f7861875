// Overloaded operators, and the built-in ones that compete with them (C++17 [over.match.oper]).
#include "frontend/check/cxx.h"
#include "frontend/lexer/operator.h"

// CUDA's 16-bit floats are classes.
static bool may_overload(const Expression *operand) {
    return operand->type->kind == TYPE_RECORD || type_is_enum(operand->type) ||
           type_is_float16(operand->type);
}

static bool is_assignment(TokenKind kind) { return kind == TOKEN_ASSIGN || binary_operators[kind].assigns; }

static Lookup operators_find(Checker *checker, TokenKind kind, const CallSite *site) {
    Name *name = name_of_operator(checker->names, kind);
    const Type *type = site->object->type;
    Lookup found = {0};
    if (kind != TOKEN_ASSIGN && kind != TOKEN_LEFT_BRACKET && kind != TOKEN_ARROW) {
        found = lookup_name(checker, name, WANT_OPERATOR);
        lookup_by_arguments(checker, &found, name, site);
    }
    if (type->kind != TYPE_RECORD || !type_complete(checker, type, site->location)) return found;
    if (kind == TOKEN_ASSIGN && !type->tag->has_assignments && !host_member_is_seen(checker, type->tag, name))
        return found; // the implicit one hides a base's
    Symbols members = lookup_member(checker, type->tag->scope, name, WANT_ANY).functions;
    vec_each (member, &members) vec_push(checker->arena, &found.functions, found.symbol = *member);
    return found;
}

// What the built-in operator would rather have an object give. `other` may be NULL.
static const Type *operand_preferred(TokenKind kind, const Expression *other) {
    const Operator *row =
        &binary_operators[binary_operators[kind].assigns ? binary_operators[kind].assigns : kind];
    bool takes_integers = row->class == SHIFTS || row->class == TAKES_INTEGERS || kind == TOKEN_TILDE ||
                          (other && other->type->base && row->class < COMPARES);
    return takes_integers ? BASIC(INT) : other ? other->type : NULL;
}

// How the built-in operator would take one operand.
static Conversion operand_rank(Checker *checker, TokenKind kind, const Expression *operand,
                               const Expression *other) {
    const Type *type = operand->type;
    bool is_alike = other && type_matches(type, other->type),
         compares = binary_operators[kind].class >= COMPARES;
    if (type_is_pair(type) && (is_alike || !other)) return (Conversion){.rank = RANK_EXACT};
    if (type->kind == TYPE_RECORD) {
        const Function *function =
            user_conversion_to_scalar(checker, operand, operand_preferred(kind, other));
        return (Conversion){function ? RANK_USER : RANK_NONE, .user = function};
    }
    if (!type_is_enum(type) || (is_alike && compares)) return (Conversion){.rank = RANK_EXACT};
    return (Conversion){.rank = type_is_scoped(type) ? RANK_NONE : RANK_PROMOTION};
}

// An operator that is no member takes only operands of which one is its own class or enum already, or else an
// object.
static void enums_filter(Checker *checker, Symbols *functions, const CallSite *site) {
    const Expression *operands[] = {site->object,
                                    site->arguments.count ? site->arguments.items[0] : site->object};
    if (operands[0]->type->kind == TYPE_RECORD || operands[1]->type->kind == TYPE_RECORD ||
        type_is_float16(operands[0]->type) || type_is_float16(operands[1]->type))
        return;
    Symbols kept = {0};
    vec_each (symbol, functions) {
        bool takes = (*symbol)->problem || (*symbol)->function->is_template;
        for (uint32_t i = 0;
             !takes && i < COUNT_OF(operands) && i < (*symbol)->type->signature->parameters.count; i++) {
            const Type *type = type_referred((*symbol)->type->signature->parameters.items[i].symbol->type);
            takes = type_is_enum(type) && type_matches(type, operands[i]->type);
        }
        if (takes) vec_push(checker->arena, &kept, *symbol);
    }
    *functions = kept;
}

// The operands of an assignment are evaluated from the right.
static Expression *chosen_call(Checker *checker, TokenKind kind, Choice choice, CallSite *site) {
    Expression *result = call_make(checker, choice.symbol, choice.function, site);
    Expression *call = result->kind == EXPRESSION_DEREFERENCE ? result->left : result;
    if (call->kind == EXPRESSION_CALL && call->arguments.count == 2 && is_assignment(kind))
        call->flags |= RIGHT_IS_FIRST;
    return result;
}

static Expression *built_in_prepare(Checker *checker, TokenKind kind, Expression **left, Expression **right) {
    if (kind == TOKEN_ASSIGN) {
        const Tag *tag = (*left)->type->kind == TYPE_RECORD ? (*left)->type->tag : NULL;
        return tag && (tag->has_custom_copy || tag->has_custom_assignment ||
                       (tag->has_functions && !expression_is_lvalue(*left)))
                   ? object_assign(checker, *left, *right)
                   : NULL;
    }
    bool takes_objects = kind == TOKEN_COMMA || kind == TOKEN_ARROW || kind == TOKEN_BANG ||
                         kind == TOKEN_AND || kind == TOKEN_OR || (kind == TOKEN_AMPERSAND && !*right);
    if (takes_objects) return NULL;
    *left = object_to_scalar(checker, *left, operand_preferred(kind, *right));
    if (*right) *right = object_to_scalar(checker, *right, operand_preferred(kind, *left));
    return NULL;
}

Expression *call_operator(Checker *checker, const Token *token, Expression **left, Expression **right) {
    if (!checker->cuda || (!may_overload(*left) && !(*right && may_overload(*right)))) return NULL;
    if (expression_is_error(*left) || (*right && expression_is_error(*right))) return &checker->error;
    TokenKind kind = token->kind;
    CallSite site = {.name = name_of_operator(checker->names, kind)->text,
                     token->location,
                     .object = *left,
                     .object_is_operand = true};
    if (*right) vec_push(checker->arena, &site.arguments, *right);
    Lookup found = operators_find(checker, kind, &site);
    enums_filter(checker, &found.functions, &site);
    if (!found.functions.count) return built_in_prepare(checker, kind, left, right);
    Conversion built_in[2] = {operand_rank(checker, kind, *left, *right)};
    if (*right) built_in[1] = operand_rank(checker, kind, *right, *left);
    bool has_built_in =
        built_in[0].rank != RANK_NONE && built_in[1].rank != RANK_NONE && kind != TOKEN_ASSIGN;
    Choice choice = overload_choose(checker, &found.functions, &site, ALLOW_IMPLICIT, true,
                                    has_built_in ? built_in : NULL);
    // One that has an error may have been the best, unless the operands are numbers.
    bool has_object = (*left)->type->kind == TYPE_RECORD || (*right && (*right)->type->kind == TYPE_RECORD);
    if (has_object && !lookup_check(checker, &found, token)) return &checker->error;
    if (choice.symbol) return chosen_call(checker, kind, choice, &site);
    if (has_object && !has_built_in && kind != TOKEN_COMMA && kind != TOKEN_AMPERSAND &&
        overload_report_hard(checker, &found.functions, token->location))
        return &checker->error;
    if (!choice.is_ambiguous && (has_built_in || (kind != TOKEN_ASSIGN && kind != TOKEN_LEFT_BRACKET)))
        return built_in_prepare(checker, kind, left, right);
    overload_report(checker, &found.functions, &site, choice.is_ambiguous);
    return &checker->error;
}

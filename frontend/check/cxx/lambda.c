// Lambdas (C++17 [expr.prim.lambda]). Each is an object of a class of its own, whose members are its captures
// and whose operator() is checked like any member function. So the captures must be known first: a default
// takes every local variable that the body names.
#include "frontend/check/cxx.h"

typedef struct Closure {
    Layout layout;
    Expressions values; // one for each member
} Closure;

static bool is_captured(Checker *checker, const Closure *closure, const Name *name) {
    return scope_member(checker, closure->layout.tag->scope, name, SPACE_ORDINARY);
}

static void capture_add(Checker *checker, Closure *closure, Name *name, Expression *source,
                        bool by_reference) {
    if (expression_is_error(source)) {
        vec_push(checker->arena, &closure->values, source);
        return;
    }
    by_reference |= source->type->is_variable || source->type->kind == TYPE_FUNCTION;
    const Type *type = by_reference ? type_reference(checker->arena, source->type) : source->type;
    if (!type_complete(checker, type, source->location))
        type = report_type_error(checker, source->location, "the incomplete type '%s' cannot be captured",
                                 NAME_OF(type));
    bool is_copied = type->kind == TYPE_ARRAY || (type->kind == TYPE_RECORD && type->tag->has_custom_copy &&
                                                  expression_is_lvalue(source));
    Expression *value = is_copied ? object_copy(checker, source, type, true)
                                  : convert_to_assign(checker, source, type, "the capture");
    usage_forget_read(source);
    layout_add(checker, &closure->layout, (Member){name, .type = type}, NULL, source->location);
    vec_push(checker->arena, &closure->values, value);
}

// The elements are members under names that no source can spell, and the closure has a pack of those.
static void pack_capture(Checker *checker, Closure *closure, const Lookup *found, const Token *name,
                         bool by_reference) {
    Scope *scope = closure->layout.tag->scope;
    Symbol *pack = pack_new(checker, name);
    vec_each (element, &found->symbol->elements) {
        const char *text = arena_format(checker->arena, "%s#%u", name->name->text, closure->values.count);
        capture_add(checker, closure, checker_word(checker, text),
                    lookup_use(checker, &(Lookup){*element, .scope = found->scope}, name, NULL),
                    by_reference);
        const Binding *member = scope_member(checker, scope, checker_word(checker, text), SPACE_ORDINARY);
        if (member) pack_add(checker, pack, member->symbol);
    }
    scope_bind_in(checker, scope, name->name, pack, SPACE_ORDINARY);
}

static void this_capture(Checker *checker, Closure *closure, Location location, bool by_reference) {
    Name *name = checker_word(checker, "this");
    Expression *object = object_implied(checker, NULL, location);
    if (object && !is_captured(checker, closure, name))
        capture_add(checker, closure, name, object, by_reference);
}

static void explicit_capture(Checker *checker, Closure *closure, const SyntaxCapture *capture) {
    const Token *name = capture->name;
    if (name->kind == TOKEN_THIS) {
        this_capture(checker, closure, name->location, capture->by_reference);
        return;
    }
    const SyntaxInitializer *initializer = capture->initializer;
    Lookup found = lookup_name(checker, name->name, WANT_ANY);
    if (!initializer && found.symbol && found.symbol->kind == SYMBOL_PACK) {
        pack_capture(checker, closure, &found, name, capture->by_reference);
        return;
    }
    Expression *source =
        !initializer ? name_check(checker, &(SyntaxExpression){SYNTAX_NAME, 0, name, .token = name})
        : initializer->expression ? expression_check(checker, initializer->expression)
                                  : convert_to_value(checker, list_check(checker, initializer));
    if (initializer && !capture->by_reference) source = convert_to_value(checker, source);
    capture_add(checker, closure, name->name, source, capture->by_reference);
}

static bool is_parameter(const SyntaxDeclaration *function, const Name *name) {
    syntax_each (parameter, function->last->outermost->function.parameters)
        if (parameter->last->name && parameter->last->name->name == name) return true;
    return false;
}

static bool statement_declares(const SyntaxStatement *statement, const Token *name) {
    syntax_each (declarator,
                 statement->kind == SYNTAX_DECLARATION ? statement->declaration->declarators : NULL)
        if (declarator->name && declarator->name->name == name->name && declarator->name <= name) return true;
    return false;
}

// Whether the name, which is among these statements, means a variable that they declare.
static bool is_own_variable(const SyntaxStatement *first, const Token *name) {
    while (first) {
        const SyntaxStatement *around = NULL;
        for (; first && first->token <= name; first = first->next) {
            if (statement_declares(first, name)) return true;
            around = first;
        }
        if (!around || (around->kind == SYNTAX_BLOCK && around->close < name)) return false;
        syntax_each (start, around->start)
            if (statement_declares(start, name)) return true;
        bool is_otherwise =
            around->kind == SYNTAX_IF && around->otherwise && around->otherwise->token <= name;
        first = is_otherwise ? around->otherwise : around->body;
    }
    return false;
}

// Constants and static variables need no capture.
static void implicit_capture(Checker *checker, Closure *closure, const SyntaxStatement *body,
                             const Token *name, bool by_reference) {
    Lookup found = lookup_name(checker, name->name, WANT_ANY);
    const Symbol *symbol = found.symbol;
    if (!symbol) return;
    // A capture that is not needed shows only if it calls a constructor.
    const Tag *copied = symbol->type && !by_reference ? type_class(type_referred(symbol->type)) : NULL;
    if (copied && copied->has_custom_copy && is_own_variable(body, name)) return;
    const Tag *owner = found.scope ? found.scope->tag : symbol->kind == SYMBOL_FIELD ? symbol->owner : NULL;
    if (symbol->kind == SYMBOL_PACK) {
        if (!symbol->is_template_parameter && (owner || !found.scope))
            pack_capture(checker, closure, &found, name, by_reference);
    } else if (owner ? owner->is_closure : !found.scope && symbol_is_local(symbol) && !symbol->constant)
        capture_add(checker, closure, name->name, lookup_use(checker, &found, name, NULL), by_reference);
    else if (owner && (symbol->kind == SYMBOL_FIELD || symbol->kind == SYMBOL_FUNCTION))
        this_capture(checker, closure, name->location, true);
}

static void default_capture(Checker *checker, Closure *closure, const SyntaxDeclaration *function,
                            bool by_reference) {
    const SyntaxStatement *body = function->function.body;
    for (const Token *token = body->token + 1; token < body->close; token++) {
        TokenKind before = token[-1].kind;
        if (token->kind == TOKEN_THIS)
            this_capture(checker, closure, token->location, true);
        else if (token->kind == TOKEN_IDENTIFIER && before != TOKEN_DOT && before != TOKEN_ARROW &&
                 !is_captured(checker, closure, token->name) && !is_parameter(function, token->name))
            implicit_capture(checker, closure, body, token, by_reference);
    }
}

Expression *lambda_check(Checker *checker, const SyntaxExpression *syntax) {
    Location location = syntax->token->location;
    if (checker->context.has_placeholders)
        return report_error(checker, location, "this depends on a template");
    Tag *tag = tag_new(checker, TOKEN_STRUCT, NULL, location);
    SourcePosition position = source_position(checker->diagnostics->sources, location);
    tag->typedef_name = arena_format(checker->arena, "lambda at %u:%u", position.line, position.column);
    tag->is_closure = tag->is_encapsulated = tag->is_being_defined = true;
    Closure closure = {.layout.tag = tag};
    syntax_each (capture, syntax->captures)
        if (capture->name) explicit_capture(checker, &closure, capture);
    syntax_each (capture, syntax->captures)
        if (!capture->name) default_capture(checker, &closure, syntax->function, capture->by_reference);
    vec_each (value, &closure.values)
        if (expression_is_error(*value)) return *value;
    layout_finish(checker, tag);
    tag->is_complete = true;
    tag->scope->parent =
        scope_freeze(checker, (TokenRange){syntax->token, syntax->function->function.body->close});
    Context outer = context_turn(checker, tag->scope, checker->context.visible_until);
    declaration_check(checker, syntax->function);
    checker->context = outer;
    Expression *node = node_construct(checker, tag->type, location);
    for (uint32_t i = 0; i < closure.values.count; i++)
        vec_push(checker->arena, &node->initializer,
                 (InitialValue){tag->members.items[i].offset, tag->members.items[i].type,
                                closure.values.items[i]});
    return node;
}

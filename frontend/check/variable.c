// Variables: where each lives, and what it starts as.
#include "frontend/check/cxx.h"

// A local array with more initial values than this, all constants, is copied from a table. A const one is the
// table, whatever its size.
enum { MAX_STORED_VALUES = 64 };

typedef struct Variable {
    Symbol *symbol;
    const SyntaxInitializer *initializer;
    Attributes attributes;
    bool is_static, is_extern, is_constexpr;
    uint32_t use_count; // from before its initializer
} Variable;

static void static_make(Checker *checker, Symbol *symbol, IrSpace space) {
    symbol->storage =
        checker_new(checker, StaticStorage, space, .is_defined = true, .owner = checker->context.function);
}

static bool is_immutable(const Type *type) {
    return type->qualifiers & QUALIFIER_CONST && !(type_class(type) && type_class(type)->has_mutable_member);
}

static IrSpace space_of(Checker *checker, const Type *type, Location location) {
    if (checker->cuda) type_complete(checker, type, location);
    return is_immutable(type) ? IR_SPACE_TABLE : IR_SPACE_GLOBAL;
}

static bool completeness_check(Checker *checker, Symbol *symbol) {
    if (type_complete(checker, symbol->type, symbol->location)) return true;
    symbol->type = report_type_error(checker, symbol->location, "'%s' has the incomplete type '%s'",
                                     symbol->name->text, NAME_OF(symbol->type));
    return false;
}

// Reading a const scalar with a constant initializer gives a constant, as in GCC, Clang and C++.
static void constant_remember(Symbol *symbol, const Initializer *initializer) {
    const Type *type = symbol->type;
    const Expression *value = initializer->count == 1 ? initializer->items[0].value : NULL;
    if (type_is_scalar(type) && (type->qualifiers & ~QUALIFIER_RESTRICT) == QUALIFIER_CONST && value &&
        expression_is_constant(value) && !expression_is_error(value))
        symbol->constant = value;
}

// Returns whether all of it is now constant.
static bool initializer_fold(Checker *checker, Initializer *initializer, Effort effort) {
    bool is_constant = true;
    vec_each (entry, initializer) {
        Expression *value = entry->value;
        if (!value || expression_is_constant(value) ||
            (!type_is_aggregate(value->type) && constant_address(value, &(Relocation){0})))
            continue;
        value = evaluate(checker, value, effort);
        if (value) entry->value = value;
        is_constant &= value != NULL;
    }
    return is_constant;
}

// Without `syntax` there is something to do only for a class.
static Initializer initializer_make(Checker *checker, Symbol *symbol, const SyntaxInitializer *syntax) {
    if (syntax) return initializer_check(checker, &symbol->type, syntax);
    Initializer initializer = {0};
    Expression *value = object_default(checker, symbol->type, symbol->storage, symbol->location);
    if (value) vec_push(checker->arena, &initializer, (InitialValue){0, symbol->type, value});
    return initializer;
}

// Every element of an array without an initializer starts alike, so only one is worked out. Returns false if
// that holds an address, which may be its own.
static bool elements_initialize(Checker *checker, Symbol *symbol) {
    const Type *element = type_element(symbol->type);
    if (element == symbol->type || element->kind != TYPE_RECORD || !element->tag->needs_construction ||
        !type_is_complete(symbol->type))
        return false;
    Symbol *first =
        checker_new(checker, Symbol, SYMBOL_VARIABLE, .location = symbol->location, .type = element);
    static_make(checker, first, symbol->storage->space);
    variable_initialize(checker, first, NULL);
    if (first->storage->relocations.count) return false;
    symbol->storage->is_initialized = true;
    data_repeat(checker, symbol, first->storage);
    return true;
}

void variable_initialize(Checker *checker, Symbol *symbol, const SyntaxInitializer *syntax) {
    if (!syntax && elements_initialize(checker, symbol)) return;
    Body *body = checker->context.body;
    uint32_t use_count = uses_count(checker);
    checker->context.body = NULL; // so that compound literals are static too
    Initializer initializer = initializer_make(checker, symbol, syntax);
    checker->context.body = body;
    if (!syntax && !initializer.count) return;
    if (checker->cuda && initializer_fold(checker, &initializer, EFFORT_ANY_FUNCTION))
        uses_drop(checker, use_count);
    symbol->storage->is_initialized = true;
    data_store(checker, symbol, &initializer);
    if (!symbol->storage->is_host_visible || checker->cuda) constant_remember(symbol, &initializer);
    if (checker->context.scope == checker->prelude && scope_is_file(checker))
        symbol->replacement = symbol->constant; // it stands for a macro
}

// The variable that an earlier declaration with linkage declared, or else this one.
static Symbol *linked_find(Checker *checker, Symbol *symbol) {
    Symbol **linked = scope_linked(checker, symbol->name), *earlier = *linked;
    if (earlier && earlier->kind == SYMBOL_VARIABLE && type_is_compatible(earlier->type, symbol->type)) {
        if (type_is_complete(symbol->type)) earlier->type = symbol->type;
        if (symbol->alignment > earlier->alignment) earlier->alignment = symbol->alignment;
        if (scope_find_here(checker, symbol->name) != earlier) scope_declare(checker, earlier);
        scope_note(checker, earlier);
        return earlier;
    }
    if (earlier) {
        report_error(checker, symbol->location, "'%s' is declared as '%s', but was '%s'", symbol->name->text,
                     NAME_OF(symbol->type), earlier->type ? NAME_OF(earlier->type) : "a template");
        report_previous(checker, earlier->location);
        scope_bind(checker, symbol->name, symbol, SPACE_ORDINARY);
    } else {
        *linked = symbol;
        scope_declare(checker, symbol);
    }
    symbol->storage =
        checker_new(checker, StaticStorage, .space = space_of(checker, symbol->type, symbol->location),
                    .scope = checker->context.scope);
    vec_push(checker->arena, &checker->variables, symbol);
    return symbol;
}

static void linked_declare(Checker *checker, const Variable *variable) {
    Symbol *symbol = linked_find(checker, variable->symbol);
    StaticStorage *storage = symbol->storage;
    const SyntaxAttribute *const *found = variable->attributes.found;
    bool is_global =
        found[ATTRIBUTE_GLOBAL] || (found[ATTRIBUTE_CUDA_DEVICE] && storage->space == IR_SPACE_GLOBAL);
    if (found[ATTRIBUTE_CONSTANT] && found[ATTRIBUTE_GLOBAL])
        report_error(checker, symbol->location, "a variable is either [global] or [constant]");
    if (found[ATTRIBUTE_CONSTANT] || is_global) {
        storage->space = found[ATTRIBUTE_CONSTANT] ? IR_SPACE_CONSTANT : IR_SPACE_GLOBAL;
        storage->is_host_visible = true;
    }
    bool only_declares = variable->is_extern || checker->context.layout;
    storage->is_defined |= !only_declares || variable->initializer || storage->is_host_visible;
    if (!variable->initializer) {
        if (!only_declares && !storage->is_initialized) variable_initialize(checker, symbol, NULL);
        return;
    }
    if (!scope_is_file(checker)) {
        report_error(checker, variable->symbol->location, "a local extern declaration takes no initializer");
    } else if (storage->is_initialized) {
        report_error(checker, variable->symbol->location, "'%s' is already initialized", symbol->name->text);
        report_previous(checker, symbol->location);
    } else {
        variable_initialize(checker, symbol, variable->initializer);
    }
}

static Expression *shared_address(Checker *checker, const Symbol *symbol, uint32_t id, Expression *size) {
    IrDetail detail = {.memory = {.alignment = variable_alignment(symbol), .id = id}};
    Expressions arguments = {0};
    vec_push(checker->arena, &arguments, size);
    return node_instruction(checker, IR_SHARED, type_reference(checker->arena, symbol->type), detail,
                            arguments, symbol->location);
}

static Expression *size_cap(Checker *checker, Expression *size) {
    return node_binary(checker, IR_UMIN, BASIC(UNSIGNED_LONG), size,
                       constant_integer(checker, BASIC(UNSIGNED_LONG), (int64_t)1 << 31, size->location));
}

// Saturates, so that a negative or huge extent cannot wrap into a size that fits.
static Expression *shared_size(Checker *checker, const Type *type, Location location) {
    if (!type->is_variable) return node_size(checker, type, location);
    return node_binary(checker, IR_MUL, BASIC(UNSIGNED_LONG),
                       size_cap(checker, shared_size(checker, type->base, location)),
                       size_cap(checker, node_extent(checker, type->array.extent, location)));
}

// An array that is sized at launch is reached through its address.
static void shared_declare(Checker *checker, const Variable *variable) {
    Symbol *symbol = variable->symbol;
    if (variable->initializer)
        report_error(checker, variable->initializer->token->location,
                     "a shared variable takes no initializer; have one thread store to it, then sync");
    if (variable->is_extern) {
        symbol->replacement = node_dereference(
            checker,
            shared_address(checker, symbol, 0, constant_integer(checker, BASIC(LONG), 0, symbol->location)));
        scope_bind(checker, symbol->name, symbol, SPACE_ORDINARY);
        return;
    }
    if (completeness_check(checker, symbol) && symbol->type->is_variable) {
        Expression *address = shared_address(checker, symbol, ++checker->shared_count,
                                             shared_size(checker, symbol->type, symbol->location));
        symbol->type = address->type;
        symbol->alignment = 0;
        statement_add(checker, STATEMENT_EXPRESSION, symbol->location,
                      node_pair(checker, EXPRESSION_ASSIGN, symbol->type,
                                node_variable(checker, symbol, symbol->location), address));
    } else {
        static_make(checker, symbol, IR_SPACE_SHARED);
    }
    scope_declare(checker, symbol);
}

static bool is_table(const Symbol *symbol, const Initializer *initializer) {
    bool is_const = symbol->type->qualifiers == QUALIFIER_CONST && is_immutable(symbol->type);
    if (symbol->type->kind != TYPE_ARRAY || (!is_const && initializer->count <= MAX_STORED_VALUES))
        return false;
    vec_each (entry, initializer)
        if (entry->value && !expression_is_constant(entry->value)) return false;
    return true;
}

static Expression *table_make(Checker *checker, Symbol *symbol, const Initializer *initializer) {
    static_make(checker, symbol, IR_SPACE_TABLE);
    data_store(checker, symbol, initializer);
    return node_variable(checker, symbol, symbol->location);
}

static void size_check(Checker *checker, const Symbol *symbol) {
    if (type_size(symbol->type) > LIMIT_LOCAL)
        report_error(checker, symbol->location,
                     "this takes %llu bytes, but a thread has at most %d; make it static or pass a tensor",
                     (unsigned long long)type_size(symbol->type), LIMIT_LOCAL);
}

// Gives the place that holds the initial value.
static Expression *local_initialize(Checker *checker, Symbol *symbol, Initializer initializer) {
    constant_remember(symbol, &initializer);
    if (is_table(symbol, &initializer)) {
        if (symbol->type->qualifiers == QUALIFIER_CONST && is_immutable(symbol->type))
            return table_make(checker, symbol, &initializer);
        Symbol *source = symbol_new(checker, SYMBOL_VARIABLE, NULL, symbol->type);
        source->location = symbol->location;
        Expression *table = table_make(checker, source, &initializer);
        initializer.items[0] = (InitialValue){0, symbol->type, table};
        initializer.count = 1;
    }
    size_check(checker, symbol);
    Expression *literal = node_variable(checker, symbol, symbol->location);
    literal->kind = EXPRESSION_LITERAL;
    literal->initializer = initializer;
    return literal;
}

// A const integer is a constant if it easily can be. What is constexpr but needs the device, as for a square
// root, is computed there.
static void local_start(Checker *checker, const Variable *variable) {
    Symbol *symbol = variable->symbol;
    Initializer initializer = initializer_make(checker, symbol, variable->initializer);
    if (!variable->initializer && !initializer.count) return;
    bool folds = variable->is_constexpr || (checker->cuda && symbol->type->qualifiers == QUALIFIER_CONST &&
                                            type_is_integer(symbol->type));
    folds = folds &&
            initializer_fold(checker, &initializer, variable->is_constexpr ? EFFORT_FULL : EFFORT_LITTLE);
    if (folds) uses_drop(checker, variable->use_count);
    if (folds && type_is_aggregate(symbol->type) && is_immutable(symbol->type))
        table_make(checker, symbol, &initializer);
    else
        statement_add(checker, STATEMENT_EXPRESSION, symbol->location,
                      local_initialize(checker, symbol, initializer));
    symbol->usage.is_written = true;
}

// NULL outside templates.
static const char *instances_spell(Checker *checker) {
    Text text = {.arena = checker->arena};
    for (const Scope *scope = checker->context.scope; scope; scope = scope->parent)
        if (scope->kind == SCOPE_TEMPLATE)
            text_format(&text, "<%s>", template_arguments_spell(checker, &scope->arguments));
    return text.data;
}

static void local_declare(Checker *checker, const Variable *variable) {
    Symbol *symbol = variable->symbol;
    if (symbol->type->is_variable)
        symbol->type = report_type_error(
            checker, symbol->location,
            "variable-length arrays are not supported; give '%s' constant extents, or make it [shared]",
            symbol->name->text);
    if (variable->is_static) {
        static_make(checker, symbol, space_of(checker, symbol->type, symbol->location));
        symbol->storage->instances = instances_spell(checker);
    }
    scope_declare(checker, symbol);
    type_complete(checker, symbol->type, symbol->location);
    const Tag *tag = type_class(symbol->type);
    if (!variable->attributes.found[ATTRIBUTE_UNUSED] && !(tag && tag->needs_construction))
        usage_track(checker, symbol, variable->is_static || (tag && !tag->data_size));
    if (!variable->initializer) {
        if (symbol->type->is_reference)
            report_error(checker, symbol->location, "a reference needs an initializer");
        if (completeness_check(checker, symbol) && !variable->is_static &&
            host_constructor_check(checker, symbol->type, symbol->location))
            size_check(checker, symbol);
    }
    if (variable->is_static)
        variable_initialize(checker, symbol, variable->initializer);
    else if (destructor_check(checker, symbol->type, symbol->location))
        local_start(checker, variable);
}

// `auto x = ...`, `auto *p = ...` or `auto &r = ...`. C++ checks the initializer just once, since a lambda
// has a new type each time.
static const Type *type_infer(Checker *checker, const SyntaxDeclaration *declaration,
                              const SyntaxDeclarator *declarator, Variable *variable) {
    const SyntaxInitializer *initializer = declarator->initializer;
    if (initializer && initializer->is_direct && initializer->elements && !initializer->elements->next)
        initializer = initializer->elements;
    if (checker->cuda && initializer && !initializer->expression && !initializer->is_direct &&
        initializer->elements)
        return report_type_error(
            checker, declarator->name->location,
            "deducing the type of a list is not supported; write std::initializer_list<T> or an array");
    if (!initializer || !initializer->expression)
        return report_type_error(checker, declarator->name->location,
                                 "'auto' needs an initializer to take its type from");
    Expression *value =
        (checker->cuda ? expression_check : unevaluated_check)(checker, initializer->expression);
    if (checker->cuda) variable->initializer = syntax_initializer(checker, value);
    if (declarator->bindings && !declarator->derivations && value->type->kind == TYPE_ARRAY)
        return report_type_error(checker, value->location,
                                 "binding to a copy of an array is not supported; use 'auto &'");
    return auto_deduce(checker, declaration->specifiers, declarator->derivations, NULL,
                       initializer->expression, value);
}

void variable_declare(Checker *checker, const SyntaxDeclaration *declaration,
                      const SyntaxDeclarator *declarator, const Type *type) {
    bool at_file = scope_is_file(checker);
    Variable variable = {

        .initializer = declarator->initializer,
        .attributes =
            attributes_gather(checker, declaration, declarator, at_file ? ON_FILE_VARIABLE : ON_LOCAL),
        .is_static = has_keyword(declaration->specifiers, TOKEN_STATIC),
        .is_extern = has_keyword(declaration->specifiers, TOKEN_EXTERN),
        .is_constexpr = has_keyword(declaration->specifiers, TOKEN_CONSTEXPR),
        .use_count = uses_count(checker),
    };
    if (!type) type = type_infer(checker, declaration, declarator, &variable);
    if (variable.is_constexpr) type = type_qualified(checker->arena, type, QUALIFIER_CONST);
    if (declarator->bindings) {
        bindings_declare(
            checker, declarator,
            at_file || !variable.initializer
                ? report_error(checker, declarator->name->location,
                               "structured bindings need a function and an initializer")
                : variable_hidden(checker, type, variable.initializer, declarator->name->location));
        return;
    }
    Symbol *symbol = variable.symbol = symbol_new(checker, SYMBOL_VARIABLE, declarator->name, type);
    symbol->alignment = variable.attributes.alignment;
    symbol->is_unchecked = variable.attributes.found[ATTRIBUTE_UNCHECKED];
    symbol->is_register = has_keyword(declaration->specifiers, TOKEN_REGISTER) && !checker->cuda;
    if (variable.attributes.found[ATTRIBUTE_SHARED]) {
        shared_declare(checker, &variable);
        if (!at_file && !variable.attributes.found[ATTRIBUTE_UNUSED]) usage_track(checker, symbol, true);
    } else if (at_file || variable.is_extern) {
        linked_declare(checker, &variable);
    } else {
        local_declare(checker, &variable);
    }
}

Expression *variable_hidden(Checker *checker, const Type *type, const SyntaxInitializer *syntax,
                            Location location) {
    Symbol *symbol = symbol_new(checker, SYMBOL_VARIABLE, NULL, type);
    symbol->location = location;
    local_start(checker, &(Variable){symbol, .initializer = syntax});
    if (type_is_error(symbol->type)) return &checker->error;
    return type->is_reference ? node_referred(checker, symbol, location)
                              : node_variable(checker, symbol, location);
}

Expression *variable_temporary(Checker *checker, const Type *type, const SyntaxInitializer *syntax) {
    Location location = syntax->token->location;
    if (type->is_variable)
        return report_error(checker, location, "the extents of a temporary must be constants");
    Initializer initializer = initializer_check(checker, &type, syntax);
    vec_each (entry, &initializer)
        if (entry->value && expression_is_error(entry->value)) return entry->value;
    if (type_is_error(type) || !destructor_check(checker, type, location)) return &checker->error;
    const InitialValue *last = &vec_last(&initializer);
    if (last->value && type_matches(last->type, type) && (initializer.count == 1 || !type_is_aggregate(type)))
        return type->is_reference ? node_dereference(checker, last->value) : last->value;
    if (!type_is_aggregate(type))
        return report_error(checker, location, "'%s' cannot be made from this list", NAME_OF(type));
    Expression *node = node_construct(checker, type, location);
    node->initializer = initializer;
    size_check(checker, &(Symbol){.location = location, .type = type});
    return node;
}

Expression *variable_literal(Checker *checker, const Type *type, const SyntaxInitializer *syntax) {
    Symbol *symbol = symbol_new(checker, SYMBOL_VARIABLE, NULL, type);
    symbol->location = syntax->token->location;
    if (type->is_variable)
        return report_error(checker, symbol->location, "a compound literal's extents must be constants");
    if (checker->context.body || checker->context.is_unevaluated || checker->context.in_parameters) {
        Initializer initializer = initializer_check(checker, &symbol->type, syntax);
        return local_initialize(checker, symbol, initializer);
    }
    static_make(checker, symbol, space_of(checker, type, symbol->location));
    variable_initialize(checker, symbol, syntax);
    return node_variable(checker, symbol, symbol->location);
}

Expression *variable_string(Checker *checker, const StringLiteral *string, Location location) {
    const Type *element =
        type_qualified(checker->arena, literal_type(string->element), checker->cuda ? QUALIFIER_CONST : 0);
    const Type *type = type_array(checker->arena, element, (Extent){.length = string->count}, NULL);
    Symbol *symbol = symbol_new(checker, SYMBOL_VARIABLE, NULL, type);
    static_make(checker, symbol, IR_SPACE_TABLE);
    if (!data_take(checker, type_size(type), location)) return &checker->error;
    symbol->storage->data = (uint8_t *)string->bytes;
    symbol->storage->size = type_size(type);
    return node_variable(checker, symbol, location);
}

static void constant_memory_check(Checker *checker) {
    uint64_t size = 0;
    vec_each (at, &checker->program.variables) {
        const Symbol *symbol = *at;
        if (symbol->storage->space != IR_SPACE_CONSTANT || type_is_error(symbol->type)) continue;
        size = size_round_up(size, variable_alignment(symbol)) + variable_size(symbol);
        if (size <= LIMIT_CONSTANTS) continue;
        report_error(checker, symbol->location,
                     "constant memory holds %d bytes, and with '%s' it needs %llu; make that %s",
                     LIMIT_CONSTANTS, symbol->name->text, (unsigned long long)size,
                     checker->cuda ? "__device__" : "[global]");
        return;
    }
}

// A tentative definition of an array without a length has one element (C11 6.9.2).
void variables_finish(Checker *checker) {
    if (checker->cuda) variables_name(checker);
    for (uint32_t i = 0; i < checker->variables.count; i++) {
        Symbol *symbol = checker->variables.items[i];
        if (symbol->problem) continue;
        if (!symbol->storage->is_defined) {
            if (symbol->storage->initializer_use)
                report_undefined(checker, symbol->name, symbol->storage->initializer_use);
            continue;
        }
        if (symbol->type->kind == TYPE_ARRAY && !type_is_complete(symbol->type))
            symbol->type = type_array(checker->arena, symbol->type->base, (Extent){.length = 1}, NULL);
        if (!completeness_check(checker, symbol) || !symbol->storage->is_host_visible) continue;
        if (type_rank(symbol->type) > IMAGE_MAX_RANK)
            report_error(checker, symbol->location,
                         "a variable that the host can name has at most %d dimensions", IMAGE_MAX_RANK);
        vec_push(checker->arena, &checker->program.variables, symbol);
    }
    constant_memory_check(checker);
}

// Variables: where each lives, and what it starts as.
#include "frontend/check/checker.h"

// A local array with more initial values than this, all constants, is copied from a table. A const one is the
// table, whatever its size.
enum { MAX_STORED_VALUES = 64 };

typedef struct Variable {
    Symbol *symbol;
    const SyntaxInitializer *initializer;
    Attributes attributes;
    bool is_static, is_extern;
} Variable;

static void static_make(Checker *checker, Symbol *symbol, IrSpace space) {
    symbol->storage =
        checker_new(checker, StaticStorage, space, .is_defined = true, .owner = checker->context.function);
}

static IrSpace space_of(const Type *type) {
    return type->qualifiers & QUALIFIER_CONST ? IR_SPACE_TABLE : IR_SPACE_GLOBAL;
}

static bool completeness_check(Checker *checker, Symbol *symbol) {
    if (type_is_complete(symbol->type)) return true;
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

static void static_initialize(Checker *checker, Symbol *symbol, const SyntaxInitializer *syntax) {
    Body *body = checker->context.body;
    checker->context.body = NULL; // so that compound literals are static too
    Initializer initializer = initializer_check(checker, &symbol->type, syntax);
    checker->context.body = body;
    symbol->storage->is_initialized = true;
    data_store(checker, symbol, &initializer);
    if (!symbol->storage->is_host_visible || checker->cuda) constant_remember(symbol, &initializer);
    if (checker->depth == DEPTH_PRELUDE) symbol->replacement = symbol->constant; // it stands for a macro
}

// The variable that an earlier declaration with linkage declared, or else this one.
static Symbol *linked_find(Checker *checker, Symbol *symbol) {
    MapEntry *entry = map_enter_pointer(checker->arena, &checker->linked, symbol->name);
    Symbol *earlier = entry->value;
    if (earlier && earlier->kind == SYMBOL_VARIABLE && type_is_compatible(earlier->type, symbol->type)) {
        if (type_is_complete(symbol->type)) earlier->type = symbol->type;
        if (symbol->alignment > earlier->alignment) earlier->alignment = symbol->alignment;
        if (scope_find_here(checker, symbol->name) != earlier) scope_declare(checker, earlier);
        return earlier;
    }
    if (earlier) {
        report_error(checker, symbol->location, "'%s' is declared as '%s', but was '%s'", symbol->name->text,
                     NAME_OF(symbol->type), NAME_OF(earlier->type));
        report_previous(checker, earlier->location);
        scope_bind(checker, symbol->name, symbol, false);
    } else {
        entry->value = symbol;
        scope_declare(checker, symbol);
    }
    symbol->storage = checker_new(checker, StaticStorage, .space = space_of(symbol->type));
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
    storage->is_defined |= !variable->is_extern || variable->initializer || storage->is_host_visible;
    if (!variable->initializer) return;
    if (!scope_is_file(checker)) {
        report_error(checker, variable->symbol->location, "a local extern declaration takes no initializer");
    } else if (storage->is_initialized) {
        report_error(checker, variable->symbol->location, "'%s' is already initialized", symbol->name->text);
        report_previous(checker, symbol->location);
    } else {
        static_initialize(checker, symbol, variable->initializer);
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
        scope_bind(checker, symbol->name, symbol, false);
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
    bool is_const = symbol->type->qualifiers == QUALIFIER_CONST;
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
        if (symbol->type->qualifiers == QUALIFIER_CONST) return table_make(checker, symbol, &initializer);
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

static void local_declare(Checker *checker, const Variable *variable) {
    Symbol *symbol = variable->symbol;
    if (symbol->type->is_variable)
        symbol->type = report_type_error(
            checker, symbol->location,
            "variable-length arrays are not supported; give '%s' constant extents, or make it [shared]",
            symbol->name->text);
    if (variable->is_static) static_make(checker, symbol, space_of(symbol->type));
    scope_declare(checker, symbol);
    if (!variable->attributes.found[ATTRIBUTE_UNUSED]) usage_track(checker, symbol, variable->is_static);
    if (!variable->initializer) {
        if (symbol->type->is_reference)
            report_error(checker, symbol->location, "a reference needs an initializer");
        if (completeness_check(checker, symbol) && !variable->is_static) size_check(checker, symbol);
    } else if (variable->is_static) {
        static_initialize(checker, symbol, variable->initializer);
    } else {
        Initializer initializer = initializer_check(checker, &symbol->type, variable->initializer);
        statement_add(checker, STATEMENT_EXPRESSION, symbol->location,
                      local_initialize(checker, symbol, initializer));
        symbol->usage.is_written = true;
    }
}

// `auto x = ...`, `auto *p = ...` or `auto &r = ...`.
static const Type *type_infer(Checker *checker, const SyntaxDeclaration *declaration,
                              const SyntaxDeclarator *declarator) {
    const SyntaxInitializer *initializer = declarator->initializer;
    Location location = declarator->name->location;
    if (!initializer || !initializer->expression)
        return report_type_error(checker, location, "'auto' needs an initializer to take its type from");
    const Type *type = operand_type(checker, initializer->expression);
    const SyntaxDerivation *first = declarator->derivations;
    if (!first || first->kind != DERIVE_REFERENCE)
        type = type->kind == TYPE_ARRAY ? type_pointer(checker->arena, type->base)
                                        : type_unqualified(checker->arena, type);
    syntax_each (derivation, first)
        if (derivation->kind == DERIVE_POINTER && type->kind == TYPE_POINTER) type = type->base;
    type = type_qualified(checker->arena, type,
                          qualifiers_check(checker, declaration->specifiers->keywords, location));
    return derivations_apply(checker, type, first, NULL);
}

void variable_declare(Checker *checker, const SyntaxDeclaration *declaration,
                      const SyntaxDeclarator *declarator, const Type *type) {
    bool at_file = scope_is_file(checker);
    Variable variable = {
        .symbol = symbol_new(checker, SYMBOL_VARIABLE, declarator->name,
                             type ? type : type_infer(checker, declaration, declarator)),
        .initializer = declarator->initializer,
        .attributes =
            attributes_gather(checker, declaration, declarator, at_file ? ON_FILE_VARIABLE : ON_LOCAL),
        .is_static = has_keyword(declaration->specifiers, TOKEN_STATIC),
        .is_extern = has_keyword(declaration->specifiers, TOKEN_EXTERN),
    };
    Symbol *symbol = variable.symbol;
    bool is_constructed =
        !variable.is_extern && !variable.attributes.found[ATTRIBUTE_SHARED] && type_is_complete(symbol->type);
    if (!variable.initializer && is_constructed && type_holds_dim3(symbol->type))
        variable.initializer = checker_new(checker, SyntaxInitializer, .token = declarator->name);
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

Expression *variable_literal(Checker *checker, const Type *type, const SyntaxInitializer *syntax) {
    Symbol *symbol = symbol_new(checker, SYMBOL_VARIABLE, NULL, type);
    symbol->location = syntax->token->location;
    if (type->is_variable)
        return report_error(checker, symbol->location, "a compound literal's extents must be constants");
    if (checker->context.body || checker->context.is_unevaluated || checker->context.in_parameters) {
        Initializer initializer = initializer_check(checker, &symbol->type, syntax);
        return local_initialize(checker, symbol, initializer);
    }
    static_make(checker, symbol, space_of(type));
    static_initialize(checker, symbol, syntax);
    return node_variable(checker, symbol, symbol->location);
}

Expression *variable_string(Checker *checker, const StringLiteral *string, Location location) {
    const Type *type =
        type_array(checker->arena, literal_type(string->element), (Extent){.length = string->count}, NULL);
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
    vec_each (at, &checker->variables) {
        Symbol *symbol = *at;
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

// What the checker's files share. A construct with an error gets the error type, which suppresses further
// errors about it.
#pragma once

#include "frontend/check/check.h"
#include "frontend/lexer/literal.h"
#include "support/set.h"

enum { DEPTH_BUILTIN, DEPTH_PRELUDE, DEPTH_FILE };

typedef struct Jump {
    Location location;
    const ProtectedScope *protection;
    const Label *label;
} Jump;

// The state of the function body being checked.
typedef struct Body {
    Statement **end; // where the next statement goes
    Map labels;
    Vec(Label *) named_labels;
    Vec(Jump) jumps;
    ProtectedScope *protection;
    uint32_t protection_count;
    Label *break_label, *continue_label;
    Switch *dispatch;
    bool is_reachable, is_broken;
    uint16_t loops, conditions; // around this point
    uint32_t entry_count;       // of the labels and cases so far
    uint32_t earlier_errors;
} Body;

// What changes when the checker turns to a template or a built-in function. Its text must not see its
// caller's declarations, so bindings with a serial between `visible_until` and `visible_from` are hidden.
typedef struct Context {
    uint32_t visible_until, visible_from;
    Function *function;
    Body *body;
    Uses *uses;                // of the function or default argument being checked; NULL at file scope
    const Expressions *values; // for the [specialize] parameters
    Expression *extents;       // assignments that the variable arrays just declared need
    bool checks_names_only;    // only unknown names are reported
    bool in_parameters, in_default_argument, is_unchecked, is_unevaluated, used_extent;
} Context;

typedef struct Checker {
    Arena *arena;
    Names *names;
    Diagnostics *diagnostics;
    const CheckOptions *options;
    bool cuda, overloads_math;
    Context context;
    Vec(Binding *) bindings;
    uint32_t serial, depth, shared_count;
    uint32_t nesting, instance_count, step_count; // each against its limit
    uint64_t data_size;
    Map linked;     // a name's variable or functions with linkage
    Map defined;    // the names of the functions that the source defines
    Map suppressed; // names that may be undeclared because of an error already reported
    Map members;    // by tag and name
    const Type *index_types[2];
    Vec(Function *) functions, queue;
    Vec(Symbol *) variables;
    Program program;
    Expression error;
} Checker;

typedef struct CallSite {
    const SyntaxExpression *syntax;
    const char *name;
    Location location;
    Expressions arguments;  // not yet converted
    Symbols extents;        // the caller's, for those of an instance
    Expressions assertions; // that the arguments agree on them
} CallSite;

#define checker_new(checker, T, ...) ((T *)arena_copy((checker)->arena, &(T){__VA_ARGS__}, sizeof(T)))
#define UNUSED __attribute__((unused))
#define NAME_OF(type) type_name(checker->arena, type)

static inline bool has_keyword(const SyntaxSpecifiers *specifiers, TokenKind keyword) {
    return specifiers->keywords & KEYWORD_BIT(keyword);
}

static inline bool symbol_is_callable(const Symbol *symbol) {
    return symbol->kind == SYMBOL_FUNCTION || (symbol_is_built_in(symbol) && !symbol->type);
}

static inline bool condition_may_be(const Expression *condition, bool truth) {
    return !expression_is_constant(condition) || expression_is_error(condition) ||
           condition->integer == truth;
}

// report.c. The first two return the erroneous expression and type.
Expression *report_error(Checker *checker, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
const Type *report_type_error(Checker *checker, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
void report_warning(Checker *checker, Warning warning, Location location, const char *format, ...)
    PRINTF_LIKE(4, 5);
void report_previous(Checker *checker, Location location);
// "; did you mean 'x'?", or "".
const char *report_suggestion(Checker *checker, const Suggestion *suggestion);
// Whether a message would be shown, and so is worth making.
bool report_is_shown(Checker *checker);

// unknown.c
void report_undefined(Checker *checker, const Name *name, Location location);
void report_undeclared(Checker *checker, const Token *name, const char *what);
void report_suppress(Checker *checker, const Name *name);
bool report_is_suppressed(const Checker *checker, const Name *name);

// limits.c
// Ends the checking: nothing sensible can follow.
void report_limit(Checker *checker, Location location, const char *message);
// Counts work against LIMIT_CHECKING. Returns false once the checking has ended.
bool steps_take(Checker *checker, uint64_t count, Location location);
// Counts bytes against LIMIT_DATA. Returns false after an error.
bool data_take(Checker *checker, uint64_t size, Location location);
// Every recursion over the syntax passes through these. If the first fails, the second is not called.
bool nesting_enter(Checker *checker, Location location);
static inline void nesting_leave(Checker *checker) { checker->nesting--; }

// scope.c
uint32_t scope_open(Checker *checker);
void scope_close(Checker *checker, uint32_t mark);
void scope_bind(Checker *checker, Name *name, Symbol *symbol, bool is_tag);
// Binds a new symbol, and complains if its scope has the name already.
void scope_declare(Checker *checker, Symbol *symbol);
// The first binding from this one on that the present text can see.
Binding *scope_visible(const Checker *checker, Binding *binding);
Binding *scope_find(Checker *checker, Name *name);
Binding *scope_find_tag(const Checker *checker, const Name *name);
// What the name would mean if the user had not declared it.
Binding *scope_find_built_in(Checker *checker, Name *name);
// Whether this is a CUDA file and the name is built in only to kcc, so that the file may use it for its own
// ends.
bool scope_is_foreign(const Checker *checker, const Name *name);
// Binds the builtin of this name, if there is one, beneath all its other bindings.
Binding *scope_add_builtin(Checker *checker, Name *name);
Symbol *scope_find_here(const Checker *checker, const Name *name);
// What a typedef's name means, or NULL.
const Type *scope_find_type(Checker *checker, Name *name);
Symbol *symbol_new(Checker *checker, SymbolKind kind, const Token *name, const Type *type);
static inline bool scope_is_file(const Checker *checker) { return checker->depth <= DEPTH_FILE; }

// usage.c
void usage_track(Checker *checker, Symbol *symbol, bool is_initialized);
void usage_read(Checker *checker, const Expression *place, bool is_update);
void usage_check_bounds(Checker *checker, const Expression *place);
void usage_forget_read(const Expression *place);
void usage_write(const Expression *place);
void usage_report(Checker *checker, const Symbol *symbol);

// attributes.c
typedef enum Placement {
    ON_FUNCTION = 1 << 0,
    ON_PARAMETER = 1 << 1,
    ON_LOCAL = 1 << 2,
    ON_FILE_VARIABLE = 1 << 3,
    ON_LOOP = 1 << 4,
    ON_STATEMENT = 1 << 5,
    ON_TYPE = 1 << 6, // or a member
    ON_ANYTHING = (1 << 7) - 1,
} Placement;

typedef struct Attributes {
    const SyntaxAttribute *found[ATTRIBUTE_UNKNOWN]; // the last of each kind
    const SyntaxExpression *bounds[BOUND_COUNT];
    uint32_t alignment;
} Attributes;

void attributes_add(Checker *checker, Attributes *attributes, const SyntaxAttribute *list,
                    Placement placement);
Attributes attributes_gather(Checker *checker, const SyntaxDeclaration *declaration,
                             const SyntaxDeclarator *declarator, Placement placement);
// Searches the bracketed list, and reports nothing.
const SyntaxAttribute *attributes_find(const SyntaxDeclaration *declaration, AttributeKind kind);

// specifiers.c. The type is NULL for `auto` alone.
const Type *specifiers_check(Checker *checker, const SyntaxSpecifiers *specifiers, bool stands_alone);
// For where `auto` cannot be.
const Type *specifiers_type(Checker *checker, const SyntaxSpecifiers *specifiers);
unsigned qualifiers_check(Checker *checker, uint64_t keywords, Location location);

// tag.c
const Type *tag_check(Checker *checker, const SyntaxTag *syntax, bool stands_alone);
const Type *tag_make_vector(Checker *checker, const char *name, const Type *element);
// The member with this name, or the anonymous member that holds it; NULL after an error.
const Member *tag_find_member(Checker *checker, const Type *record, const Token *name);

// declarator.c
// Applies the derivations from `first` up to `end`.
const Type *derivations_apply(Checker *checker, const Type *type, const SyntaxDerivation *first,
                              const SyntaxDerivation *end);
const Type *declarator_check(Checker *checker, const Type *base, const SyntaxDeclaration *declaration,
                             const SyntaxDeclarator *declarator);
const Type *type_name_check(Checker *checker, const SyntaxDeclaration *declaration);
// Returns false after an error.
bool extent_check(Checker *checker, const SyntaxDerivation *array, Extent *extent);
const Type *array_check(Checker *checker, const Type *element, Extent extent, Location location);
// Makes `value` follow the assignments that new variable arrays need.
Expression *extents_take(Checker *checker, Expression *value);
// Makes those assignments a statement, if there are any, and says whether there were.
bool extents_flush(Checker *checker, Location location);
// Sequences the assignments that arose within `expression` before it, and restores those pending `outside`
// it.
Expression *extents_sequence(Checker *checker, Expression *expression, Expression *outside);

// signature.c
const Type *signature_check(Checker *checker, const Type *result, const SyntaxDerivation *syntax,
                            const SyntaxDeclaration *declaration);

// declaration.c
void declaration_check(Checker *checker, const SyntaxDeclaration *declaration);

// variable.c. A NULL type is inferred.
void variable_declare(Checker *checker, const SyntaxDeclaration *declaration,
                      const SyntaxDeclarator *declarator, const Type *type);
Expression *variable_literal(Checker *checker, const Type *type, const SyntaxInitializer *syntax);
Expression *variable_string(Checker *checker, const StringLiteral *string, Location location);
void variables_finish(Checker *checker);

// function.c
void function_enter(Checker *checker, const SyntaxDeclaration *declaration,
                    const SyntaxDeclarator *declarator, const Type *type, bool is_template);
void function_note_origin(Checker *checker, Function *function, Location location);
// Queues the body of an instance or a built-in function, to be checked later.
void function_require(Checker *checker, Function *function, Location location);
void function_check_body(Checker *checker, Function *function);
// Returns the context to go back to.
Context context_enter(Checker *checker, Function *function);

// generic.c
bool template_is_declared(const SyntaxDeclaration *declaration);
void template_declare(Checker *checker, const SyntaxDeclaration *declaration);
void template_bind(Checker *checker, const SyntaxAttribute *generic, const Types *types);
// Each returns NULL after an error.
Function *template_instantiate(Checker *checker, Function *template, Arguments arguments, Location location);
Function *template_instantiate_call(Checker *checker, Function *template, CallSite *site);
void template_check_names(Checker *checker, const Function *template);
// The type that a [specialize] parameter has in an instance.
const Type *template_value_type(const Parameter *parameter, const Types *types);

// instance_extents.c
// Puts a new variable in place of each that holds an extent, and lists both.
const Type *extents_detach(Checker *checker, const Type *type, Symbols *own, Symbols *callers);
// Undoes that.
const Type *extents_attach(Checker *checker, const Type *type, const Symbols *own, const Symbols *callers);
// Whether one instance serves both types.
bool layouts_are_equal(const Type *a, const Type *b);
// Adds an assertion for each extent that may differ between two types that are both to be `name`.
void extents_compare(Checker *checker, const Type *a, const Type *b, const char *name, Location location,
                     Expressions *assertions);

// kernel.c
void kernel_check_prototype(Checker *checker, const Function *kernel);
void kernel_check_arguments(Checker *checker, const Function *kernel);
void kernel_check_geometry(Checker *checker, Function *kernel);

// request.c
void kernels_select(Checker *checker);

// graph.c
void graph_check(Checker *checker);

// statement.c
Statement *statement_add(Checker *checker, StatementKind kind, Location location, Expression *expression);
void statements_check(Checker *checker, const SyntaxStatement *first);
Expression *statement_expression_check(Checker *checker, const SyntaxExpression *syntax);

// jump.c
void jump_check(Checker *checker, const SyntaxStatement *syntax);
void label_place(Checker *checker, Label *label, Location location);
// Lasts until the present scope closes.
void protected_scope_open(Checker *checker, const Token *name);
void switch_finish(Checker *checker, Switch *dispatch);
void labels_finish(Checker *checker);

// assembly.c
void assembly_check(Checker *checker, const SyntaxStatement *syntax);

// initializer.c. Completes `*type` if it is an array without a length.
Initializer initializer_check(Checker *checker, const Type **type, const SyntaxInitializer *syntax);
// Returns false after an error.
bool string_check(Checker *checker, const SyntaxExpression *syntax, StringLiteral *string);
const Type *literal_type(LiteralType type);

// constant.c
Expression *constant_integer(Checker *checker, const Type *type, int64_t value, Location location);
Expression *constant_real(Checker *checker, const Type *type, double value, Location location);
Expression *constant_convert(Checker *checker, const Expression *value, const Type *type);
const char *constant_spell(Checker *checker, const Expression *value);
// NULL if it is not folded.
Expression *constant_binary(Checker *checker, IrOp op, const Type *type, const Expression *left,
                            const Expression *right);
// Finds the static variable, or none, and the offset that an address always has.
bool constant_address(const Expression *value, Relocation *address);
// What reading a const variable gives, or in C++ an integer in a table; NULL if that is not known.
Expression *constant_read(Checker *checker, const Expression *place);
// The integer constant that `syntax` must be; NULL after an error.
const Expression *constant_check(Checker *checker, const SyntaxExpression *syntax, const char *what);

// data.c
void data_store(Checker *checker, Symbol *variable, const Initializer *initializer);

// node.c
Expression *node_new(Checker *checker, ExpressionKind kind, const Type *type, Location location);
Expression *node_pair(Checker *checker, ExpressionKind kind, const Type *type, Expression *left,
                      Expression *right);
Expression *node_variable(Checker *checker, Symbol *symbol, Location location);
Expression *node_temporary(Checker *checker, const Type *type, Location location);
Expression *node_dereference(Checker *checker, Expression *pointer);
Expression *node_address(Checker *checker, Expression *place, const Type *type);
Expression *node_member(Checker *checker, Expression *record, const Member *member);
// `first` may be NULL.
Expression *node_comma(Checker *checker, Expression *first, Expression *second);
Expression *node_binary(Checker *checker, IrOp op, const Type *type, Expression *left, Expression *right);
Expression *node_conditional(Checker *checker, Expression *condition, Expression *left, Expression *right);
Expression *node_instruction(Checker *checker, IrOp op, const Type *type, IrDetail detail,
                             Expressions arguments, Location location);
// Stores `*value` in a temporary, which `*value` then reads. Returns the assignment.
Expression *node_save(Checker *checker, Expression **value);
Expression *node_extent(Checker *checker, Extent extent, Location location);
Expression *node_size(Checker *checker, const Type *type, Location location);

// convert.c
// Reads a place, or turns an array into a pointer (C11 6.3.2.1).
Expression *convert_to_value(Checker *checker, Expression *expression);
// Between scalar types, without any diagnostic.
Expression *convert(Checker *checker, Expression *value, const Type *type);
Expression *convert_to_condition(Checker *checker, Expression *expression);
// As by assignment (C11 6.5.16.1). `role` names the destination in messages.
Expression *convert_to_assign(Checker *checker, Expression *expression, const Type *type, const char *role);
Expression *convert_by_cast(Checker *checker, Expression *expression, const Type *type, Location location);
Expression *convert_bits(Checker *checker, Expression *value, const Type *type);
Expression *convert_variadic(Checker *checker, Expression *expression);
bool is_assignable(const Expression *expression, const Type *to);
bool is_null_constant(const Expression *value);

// expression.c. The first may give a place; the last is for where the value is not used.
Expression *expression_check(Checker *checker, const SyntaxExpression *syntax);
Expression *value_check(Checker *checker, const SyntaxExpression *syntax);
Expression *effect_check(Checker *checker, const SyntaxExpression *syntax);
// For what is assigned or returned: in CUDA that may be a list, which takes the type that it goes to.
Expression *source_check(Checker *checker, const SyntaxExpression *syntax, const Type *type);
// The type of an expression that is not evaluated, or of a type name.
const Type *operand_type(Checker *checker, const SyntaxExpression *syntax);

// The expression that _Generic chooses; NULL after an error.
const SyntaxExpression *selection_choose(Checker *checker, const SyntaxExpression *syntax);

// access.c
Expression *name_check(Checker *checker, const Token *name);
Expression *index_check(Checker *checker, const SyntaxExpression *syntax);
// An unchecked element of an array, or of what a pointer points to.
Expression *element_make(Checker *checker, Expression *base, Expression *index, Location location);
Expression *member_check(Checker *checker, const SyntaxExpression *syntax);
Expression *dereference_check(Checker *checker, Expression *pointer, Location location);
Expression *address_check(Checker *checker, Expression *place, Location location);
Expression *offsetof_check(Checker *checker, const SyntaxExpression *syntax);
bool place_check_writable(Checker *checker, const Expression *place, Location location);

// operator.c
Expression *operator_apply(Checker *checker, TokenKind kind, Expression *left, Expression *right,
                           Location location);
Expression *operator_negate(Checker *checker, Expression *value);
Expression *unary_check(Checker *checker, const SyntaxExpression *syntax);
Expression *binary_check(Checker *checker, const SyntaxExpression *syntax);

// conditional.c
Expression *conditional_check(Checker *checker, const SyntaxExpression *syntax);
Expression *logical_check(Checker *checker, const SyntaxExpression *syntax);
// In C++, `c ? a : b` can be assigned to. Any other expression is returned as it is.
Expression *conditional_as_place(Checker *checker, Expression *expression);
// A bool as the result of an operator: C makes it an int.
Expression *truth_result(Checker *checker, Expression *truth);

// call.c
Expression *call_check(Checker *checker, const SyntaxExpression *syntax);
// The call of a CUDA file's overloaded operator, or NULL if none takes such operands. `right` may be NULL.
Expression *call_operator(Checker *checker, const Token *token, Expression *left, Expression *right);
uint32_t signature_least_count(const Signature *signature);
bool call_check_callee(Checker *checker, const Function *callee, Location location);
bool call_check_count(Checker *checker, const CallSite *site, uint32_t least, uint32_t most);
// Converts an argument in place, and returns false after an error.
bool call_convert(Checker *checker, CallSite *site, uint32_t index, const Type *type);
bool call_bind(Checker *checker, CallSite *site, const Function *callee);

// constexpr.c. The constant that a call gives, or NULL.
Expression *constexpr_evaluate(Checker *checker, const Function *callee, const CallSite *site);

// pair.c
Expression *pair_compare(Checker *checker, TokenKind kind, Expression *left, Expression *right,
                         Location location);
// NULL unless the callee is __hadd or the like.
Expression *float16_call_as_operator(Checker *checker, const Function *callee, const CallSite *site);
Expression *pair_of_ones(Checker *checker, const Type *type, Location location);
Expression *pair_update(Checker *checker, TokenKind kind, Expression *place, Expression *right,
                        bool gives_old, Location location);

// overload.c. Gives a function, a builtin or an intrinsic; NULL after an error.
const Symbol *overload_resolve(Checker *checker, Binding *first, const CallSite *site);

// builtin.c
// The built-in meaning of a name that nothing declares, or NULL.
Symbol *builtin_find(Checker *checker, Name *name);
void builtin_suggest(Suggestion *suggestion);
bool builtin_takes_count(const Symbol *symbol, uint32_t count);
Expression *builtin_call(Checker *checker, IrBuiltin builtin, CallSite *site);
// One axis of threadIdx, blockIdx and the like; NULL if `symbol` is none of them.
Expression *builtin_index(Checker *checker, const Symbol *symbol, uint32_t axis, Location location);
Expression *builtin_value(Checker *checker, const Symbol *symbol, Location location);
Expression *intrinsic_call(Checker *checker, const Symbol *symbol, CallSite *site);

// intrinsic.c, atomic.c and format.c define these, for the rows of intrinsics.def.
typedef Expression *Intrinsic(Checker *checker, CallSite *site, int variant);
Intrinsic intrinsic_length, intrinsic_extreme, intrinsic_clamp, intrinsic_assert, intrinsic_abort,
    intrinsic_shuffle, intrinsic_match, intrinsic_real, intrinsic_hint, intrinsic_is_constant,
    intrinsic_choose, intrinsic_atomic, intrinsic_cached_copy, intrinsic_fence, intrinsic_printf;
enum { ATOMIC_SUBTRACT = -1, FIRST_SCOPE = 16, WARP_SIZE = 32 };

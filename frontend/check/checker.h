// What the checker's files share. A construct with an error gets the error type, which suppresses further
// errors about it.
#pragma once

#include "frontend/check/check.h"
#include "frontend/lexer/literal.h"
#include "support/set.h"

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
    bool has_discarded;         // a branch of `if constexpr`, which may be all that uses some variable
    uint16_t loops, conditions; // around this point
    uint32_t entry_count;       // of the labels and cases so far
    uint32_t earlier_errors;
} Body;

// What changes when the checker turns to other text than that before it, such as a template's. That text sees
// no block's binding from before `visible_from`, and no namespace's from after `visible_until`.
typedef struct Context {
    uint32_t visible_until, visible_from;
    Scope *scope;
    uint32_t depth; // of the blocks that are open within it
    const Origin *origin;
    Problem *trial;        // if set, takes the first error, and none is shown
    Symbols *declared;     // if set, gets all that the present declaration declares
    struct Layout *layout; // of the class whose members are being declared
    Symbol *self;          // a reference to what `this` points at
    bool has_placeholders; // so nothing is instantiated
    Function *function;
    Body *body;
    Uses *uses;                // of the function or default argument being checked; NULL at file scope
    const Expressions *values; // for the [specialize] parameters
    Expression *extents;       // assignments that the variable arrays just declared need
    bool checks_names_only;    // only unknown names are reported
    bool sees_host; // in an operand that the source does not evaluate, which may call its functions
    bool in_parameters, in_default_argument, is_unchecked, is_unevaluated, used_extent;
} Context;

// What a call through a pointer calls.
typedef struct Dispatcher {
    Function *function;
    uint32_t known_count; // of Checker.addressed
} Dispatcher;

typedef struct Checker {
    Arena *arena;
    Names *names;
    Diagnostics *diagnostics;
    const PreprocessorOptions *options;
    bool cuda, overloads_math;
    Context context;
    Vec(Binding *) bindings;  // of the open blocks
    Vec(Binding *) outermost; // of all namespaces, for suggestions
    Scope *prelude, *global;
    uint32_t serial, search_count, shared_count;
    uint32_t nesting, completion_depth, instance_count, step_count,
        evaluation_count; // each against its limit
    uint64_t data_size;
    Map linked;     // a name's variable or functions with linkage, by scope
    Map builtins;   // by name
    Map defined;    // the names of the functions that the source defines
    Map suppressed; // names that may be undeclared because of an error already reported
    Map shown;      // the messages of the problems that have been reported
    Map members;    // the bindings of all scopes but blocks
    const Problem *last_problem;
    Vec(const SyntaxDeclaration *) requests;
    Name *directive_name, *constructor_name, *conversion_name;
    const Type *index_types[2];
    Vec(Function *) functions, queue;
    Vec(Function *) addressed; // those that something points to
    Map addresses;             // the same, by the pointer
    Vec(Dispatcher) dispatchers;
    Vec(Symbol *) variables;
    Program program;
    Expression error;
} Checker;

typedef struct CallSite {
    const SyntaxExpression *syntax;
    const char *name;
    Location location;
    Expressions arguments;          // not yet converted
    Symbols extents;                // the caller's, for those of an instance
    Expressions assertions;         // that the arguments agree on them
    Expression *object;             // that a member function would be called for, or NULL
    bool object_is_operand;         // so any other function takes it as its first argument
    const TemplateArguments *given; // in angle brackets, or NULL
} CallSite;

// What a name means.
typedef struct Lookup {
    Symbol *symbol;       // NULL if it means nothing
    Symbols functions;    // all that overload it, if it is callable
    Scope *scope;         // where it was found; NULL in a block
    const Tag *qualifier; // the class that it was sought in, or NULL
    bool is_ambiguous;
    bool is_public; // of a member, or any of its overloads
} Lookup;

typedef enum Wanted {
    WANT_ANY,
    WANT_TAG,
    WANT_TYPE,     // or a namespace or a template
    WANT_OPERATOR, // that is no member
} Wanted;

#define checker_new(checker, T, ...) ((T *)arena_copy((checker)->arena, &(T){__VA_ARGS__}, sizeof(T)))
#define checker_word(checker, word) name_intern((checker)->names, word, strlen(word))
#define UNUSED __attribute__((unused))
#define NAME_OF(type) type_name(checker->arena, type)

static inline bool has_keyword(const SyntaxSpecifiers *specifiers, TokenKind keyword) {
    return specifiers->keywords & KEYWORD_BIT(keyword);
}

static inline bool symbol_is_callable(const Symbol *symbol) {
    return symbol->kind == SYMBOL_FUNCTION || (symbol_is_built_in(symbol) && !symbol->type);
}

// A template may have only its specializations.
static inline bool function_is_built_kernel(const Function *function) {
    return function->is_kernel &&
           (function->definition || (function->template && function->template->exports.count));
}

// As C++ sees it.
static inline bool expression_is_lvalue(const Expression *expression) {
    return expression->flags & (IS_LVALUE | STANDS_FOR_PLACE);
}

static inline bool condition_may_be(const Expression *condition, bool truth) {
    return !expression_is_constant(condition) || expression_is_error(condition) ||
           condition->integer == truth;
}

static inline uint32_t uses_count(const Checker *checker) {
    return checker->context.uses ? checker->context.uses->count : 0;
}

static inline void uses_drop(Checker *checker, uint32_t count) {
    if (checker->context.uses) checker->context.uses->count = count;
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

// Until trial_end, errors go to `problem`. Returns the trial to go back to.
Problem *trial_begin(Checker *checker, Problem *problem);
// Returns whether there was no error.
bool trial_end(Checker *checker, Problem *outer);
// The same where an error only means that a template does not fit. A hard one is reported all the same.
bool substitution_end(Checker *checker, Problem *outer);
// What a trial has found, for the declaration that it spoils; NULL if that is nothing.
const Problem *problem_keep(Checker *checker, const Problem *problem);
// Reports a problem, now that `use` needs what has it. Returns false if it is NULL.
bool report_problem(Checker *checker, const Problem *problem, Location use);

// unknown.c
void report_undefined(Checker *checker, const Name *name, Location location);
void report_undeclared(Checker *checker, const Token *name, const char *what);
// For a type that no argument can have, so an overload that takes it does no harm.
const Type *report_absent_type(Checker *checker, Location location, const char *message);
// For a name that a namespace or a class lacks, or whose qualifier is unknown.
void report_no_member(Checker *checker, const SyntaxPath *path, const Scope *scope);
void report_suppress(Checker *checker, const Name *name);
bool report_is_suppressed(const Checker *checker, const Name *name);

// limits.c
// Ends the checking: nothing sensible can follow.
void report_limit(Checker *checker, Location location, const char *message);
// Counts work against LIMIT_CHECKING. Returns false once the checking has ended.
bool steps_take(Checker *checker, uint64_t count, Location location);
// Counts bytes against LIMIT_DATA. Returns false after an error.
bool data_take(Checker *checker, uint64_t size, Location location);
// Counts an instance that is made from here against the limits. Returns false after an error.
bool instance_take(Checker *checker, Location location);
bool instance_depth_check(Checker *checker, Location location);
// Every recursion over the syntax passes through these. If the first fails, the second is not called.
bool nesting_enter(Checker *checker, Location location);
static inline void nesting_leave(Checker *checker) { checker->nesting--; }

// scope.c
uint32_t scope_open(Checker *checker);
void scope_close(Checker *checker, uint32_t mark);
Scope *scope_new(Checker *checker, int kind, Scope *parent);
// Binds in the innermost scope, which may be a block.
void scope_bind(Checker *checker, Name *name, Symbol *symbol, NameSpace space);
void scope_bind_in(Checker *checker, const Scope *scope, Name *name, Symbol *symbol, NameSpace space);
// Binds a new symbol, and complains if its scope has the name already.
void scope_declare(Checker *checker, Symbol *symbol);
// Notes that the present declaration concerns a symbol, so that any error in it spoils that.
void scope_note(Checker *checker, Symbol *symbol);
// The latest binding in the present text's blocks, and in another scope.
Binding *scope_local(const Checker *checker, const Name *name, NameSpace space);
Binding *scope_member(const Checker *checker, const Scope *scope, const Name *name, NameSpace space);
Binding *scope_binding_here(const Checker *checker, const Name *name, NameSpace space);
Symbol *scope_find_here(const Checker *checker, const Name *name);
// The variable or the first function that has linkage under a name, in the scope that a declaration here
// means.
Symbol **scope_linked(Checker *checker, Name *name);
// The present scope, with those of the blocks' names that these tokens mention.
Scope *scope_freeze(Checker *checker, TokenRange range);
// What the text so far can see.
uint32_t scope_horizon(const Checker *checker);
// Turns to text in another scope, and returns the context to go back to.
Context context_turn(Checker *checker, Scope *scope, uint32_t visible_until);
Symbol *symbol_new(Checker *checker, SymbolKind kind, const Token *name, const Type *type);

static inline bool scope_is_file(const Checker *checker) { return !checker->context.depth; }

// lookup.c. These report nothing.
Lookup lookup_name(Checker *checker, Name *name, Wanted wanted);
Lookup lookup_member(Checker *checker, Scope *scope, Name *name, Wanted wanted);
// Adds the functions that the types of the arguments bring.
void lookup_by_arguments(Checker *checker, Lookup *found, Name *name, const CallSite *site);
// Whether this is a CUDA file and the name is built in only to kcc, so that the file may use it for its own
// ends.
bool name_is_foreign(const Checker *checker, const Name *name);
// What a typedef's name means, or NULL.
const Type *lookup_type(Checker *checker, Name *name);

// path.c. Each finds nothing after an error. The first leaves a plain name that is unknown to its caller, and
// then `*is_reported` is false.
Lookup path_lookup(Checker *checker, const Token *name, const SyntaxPath *path, Wanted wanted,
                   bool *is_reported);
// Returns false after reporting why what was found cannot be used.
bool lookup_check(Checker *checker, const Lookup *found, const Token *name);
// `what` is for the message if the name is unknown.
Lookup path_require(Checker *checker, const Token *name, const SyntaxPath *path, Wanted wanted,
                    const char *what);
const Type *path_type(Checker *checker, const Token *name, const SyntaxPath *path);
// The namespace or class that the path's last part is in.
Scope *path_scope(Checker *checker, const SyntaxPath *path);
const char *path_spell(Checker *checker, const SyntaxPath *path);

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
// Reports `static`, `extern` or `typedef` on `what`, which takes none of them.
void storage_forbid(Checker *checker, const SyntaxSpecifiers *specifiers, const char *what);
unsigned qualifiers_check(Checker *checker, uint64_t keywords, Location location);

// tag.c
const Type *tag_check(Checker *checker, const SyntaxTag *syntax, bool stands_alone);
Tag *tag_new(Checker *checker, TokenKind keyword, const Token *name, Location location);
// Checks the body, in the present scope.
void tag_define(Checker *checker, Tag *tag, const SyntaxTag *syntax);
// Whether the type is complete, once any template has been instantiated for it. The second needs its layout.
bool type_instantiate(Checker *checker, const Type *type, Location location);
bool type_complete(Checker *checker, const Type *type, Location location);

// enum.c
void enum_declare(Checker *checker, Tag *tag, const SyntaxTag *syntax);
void enum_define(Checker *checker, Tag *tag, const SyntaxTag *syntax, const Attributes *attributes);

// layout.c
typedef struct Layout {
    Tag *tag;
    bool is_packed; // by the attribute, which a member's own alignment overrides
    uint32_t limit; // of alignment by the pragma, which nothing overrides; or 0
    bool is_hidden; // after `private:`
    const SyntaxDeclaration *last;
} Layout;
// `attributes` may be NULL.
void layout_add(Checker *checker, Layout *layout, Member member, const Attributes *attributes,
                Location location);
bool declarator_is_pointer(const SyntaxDeclarator *declarator);
void layout_add_field(Checker *checker, Layout *layout, const SyntaxDeclaration *declaration,
                      const SyntaxDeclarator *declarator, const Type *type);
void layout_finish(Checker *checker, Tag *tag);
const Type *tag_make_vector(Checker *checker, const char *name, const Type *element);
// The member with this name, or the anonymous member that holds it; NULL after an error.
const Member *tag_find_member(Checker *checker, const Type *record, const Token *name);
void report_no_field(Checker *checker, const Type *record, const Token *name);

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
                            const SyntaxDeclaration *declaration, const SyntaxDeclarator *declarator);
// NULL if it has none.
Expression *parameter_default(Checker *checker, const Function *function, Parameter *parameter);

// declaration.c
void declaration_check(Checker *checker, const SyntaxDeclaration *declaration);
// The same for C++ outside functions, where an error is shown only once what is declared is used.
// Returns that error, or NULL.
const Problem *declaration_hold(Checker *checker, const SyntaxDeclaration *declaration);
// Without regard to any template or qualifier.
void declarators_check(Checker *checker, const SyntaxDeclaration *declaration);

// variable.c. A NULL type is inferred.
void variable_declare(Checker *checker, const SyntaxDeclaration *declaration,
                      const SyntaxDeclarator *declarator, const Type *type);
void variable_initialize(Checker *checker, Symbol *symbol, const SyntaxInitializer *syntax);
// Declares a variable that has no name, and gives its place.
Expression *variable_hidden(Checker *checker, const Type *type, const SyntaxInitializer *syntax,
                            Location location);
// The value that braces make in C++.
Expression *variable_temporary(Checker *checker, const Type *type, const SyntaxInitializer *syntax);
Expression *variable_literal(Checker *checker, const Type *type, const SyntaxInitializer *syntax);
Expression *variable_string(Checker *checker, const StringLiteral *string, Location location);
void variables_finish(Checker *checker);

// function.c
// A `template` of C++ has no `type`. Returns NULL if the declaration adds nothing.
Function *function_enter(Checker *checker, const SyntaxDeclaration *declaration,
                         const SyntaxDeclarator *declarator, const Type *type, bool is_generic,
                         Template *template);
Function *function_new(Checker *checker, Symbol *symbol);
// Makes a declaration, which has this type in the present scope, the function's latest.
void function_redeclare(Checker *checker, Function *function, const SyntaxDeclaration *declaration,
                        const SyntaxDeclarator *declarator, const Type *type);

// body.c
void function_note_origin(Checker *checker, Function *function, Location location);
// Queues a body that is checked only if it is called, to be checked later.
void function_require(Checker *checker, Function *function, Location location);
// Checks it now, and returns whether it has a whole body.
bool function_finish(Checker *checker, Function *function, Location location);
void function_set_result(Checker *checker, Function *function, const Type *result);
void function_check_body(Checker *checker, Function *function);
// Returns the context to go back to.
Context context_enter(Checker *checker, Function *function);

// generic.c
bool generic_is_declared(const SyntaxDeclaration *declaration);
void generic_declare(Checker *checker, const SyntaxDeclaration *declaration);
void generic_bind(Checker *checker, const SyntaxAttribute *generic, const Types *types);
// Each returns NULL after an error.
Function *generic_instantiate(Checker *checker, Function *template, Arguments arguments, Location location);
Function *generic_instantiate_call(Checker *checker, Function *template, CallSite *site);
void generic_check_names(Checker *checker, const Function *template);
// The type that a [specialize] parameter has in an instance.
const Type *generic_value_type(const Parameter *parameter, const Types *types);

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
// `text` serves for a type that is no number.
const char *type_canonical_name(const Type *type, const char *text);

// graph.c
void graph_check(Checker *checker);

// statement.c
Statement *statement_add(Checker *checker, StatementKind kind, Location location, Expression *expression);
void statement_check(Checker *checker, const SyntaxStatement *syntax);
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
// The inverse of constant_bits.
Expression *constant_from_bits(Checker *checker, const Type *type, int64_t bits);
Expression *constant_convert(Checker *checker, const Expression *value, const Type *type);
const char *constant_spell(Checker *checker, const Expression *value);
// NULL if it is not folded.
Expression *constant_binary(Checker *checker, IrOp op, const Type *type, const Expression *left,
                            const Expression *right);
// Finds the static variable, or none, and the offset that an address always has.
bool constant_address(const Expression *value, Relocation *address);
// What reading a const variable gives, or in C++ an integer in a table; NULL if that is not known.
Expression *constant_read(Checker *checker, const Expression *place);
// The value, as a constant if it can be made one. Then the calls in it, which follow `use_count`, are
// dropped.
Expression *constant_fold(Checker *checker, Expression *expression, uint32_t use_count);
// The same, from syntax.
Expression *constant_try(Checker *checker, const SyntaxExpression *syntax);
// The integer constant that `syntax` must be; NULL after an error.
const Expression *constant_check(Checker *checker, const SyntaxExpression *syntax, const char *what);

// data.c
void data_store(Checker *checker, Symbol *variable, const Initializer *initializer);
// Fills an array with copies of one element's data.
void data_repeat(Checker *checker, Symbol *array, const StaticStorage *element);

// node.c
Expression *node_new(Checker *checker, ExpressionKind kind, const Type *type, Location location);
Expression *node_pair(Checker *checker, ExpressionKind kind, const Type *type, Expression *left,
                      Expression *right);
Expression *node_variable(Checker *checker, Symbol *symbol, Location location);
Expression *node_temporary(Checker *checker, const Type *type, Location location);
// Stands for what a call of the function would give.
Expression *node_result(Checker *checker, Function *function);
// Gives a value a place.
Expression *node_materialize(Checker *checker, Expression *value);
// What a variable that is a reference refers to.
Expression *node_referred(Checker *checker, Symbol *reference, Location location);
Expression *node_dereference(Checker *checker, Expression *pointer);
Expression *node_address(Checker *checker, Expression *place, const Type *type);
Expression *node_field(Checker *checker, Expression *record, const Member *member);
// The same, but it follows a member that is a reference.
Expression *node_member(Checker *checker, Expression *record, const Member *member);
// `first` may be NULL.
Expression *node_comma(Checker *checker, Expression *first, Expression *second);
// The same where the second is a place, and stays one.
Expression *node_place_after(Checker *checker, Expression *first, Expression *place);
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
// The same value, which no longer stands for a place or counts as a literal.
Expression *prvalue_make(Checker *checker, Expression *value);
// Between scalar types, without any diagnostic.
Expression *convert(Checker *checker, Expression *value, const Type *type);
Expression *convert_to_condition(Checker *checker, Expression *expression);
// As by assignment (C11 6.5.16.1). `role` names the destination in messages.
Expression *convert_to_assign(Checker *checker, Expression *expression, const Type *type, const char *role);
Expression *convert_by_cast(Checker *checker, Expression *expression, const Type *type, Location location);
// `a ? b : c`, `a = b`, `++a` and `a, b` as places, where C++ makes them lvalues. Others stay as they are.
Expression *expression_as_place(Checker *checker, Expression *expression);
// The value of an operand of those, which stands for the operand if that is an lvalue.
Expression *operand_load(Checker *checker, Expression *operand);
Expression *convert_bits(Checker *checker, Expression *value, const Type *type);
Expression *convert_variadic(Checker *checker, Expression *expression);
bool is_assignable(Checker *checker, Expression *expression, const Type *to);
bool vectors_match(const Type *a, const Type *b);
bool is_null_constant(const Expression *value);

// expression.c. The first may give a place; the last is for where the value is not used.
Expression *expression_check(Checker *checker, const SyntaxExpression *syntax);
Expression *value_check(Checker *checker, const SyntaxExpression *syntax);
Expression *effect_check(Checker *checker, const SyntaxExpression *syntax);
Expression *effect_make(Checker *checker, Expression *expression);
Expression *unevaluated_check(Checker *checker, const SyntaxExpression *syntax);
// The type of an expression that is not evaluated, or of a type name.
const Type *operand_type(Checker *checker, const SyntaxExpression *syntax);

// The expression that _Generic chooses; NULL after an error.
const SyntaxExpression *selection_choose(Checker *checker, const SyntaxExpression *syntax);

// access.c
Expression *name_check(Checker *checker, const SyntaxExpression *syntax);
// The variable, field or constant that a lookup has found. `object` is NULL unless it was after a dot.
Expression *lookup_use(Checker *checker, const Lookup *found, const Token *name, Expression *object);
// The same for a name by itself, which may also be a function's.
Expression *name_use(Checker *checker, const Lookup *found, const Token *name, const SyntaxPath *path);
Expression *capture_refuse(Checker *checker, const Token *name);
// What stands before the `.` or `->`, as an object.
Expression *object_check(Checker *checker, const SyntaxExpression *syntax);
// Finds nothing after an error.
Lookup member_lookup(Checker *checker, const Expression *object, const SyntaxExpression *name);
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
// For one that STANDS_FOR_PLACE.
Expression *conditional_as_place(Checker *checker, Expression *expression);
// A bool as the result of an operator: C makes it an int.
Expression *truth_result(Checker *checker, Expression *truth);

// call.c

// Calls what overload resolution has chosen.
Expression *call_make(Checker *checker, const Symbol *symbol, Function *function, CallSite *site);
// The arguments, after the object if that is one of them for this function.
Expressions call_operands(Checker *checker, const CallSite *site, const Function *function);
uint32_t signature_least_count(const Signature *signature);
bool call_check_callee(Checker *checker, const Function *callee, Location location);
bool call_check_count(Checker *checker, const CallSite *site, uint32_t least, uint32_t most);
// Converts an argument in place, and returns false after an error.
bool call_convert(Checker *checker, CallSite *site, uint32_t index, const Type *type);
bool call_bind(Checker *checker, CallSite *site, const Function *callee);

// callee.c
Expression *call_check(Checker *checker, const SyntaxExpression *syntax);
Expression *call_resolve(Checker *checker, const Symbols *functions, CallSite *site);

// user_operator.c. The call of a CUDA file's overloaded operator, or NULL if the built-in one is meant; then
// operands that are objects may have been converted for that. `*right` is NULL if there is only one.
Expression *call_operator(Checker *checker, const Token *token, Expression **left, Expression **right);

// pair.c
Expression *pair_compare(Checker *checker, TokenKind kind, Expression *left, Expression *right,
                         Location location);
// NULL unless the callee is __hadd or the like.
Expression *float16_call_as_operator(Checker *checker, const Function *callee, const CallSite *site);
Expression *pair_of_ones(Checker *checker, const Type *type, Location location);
Expression *pair_update(Checker *checker, TokenKind kind, Expression *place, Expression *right,
                        bool gives_old, Location location);

// builtin.c
// The built-in meaning of a name that nothing declares, or NULL.
Symbol *builtin_find(Checker *checker, Name *name);
void builtin_suggest(Suggestion *suggestion);
bool builtin_takes_pointer(const Symbol *symbol, uint32_t index);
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
    intrinsic_choose, intrinsic_type_traits, intrinsic_underlying_value, intrinsic_atomic,
    intrinsic_cached_copy, intrinsic_fence, intrinsic_printf;
enum { ATOMIC_SUBTRACT = -1, FIRST_SCOPE = 16, WARP_SIZE = 32 };

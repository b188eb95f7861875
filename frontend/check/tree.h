// The checked program: every name resolved, every conversion explicit, constants folded and generics
// instantiated. It has far fewer kinds of node than the syntax, and lowering it cannot fail.
#pragma once

#include "frontend/check/type.h"
#include "frontend/parser/syntax.h"

typedef struct Expression Expression;
typedef struct Statement Statement;
typedef struct Function Function;

typedef Vec(Expression *) Expressions;

typedef struct Relocation {
    uint64_t offset;
    Symbol *target;
    int64_t addend;
} Relocation;

// The data of a variable with static storage duration, or of a fixed-size shared one.
typedef struct StaticStorage {
    IrSpace space;
    bool is_defined, is_initialized, is_host_visible;
    Location initializer_use; // in another variable, before this one was defined
    const Function *owner;    // of a local one
    const Scope *scope;       // of any other
    const char *name;         // for the host, if that is not the variable's own
    const char *namespaces;   // that the host may put in front of its own; or NULL
    const char *instances;    // of a local one in C++: the arguments of all templates around it
    uint8_t *data;            // NULL for zeros
    uint64_t size;            // of the data, which a flexible array member may make larger than the type
    Vec(Relocation) relocations;
    IrGlobal *ir;
} StaticStorage;

// For the warnings about unused and uninitialized variables.
typedef struct Usage {
    bool is_tracked, is_used, is_written, is_read_surely;
    uint16_t loops, conditions; // around its declaration
    Location early_read;        // the first read with no write before it
} Usage;

typedef enum SymbolKind {
    SYMBOL_VARIABLE,
    SYMBOL_TYPE,
    SYMBOL_FUNCTION,
    SYMBOL_BUILTIN,
    SYMBOL_INTRINSIC,
    SYMBOL_FIELD,
    SYMBOL_NAMESPACE,
    SYMBOL_TEMPLATE, // of a class, an alias or a variable
    SYMBOL_PACK,
} SymbolKind;

typedef Vec(Symbol *) Symbols;

struct Symbol {
    uint8_t kind;     // a SymbolKind
    bool is_modified; // assigned to, or its address is taken
    bool is_extent, is_unchecked, is_register;
    bool is_alias; // its replacement is part of a local variable
    bool is_template_parameter;
    bool is_dependent; // a typedef that may differ between the instances of a template
    Location location;
    uint32_t alignment; // from an attribute, or 0
    Name *name;         // NULL in one that the checker made
    const Type *type;
    union {
        struct {
            const Expression *replacement; // what its name stands for, if that is not the variable itself
            const Expression *constant;    // what reading it gives, if that is known
            StaticStorage *storage;
        };
        Function *function;
        struct {
            uint32_t index; // of a builtin, an intrinsic or a field
            Tag *owner;     // of a field
        };
        Scope *scope;
        Template *template;
        Symbols elements; // of a pack
    };
    const Symbol *pack;     // of an element
    const Problem *problem; // in its declaration
    Symbol *next_overload;
    Usage usage;
    struct Home *home; // lowering's
};

static inline bool symbol_is_built_in(const Symbol *symbol) {
    return symbol->kind == SYMBOL_BUILTIN || symbol->kind == SYMBOL_INTRINSIC;
}

static inline uint32_t variable_alignment(const Symbol *symbol) {
    uint32_t alignment = type_alignment(symbol->type);
    return symbol->alignment > alignment ? symbol->alignment : alignment;
}

// Of a variable that has `storage`.
static inline uint64_t variable_size(const Symbol *symbol) {
    return symbol->storage->size ? symbol->storage->size : type_size(symbol->type);
}

// Each has names of its own. A friend that is defined in a class is found only through its arguments, and
// the host's functions only from an operand that is not evaluated.
typedef enum NameSpace { SPACE_ORDINARY, SPACE_TAG, SPACE_HOST, SPACE_FRIEND, SPACE_HOST_FRIEND } NameSpace;

// A name in a scope.
typedef struct Binding {
    Name *name;
    Symbol *symbol;
    struct Binding *shadowed;
    uint32_t serial; // counts all bindings, in the order that they were made
    uint16_t depth;
    uint8_t space;  // a NameSpace
    bool is_hidden; // a private or protected member
} Binding;

// A scope that outlives its text, as a block does not. C has two namespaces: the prelude, and the file in it.
struct Scope {
    enum {
        SCOPE_NAMESPACE,
        SCOPE_CLASS, // or an enum
        SCOPE_TEMPLATE,
        SCOPE_LOCALS, // those that a lambda or a local class mentions
    } kind;
    Scope *parent;
    const Name *name; // of a namespace, if it has one
    Tag *tag;
    const Name *template; // whose parameters it binds
    TemplateArguments arguments;
    bool is_inline, has_directives;
    uint32_t visit; // the last search that came here
};

// Why something is being checked out of its turn.
typedef struct Origin {
    const struct Origin *outer;
    Location location;
    uint32_t depth;               // of instances
    const char *name, *arguments; // the second is NULL, except in an instance of a function
    bool is_instance, is_built_in;
} Origin;

// A call, or the name of a variable that was not yet defined.
typedef struct Use {
    Expression *expression;
    bool lacked_prototype;
} Use;

typedef Vec(Use) Uses;

typedef struct Dimension {
    bool binds;
    const char *text;
} Dimension;

typedef struct Parameter {
    Symbol *symbol;                          // a tensor's is a reference to its array
    const SyntaxDeclaration *syntax;         // NULL if it is implicit
    Dimension *dimensions;                   // of a tensor; else NULL
    const SyntaxInitializer *default_syntax; // or NULL
    Scope *default_scope;
    Expression *default_argument; // in a class or a template, NULL until it is used
    Uses default_uses;            // which become the caller's
    bool is_specialized, is_checking_default;
    bool has_provenance; // a pointer in brackets: the caller says how long its array is, if it knows
} Parameter;

struct Signature {
    Vec(Parameter) parameters;
    bool has_prototype, is_variadic;
    bool has_object;      // the first parameter is a reference to what `this` points at
    Vec(Binding *) scope; // all that the parameter list declares
    Expression *extents;  // computes those that are expressions; may be NULL
    Uses uses;            // in the extents
};

typedef enum ExpressionKind {
    // Places, which name an object.
    EXPRESSION_VARIABLE,
    EXPRESSION_LITERAL,     // initializes `symbol`, and names it
    EXPRESSION_DEREFERENCE, // of `left`
    EXPRESSION_INDEX,       // `left` is an array or a pointer, and `right` a long
    EXPRESSION_MEMBER,
    // Values.
    EXPRESSION_CONSTANT,
    EXPRESSION_LOAD,
    EXPRESSION_ADDRESS,
    EXPRESSION_CONVERT,
    EXPRESSION_BIT_CAST,
    EXPRESSION_NEGATE, // a float or a pair
    EXPRESSION_BINARY,
    EXPRESSION_CONDITIONAL, // && and || too
    EXPRESSION_COMMA,
    EXPRESSION_ASSIGN,
    EXPRESSION_UPDATE,        // an assignment whose `right` mentions the current value of `left`
    EXPRESSION_ATOMIC_UPDATE, // the same, by compare-and-swap; gives the old value
    EXPRESSION_CURRENT,
    EXPRESSION_CALL,
    EXPRESSION_INSTRUCTION, // one instruction of the IR, on the arguments
    EXPRESSION_SHUFFLE,     // a builtin instruction for each word of the second argument
    EXPRESSION_ASSERT,
    EXPRESSION_STATEMENTS, // runs `statements`, then gives `result` if there is one
    EXPRESSION_CONSTRUCT, // runs `initializer` where the value is to go, with `symbol` as a reference to that
    EXPRESSION_LIST,      // in braces, until its type is known; lowering never sees one
} ExpressionKind;

enum ExpressionFlag {
    IS_LVALUE = 1 << 0,
    IS_CHECKED = 1 << 1,       // index
    MAY_BE_END = 1 << 2,       // address: C allows one element past the end of an array (6.5.6)
    RIGHT_IS_FIRST = 1 << 3,   // binary, update or call: the order of evaluation
    GIVES_OLD = 1 << 4,        // update
    KEEPS_PROVENANCE = 1 << 5, // index: a helper that gets its address checks against the whole array
    IS_DISCARDED = 1 << 6,     // call: nothing uses its value
    INITIALIZES = 1 << 7,      // assignment: the value is made in the place, and there is no result
    STANDS_FOR_PLACE = 1 << 8, // a value that C++ makes an lvalue; see expression_as_place
    IS_LITERAL = 1 << 9,       // constant: it is spelt as one, so a zero is a null pointer
    IS_PLACEHOLDER = 1 << 10,  // current: it stands for any value of a template's parameter
    IS_PACK = 1 << 11,         // placeholder: for any number of them
};

// Sets the bytes at `offset` to `value`, or to zeros of `type` if that is NULL. Later entries win. A value
// of type void is only evaluated.
typedef struct InitialValue {
    uint64_t offset;
    const Type *type;
    Expression *value;
} InitialValue;

typedef Vec(InitialValue) Initializer;

struct Expression {
    uint8_t kind;   // an ExpressionKind
    uint8_t op;     // the IrOp of a binary expression or an instruction
    uint16_t flags; // ExpressionFlags
    Location location;
    const Type *type;
    union {
        struct {
            union {
                int64_t integer; // or a pointer; an unsigned one is zero-extended
                double real;
            };
            Expression *source; // that a constant was read from, if it STANDS_FOR_PLACE
        };
        struct {
            Symbol *symbol;
            Initializer initializer;
        };
        struct {
            Expression *left; // a single operand
            union {
                Expression *right;
                const Type *declared; // of a member
            };
            union {
                Expression *condition;
                uint64_t offset;                // of a member
                const SyntaxExpression *syntax; // of an index, for its fault's message
                const char *text;               // of an assertion
                const IrDetail *atomic;
            };
        };
        struct {
            Expressions arguments;
            union {
                Function *callee;
                const IrDetail *detail;
            };
        };
        struct {
            Statement *statements;
            Expression *result;
        };
        const SyntaxInitializer *list; // whose expressions are all checked
    };
};

static inline bool expression_is_place(const Expression *expression) {
    ExpressionKind kind = expression->kind;
    return kind == EXPRESSION_VARIABLE || kind == EXPRESSION_LITERAL || kind == EXPRESSION_DEREFERENCE ||
           kind == EXPRESSION_INDEX || kind == EXPRESSION_MEMBER;
}
static inline bool expression_is_constant(const Expression *expression) {
    return expression->kind == EXPRESSION_CONSTANT;
}
static inline bool expression_is_error(const Expression *expression) {
    return type_is_error(expression->type);
}

// A scalar constant as it lies in memory.
int64_t constant_bits(const Expression *value);

// A scope that no jump may enter (C11 6.8.6.1): that of a declaration that computes a layout or an address,
// or a statement expression. They are numbered as they open, so those within one run from its `first` to its
// `last`.
typedef struct ProtectedScope {
    const Token *name;
    uint32_t depth; // of its scope
    uint32_t first, last;
    struct ProtectedScope *outer;
} ProtectedScope;

// A target of goto, break, continue or switch.
typedef struct Label {
    const Token *first_use;
    Location definition;
    bool is_reached;
    const ProtectedScope *protection; // the innermost around it
    IrBlock *block;
} Label;

// The bounds are ordered as unsigned numbers, once the switch's `bias` is added.
typedef struct Case {
    uint64_t first, last;
    Label *label;
} Case;

typedef struct Switch {
    const Type *type;
    uint64_t bias;
    Vec(Case) cases; // in rising order
    Label *otherwise;
    const ProtectedScope *protection;
} Switch;

typedef struct AssemblyOutput {
    Expression *place;
    bool is_read;
} AssemblyOutput;

typedef struct Assembly {
    IrAssembly ir;
    Vec(AssemblyOutput) outputs;
    Expressions inputs;
} Assembly;

typedef enum StatementKind {
    STATEMENT_EXPRESSION,
    STATEMENT_IF,
    STATEMENT_LOOP,
    STATEMENT_SWITCH,
    STATEMENT_LABEL,
    STATEMENT_GOTO,
    STATEMENT_RETURN,
    STATEMENT_ASSEMBLY,
} StatementKind;

// Statements are chained through `next`. Blocks leave no trace.
struct Statement {
    StatementKind kind;
    Location location;
    Expression *expression; // the condition or value, if any
    Statement *body;
    union {
        Statement *otherwise;
        struct {
            Expression *step;
            Label *continue_label;
            uint32_t unroll;
            bool tests_last;
        } loop;
        Switch *dispatch;
        Label *label;
        Assembly *assembly;
    };
    Statement *next;
};

typedef Vec(const Type *) Types;

// What makes an instance of a template.
typedef struct Arguments {
    Types types;
    Expressions values; // of the [specialize] parameters
    Symbols extents;    // that the types have at run time; each call passes them after its arguments
} Arguments;

// A declaration of C++ with `template <...>` in front. Each instance is checked afresh from its syntax.
struct Template {
    const SyntaxTemplate *head;
    const SyntaxDeclaration *declaration;
    Scope *scope;
    uint32_t visible_until;
    const SyntaxPath *pattern; // the arguments that a specialization, or a member outside its class, is for
    Template *definition;      // which may be itself
    Vec(Template *) specializations, members;
    Map instances;
    const Type *type;        // of a function, with placeholders for the parameters; made on first need
    bool is_opaque;          // they were not enough to work it out
    Vec(Function *) exports; // a kernel's explicit instantiations and specializations
};

enum { BOUND_THREADS, BOUND_BLOCKS, BOUND_CLUSTER, BOUND_COUNT }; // the arguments of __launch_bounds__

struct Function {
    Symbol *symbol;
    const Type *type;
    bool is_kernel, is_template, is_built_in, is_unchecked, never_returns, is_queued;
    bool is_explicit, is_deleted, is_constexpr, is_specialization;
    bool is_toolkits;    // its text is in a header of the CUDA toolkit
    bool is_hosts;       // only its prototype is known
    bool is_implicit;    // a constructor or an assignment that goes member by member, and has no body
    bool deduces_result; // and has not done so yet
    enum { BODY_UNCHECKED, BODY_CHECKING, BODY_CHECKED } state;
    bool has_labels;                      // so a jump may pass a declaration
    bool has_assembly;                    // which may be a trap
    bool may_lack_result, forgets_result; // by reaching its end
    uint8_t inlining;                     // as in IrFunction
    const SyntaxDeclaration *prototype, *definition;
    const SyntaxAttribute *generic, *block, *resident, *register_limit;
    const SyntaxExpression *bounds[BOUND_COUNT];
    Scope *scope;           // around its text
    Tag *owner;             // of a member
    const char *name;       // for the host and in messages: a member has its class's in front
    const char *namespaces; // of a kernel, as in "a::b::", if its name lacks them; else NULL
    uint32_t visible_until; // the serial of the last binding that its text can see
    uint32_t block_size[3], max_threads, resident_blocks, max_registers, max_cluster_blocks;
    Vec(Function *) instances; // of a template
    Arguments arguments;       // of an instance
    const char *instance;      // the same as text, or NULL
    Template *template;        // of C++, in the function that stands for it and in its instances
    TemplateArguments template_arguments;
    Vec(const char *) generics; // of a template kernel: the parameters that a launch must choose
    int64_t address;            // what a pointer to it holds; 0 until one is made
    Origin origin;              // its first call
    Statement *body;
    Uses uses;
    enum { WALK_NOT_SEEN, WALK_INSIDE, WALK_DONE } walk;
    IrFunction *ir;
};

typedef struct Program {
    Vec(Function *) kernels; // those to build, and the templates
    Vec(Symbol *) variables; // those that the host can name
    bool is_cuda;
} Program;

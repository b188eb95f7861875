// The syntax tree: what the source says, with no meaning attached. Nothing changes it after parsing, so each
// generic instance is checked afresh from it. Lists are chained through `next`.
#pragma once

#include "frontend/lexer/token.h"
#include "support/diagnostics.h"

typedef struct SyntaxExpression SyntaxExpression;
typedef struct SyntaxStatement SyntaxStatement;
typedef struct SyntaxDeclaration SyntaxDeclaration;
typedef struct SyntaxInitializer SyntaxInitializer;
typedef struct SyntaxAttribute SyntaxAttribute;
typedef struct SyntaxDerivation SyntaxDerivation;
typedef struct SyntaxDeclarator SyntaxDeclarator;
typedef struct SyntaxPath SyntaxPath;

// Declares `item` as each node of the list that starts at `first`.
#define syntax_each(item, first) for (__typeof__(*(first)) const *item = (first); item; item = item->next)

typedef struct TokenRange {
    const Token *first, *end;
} TokenRange;

typedef enum AttributeKind {
#define ATTRIBUTE(id, name, gnu_name, least, most, places) ATTRIBUTE_##id,
#include "frontend/parser/attributes.def"
#undef ATTRIBUTE
    ATTRIBUTE_UNKNOWN
} AttributeKind;

AttributeKind syntax_attribute_kind(const Token *name, bool is_bracketed);

// From a bracketed list, __attribute__, _Alignas or #pragma unroll.
struct SyntaxAttribute {
    AttributeKind kind;
    bool is_bracketed;
    const Token *token;
    SyntaxExpression *arguments;
    SyntaxAttribute *next;
};

// A name of C++ that is more than an identifier, by its last part: `::a::b<int>::c`, `operator+` or
// `decltype(x)`. Wherever a node has a path, its token for the name is the path's.
struct SyntaxPath {
    const Token *name;     // made up for an operator; the keyword of decltype
    SyntaxPath *qualifier; // or NULL
    TokenRange range;      // of the whole name, in the last part
    bool is_global, has_arguments, is_destructor;
    SyntaxExpression *arguments;   // of a template, or the operand of decltype
    SyntaxDeclaration *conversion; // the type after `operator`
};

// `template <...>`. A value's parameter is declared as a function's is. Each default is an initializer.
typedef struct SyntaxTemplate {
    const Token *token;
    bool is_instantiation; // it has no brackets
    SyntaxDeclaration *parameters;
    struct SyntaxTemplate *next; // the one after it, where a member template is defined outside its class
} SyntaxTemplate;

// A `...` of C++, with the names in its pattern. Those that are packs are what it expands.
typedef struct SyntaxExpansion {
    const Token *dots;
    SyntaxExpression *names;
} SyntaxExpansion;

// A class or an enum. An enumerator is a declarator, with its value as the initializer.
typedef struct SyntaxTag {
    const Token *keyword, *name;
    SyntaxPath *path;
    const Token *open, *close; // the braces, if it has them
    bool is_scoped;            // `enum class`
    SyntaxAttribute *attributes;
    SyntaxDeclaration *bases; // type names; an enum has at most one
    SyntaxDeclaration *members;
    SyntaxDeclarator *enumerators;
} SyntaxTag;

_Static_assert(TOKEN_VIRTUAL - TOKEN_AUTO < 64, "each specifier has a bit");
#define KEYWORD_BIT(kind) ((uint64_t)1 << ((kind) - TOKEN_AUTO))

typedef struct SyntaxSpecifiers {
    const Token *token;
    uint64_t keywords;   // a KEYWORD_BIT for each
    uint16_t long_count; // `long` is not among them
    uint16_t type_count; // of words and forms that each name a whole type, and of repeated modifiers
    bool after_body;     // an attribute here belongs to the struct just defined
    bool is_special;     // a constructor, a destructor or a conversion function names no type
    const Token *name;   // of a typedef
    SyntaxPath *path;
    SyntaxTag *tag;
    SyntaxExpression *type_of; // __typeof__'s operand
    SyntaxAttribute *attributes;
} SyntaxSpecifiers;

// One step from a type to a type built on it.
struct SyntaxDerivation {
    enum { DERIVE_POINTER, DERIVE_REFERENCE, DERIVE_ARRAY, DERIVE_FUNCTION } kind;
    const Token *token;
    uint64_t qualifiers; // KEYWORD_BITs
    union {
        struct {
            SyntaxExpression *length;
            const Token *close;
        } array;
        struct {
            SyntaxDeclaration *parameters;
            SyntaxExpression *names; // of an old-style definition
            bool is_variadic;
        } function;
    };
    SyntaxDerivation *next;
};

struct SyntaxDeclarator {
    const Token *name;
    SyntaxPath *path;
    SyntaxDerivation *derivations; // in the order that they apply to the specifiers' type
    SyntaxDerivation *outermost;   // the last of them: what the name itself is
    SyntaxAttribute *attributes;
    SyntaxInitializer *initializer; // also a parameter's default
    const Token *bit_field;
    uint64_t qualifiers;        // KEYWORD_BITs of a member function's object
    SyntaxDeclaration *result;  // the type after `->`
    const Token *stand_in;      // the keyword in `= default` or `= delete`
    SyntaxExpression *bindings; // the names in `auto [a, b]`
    SyntaxExpansion *expansion; // of a parameter that is a pack
    SyntaxDeclarator *next;
};

// A parameter or a type name is a declaration with exactly one declarator, which may have no name.
struct SyntaxDeclaration {
    enum {
        DECLARE_NAMES, // `using A = B` is a typedef
        DECLARE_FUNCTION,
        DECLARE_ASSERTION,
        DECLARE_BROKEN,
        DECLARE_NAMESPACE,
        DECLARE_NAMESPACE_ALIAS,
        DECLARE_USING,
        DECLARE_DIRECTIVE,
        DECLARE_ACCESS,
        DECLARE_TYPE_PARAMETER, // with `templates`, it stands for a template
        DECLARE_REQUEST,
        DECLARE_HOST, // its one member is its prototype, unless that could not be parsed
        DECLARE_LEFT_OUT,
    } kind;
    const Token *token;
    SyntaxTemplate *templates;
    SyntaxAttribute *attributes; // the bracketed list
    SyntaxSpecifiers *specifiers;
    SyntaxDeclarator *declarators, *last;
    union {
        struct {
            SyntaxDeclaration *old_parameters;
            SyntaxStatement *body;
            SyntaxDeclarator *initializers; // of a constructor's members
        } function;
        struct {
            SyntaxExpression *condition, *message;
        } assertion;
        struct {
            const Token *end;    // of the tokens that were skipped after a syntax error
            const char *message; // in C++, where the error is reported only if this is needed
            Location location;
        } broken;
        struct {
            const Token *name; // of a namespace, if it has one, or of an alias
            SyntaxDeclaration *members;
            SyntaxPath *target; // what an alias, `using` or a request names
        } space;
    };
    SyntaxDeclaration *next;
};

// `.member`, `[index]` or `[index ... last]`.
typedef struct SyntaxDesignator {
    const Token *token;
    SyntaxExpression *index, *last;
    struct SyntaxDesignator *next;
} SyntaxDesignator;

struct SyntaxInitializer {
    const Token *token;
    bool is_direct;      // no `=` comes before it
    bool in_parentheses; // the list is not in braces
    SyntaxDesignator *designators;
    SyntaxExpression *expression; // NULL for a list in braces
    SyntaxInitializer *elements, *next;
};

typedef enum SyntaxExpressionKind {
    SYNTAX_NAME,
    SYNTAX_NUMBER, // or a character, `true`, `false` or `nullptr`
    SYNTAX_STRING,
    SYNTAX_TYPE, // where an operand may be a type
    SYNTAX_PREFIX,
    SYNTAX_POSTFIX,
    SYNTAX_BINARY, // assignments and the comma too
    SYNTAX_CONDITIONAL,
    SYNTAX_INDEX,
    SYNTAX_MEMBER,
    SYNTAX_CALL,
    SYNTAX_CAST, // or __builtin_bit_cast, or a named cast
    SYNTAX_LITERAL,
    SYNTAX_SELECTION,
    SYNTAX_ASSOCIATION,
    SYNTAX_OFFSETOF,
    SYNTAX_STATEMENTS,
    SYNTAX_THIS,
    SYNTAX_CONSTRUCTION, // `T(a, b)` or `T{a, b}`
    SYNTAX_LAMBDA,
    SYNTAX_EXPANSION, // of `left`
    SYNTAX_FOLD,      // either operand may be missing
    SYNTAX_PACK_SIZE,
    // Only the checker makes the rest.
    SYNTAX_CHECKED, // passes on what must not be checked twice
    SYNTAX_ELEMENT, // one copy of an expansion's pattern
} SyntaxExpressionKind;

// Without a name it is the default. `this` is captured by its keyword.
typedef struct SyntaxCapture {
    const Token *name;
    bool by_reference;
    SyntaxInitializer *initializer;
    struct SyntaxCapture *next;
} SyntaxCapture;

struct SyntaxExpression {
    SyntaxExpressionKind kind;
    uint32_t count;     // of the pieces of a string, or of the elements before this one
    const Token *first; // parentheses included
    const Token *token; // the operator, the name or the literal
    union {
        struct {
            SyntaxExpression *left,
                *right; // a unary operator's operand is `left`; a member's name is `right`
            union {
                SyntaxExpression *middle; // of ?:, unless it is left out
                const SyntaxExpansion *expansion;
            };
        };
        struct {
            SyntaxExpression *callee, *arguments; // or _Generic's operand and associations
            const Token *close;
        };
        struct {
            SyntaxDeclaration *type; // NULL in the default association
            union {
                SyntaxExpression *operand;
                SyntaxInitializer *initializer;
                SyntaxDesignator *designators;
            };
        };
        SyntaxStatement *block;
        SyntaxPath *path; // of a name, or NULL
        struct {
            SyntaxCapture *captures;
            SyntaxDeclaration *function; // the lambda as the operator() of its class
        };
        struct Expression *checked;
    };
    SyntaxExpression *next;
};

// An operand of asm, or a clobber, which has no value.
typedef struct SyntaxOperand {
    const Token *name;
    SyntaxExpression *constraint, *value;
    struct SyntaxOperand *next;
} SyntaxOperand;

typedef struct SyntaxAssembly {
    SyntaxExpression *text;
    uint32_t section_count; // of those after the text
    SyntaxOperand *outputs, *inputs, *clobbers;
} SyntaxAssembly;

// A label is a statement of its own, so that long runs of them do not nest.
typedef enum SyntaxStatementKind {
    SYNTAX_EXPRESSION,
    SYNTAX_DECLARATION,
    SYNTAX_BLOCK,
    SYNTAX_IF,
    SYNTAX_SWITCH,
    SYNTAX_LOOP,  // its token tells for, while and do apart
    SYNTAX_RANGE, // `for (start : expression)`
    SYNTAX_LABEL,
    SYNTAX_CASE, // or default
    SYNTAX_GOTO,
    SYNTAX_BREAK,
    SYNTAX_CONTINUE,
    SYNTAX_RETURN,
    SYNTAX_ASSEMBLY,
} SyntaxStatementKind;

struct SyntaxStatement {
    SyntaxStatementKind kind;

    const Token *token;
    SyntaxAttribute *attributes;
    SyntaxExpression *expression; // the condition or value, if any
    SyntaxStatement *body;        // or a block's first item
    SyntaxStatement *start;       // what a loop, an `if` or a `switch` does first
    union {
        SyntaxStatement *otherwise;
        SyntaxExpression *step;
        SyntaxExpression *last; // of a case range
        SyntaxDeclaration *declaration;
        SyntaxAssembly *assembly;
        const Token *close; // of a block
    };
    bool is_constexpr; // of an `if`
    SyntaxStatement *next;
};

typedef struct SyntaxUnit {
    SyntaxDeclaration *prelude, *declarations;
    bool is_whole; // false if parsing had to stop early
} SyntaxUnit;

// Reports syntax errors, and leaves DECLARE_BROKEN where they were. Every Name.binding is NULL afterwards.
SyntaxUnit syntax_parse(Names *names, const Tokens *tokens, bool cuda, Diagnostics *diagnostics);

// The name of all conversion functions.
#define CONVERSION_NAME "operator type"

// The source's own declarations as an indented tree.
void syntax_print(Text *text, const SyntaxUnit *unit);

// The tokens as source text, cut short if there are many.
const char *syntax_spell(Arena *arena, TokenRange range);

// A name that the source does not spell, at the place of `token`.
const Token *syntax_invent_name(Arena *arena, const Token *token, Name *name);

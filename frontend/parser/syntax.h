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

// A struct, union or enum. An enumerator is a declarator, with its value as the initializer.
typedef struct SyntaxTag {
    const Token *keyword, *name;
    bool has_body;
    SyntaxAttribute *attributes;
    SyntaxDeclaration *members;
    SyntaxDeclarator *enumerators;
} SyntaxTag;

#define KEYWORD_BIT(kind) ((uint64_t)1 << ((kind) - TOKEN_AUTO))

typedef struct SyntaxSpecifiers {
    const Token *token;
    uint64_t keywords;   // a KEYWORD_BIT for each
    uint16_t long_count; // `long` is not among them
    uint16_t type_count; // of words and forms that each name a whole type, and of repeated modifiers
    bool after_body;     // an attribute here belongs to the struct just defined
    const Token *name;   // of a typedef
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
    SyntaxDerivation *derivations; // in the order that they apply to the specifiers' type
    SyntaxDerivation *outermost;   // the last of them: what the name itself is
    SyntaxAttribute *attributes;
    SyntaxInitializer *initializer; // also a parameter's default
    const Token *bit_field;
    SyntaxDeclarator *next;
};

// A parameter or a type name is a declaration with exactly one declarator, which may have no name.
struct SyntaxDeclaration {
    enum { DECLARE_NAMES, DECLARE_FUNCTION, DECLARE_ASSERTION, DECLARE_BROKEN } kind;
    const Token *token;
    SyntaxAttribute *attributes; // the bracketed list
    SyntaxSpecifiers *specifiers;
    SyntaxDeclarator *declarators, *last;
    union {
        struct {
            SyntaxDeclaration *old_parameters;
            SyntaxStatement *body;
        } function;
        struct {
            SyntaxExpression *condition, *message;
        } assertion;
        const Token *end; // of the tokens that were skipped after a syntax error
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
    SyntaxDesignator *designators;
    SyntaxExpression *expression; // NULL for a list in braces
    SyntaxInitializer *elements, *next;
};

typedef enum SyntaxExpressionKind {
    SYNTAX_NAME,
    SYNTAX_NUMBER, // or a character
    SYNTAX_STRING,
    SYNTAX_TYPE, // where an operand may be a type
    SYNTAX_PREFIX,
    SYNTAX_POSTFIX,
    SYNTAX_BINARY, // assignments and the comma too
    SYNTAX_CONDITIONAL,
    SYNTAX_INDEX,
    SYNTAX_MEMBER,
    SYNTAX_CALL,
    SYNTAX_CAST, // or __builtin_bit_cast
    SYNTAX_LITERAL,
    SYNTAX_SELECTION,
    SYNTAX_ASSOCIATION,
    SYNTAX_OFFSETOF,
    SYNTAX_STATEMENTS,
} SyntaxExpressionKind;

struct SyntaxExpression {
    SyntaxExpressionKind kind;
    uint32_t string_count;
    const Token *first; // parentheses included
    const Token *token; // the operator, the name or the literal; a member's name follows it
    union {
        struct {
            SyntaxExpression *left, *right; // a unary operator's operand is `left`
            SyntaxExpression *middle;       // of ?:, unless it is left out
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
    bool is_extended;
    SyntaxOperand *outputs, *inputs, *clobbers;
} SyntaxAssembly;

// A label is a statement of its own, so that long runs of them do not nest.
typedef enum SyntaxStatementKind {
    SYNTAX_EXPRESSION,
    SYNTAX_DECLARATION,
    SYNTAX_BLOCK,
    SYNTAX_IF,
    SYNTAX_SWITCH,
    SYNTAX_LOOP, // its token tells for, while and do apart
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
    union {
        SyntaxStatement *otherwise;
        struct {
            SyntaxStatement *start;
            SyntaxExpression *step;
        };
        SyntaxExpression *last; // of a case range
        SyntaxDeclaration *declaration;
        SyntaxAssembly *assembly;
        const Token *close; // of a block
    };
    SyntaxStatement *next;
};

typedef struct SyntaxUnit {
    SyntaxDeclaration *prelude, *declarations;
    bool is_whole; // false if parsing had to stop early
} SyntaxUnit;

// Reports syntax errors, and leaves DECLARE_BROKEN where they were. Every Name.binding is NULL afterwards.
SyntaxUnit syntax_parse(Arena *arena, const Tokens *tokens, bool cuda, Diagnostics *diagnostics);

// The source's own declarations as an indented tree.
void syntax_print(Text *text, const SyntaxUnit *unit);

// The tokens as source text, cut short if there are many.
const char *syntax_spell(Arena *arena, TokenRange range);

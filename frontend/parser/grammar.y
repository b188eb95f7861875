// C11, the GNU extensions that real programs use, bracketed attributes, and CUDA's functional casts. The
// grammar has no conflicts, because feed.c tells apart the tokens that C leaves ambiguous. It accepts a little
// more than C does where the checker can give a better message.

%require "3.8"
%define api.pure full
%define api.prefix {grammar_}
%define api.token.prefix {GRAMMAR_}
%define api.token.raw
%define api.location.type {const Token *}
%define parse.error custom
%define parse.lac full
%locations
%param {Parser *parser}
%expect 0
%initial-action { (void)yynerrs; } // clang warns that bison only ever sets it

%code requires {
#include "frontend/parser/parser.h"
}

%code {
// The stacks grow in the arena, so running out of memory leaks nothing.
#define YYMAXDEPTH (8 * LIMIT_NESTING) // a `for` holds eight symbols
#define STACK_GROW(stack, bytes, depth)                                                                      \
    (*(stack) = memcpy(arena_allocate(parser->arena, depth, sizeof **(stack)), *(stack), bytes))
#define yyoverflow(message, states, state_bytes, values, value_bytes, tokens, token_bytes, depth)            \
    do {                                                                                                     \
        if (*(depth) >= YYMAXDEPTH) YYNOMEM;                                                                 \
        *(depth) *= 2;                                                                                       \
        STACK_GROW(states, state_bytes, *(depth));                                                           \
        STACK_GROW(values, value_bytes, *(depth));                                                           \
        STACK_GROW(tokens, token_bytes, *(depth));                                                           \
    } while (0)
#define YYLLOC_DEFAULT(current, rule, count) ((current) = YYRHSLOC(rule, (count) != 0))

#define NODE(T, ...) parser_node(parser, T, __VA_ARGS__)
#define OPERATOR(kind, ...) parser_operator(parser, SYNTAX_##kind, __VA_ARGS__)
#define BINARY(left, token, right) OPERATOR(BINARY, (left)->first, token, left, right)
#define STATEMENT(kind, ...) parser_statement(parser, SYNTAX_##kind, __VA_ARGS__)
// The lookahead may have been read while the scope was still open.
#define CLOSE_SCOPE(mark) (parser_close_scope(parser, mark), yychar = parser_reclassify(parser, yychar))
#define RECOVER(result, start)                                                                               \
    do {                                                                                                     \
        if (!((result) = parser_recover(parser, start))) YYABORT;                                            \
        yyclearin;                                                                                           \
        yyerrok;                                                                                             \
    } while (0)

static int grammar_lex(GRAMMAR_STYPE *value, const Token **token, Parser *parser) {
    (void)value;
    int kind = parser_next_token(parser);
    *token = parser->current;
    return kind;
}

// Only a full stack comes here.
static void grammar_error(const Token **token, Parser *parser, const char *message) {
    (void)message;
    diagnostic_error(parser->diagnostics, (*token)->location, "%s", OVER_LIMIT(NESTING));
}
}

%initial-action { @$ = parser->first; }

%union {
    uint32_t mark;
    SyntaxExpression *expression;
    SyntaxStatement *statement;
    SyntaxDeclaration *declaration;
    SyntaxDeclarator *declarator;
    SyntaxDerivation *derivation;
    SyntaxSpecifiers *specifiers;
    SyntaxAttribute *attributes;
    SyntaxInitializer *initializer;
    SyntaxDesignator *designator;
    SyntaxTag *tag;
    SyntaxOperand *operand;
    SyntaxAssembly *assembly;
    List(SyntaxExpression) expressions;
    List(SyntaxStatement) statements;
    List(SyntaxDeclaration) declarations;
    List(SyntaxDeclarator) declarators;
    List(SyntaxInitializer) initializers;
    List(SyntaxDesignator) designators;
    List(SyntaxOperand) operands;
    struct { SyntaxDeclaration *first, *last; uint32_t mark; } parameters;
}

%token END 0 "end of file"
%token IDENTIFIER "identifier" NUMBER "number" CHARACTER "character constant" STRING "string"
%token PRELUDE_END "start of file" PRAGMA_UNROLL "#pragma unroll" PRAGMA_END "end of pragma"
%token LEFT_PAREN "(" RIGHT_PAREN ")" LEFT_BRACKET "[" RIGHT_BRACKET "]" LEFT_BRACE "{" RIGHT_BRACE "}"
%token DOT "." ARROW "->" INCREMENT "++" DECREMENT "--" AMPERSAND "&" STAR "*" PLUS "+" MINUS "-" TILDE "~"
%token BANG "!" SLASH "/" PERCENT "%" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" LESS "<" GREATER ">" LESS_EQUAL "<="
%token GREATER_EQUAL ">=" EQUAL "==" NOT_EQUAL "!=" CARET "^" PIPE "|" AND "&&" OR "||" QUESTION "?"
%token COLON ":" SEMICOLON ";" ELLIPSIS "..." COMMA "," ASSIGN "=" STAR_ASSIGN "*=" SLASH_ASSIGN "/="
%token PERCENT_ASSIGN "%=" PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" SHIFT_LEFT_ASSIGN "<<=" SHIFT_RIGHT_ASSIGN ">>="
%token AMPERSAND_ASSIGN "&=" CARET_ASSIGN "^=" PIPE_ASSIGN "|="
%token AUTO "auto" BREAK "break" CASE "case" CHAR "char" CONST "const" CONTINUE "continue" DEFAULT "default"
%token DO "do" DOUBLE "double" ELSE "else" ENUM "enum" EXTERN "extern" FLOAT "float" FOR "for" GOTO "goto"
%token IF "if" INLINE "inline" INT "int" LONG "long" REGISTER "register" RESTRICT "restrict" RETURN "return"
%token SHORT "short" SIGNED "signed" SIZEOF "sizeof" STATIC "static" STRUCT "struct" SWITCH "switch"
%token TYPEDEF "typedef" UNION "union" UNSIGNED "unsigned" VOID "void" VOLATILE "volatile" WHILE "while"
%token ALIGNAS "_Alignas" ALIGNOF "_Alignof" ATOMIC "_Atomic" BOOL "_Bool" COMPLEX "_Complex"
%token GENERIC "_Generic" IMAGINARY "_Imaginary" NORETURN "_Noreturn" STATIC_ASSERT "_Static_assert"
%token THREAD_LOCAL "_Thread_local" ASM "asm" ATTRIBUTE "__attribute__" TYPEOF "__typeof__"
%token FLOAT16 "_Float16" BFLOAT16 "__bf16" OFFSETOF "__builtin_offsetof"
%token TYPES_COMPATIBLE "__builtin_types_compatible_p" BIT_CAST "__builtin_bit_cast"
%token HASH PASTE NEWLINE PARAMETER PLACEMARKER OTHER

// Made by feed.c.
%token TYPE_NAME "type name"
%token CAST_TYPE "type of a cast"     // the `float` of `float(x)`
%token ATTRIBUTES "attribute list"    // the `[` that opens one
%token OLD_STYLE "parameter types"    // before the declarations in `f(a) int a; {`
%token NO_TYPE "function with no type" // before `main() {`
%token ATOMIC_TYPE "_Atomic type"     // before a parenthesis (C11 6.7.2.4)

%type <mark> scope function_scope
%type <expression> expression optional_expression value cast unary postfix strings operand type_operand
%type <expression> optional_arguments association name_expression list argument
%type <expressions> arguments associations names
%type <statement> statement plain_statement block block_item label for_start
%type <statements> block_items
%type <declaration> external definition declaration plain_declaration declarators declared first_declared
%type <declaration> old_parameters parameter plain_parameter type_name assertion member
%type <declaration> member_declarators
%type <declarations> externals members old_declarations
%type <parameters> parameters
%type <declarator> declarator plain_declarator plain_direct typedef_direct abstract abstract_direct
%type <declarator> full_declarator full_plain_declarator member_declarator enumerator
%type <declarators> enumerators
%type <derivation> suffix
%type <specifiers> typed untyped qualifiers
%type <attributes> attributes attribute_list attribute gnu_attribute gnu_list gnu_item gnu_attributes
%type <attributes> specifier_attribute
%type <tag> tag record_head enum_head
%type <initializer> initializer braced element
%type <initializers> elements
%type <designator> designator
%type <designators> designators member_path
%type <assembly> assembly
%type <operand> asm_operand optional_operands
%type <operands> asm_operands

// An else belongs to the nearest if.
%precedence THEN
%precedence "else"

%right "=" "*=" "/=" "%=" "+=" "-=" "<<=" ">>=" "&=" "^=" "|=" "?" ":"
%left "||"
%left "&&"
%left "|"
%left "^"
%left "&"
%left "==" "!="
%left "<" ">" "<=" ">="
%left "<<" ">>"
%left "+" "-"
%left "*" "/" "%"

%%

unit: externals PRELUDE_END externals { parser->unit = (SyntaxUnit){$1.first, $3.first, true}; }

externals:
  %empty { list_start($$, NULL); }
| externals ";"
| externals external {
    list_append($$, $2);
    parser_close_generics(parser);
    yychar = parser_reclassify(parser, yychar);
  }

external:
  declaration
| definition
| attributes definition { $$ = $2, $$->attributes = $1; }
| error { RECOVER($$, @1); }

definition:
  first_declared function_scope old_parameters block {
    $$->kind = DECLARE_FUNCTION, $$->function.old_parameters = $3, $$->function.body = $4;
    parser->in_body = false, parser->body_end = $4->close;
    CLOSE_SCOPE($2);
  }

function_scope: %empty { $$ = parser->scope.count; parser_declare_parameters(parser, $<declaration>0->last); }

old_parameters:
  %empty { $$ = NULL; }
| OLD_STYLE old_declarations { $$ = $2.first; }

old_declarations:
  plain_declaration { list_start($$, $1); }
| old_declarations plain_declaration { list_append($$, $2); }

// Attributes

attributes: ATTRIBUTES attribute_list "]" { $$ = $2; }

attribute_list:
  attribute
| attribute "," attribute_list { $$ = parser_join_attributes($1, $3); }

attribute:
  name { $$ = parser_attribute(parser, @1, true, NULL); }
| name "(" arguments ")" { $$ = parser_attribute(parser, @1, true, $3.first); }

gnu_attribute: "__attribute__" "(" "(" gnu_list ")" ")" { $$ = $4; }

gnu_list:
  gnu_item
| gnu_item "," gnu_list { $$ = parser_join_attributes($1, $3); }

gnu_item:
  %empty { $$ = NULL; }
| "const" { $$ = NULL; }
| name { $$ = parser_attribute(parser, @1, false, NULL); }
| name "(" optional_arguments ")" { $$ = parser_attribute(parser, @1, false, $3); }

gnu_attributes:
  %empty { $$ = NULL; }
| gnu_attributes gnu_attribute { $$ = parser_join_attributes($2, $1); }

specifier_attribute:
  gnu_attribute
| "_Alignas" "(" value ")" { $$ = NODE(SyntaxAttribute, ATTRIBUTE_ALIGNED, .token = @1, .arguments = $3); }
| "_Alignas" "(" type_operand ")" {
    $$ = NODE(SyntaxAttribute, ATTRIBUTE_ALIGNED, .token = @1, .arguments = OPERATOR(PREFIX, @1, @1, $3, NULL));
  }

// Declarations

declaration:
  plain_declaration
| attributes plain_declaration { $$ = $2, $$->attributes = $1; }
| assertion

plain_declaration:
  typed ";" { $$ = parser_declaration(parser, @1, $1, NULL); }
| untyped ";" { $$ = parser_declaration(parser, @1, $1, NULL); }
| declarators ";"

declarators:
  declared
| declared "=" initializer { $$->last->initializer = $3; }

// A name is in scope from the end of its declarator (C11 6.2.1).
declared:
  first_declared
| declarators "," full_declarator { $$ = parser_declare_last(parser, parser_add_declarator($1, $3)); }

first_declared:
  typed full_declarator { $$ = parser_declare_last(parser, parser_declaration(parser, @1, $1, $2)); }
| untyped full_plain_declarator { $$ = parser_declare_last(parser, parser_declaration(parser, @1, $1, $2)); }

assertion:
  "_Static_assert" "(" value ")" ";" { $$ = NODE(SyntaxDeclaration, DECLARE_ASSERTION, @1, .assertion = {$3, NULL}); }
| "_Static_assert" "(" value "," strings ")" ";" { $$ = NODE(SyntaxDeclaration, DECLARE_ASSERTION, @1, .assertion = {$3, $5}); }

// A typedef's name is a type only until the specifiers have one: after that it is the declarator.
untyped:
  NO_TYPE { $$ = NODE(SyntaxSpecifiers, .token = @1); }
| modifier { $$ = parser_add_word(parser, NULL, @1); }
| specifier_attribute { $$ = parser_add_attributes(parser, NULL, $1), $$->token = @1; }
| untyped modifier { $$ = parser_add_word(parser, $1, @2); }
| untyped specifier_attribute { $$ = parser_add_attributes(parser, $1, $2); }

typed:
  type_word { $$ = parser_add_word(parser, NULL, @1); }
| TYPE_NAME { $$ = parser_add_word(parser, NULL, @1); }
| tag { $$ = parser_add_type(parser, NULL, $1, NULL); }
| "__typeof__" "(" operand ")" { $$ = parser_add_type(parser, NULL, NULL, $3); }
| ATOMIC_TYPE "(" type_operand ")" { $$ = parser_add_type(parser, parser_add_word(parser, NULL, @1), NULL, $3); }
| untyped type_word { $$ = parser_add_word(parser, $1, @2); }
| untyped TYPE_NAME { $$ = parser_add_word(parser, $1, @2); }
| untyped tag { $$ = parser_add_type(parser, $1, $2, NULL); }
| untyped "__typeof__" "(" operand ")" { $$ = parser_add_type(parser, $1, NULL, $4); }
| untyped ATOMIC_TYPE "(" type_operand ")" { $$ = parser_add_type(parser, parser_add_word(parser, $1, @2), NULL, $4); }
| typed type_word { $$ = parser_add_word(parser, $1, @2); }
| typed modifier { $$ = parser_add_word(parser, $1, @2); }
| typed specifier_attribute { $$ = parser_add_attributes(parser, $1, $2); }

modifier: qualifier | "typedef" | "extern" | "auto" | "register" | "_Thread_local" | "inline" | "_Noreturn"

// `static` is here for the sake of `int a[static 4]`.
qualifier: "const" | "volatile" | "restrict" | "_Atomic" | "static"

type_word:
  "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "_Bool"
| "_Complex" | "_Imaginary" | "_Float16" | "__bf16"

qualifiers:
  %empty { $$ = NULL; }
| qualifiers qualifier { $$ = parser_add_word(parser, $1, @2); }
| qualifiers gnu_attribute { $$ = parser_add_attributes(parser, $1, $2); }

name: IDENTIFIER | TYPE_NAME

tag:
  record_head
| record_head "{" members "}" { $$->has_body = true, $$->members = $3.first; }
| record_keyword gnu_attributes "{" members "}" {
    $$ = parser_tag(parser, @1, $2, NULL), $$->has_body = true, $$->members = $4.first;
  }
| enum_head
| enum_head "{" enumerators optional_comma "}" { $$->has_body = true, $$->enumerators = $3.first; }
| "enum" gnu_attributes "{" enumerators optional_comma "}" {
    $$ = parser_tag(parser, @1, $2, NULL), $$->has_body = true, $$->enumerators = $4.first;
  }

record_keyword: "struct" | "union"
record_head: record_keyword gnu_attributes name { $$ = parser_tag(parser, @1, $2, @3); }
enum_head: "enum" gnu_attributes name { $$ = parser_tag(parser, @1, $2, @3); }
optional_comma: %empty | ","

members:
  %empty { list_start($$, NULL); }
| members ";"
| members member { list_append($$, $2); }

member:
  typed ";" { $$ = parser_declaration(parser, @1, $1, NULL); }
| member_declarators ";"
| assertion

member_declarators:
  typed member_declarator { $$ = parser_declaration(parser, @1, $1, $2); }
| member_declarators "," member_declarator { $$ = parser_add_declarator($1, $3); }

member_declarator:
  full_declarator
| full_declarator ":" value { $$->bit_field = @2; }
| ":" value { $$ = parser_declarator(parser, NULL), $$->bit_field = @1; }

enumerators:
  enumerator { list_start($$, $1); }
| enumerators "," enumerator { list_append($$, $3); }

enumerator:
  name { $$ = parser_declarator(parser, @1), parser_declare(parser, @1, NAME_VALUE); }
| name "=" initializer { $$ = parser_declarator(parser, @1), $$->initializer = $3, parser_declare(parser, @1, NAME_VALUE); }

// Declarators. A plain one does not start with a typedef's name, and only a plain one may stand in
// parentheses, so that the parameter `int (T)` is a function of a T (C11 6.7.6.3).

full_declarator:
  declarator gnu_attributes { $$->attributes = parser_join_attributes($2, $$->attributes); }

full_plain_declarator:
  plain_declarator gnu_attributes { $$->attributes = parser_join_attributes($2, $$->attributes); }

declarator: plain_declarator | typedef_direct

plain_declarator:
  plain_direct
| indirection qualifiers declarator { $$ = parser_derive_pointer(parser, @1, $2, $3); }

indirection: "*" | "&"

plain_direct:
  IDENTIFIER { $$ = parser_declarator(parser, @1); }
| "(" plain_declarator ")" { $$ = $2; }
| plain_direct suffix { $$ = parser_derive(parser, $1, $2); }
| plain_direct "(" names ")" { $$ = parser_derive(parser, $1, parser_old_function(parser, @2, $3.first)); }

typedef_direct:
  TYPE_NAME { $$ = parser_declarator(parser, @1); }
| typedef_direct suffix { $$ = parser_derive(parser, $1, $2); }

abstract:
  abstract_direct
| indirection qualifiers { $$ = parser_derive_pointer(parser, @1, $2, NULL); }
| indirection qualifiers abstract { $$ = parser_derive_pointer(parser, @1, $2, $3); }

abstract_direct:
  "(" abstract ")" { $$ = $2; }
| suffix { $$ = parser_derive(parser, NULL, $1); }
| abstract_direct suffix { $$ = parser_derive(parser, $1, $2); }

suffix:
  "[" qualifiers "]" { $$ = parser_array(parser, @1, $2, NULL, @3); }
| "[" qualifiers "*" "]" { $$ = parser_array(parser, @1, $2, OPERATOR(NAME, @3, @3, NULL, NULL), @4); }
| "[" qualifiers value "]" { $$ = parser_array(parser, @1, $2, $3, @4); }
| "(" ")" { $$ = parser_function(parser, @1, NULL, false); }
| "(" parameters ")" { $$ = parser_function(parser, @1, $2.first, false), CLOSE_SCOPE($2.mark); }
| "(" parameters "," "..." ")" { $$ = parser_function(parser, @1, $2.first, true), CLOSE_SCOPE($2.mark); }

names:
  name_expression { list_start($$, $1); }
| names "," name_expression { list_append($$, $3); }

parameters:
  parameter { $$.mark = parser->scope.count, list_start($$, parser_declare_last(parser, $1)); }
| parameters "," parameter { list_append($$, parser_declare_last(parser, $3)); }

parameter:
  plain_parameter
| attributes plain_parameter { $$ = $2, $$->attributes = $1; }

plain_parameter:
  type_name
| typed full_declarator { $$ = parser_declaration(parser, @1, $1, $2); }
| typed full_declarator "=" initializer { $$ = parser_declaration(parser, @1, $1, $2), $2->initializer = $4; }

type_name:
  typed { $$ = parser_declaration(parser, @1, $1, parser_declarator(parser, NULL)); }
| typed abstract { $$ = parser_declaration(parser, @1, $1, $2); }

initializer:
  value { $$ = NODE(SyntaxInitializer, @1, .expression = $1); }
| braced

braced:
  "{" "}" { $$ = NODE(SyntaxInitializer, .token = @1); }
| "{" elements optional_comma "}" { $$ = NODE(SyntaxInitializer, @1, .elements = $2.first); }

elements:
  element { list_start($$, $1); }
| elements "," element { list_append($$, $3); }

element:
  initializer
| designators "=" initializer { $$ = $3, $$->designators = $1.first; }
| IDENTIFIER ":" initializer { $$ = $3, $$->designators = NODE(SyntaxDesignator, .token = @1); }

designators:
  designator { list_start($$, $1); }
| designators designator { list_append($$, $2); }

designator:
  "." name { $$ = NODE(SyntaxDesignator, .token = @2); }
| "[" value "]" { $$ = NODE(SyntaxDesignator, @1, .index = $2); }
| "[" value "..." value "]" { $$ = NODE(SyntaxDesignator, @1, .index = $2, .last = $4); }

// Statements

scope: %empty { $$ = parser->scope.count; }

block: "{" scope block_items "}" { $$ = STATEMENT(BLOCK, @1, NULL, $3.first), $$->close = @4, CLOSE_SCOPE($2); }

block_items:
  %empty { list_start($$, NULL); }
| block_items block_item { list_append($$, $2); }

block_item:
  plain_statement
| label
| declaration { $$ = parser_declaration_statement(parser, $1); }
| error { $$ = parser_declaration_statement(parser, NULL); RECOVER($$->declaration, @1); }

statement:
  plain_statement
| label statement { $$ = parser_label(parser, $1, $2); }

label:
  name ":" { $$ = STATEMENT(LABEL, @1, NULL, NULL); }
| "case" value ":" { $$ = STATEMENT(CASE, @1, $2, NULL); }
| "case" value "..." value ":" { $$ = STATEMENT(CASE, @1, $2, NULL), $$->last = $4; }
| "default" ":" { $$ = STATEMENT(CASE, @1, NULL, NULL); }

plain_statement:
  block
| ";" { $$ = STATEMENT(EXPRESSION, @1, NULL, NULL); }
| expression ";" { $$ = STATEMENT(EXPRESSION, @1, $1, NULL); }
| "if" "(" expression ")" statement %prec THEN { $$ = STATEMENT(IF, @1, $3, $5); }
| "if" "(" expression ")" statement "else" statement { $$ = STATEMENT(IF, @1, $3, $5), $$->otherwise = $7; }
| "switch" "(" expression ")" statement { $$ = STATEMENT(SWITCH, @1, $3, $5); }
| "while" "(" expression ")" statement { $$ = parser_loop(parser, @1, NULL, $3, NULL, $5); }
| "do" statement "while" "(" expression ")" ";" { $$ = parser_loop(parser, @1, NULL, $5, NULL, $2); }
| "for" "(" scope for_start optional_expression ";" optional_expression ")" statement {
    $$ = parser_loop(parser, @1, $4, $5, $7, $9), CLOSE_SCOPE($3);
  }
| "goto" name ";" { $$ = STATEMENT(GOTO, @2, NULL, NULL); }
| "break" ";" { $$ = STATEMENT(BREAK, @1, NULL, NULL); }
| "continue" ";" { $$ = STATEMENT(CONTINUE, @1, NULL, NULL); }
| "return" optional_expression ";" { $$ = STATEMENT(RETURN, @1, $2, NULL); }
| "return" list ";" { $$ = STATEMENT(RETURN, @1, $2, NULL); }
| "asm" qualifiers "(" assembly ")" ";" { $$ = STATEMENT(ASSEMBLY, @1, NULL, NULL), $$->assembly = $4; }
| attributes plain_statement { $$ = $2, $$->attributes = parser_join_attributes($1, $$->attributes); }
| PRAGMA_UNROLL optional_expression PRAGMA_END plain_statement {
    $$ = $4, $$->attributes = NODE(SyntaxAttribute, ATTRIBUTE_UNROLL, false, @1, $2, $$->attributes);
  }

for_start:
  optional_expression ";" { $$ = STATEMENT(EXPRESSION, @2, $1, NULL); }
| declaration { $$ = parser_declaration_statement(parser, $1); }

assembly:
  strings { $$ = NODE(SyntaxAssembly, .text = $1); }
| strings ":" optional_operands { $$ = NODE(SyntaxAssembly, $1, true, $3, NULL, NULL); }
| strings ":" optional_operands ":" optional_operands { $$ = NODE(SyntaxAssembly, $1, true, $3, $5, NULL); }
| strings ":" optional_operands ":" optional_operands ":" optional_operands { $$ = NODE(SyntaxAssembly, $1, true, $3, $5, $7); }

optional_operands:
  %empty { $$ = NULL; }
| asm_operands { $$ = $1.first; }

asm_operands:
  asm_operand { list_start($$, $1); }
| asm_operands "," asm_operand { list_append($$, $3); }

asm_operand:
  strings { $$ = NODE(SyntaxOperand, .constraint = $1); }
| strings "(" expression ")" { $$ = NODE(SyntaxOperand, .constraint = $1, .value = $3); }
| "[" name "]" strings "(" expression ")" { $$ = NODE(SyntaxOperand, @2, $4, $6, NULL); }

// Expressions

optional_expression:
  %empty { $$ = NULL; }
| expression

expression:
  value
| expression "," value { $$ = BINARY($1, @2, $3); }

value:
  cast
| value "*" value { $$ = BINARY($1, @2, $3); }
| value "/" value { $$ = BINARY($1, @2, $3); }
| value "%" value { $$ = BINARY($1, @2, $3); }
| value "+" value { $$ = BINARY($1, @2, $3); }
| value "-" value { $$ = BINARY($1, @2, $3); }
| value "<<" value { $$ = BINARY($1, @2, $3); }
| value ">>" value { $$ = BINARY($1, @2, $3); }
| value "<" value { $$ = BINARY($1, @2, $3); }
| value ">" value { $$ = BINARY($1, @2, $3); }
| value "<=" value { $$ = BINARY($1, @2, $3); }
| value ">=" value { $$ = BINARY($1, @2, $3); }
| value "==" value { $$ = BINARY($1, @2, $3); }
| value "!=" value { $$ = BINARY($1, @2, $3); }
| value "&" value { $$ = BINARY($1, @2, $3); }
| value "^" value { $$ = BINARY($1, @2, $3); }
| value "|" value { $$ = BINARY($1, @2, $3); }
| value "&&" value { $$ = BINARY($1, @2, $3); }
| value "||" value { $$ = BINARY($1, @2, $3); }
| value "?" optional_expression ":" value { $$ = OPERATOR(CONDITIONAL, @1, @2, $1, $5), $$->middle = $3; }
| value assignment value %prec "=" { $$ = BINARY($1, @2, $3); }
| value assignment list { $$ = BINARY($1, @2, $3); }

// C++ lets a list take its type from where it goes.
list: braced { $$ = NODE(SyntaxExpression, SYNTAX_LITERAL, 0, @1, @1, .initializer = $1); }

assignment: "=" | "*=" | "/=" | "%=" | "+=" | "-=" | "<<=" | ">>=" | "&=" | "^=" | "|="

cast:
  unary
| "(" type_name ")" cast { $$ = NODE(SyntaxExpression, SYNTAX_CAST, 0, @1, @1, .type = $2, .operand = $4); }

unary:
  postfix
| prefix cast { $$ = OPERATOR(PREFIX, @1, @1, $2, NULL); }
| measure unary { $$ = OPERATOR(PREFIX, @1, @1, $2, NULL); }
| measure "(" type_name ")" { $$ = OPERATOR(PREFIX, @1, @1, NODE(SyntaxExpression, SYNTAX_TYPE, 0, @3, @3, .type = $3), NULL); }

prefix: "++" | "--" | "&" | "*" | "+" | "-" | "~" | "!"
measure: "sizeof" | "_Alignof"

// C's primary expressions are among these: a level of their own would cost each operand a reduction.
postfix:
  postfix "[" expression "]" { $$ = OPERATOR(INDEX, @1, @2, $1, $3); }
| postfix "(" optional_arguments ")" {
    $$ = NODE(SyntaxExpression, SYNTAX_CALL, 0, @1, @2, .callee = $1, .arguments = $3, .close = @4);
  }
| postfix "." name { $$ = OPERATOR(MEMBER, @1, @2, $1, NULL); }
| postfix "->" name { $$ = OPERATOR(MEMBER, @1, @2, $1, NULL); }
| postfix "++" { $$ = OPERATOR(POSTFIX, @1, @2, $1, NULL); }
| postfix "--" { $$ = OPERATOR(POSTFIX, @1, @2, $1, NULL); }
| IDENTIFIER { $$ = OPERATOR(NAME, @1, @1, NULL, NULL); }
| NUMBER { $$ = OPERATOR(NUMBER, @1, @1, NULL, NULL); }
| CHARACTER { $$ = OPERATOR(NUMBER, @1, @1, NULL, NULL); }
| strings
| "(" expression ")" { $$ = $2, $$->first = @1; }
| "(" block ")" { $$ = NODE(SyntaxExpression, SYNTAX_STATEMENTS, 0, @1, @1, .block = $2); }
| "(" type_name ")" braced { $$ = NODE(SyntaxExpression, SYNTAX_LITERAL, 0, @1, @1, .type = $2, .initializer = $4); }
| CAST_TYPE braced {
    $$ = NODE(SyntaxExpression, SYNTAX_LITERAL, 0, @1, @1, .type = parser_simple_type(parser, @1), .initializer = $2);
  }
| CAST_TYPE "(" optional_arguments ")" { $$ = parser_construction(parser, @1, $3); }
| "_Generic" "(" value "," associations ")" {
    $$ = NODE(SyntaxExpression, SYNTAX_SELECTION, 0, @1, @1, .callee = $3, .arguments = $5.first, .close = @6);
  }
| "__builtin_offsetof" "(" type_name "," member_path ")" {
    $$ = NODE(SyntaxExpression, SYNTAX_OFFSETOF, 0, @1, @1, .type = $3, .designators = $5.first);
  }
| "__builtin_types_compatible_p" "(" type_operand "," type_operand ")" { $$ = OPERATOR(BINARY, @1, @1, $3, $5); }
| "__builtin_bit_cast" "(" type_name "," value ")" { $$ = NODE(SyntaxExpression, SYNTAX_CAST, 0, @1, @1, .type = $3, .operand = $5); }

name_expression: IDENTIFIER { $$ = OPERATOR(NAME, @1, @1, NULL, NULL); }

strings:
  STRING { $$ = OPERATOR(STRING, @1, @1, NULL, NULL), $$->string_count = 1; }
| strings STRING { $$->string_count++; }

operand: expression | type_operand
type_operand: type_name { $$ = NODE(SyntaxExpression, SYNTAX_TYPE, 0, @1, @1, .type = $1); }

optional_arguments:
  %empty { $$ = NULL; }
| arguments { $$ = $1.first; }

arguments:
  argument { list_start($$, $1); }
| arguments "," argument { list_append($$, $3); }

argument: value | list

associations:
  association { list_start($$, $1); }
| associations "," association { list_append($$, $3); }

association:
  type_name ":" value { $$ = NODE(SyntaxExpression, SYNTAX_ASSOCIATION, 0, @1, @1, .type = $1, .operand = $3); }
| "default" ":" value { $$ = NODE(SyntaxExpression, SYNTAX_ASSOCIATION, 0, @1, @1, .operand = $3); }

member_path:
  name { list_start($$, NODE(SyntaxDesignator, .token = @1)); }
| member_path designator { list_append($$, $2); }

%%

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser) {
    yysymbol_kind_t kinds[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    bool takes[YYNTOKENS] = {0};
    for (int i = 0; i < count; i++) takes[kinds[i]] = true;
    Expected expected = {
        .semicolon = takes[YYSYMBOL_SEMICOLON],
        .comma = takes[YYSYMBOL_COMMA],
        .paren = takes[YYSYMBOL_RIGHT_PAREN],
        .bracket = takes[YYSYMBOL_RIGHT_BRACKET],
        .brace = takes[YYSYMBOL_RIGHT_BRACE],
        .expression = takes[YYSYMBOL_NUMBER],
        .declaration = takes[YYSYMBOL_STRUCT],
        .name = takes[YYSYMBOL_IDENTIFIER],
        .only = count == 1 ? yysymbol_name(kinds[0]) : NULL,
    };
    parser_report(parser, *yypcontext_location(context), &expected);
    return 0;
}

SyntaxUnit syntax_parse(Arena *arena, const Tokens *tokens, bool cuda, Diagnostics *diagnostics) {
    const Token *first = tokens->items;
    Parser parser = {arena, diagnostics, cuda, .first = first, .cursor = first};
    grammar_parse(&parser);
    parser_forget_names(&parser);
    return parser.unit;
}

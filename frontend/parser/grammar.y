// C11, the GNU extensions that real programs use, bracketed attributes, and the C++ of CUDA's kernels, whose
// tokens a .kc file never gives. The grammar has no conflicts, because the feed tells apart the tokens that
// the languages leave ambiguous. It accepts a little more than they do where the checker can give a better
// message.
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
#define RECLASSIFY() (yychar = parser_reclassify(parser, yychar))
#define CLOSE_SCOPE(mark) (parser_close_scope(parser, mark) ? RECLASSIFY() : 0)
// For the actions that run before any lookahead is read.
#define EXPECT_TYPE() (parser->type_start = parser->feed.cursor)
#define RECOVER(result, start, block)                                                                               \
    do {                                                                                                     \
        if (!((result) = parser_recover(parser, start, block))) YYABORT;                                            \
        yyclearin;                                                                                           \
        yyerrok;                                                                                             \
    } while (0)

static int grammar_lex(GRAMMAR_STYPE *value, const Token **token, Parser *parser) {
    (void)value;
    int kind = parser_next_token(parser);
    bool is_marker = kind == GRAMMAR_NO_TYPE || kind == GRAMMAR_SPECIAL || kind == GRAMMAR_DEFERRED;
    *token = is_marker ? parser->feed.cursor : parser->feed.current;
    return kind;
}

// Only a full stack comes here.
static void grammar_error(const Token **token, Parser *parser, const char *message) {
    (void)message;
    parser->location = (*token)->location;
    diagnostic_error(parser->diagnostics, parser->location, "%s", parser->message = OVER_LIMIT(NESTING));
}
}

%initial-action { @$ = parser->first; }

%union {
    Mark mark;
    uint64_t keywords;
    SyntaxPath *path;
    SyntaxTemplate *head;
    SyntaxCapture *capture;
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
    List(SyntaxCapture) captures;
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
%token CONSTEXPR "constexpr" EXPLICIT "explicit" FRIEND "friend" MUTABLE "mutable" VIRTUAL "virtual"
%token CLASS "class" CONST_CAST "const_cast" DECLTYPE "decltype" DELETE "delete" DYNAMIC_CAST "dynamic_cast"
%token FALSE "false" NAMESPACE "namespace" NEW "new" NOEXCEPT "noexcept" NULLPTR "nullptr"
%token OPERATOR "operator" PRIVATE "private" PROTECTED "protected" PUBLIC "public"
%token REINTERPRET_CAST "reinterpret_cast" STATIC_CAST "static_cast" TEMPLATE "template" THIS "this"
%token THROW "throw" TRUE "true" TRY "try" TYPEID "typeid" TYPENAME "typename" USING "using" SCOPE "::"
%token REQUEST "request" LEFT_OUT "declaration for the host" HOST "function of the host"
%token HASH PASTE NEWLINE PARAMETER PLACEMARKER OTHER

// Made by feed.c.
%token TYPE_NAME "type name"
%token CAST_TYPE "type of a cast"     // the `float` of `float(x)`
%token ATTRIBUTES "attribute list"    // the `[` that opens one
%token OLD_STYLE "parameter types"    // before the declarations in `f(a) int a; {`
%token NO_TYPE "function with no type" // before `main() {`
%token ATOMIC_TYPE "_Atomic type"     // before a parenthesis (C11 6.7.2.4)

// And for C++.
%token VALUE_PATH "name" TYPE_PATH "qualified type" CAST_PATH "qualified type of a cast" // before a path
%token PATH_END "end of name"
%token OPEN_ANGLE "opening <" CLOSE_ANGLE "closing >"
%token OPERATOR_NAME "name of an operator" // all of `operator+`
%token SPECIAL "special member"            // before the name of a constructor, destructor or conversion
%token OBJECT_QUALIFIER "qualifier of a member function"
%token AUTO_TYPE "auto type"
%token TYPE_PARAMETER "type parameter"     // the `class` or `typename` of one
%token BASE_COLON "colon before bases"
%token INITIALIZERS "colon before initializers"
%token ARGUMENTS "initializer in parentheses" DIRECT_BRACE "initializer in braces" // after a declarator
%token LAMBDA "lambda" BINDINGS "structured binding" DOUBLE_BRACKET "[["
%token DOTS "ellipsis"
%token BODY "function body"                // all of a member's, which is parsed later
%token DEFERRED "deferred body"            // starts that

%type <mark> scope function_scope class_scope result_scope
%type <keywords> lambda_words
%type <path> path parts part value_path type_path any_path
%type <head> template_head
%type <capture> capture optional_captures
%type <captures> captures
%type <expression> member_name tag_name template_arguments template_argument lambda optional_namespace_names
%type <expressions> template_argument_list namespace_names bound_names
%type <statement> condition selection_head
%type <declaration> namespace namespace_head using_declaration templated member_templated first_member
%type <declaration> member_declared template_parameter named_type bases base lambda_head lambda_declarator
%type <declarations> template_parameters base_list
%type <declarator> tailed pointers parameter_name member_initializer constructor_initializers
%type <declarators> member_initializers
%type <specifiers> type_words cast_type base_name
%type <declaration> named_enum_base left_out
%type <initializer> direct_initializer construction_arguments
%type <attributes> standard_list standard_item tag_attributes
%type <tag> class_start enum_start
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
%type <mark> host_start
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

unit:
  externals PRELUDE_END externals { parser->unit = (SyntaxUnit){$1.first, $3.first, true}; }
| DEFERRED block { parser->parsing->declaration->function.body = $2; }
| DEFERRED ":" member_initializers block {
    parser->parsing->declaration->function.initializers = $3.first;
    parser->parsing->declaration->function.body = $4;
  }

externals:
  %empty { list_start($$, NULL); }
| externals ";"
| externals external { list_append($$, $2), parser_close_item(parser), RECLASSIFY(); }

external:
  templated
| attributes definition { $$ = $2, $$->attributes = $1; }
| namespace
| left_out
| REQUEST OPEN_ANGLE template_arguments CLOSE_ANGLE ";" {
    $$ = NODE(SyntaxDeclaration, DECLARE_REQUEST, @1, .space.target = NODE(SyntaxPath, @1, .arguments = $3));
  }
| error { RECOVER($$, @1, NULL); }

left_out:
  LEFT_OUT ";" { $$ = NODE(SyntaxDeclaration, DECLARE_LEFT_OUT, .token = @1); }
| host_start member_templated { $$ = NODE(SyntaxDeclaration, DECLARE_HOST, @1, .space.members = $2), CLOSE_SCOPE($1); }
| host_start error { $$ = parser_skip_prototype(parser, @1, $1); yyclearin; yyerrok; }

host_start: HOST ";" { $$ = parser_mark(parser); }

templated:
  declaration
| definition
| template_head templated { $$ = parser_add_template($2, $1); }
| "template" plain_declaration { $$ = parser_add_template($2, NODE(SyntaxTemplate, @1, .is_instantiation = true)); }

definition:
  first_declared function_scope old_parameters constructor_initializers block {
    $$->kind = DECLARE_FUNCTION, $$->function.old_parameters = $3, $$->function.initializers = $4;
    $$->function.body = $5, parser->body_end = $5->close;
    CLOSE_SCOPE($2);
  }

function_scope: %empty { $$ = parser_mark(parser), parser_declare_parameters(parser, $<declaration>0->last); }

old_parameters:
  %empty { $$ = NULL; }
| OLD_STYLE old_declarations { $$ = $2.first; }

old_declarations:
  plain_declaration { list_start($$, $1); }
| old_declarations plain_declaration { list_append($$, $2); }

// Names of C++

value_path: VALUE_PATH path { $$ = $2, $$->range.first = @1; }
type_path: TYPE_PATH path { $$ = $2, $$->range.first = @1; }

any_path:
  name { $$ = parser_path(parser, @1); }
| value_path
| type_path

path: parts PATH_END { $$->range.end = @2 + 1; }

parts:
  part
| "::" part { $$ = $2, $$->is_global = true; }
| parts "::" part { $$ = $3, $$->qualifier = $1; }

part:
  IDENTIFIER { $$ = parser_path(parser, @1); }
| IDENTIFIER OPEN_ANGLE template_arguments CLOSE_ANGLE { $$ = parser_path(parser, @1), $$->has_arguments = true, $$->arguments = $3; }
| "~" part { $$ = $2, $$->is_destructor = true; }
| OPERATOR_NAME { $$ = parser_path(parser, syntax_invent_name(parser->arena, @1, name_of_operator(parser->names, @1[1].kind))); }
| "operator" named_type {
    Name *name = name_intern(parser->names, CONVERSION_NAME, strlen(CONVERSION_NAME));
    $$ = parser_path(parser, syntax_invent_name(parser->arena, @1, name)), $$->conversion = $2;
  }
| "decltype" "(" operand ")" { $$ = parser_path(parser, @1), $$->arguments = $3; }

template_arguments:
  %empty { $$ = NULL; }
| template_argument_list { $$ = $1.first; }

template_argument_list:
  template_argument { list_start($$, $1); }
| template_argument_list "," template_argument { list_append($$, $3); }

template_argument:
  value
| type_operand
| value DOTS { $$ = parser_expand(parser, $1, @2); }
| type_operand DOTS { $$ = parser_expand(parser, $1, @2); }

dots: "..." | DOTS

// Namespaces and templates

namespace: namespace_head externals "}" { $$ = parser_close_namespace(parser, $1, $2.first); }

namespace_head:
  "namespace" optional_namespace_names "{" { $$ = parser_open_namespace(parser, @1, $2); }
| "inline" "namespace" optional_namespace_names "{" { $$ = parser_open_namespace(parser, @1, $3); }

optional_namespace_names:
  %empty { $$ = NULL; }
| declared_name { $$ = parser_name(parser, @1, NULL); }
| VALUE_PATH namespace_names PATH_END { $$ = $2.first; }

namespace_names:
  name_expression { list_start($$, $1); }
| namespace_names "::" name_expression { list_append($$, $3); }

declared_name: name | CAST_TYPE

using_declaration:
  "using" any_path ";" { $$ = parser_using(parser, DECLARE_USING, @1, NULL, $2); }
| "using" "namespace" any_path ";" { $$ = parser_using(parser, DECLARE_DIRECTIVE, @1, NULL, $3); }
| "using" name "=" expect_type type_name ";" { $$ = parser_alias(parser, @2, $5); }
| "namespace" declared_name "=" any_path ";" { $$ = parser_using(parser, DECLARE_NAMESPACE_ALIAS, @1, @2, $4); }

expect_type: %empty { EXPECT_TYPE(); }

template_head:
  template_start CLOSE_ANGLE { $$ = NODE(SyntaxTemplate, .token = @1); }
| template_start template_parameters CLOSE_ANGLE { $$ = NODE(SyntaxTemplate, @1, .parameters = $2.first); }

template_start: "template" OPEN_ANGLE { region_open(parser, REGION_TEMPLATE, NULL); }

template_parameters:
  template_parameter { list_start($$, $1), parser_declare_parameter(parser, $1); }
| template_parameters "," template_parameter { list_append($$, $3), parser_declare_parameter(parser, $3); }

template_parameter:
  plain_parameter
| TYPE_PARAMETER parameter_name { $$ = parser_type_parameter(parser, @1, $2, NULL); }
| TYPE_PARAMETER DOTS parameter_name { $$ = parser_pack(parser, parser_type_parameter(parser, @1, $3, NULL), @2, $3->name); }
| template_head TYPE_PARAMETER parameter_name { $$ = parser_type_parameter(parser, @1, $3, $1); }

parameter_name:
  optional_name { $$ = parser_declarator(parser, @1->kind == TOKEN_IDENTIFIER ? @1 : NULL); }
| optional_name "=" expect_type type_operand {
    $$ = parser_declarator(parser, @1->kind == TOKEN_IDENTIFIER ? @1 : NULL);
    $$->initializer = NODE(SyntaxInitializer, @4, .expression = $4);
  }

optional_name: %empty | name

// Attributes

attributes: ATTRIBUTES attribute_list "]" { $$ = $2; }

attribute_list:
  attribute
| attribute "," attribute_list { $$ = parser_join_attributes($1, $3); }

attribute:
  name { $$ = parser_attribute(parser, @1, true, NULL); }
| name "(" arguments ")" { $$ = parser_attribute(parser, @1, true, $3.first); }

gnu_attribute:
  "__attribute__" "(" "(" gnu_list ")" ")" { $$ = $4; }
| "[[" standard_list "]" "]" { $$ = $2; }

standard_list:
  standard_item
| standard_item "," standard_list { $$ = parser_join_attributes($1, $3); }

standard_item:
  any_path { $$ = parser_standard_attribute(parser, $1, NULL); }
| any_path "(" optional_arguments ")" { $$ = parser_standard_attribute(parser, $1, $3); }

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
| using_declaration

plain_declaration:
  typed ";" { $$ = parser_declaration(parser, @1, $1, NULL); }
| untyped ";" { $$ = parser_declaration(parser, @1, $1, NULL); }
| declarators ";"

declarators:
  declared
| declared "=" initializer { $$->last->initializer = $3; }
| declared direct_initializer { $$->last->initializer = $2; }
| declared "=" stand_in { $$->last->stand_in = @3; }

direct_initializer:
  ARGUMENTS arguments ")" { $$ = parser_arguments(parser, @1, $2.first); }
| DIRECT_BRACE "}" { $$ = NODE(SyntaxInitializer, @1, .is_direct = true); }
| DIRECT_BRACE elements optional_comma "}" { $$ = NODE(SyntaxInitializer, @1, true, .elements = $2.first); }

stand_in: "default" | "delete"

// A name is in scope from the end of its declarator (C11 6.2.1).
declared:
  first_declared
| declarators "," full_declarator { $$ = parser_declare_last(parser, parser_add_declarator($1, $3)); }

first_declared:
  typed full_declarator { $$ = parser_declare_last(parser, parser_declaration(parser, @1, $1, $2)); }
| untyped full_plain_declarator { $$ = parser_declare_last(parser, parser_declaration(parser, @1, $1, $2)); }

constructor_initializers:
  %empty { $$ = NULL; }
| INITIALIZERS member_initializers { $$ = $2.first; }

member_initializers:
  member_initializer { list_start($$, $1); }
| member_initializers "," member_initializer { list_append($$, $3); }

member_initializer:
  any_path construction_arguments { $$ = NODE(SyntaxDeclarator, $1->name, $1, .initializer = $2); }
| cast_type construction_arguments {
    $$ = NODE(SyntaxDeclarator, @1, $1->path ? $1->path : parser_path(parser, @1), .initializer = $2);
  }

construction_arguments:
  "(" optional_arguments ")" { $$ = parser_arguments(parser, @1, $2); }
| braced { $$->is_direct = true; }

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
| type_path { $$ = parser_add_path(parser, NULL, $1); }
| SPECIAL { $$ = NODE(SyntaxSpecifiers, @1, .is_special = true); }
| tag { $$ = parser_add_type(parser, NULL, $1, NULL); }
| "__typeof__" "(" operand ")" { $$ = parser_add_type(parser, NULL, NULL, $3); }
| ATOMIC_TYPE "(" type_operand ")" { $$ = parser_add_type(parser, parser_add_word(parser, NULL, @1), NULL, $3); }
| untyped type_word { $$ = parser_add_word(parser, $1, @2); }
| untyped TYPE_NAME { $$ = parser_add_word(parser, $1, @2); }
| untyped type_path { $$ = parser_add_path(parser, $1, $2); }
| untyped SPECIAL { $$->is_special = true; }
| untyped tag { $$ = parser_add_type(parser, $1, $2, NULL); }
| untyped "__typeof__" "(" operand ")" { $$ = parser_add_type(parser, $1, NULL, $4); }
| untyped ATOMIC_TYPE "(" type_operand ")" { $$ = parser_add_type(parser, parser_add_word(parser, $1, @2), NULL, $4); }
| typed type_word { $$ = parser_add_word(parser, $1, @2); }
| typed modifier { $$ = parser_add_word(parser, $1, @2); }
| typed specifier_attribute { $$ = parser_add_attributes(parser, $1, $2); }

modifier:
  qualifier | "typedef" | "extern" | "auto" | "register" | "_Thread_local" | "inline" | "_Noreturn"
| "constexpr" | "explicit" | "friend" | "mutable"

// `static` is here for the sake of `int a[static 4]`.
qualifier: "const" | "volatile" | "restrict" | "_Atomic" | "static"

type_word:
  "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "_Bool"
| "_Complex" | "_Imaginary" | "_Float16" | "__bf16" | AUTO_TYPE

// A type where no declarator can follow: after `operator` or `->`, or the base of an enum.
named_type: type_words pointers { $$ = parser_type_name(parser, $1, $2); }

type_words:
  named_word { $$ = parser_add_word(parser, NULL, @1); }
| type_path { $$ = parser_add_path(parser, NULL, $1); }
| type_words named_word { $$ = parser_add_word(parser, $1, @2); }
| type_words type_path { $$ = parser_add_path(parser, $1, $2); }

named_word: type_word | TYPE_NAME | "const" | "volatile"

pointers:
  %empty { $$ = NULL; }
| indirection pointers { $$ = parser_derive_pointer(parser, @1, NULL, $2); }
| indirection "const" pointers { $$ = parser_derive_pointer(parser, @1, parser_add_word(parser, NULL, @2), $3); }

qualifiers:
  %empty { $$ = NULL; }
| qualifiers qualifier { $$ = parser_add_word(parser, $1, @2); }
| qualifiers gnu_attribute { $$ = parser_add_attributes(parser, $1, $2); }

name: IDENTIFIER | TYPE_NAME

tag:
  record_head
| class_start class_scope members "}" { $$->members = $3.first, parser_close_class(parser, $$, @4, $2); }
| enum_head
| enum_head BASE_COLON expect_type named_enum_base { $$->bases = $4; }
| enum_start class_scope enumerators optional_comma "}" {
    $$->enumerators = $3.first, parser_close_class(parser, $$, @5, $2);
  }
| enum_start class_scope "}" { parser_close_class(parser, $$, @3, $2); }

class_start:
  record_head bases "{" { $$->bases = $2; }
| record_keyword tag_attributes bases "{" { $$ = parser_tag(parser, @1, $2, NULL), $$->bases = $3; }

enum_start:
  enum_head "{"
| enum_head BASE_COLON expect_type named_enum_base "{" { $$->bases = $4; }
| enum_keyword tag_attributes "{" { $$ = parser_tag(parser, @1, $2, NULL); }
| enum_keyword tag_attributes BASE_COLON expect_type named_enum_base "{" { $$ = parser_tag(parser, @1, $2, NULL), $$->bases = $5; }

class_scope: %empty { $$ = parser_mark(parser), parser_open_class(parser, $<tag>0, parser->feed.current); }

record_keyword: "struct" | "union" | "class"
enum_keyword: "enum" | "enum" "class" | "enum" "struct"
record_head: record_keyword tag_attributes tag_name { $$ = parser_tag(parser, @1, $2, $3); }
enum_head: enum_keyword tag_attributes tag_name { $$ = parser_tag(parser, @1, $2, $3); }

tag_attributes:
  %empty { $$ = NULL; }
| tag_attributes specifier_attribute { $$ = parser_join_attributes($2, $1); }

tag_name:
  name { $$ = parser_name(parser, @1, NULL); }
| type_path { $$ = parser_name(parser, NULL, $1); }

// The feed ends it, since other specifiers could follow an enum that has no braces.
named_enum_base: type_words PATH_END { $$ = parser_type_name(parser, $1, NULL); }

bases:
  %empty { $$ = NULL; }
| base_list { $$ = $1.first; }

base_list:
  BASE_COLON base { list_start($$, $2); }
| base_list "," base { list_append($$, $3); }

base:
  expect_type base_name { $$ = parser_type_name(parser, $2, NULL); }
| expect_type access expect_type base_name { $$ = parser_type_name(parser, $4, NULL); }

base_name:
  TYPE_NAME { $$ = parser_add_word(parser, NULL, @1); }
| type_path { $$ = parser_add_path(parser, NULL, $1); }

access: "public" | "protected" | "private"

optional_comma: %empty | ","

members:
  %empty { list_start($$, NULL); }
| members ";"
| members member_templated {
    list_append($$, $2);
    if (parser->cuda) parser->region = parser_home(parser), RECLASSIFY();
  }
| members left_out { list_append($$, $2); }
| members access ":" { list_append($$, NODE(SyntaxDeclaration, DECLARE_ACCESS, .token = @2)); }

member_templated:
  member
| template_head member_templated { $$ = parser_add_template($2, $1); }

member:
  typed ";" { $$ = parser_declaration(parser, @1, $1, NULL); }
| member_declarators ";"
| first_member BODY { parser_defer_body(parser, $1); }
| assertion
| using_declaration

member_declarators:
  member_declared
| member_declared "=" initializer { $$->last->initializer = $3; }
| member_declared direct_initializer { $$->last->initializer = $2; }
| member_declared "=" stand_in { $$->last->stand_in = @3; }

member_declared:
  first_member
| member_declarators "," member_declarator { $$ = parser_add_declarator($1, $3); if (parser->cuda) parser_declare_last(parser, $$); }

first_member: typed member_declarator { $$ = parser_declaration(parser, @1, $1, $2); if (parser->cuda) parser_declare_last(parser, $$); }

member_declarator:
  full_declarator
| full_declarator ":" value { $$->bit_field = @2; }
| ":" value { $$ = parser_declarator(parser, NULL), $$->bit_field = @1; }

enumerators:
  enumerator { list_start($$, $1); }
| enumerators "," enumerator { list_append($$, $3); }

enumerator:
  name { $$ = parser_declarator(parser, @1), parser_declare(parser, @1, (Meaning){.class = NAME_VALUE}); }
| name "=" initializer { $$ = parser_declarator(parser, @1), $$->initializer = $3, parser_declare(parser, @1, (Meaning){.class = NAME_VALUE}); }

// Declarators. A plain one does not start with a typedef's name, and only a plain one may stand in
// parentheses, so that the parameter `int (T)` is a function of a T (C11 6.7.6.3).

full_declarator:
  tailed
| tailed "->" result_scope named_type { $$->result = $4, CLOSE_SCOPE($3); }

tailed:
  declarator
| tailed gnu_attribute { $$->attributes = parser_join_attributes($2, $$->attributes); }
| tailed OBJECT_QUALIFIER { $$->qualifiers |= KEYWORD_BIT(@2->kind); }

result_scope: %empty { $$ = parser_mark(parser), parser_declare_parameters(parser, $<declarator>-1), EXPECT_TYPE(); }

full_plain_declarator:
  plain_declarator gnu_attributes { $$->attributes = parser_join_attributes($2, $$->attributes); }

declarator: plain_declarator | typedef_direct

plain_declarator:
  plain_direct
| indirection qualifiers declarator { $$ = parser_derive_pointer(parser, @1, $2, $3); }

indirection: "*" | "&" | "&&"

plain_direct:
  IDENTIFIER { $$ = parser_declarator(parser, @1), parser->after_declarator = @1 + 1; }
| value_path { $$ = parser_qualified_declarator(parser, $1); }
| BINDINGS bound_names "]" { $$ = parser_declarator(parser, $2.first->token), $$->bindings = $2.first, parser->after_declarator = @3 + 1; }
| "(" plain_declarator ")" { $$ = $2; }
| plain_direct suffix { $$ = parser_derive(parser, $1, $2); }
| plain_direct "(" names ")" { $$ = parser_derive(parser, $1, parser_old_function(parser, @2, $3.first)); }

typedef_direct:
  TYPE_NAME { $$ = parser_declarator(parser, @1), parser->after_declarator = @1 + 1; }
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
| "(" parameters ")" { $$ = parser_function(parser, @1, $2.first, false), CLOSE_SCOPE(((Mark){parser->region, $2.mark, parser->in_body})); }
| "(" DOTS ")" { $$ = parser_function(parser, @1, NULL, true); }
| "(" parameters "," dots ")" { $$ = parser_function(parser, @1, $2.first, true), CLOSE_SCOPE(((Mark){parser->region, $2.mark, parser->in_body})); }

names:
  name_expression { list_start($$, $1); }
| names "," name_expression { list_append($$, $3); }

parameters:
  parameter { $$.mark = parser->scope.count, list_start($$, parser_parameter(parser, $1)); }
| parameters "," parameter { list_append($$, parser_parameter(parser, $3)); }

bound_names:
  name { list_start($$, parser_name(parser, @1, NULL)); }
| bound_names "," name { list_append($$, parser_name(parser, @3, NULL)); }

parameter:
  plain_parameter
| attributes plain_parameter { $$ = $2, $$->attributes = $1; }

plain_parameter:
  type_name
| type_name DOTS { $$ = parser_pack(parser, $1, @2, NULL); }
| type_name DOTS name { $$ = parser_pack(parser, $1, @2, @3); }
| type_name "=" initializer { $$->last->initializer = $3; }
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
| value DOTS { $$ = NODE(SyntaxInitializer, @1, .expression = parser_expand(parser, $1, @2)); }
| designators "=" initializer { $$ = $3, $$->designators = $1.first; }
| IDENTIFIER ":" initializer { $$ = $3, $$->designators = NODE(SyntaxDesignator, .token = @1); }

designators:
  designator { list_start($$, $1); }
| designators designator { list_append($$, $2); }

designator:
  "." name { $$ = NODE(SyntaxDesignator, .token = @2); }
| "[" value "]" { $$ = NODE(SyntaxDesignator, @1, .index = $2); }
| "[" value dots value "]" { $$ = NODE(SyntaxDesignator, @1, .index = $2, .last = $4); }

// Statements

scope: %empty { $$ = parser_mark(parser); }

block: "{" scope block_items "}" { $$ = STATEMENT(BLOCK, @1, NULL, $3.first), $$->close = @4, CLOSE_SCOPE($2); }

block_items:
  %empty { list_start($$, NULL); }
| block_items block_item { list_append($$, $2); }

block_item:
  plain_statement
| label
| declaration { $$ = parser_declaration_statement(parser, $1); }
| error { $$ = parser_declaration_statement(parser, NULL); RECOVER($$->declaration, @1, &$<mark>-1); }

statement:
  plain_statement
| label statement { $$ = parser_label(parser, $1, $2); }

label:
  name ":" { $$ = STATEMENT(LABEL, @1, NULL, NULL); }
| "case" value ":" { $$ = STATEMENT(CASE, @1, $2, NULL); }
| "case" value dots value ":" { $$ = STATEMENT(CASE, @1, $2, NULL), $$->last = $4; }
| "default" ":" { $$ = STATEMENT(CASE, @1, NULL, NULL); }

plain_statement:
  block
| ";" { $$ = STATEMENT(EXPRESSION, @1, NULL, NULL); }
| expression ";" { $$ = STATEMENT(EXPRESSION, @1, $1, NULL); }
| if "(" scope selection_head ")" statement %prec THEN { $$ = parser_branch($4, SYNTAX_IF, @1, $6, NULL), CLOSE_SCOPE($3); }
| if "(" scope selection_head ")" statement "else" statement { $$ = parser_branch($4, SYNTAX_IF, @1, $6, $8), CLOSE_SCOPE($3); }
| "switch" "(" scope selection_head ")" statement { $$ = parser_branch($4, SYNTAX_SWITCH, @1, $6, NULL), CLOSE_SCOPE($3); }
| "while" "(" scope condition ")" statement { $$ = parser_while(parser, @1, $4, $6), CLOSE_SCOPE($3); }
| "for" "(" scope first_declared ":" argument ")" statement {
    $$ = STATEMENT(RANGE, @1, $6, $8), $$->start = parser_declaration_statement(parser, $4), CLOSE_SCOPE($3);
  }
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

if: "if" | "if" "constexpr"

condition:
  expression { $$ = parser_condition(parser, $1, NULL); }
| declarators { $$ = parser_condition(parser, NULL, $1); }

selection_head:
  condition
| for_start condition { $$ = $2, $1->next = $$->start, $$->start = $1; }

for_start:
  optional_expression ";" { $$ = STATEMENT(EXPRESSION, @2, $1, NULL); }
| declaration { $$ = parser_declaration_statement(parser, $1); }

assembly:
  strings { $$ = NODE(SyntaxAssembly, .text = $1); }
| assembly ":" optional_operands { $$ = parser_add_section($1, $3); }
| assembly "::" optional_operands { $$ = parser_add_section(parser_add_section($1, NULL), $3); }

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
| DOTS { $$ = OPERATOR(EXPANSION, @1, @1, NULL, NULL); } // of a fold
| "(" type_name ")" cast { $$ = NODE(SyntaxExpression, SYNTAX_CAST, 0, @1, @1, .type = $2, .operand = $4); }

unary:
  postfix
| "sizeof" DOTS "(" name ")" { $$ = OPERATOR(PACK_SIZE, @1, @4, NULL, NULL), parser_expansion(parser, (TokenRange){@4, @5}, @2); }
| prefix cast { $$ = OPERATOR(PREFIX, @1, @1, $2, NULL); }
| measure unary { $$ = OPERATOR(PREFIX, @1, @1, $2, NULL); }
| measure "(" type_name ")" { $$ = OPERATOR(PREFIX, @1, @1, NODE(SyntaxExpression, SYNTAX_TYPE, 0, @3, @3, .type = $3), NULL); }

prefix: "++" | "--" | "&" | "*" | "+" | "-" | "~" | "!"
measure: "sizeof" | "_Alignof"

// C's primary expressions are among these: a level of their own would cost each operand a reduction.
postfix:
  postfix "[" expression "]" { $$ = OPERATOR(INDEX, @1, @2, $1, $3); }
| postfix "[" list "]" { $$ = OPERATOR(INDEX, @1, @2, $1, $3); }
| postfix "(" optional_arguments ")" {
    $$ = NODE(SyntaxExpression, SYNTAX_CALL, 0, @1, @2, .callee = $1, .arguments = $3, .close = @4);
  }
| postfix "." member_name { $$ = OPERATOR(MEMBER, @1, @2, $1, $3); }
| postfix "->" member_name { $$ = OPERATOR(MEMBER, @1, @2, $1, $3); }
| postfix "++" { $$ = OPERATOR(POSTFIX, @1, @2, $1, NULL); }
| postfix "--" { $$ = OPERATOR(POSTFIX, @1, @2, $1, NULL); }
| IDENTIFIER { $$ = OPERATOR(NAME, @1, @1, NULL, NULL); }
| value_path { $$ = parser_name(parser, NULL, $1); }
| NUMBER { $$ = OPERATOR(NUMBER, @1, @1, NULL, NULL); }
| other_constant { $$ = OPERATOR(NUMBER, @1, @1, NULL, NULL); }
| "this" { $$ = OPERATOR(THIS, @1, @1, NULL, NULL); }
| lambda
| strings
| "(" expression ")" { $$ = parser_parenthesize(parser, $2, @1, @3); }
| "(" block ")" { $$ = NODE(SyntaxExpression, SYNTAX_STATEMENTS, 0, @1, @1, .block = $2); }
| "(" type_name ")" braced { $$ = NODE(SyntaxExpression, SYNTAX_LITERAL, 0, @1, @1, .type = $2, .initializer = $4); }
| cast_type construction_arguments {
    $$ = NODE(SyntaxExpression, SYNTAX_CONSTRUCTION, 0, @1, @1, .type = parser_type_name(parser, $1, NULL), .initializer = $2);
  }
| named_cast OPEN_ANGLE expect_type type_name CLOSE_ANGLE "(" expression ")" {
    $$ = NODE(SyntaxExpression, SYNTAX_CAST, 0, @1, @1, .type = $4, .operand = $7);
  }
| "_Generic" "(" value "," associations ")" {
    $$ = NODE(SyntaxExpression, SYNTAX_SELECTION, 0, @1, @1, .callee = $3, .arguments = $5.first, .close = @6);
  }
| "__builtin_offsetof" "(" type_name "," member_path ")" {
    $$ = NODE(SyntaxExpression, SYNTAX_OFFSETOF, 0, @1, @1, .type = $3, .designators = $5.first);
  }
| "__builtin_types_compatible_p" "(" type_operand "," type_operand ")" { $$ = OPERATOR(BINARY, @1, @1, $3, $5); }
| "__builtin_bit_cast" "(" type_name "," value ")" { $$ = NODE(SyntaxExpression, SYNTAX_CAST, 0, @1, @1, .type = $3, .operand = $5); }

other_constant: CHARACTER | "true" | "false" | "nullptr"
named_cast: "static_cast" | "const_cast" | "reinterpret_cast"

cast_type:
  CAST_TYPE { $$ = parser_add_word(parser, NULL, @1); }
| CAST_PATH path { $2->range.first = @1, $$ = parser_add_path(parser, NULL, $2); }

member_name:
  name { $$ = parser_name(parser, @1, NULL); }
| value_path { $$ = parser_name(parser, NULL, $1); }

lambda: LAMBDA scope optional_captures "]" lambda_declarator block {
    $$ = NODE(SyntaxExpression, SYNTAX_LAMBDA, 0, @1, @1, .captures = $3, .function = $5);
    $5->function.body = $6, CLOSE_SCOPE($2);
  }

lambda_declarator:
  lambda_words { $$ = parser_lambda_function(parser, parser->feed.current, NULL), $$->last->qualifiers = $1; }
| lambda_head lambda_words { $$->last->qualifiers = $2; }
| lambda_head lambda_words "->" expect_type named_type { $$->last->qualifiers = $2, $$->last->result = $5; }

lambda_head:
  lambda_words "(" ")" { $$ = parser_lambda_function(parser, @2, parser_function(parser, @2, NULL, false)); }
| lambda_words "(" parameters ")" { $$ = parser_lambda_function(parser, @2, parser_function(parser, @2, $3.first, false)); }

// The qualifiers that its operator() gets.
lambda_words:
  %empty { $$ = KEYWORD_BIT(TOKEN_CONST); }
| lambda_words "mutable" { $$ = 0; }
| lambda_words "constexpr"
| lambda_words gnu_attribute

optional_captures:
  %empty { $$ = NULL; }
| captures { $$ = $1.first; }

captures:
  capture { list_start($$, $1); }
| captures "," capture { list_append($$, $3); }

capture:
  "=" { $$ = NODE(SyntaxCapture, 0); }
| "&" { $$ = NODE(SyntaxCapture, .by_reference = true); }
| "this" { $$ = NODE(SyntaxCapture, @1, .by_reference = true); }
| "*" "this" { $$ = NODE(SyntaxCapture, .name = @2); }
| name { $$ = NODE(SyntaxCapture, .name = @1); }
| "&" name { $$ = NODE(SyntaxCapture, @2, .by_reference = true); }
| name DOTS { $$ = NODE(SyntaxCapture, .name = @1); }
| "&" name DOTS { $$ = NODE(SyntaxCapture, @2, .by_reference = true); }
| name "=" initializer { $$ = NODE(SyntaxCapture, @1, .initializer = $3); }
| "&" name "=" initializer { $$ = NODE(SyntaxCapture, @2, true, .initializer = $4); }

name_expression: IDENTIFIER { $$ = OPERATOR(NAME, @1, @1, NULL, NULL); }

strings:
  STRING { $$ = OPERATOR(STRING, @1, @1, NULL, NULL), $$->count = 1; }
| strings STRING { $$->count++; }

operand: expression | type_operand
type_operand: type_name { $$ = NODE(SyntaxExpression, SYNTAX_TYPE, 0, @1, @1, .type = $1); }

optional_arguments:
  %empty { $$ = NULL; }
| arguments { $$ = $1.first; }

arguments:
  argument { list_start($$, $1); }
| arguments "," argument { list_append($$, $3); }

argument:
  value
| list
| value DOTS { $$ = parser_expand(parser, $1, @2); }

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

SyntaxUnit syntax_parse(Names *names, const Tokens *tokens, bool cuda, Diagnostics *diagnostics) {
    Parser parser = {names->arena, names, diagnostics, cuda, tokens->items, .feed.cursor = tokens->items};
    if (cuda) {
        partners_find(&parser, tokens->count);
        region_open(&parser, REGION_NAMESPACE, NULL);
    }
    if (grammar_parse(&parser) != 0 && cuda) diagnostic_error(diagnostics, parser.location, "%s", parser.message);
    parser_forget_names(&parser);
    return parser.unit;
}

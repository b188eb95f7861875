// What the checker's files for C++ share. No type here depends on a template's parameter: each instance is
// checked afresh from the syntax, and arguments are deduced by matching types against the syntax too.
#pragma once

#include "frontend/check/checker.h"

// rank.c: implicit conversion sequences (C++17 [over.best.ics]).
typedef enum Rank { RANK_EXACT, RANK_PROMOTION, RANK_CONVERSION, RANK_USER, RANK_ELLIPSIS, RANK_NONE } Rank;

typedef struct Conversion {
    Rank rank, second;              // the second is of what follows a conversion function
    const void *user;               // the function of RANK_USER
    const Type *pointee, *referred; // what the parameter points to and refers to, or NULL
    uint32_t distance;              // from a class to its base; `void *` and then bool lie further
    bool adds_qualifiers;           // to what a pointer points to
    bool binds_rvalue;
    bool makes_list; // a std::initializer_list, which beats anything else that braces can make
    bool is_any;     // the object of a function that takes none, which is neither better nor worse
} Conversion;

typedef enum Allowed { ALLOW_STANDARD, ALLOW_IMPLICIT, ALLOW_EXPLICIT } Allowed;

Conversion conversion_rank(Checker *checker, Expression *from, const Type *to, Allowed allowed);
Conversion conversion_rank_object(Checker *checker, const Expression *object, const Type *to);
// Negative if the first is better, and positive if the second is.
int conversion_compare(const Conversion *a, const Conversion *b);
// Whether the first are no worse for any argument; then `*is_better` says if they are better for some.
bool conversions_match(const Conversion *a, const Conversion *b, uint32_t count, bool *is_better);

// stand_in.c. Ranks the arguments anew, and returns what CUDA would call.
typedef enum StandIn { STANDS_FOR_UNKNOWN, STANDS_FOR_FUNCTION, STANDS_FOR_TEMPLATE } StandIn;
StandIn stand_in_rank(Checker *checker, const Symbol *symbol, const CallSite *site, Conversion *conversions);

// overload.c
typedef struct Choice {
    const Symbol *symbol; // NULL if no candidate fits, or the built-in operator is best
    Function *function;   // an instance, if that is a template of C++
    bool is_ambiguous;
} Choice;
// Explicit constructors are candidates only with `is_direct`. `built_in` may be NULL, or else has a
// conversion for each operand of the built-in operator.
Choice overload_choose(Checker *checker, const Symbols *functions, const CallSite *site, Allowed allowed,
                       bool is_direct, const Conversion *built_in);
// Whether its problem is a type that kcc lacks. Such a function still competes, and is an error if it may
// win.
bool function_lacks_type(const Function *function, const Problem *problem);
// Where none fits: reports the error of one that might have, and returns whether there is such a one.
bool overload_report_hard(Checker *checker, const Symbols *functions, Location use);
void overload_report(Checker *checker, const Symbols *functions, const CallSite *site, bool is_ambiguous);

// user_conversion.c
// The constructor or conversion function that makes a `to` of this, which is not already one.
Choice user_conversion_choose(Checker *checker, Expression *from, const Type *to, Allowed allowed);
// NULL if there is none.
Expression *user_conversion_apply(Checker *checker, Expression *from, const Type *to, Allowed allowed);
// The one conversion function of an object that gives a number or a pointer, or else the one that gives what
// is most like `preferred`, which may be NULL.
Function *user_conversion_to_scalar(Checker *checker, const Expression *object, const Type *preferred);
// Any other expression stays as it is.
Expression *object_to_scalar(Checker *checker, Expression *expression, const Type *preferred);

// class.c
static inline bool declaration_has_statements(const SyntaxDeclaration *declaration) {
    return declaration->kind == DECLARE_FUNCTION && declaration->function.body->body;
}

// Whether the type that they name depends on a template's parameter.
bool specifiers_are_dependent(Checker *checker, const SyntaxSpecifiers *specifiers);
void class_define(Checker *checker, Layout *layout, const SyntaxTag *syntax);

// The class whose members are being declared or defined here, or NULL.
Tag *class_here(const Checker *checker);
// The name that a declarator's function is bound to.
Name *member_name(Checker *checker, const SyntaxDeclaration *declaration, const SyntaxDeclarator *declarator);
// Gives a member function the parameter for its object.
void signature_add_object(Checker *checker, Signature *signature, const Tag *owner, unsigned qualifiers);

// omission.c. `tag` is the class that is being defined, or NULL.
void omission_apply(Checker *checker, Tag *tag, const Token *token);
// Makes each use of the name in the present class or namespace an error.
void name_spoil(Checker *checker, const Token *token, const char *reason);

// host.c
void host_function_declare(Checker *checker, const SyntaxDeclaration *declaration);
Conversion host_parameter_rank(Checker *checker, Expression *from, const Parameter *to, Allowed allowed);
// Once its class has all its members: lets it hide the names outside, from code that runs too.
void host_member_hide(Checker *checker, const Tag *tag, const SyntaxDeclaration *declaration);
// Whether the class itself has such a member, and the present text can call it.
bool host_member_is_seen(const Checker *checker, const Tag *tag, const Name *name);
static inline bool class_has_constructors(const Checker *checker, const Tag *tag) {
    return tag->has_constructors || host_member_is_seen(checker, tag, checker->constructor_name);
}
// For an object that is made without arguments. Returns false after an error.
bool host_constructor_check(Checker *checker, const Type *type, Location location);

// object.c
typedef struct Derivation {
    bool exists, is_ambiguous; // if there are several ways, the rest describes the first
    uint32_t distance;
    uint64_t offset;
    const Tag *hider; // the first class on the way whose base is not public, or NULL
} Derivation;
// How a class holds a base, or is that class itself. Any other types have none.
Derivation class_derivation(Checker *checker, const Type *derived, const Type *base);
// The part of an object, or of what a pointer points to, that is the base.
Expression *object_to_base(Checker *checker, Expression *object, const Type *base);
Expression *pointer_shift(Checker *checker, Expression *pointer, int64_t offset, const Type *type);
// The part of an object in which a qualified name has found a member. `object` may be NULL.
Expression *object_qualify(Checker *checker, Expression *object, const Lookup *found);
// A static member, or its call, after evaluating the object in front of it; which may be NULL.
Expression *object_discard(Checker *checker, Expression *object, Expression *member);
// Whether C++ certainly forbids a template that is being tried to name what a lookup has found.
bool member_is_inaccessible(Checker *checker, const Lookup *found);
// The same for a base that is not public.
bool hidden_is_inaccessible(Checker *checker, const Tag *owner);
// Reports it of the member function that was chosen, and then returns false.
bool function_check_access(Checker *checker, const Symbol *symbol, Location location);
// The object of this class that a member's name means by itself; any class will do for NULL. NULL if none.
Expression *object_implied(Checker *checker, const Tag *owner, Location location);
Expression *this_check(Checker *checker, Location location);

// construct.c. Each gives a value.
// What an object starts as without an initializer, or with an empty one if it `zeroes`; NULL if that is
// nothing.
Expression *object_default(Checker *checker, const Type *type, bool zeroes, Location location);
Expression *object_construct(Checker *checker, const Type *type, Expressions arguments, bool is_direct,
                             Location location);
// From a place of the same class, or of one that is derived from it.
Expression *object_copy(Checker *checker, Expression *source, const Type *type, bool is_direct);
Expression *object_assign(Checker *checker, Expression *place, Expression *source);
// A copy that the source declares with `= default` never moves, so it takes its argument as an lvalue.
Expression *implicit_source(Checker *checker, const Function *function, Expression *source);
Expression *constructor_call(Checker *checker, const Type *type, Function *constructor, CallSite *site);
// From `T(...)`, or from braces that hold no aggregate's members.
Expression *object_initialize(Checker *checker, const Type *type, const SyntaxInitializer *syntax);
// A member's default, or else as object_default. Its owner lies at `offset` in what `self` refers to.
Expression *member_default(Checker *checker, const Tag *owner, const Member *member, Symbol *self,
                           uint64_t offset, bool zeroes, Location location);
// Adds the statement that initializes the bases and members of the constructor being checked.
void constructor_start(Checker *checker, const Function *constructor);
Expression *node_construct(Checker *checker, const Type *type, Location location);
// Returns false after an error.
bool destructor_check(Checker *checker, const Type *type, Location location);

// initializer_list.c
// Whether it is an instance of the built-in template of this name.
bool tag_is_library(const Checker *checker, const Tag *tag, const char *name);
// NULL unless the type is such a list, or a reference to one.
const Type *initializer_list_element(const Checker *checker, const Type *type);
Expression *initializer_list_make(Checker *checker, const Type *type, const SyntaxInitializer *syntax);
Conversion initializer_list_rank(Checker *checker, const Expression *list, const Type *element);
// The best of those that take such a list, which is the one argument; or NULL.
Function *list_constructor_choose(Checker *checker, const Symbols *constructors, const CallSite *site);

// cast.c
Expression *reference_bind(Checker *checker, Expression *expression, const Type *type, const char *role);
// As a variable is initialized from parentheses, which may call what is explicit.
Expression *convert_directly(Checker *checker, Expression *expression, const Type *type);
Expression *cxx_cast(Checker *checker, Expression *operand, const Type *type, const Token *token);
Expression *construction_check(Checker *checker, const Type *type, const SyntaxInitializer *syntax);
Expression *list_check(Checker *checker, const SyntaxInitializer *syntax);
Expression *list_convert(Checker *checker, const Expression *list, const Type *type);
SyntaxExpression *syntax_checked(Checker *checker, Expression *expression);
SyntaxInitializer *syntax_initializer(Checker *checker, Expression *expression);
const Type *decltype_check(Checker *checker, const SyntaxExpression *operand);
const Type *decltype_of(Checker *checker, const SyntaxExpression *syntax, const Expression *expression);

// namespace.c
void namespace_check(Checker *checker, const SyntaxDeclaration *declaration);
void using_check(Checker *checker, const SyntaxDeclaration *declaration);

// template.c
Template *template_new(Checker *checker, const SyntaxTemplate *head, const SyntaxDeclaration *declaration);
uint32_t template_parameter_count(const Template *template);
// Negative if the name, which may be NULL, is no parameter's.
int template_parameter_index(const SyntaxTemplate *head, const Token *name);
const Token *template_name(const Template *template);
// Empty after an error.
TemplateArgument template_argument_check(Checker *checker, const SyntaxExpression *syntax);
// Returns false after an error, as does the next.
bool template_arguments_check(Checker *checker, const SyntaxPath *path, TemplateArguments *arguments);
// Converts the arguments to the parameters, and fills each that is missing or empty with its default.
bool template_arguments_complete(Checker *checker, const Template *template, TemplateArguments *arguments,
                                 Location location);
bool template_argument_equals(Checker *checker, TemplateArgument a, TemplateArgument b);
const char *template_argument_spell(Checker *checker, TemplateArgument argument);
const char *template_arguments_spell(Checker *checker, const TemplateArguments *arguments);
// Where the instance for these arguments is kept; it holds NULL at first, and moves as others are added.
void **template_instance(Checker *checker, Template *template, const TemplateArguments *arguments);
Scope *template_bind(Checker *checker, const Template *template, const TemplateArguments *arguments);
// Turns to the template's text, keeps any trial, and returns the context to go back to.
Context template_enter(Checker *checker, const Template *template, const TemplateArguments *arguments);
// For each parameter a type or a value that is like no other. They serve to compare templates.
TemplateArguments template_placeholders(Checker *checker, const Template *template);
// Whether there is a placeholder in it.
bool type_is_dependent(const Type *type);
bool template_arguments_are_dependent(const TemplateArguments *arguments);

// pack.c
Symbol *pack_new(Checker *checker, const Token *name);
void pack_add(Checker *checker, Symbol *pack, Symbol *element);
// The number of copies that an expansion makes; negative after an error.
int64_t pack_length(Checker *checker, const SyntaxExpansion *expansion);
// Opens a block in which each of its packs means one element, and returns the mark that closes it.
uint32_t pack_enter(Checker *checker, const SyntaxExpansion *expansion, uint32_t index);
// Each gives the list with its expansions replaced by their elements.
const SyntaxExpression *expressions_expand(Checker *checker, const SyntaxExpression *first);
const SyntaxInitializer *initializer_expand(Checker *checker, const SyntaxInitializer *list);
Expression *fold_check(Checker *checker, const SyntaxExpression *syntax);
Expression *pack_size_check(Checker *checker, const Token *name);
// Arguments are flat as the source spells them, and grouped once each pack is one of them.
TemplateArguments template_arguments_flatten(Checker *checker, const TemplateArguments *arguments);
void template_arguments_group(Checker *checker, const Template *template, TemplateArguments *arguments);

// function_pointer.c
// A function as a place, which turns into a pointer as an array does. `path` may be NULL.
Expression *function_designate(Checker *checker, const Lookup *found, const Token *name,
                               const SyntaxPath *path);
// The type of a pointer to this type of function, if there can be one.
const Type *function_pointer_check(Checker *checker, const Type *type, Location location);
// NULL unless it is a constant that points to a function.
Function *function_pointed(Checker *checker, const Expression *pointer);
Expression *pointer_call(Checker *checker, Expression *pointer, CallSite *site);
// Lets each call through a pointer reach the functions whose addresses have been taken so far.
void dispatchers_extend(Checker *checker);

// deduce.c
typedef struct Deduction {
    Template *template;
    TemplateArguments arguments;      // one for each parameter, empty until it is deduced
    uint32_t given_count;             // of those that were spelt out, but for a pack
    uint32_t given_elements, element; // in a pack: how many were spelt out, and which is being deduced
    const char *failure;
    bool strays; // from an argument that was spelt out
} Deduction;
Deduction deduction_start(Checker *checker, Template *template, const TemplateArguments *given);
void deduce_from_argument(Checker *checker, Deduction *deduction, const SyntaxDeclaration *parameter,
                          const Expression *argument);
// With the derivations up to `end`.
void deduce_from_type(Checker *checker, Deduction *deduction, const SyntaxDeclaration *declaration,
                      const SyntaxDerivation *end, const Type *type);
// Without the references and qualifiers of either.
void deduce_from_parameter(Checker *checker, Deduction *deduction, const SyntaxDeclaration *parameter,
                           const Type *type);
void deduce_from_parameters(Checker *checker, Deduction *deduction, const SyntaxDeclaration *first,
                            const Signature *signature);
// How many of the arguments that are left go to this parameter.
uint32_t parameter_share(const SyntaxDeclaration *parameter, uint32_t count);
void deduce_from_pattern(Checker *checker, Deduction *deduction, const TemplateArguments *arguments);
// The type of a variable or a result that is declared with `auto`, by the derivations up to `end`.
const Type *auto_deduce(Checker *checker, const SyntaxSpecifiers *specifiers, const SyntaxDerivation *first,
                        const SyntaxDerivation *end, const SyntaxExpression *syntax, const Expression *value);
bool specifiers_deduce(const SyntaxSpecifiers *specifiers);

// class_template.c, which has the templates of aliases and variables too.
// Within an instance of a class, the class's name stands for its template too. NULL if there is none.
Template *symbol_template(const Symbol *symbol);
// What the path names without its last arguments; NULL after an error.
Template *template_find(Checker *checker, const SyntaxPath *path);
bool template_is_alias(const Template *template);
// Of the name that it declares, or NULL.
const SyntaxPath *declaration_path(const SyntaxDeclaration *declaration);
// A declaration that has a template or a qualified name.
void template_declaration_check(Checker *checker, const SyntaxDeclaration *declaration);
// The type or variable that a template gives for the path's arguments; NULL after an error.
Symbol *template_apply(Checker *checker, Template *template, const SyntaxPath *path);
void class_instantiate(Checker *checker, Tag *tag, Location location);

// specialization.c
// The specialization, or else the definition, whose own arguments then replace these. NULL if there is none.
Template *specialization_choose(Checker *checker, const Template *primary, TemplateArguments *arguments,
                                Location location);
// Each finds what a member of an instance lacks among the definitions outside its class.
void member_find_definition(Checker *checker, Function *function);
void member_find_initializer(Checker *checker, Scope *scope, Symbol *variable);
void member_find_destructor(Checker *checker, Tag *tag);

// function_template.c
void function_template_declare(Checker *checker, const SyntaxTemplate *head,
                               const SyntaxDeclaration *declaration);
// An explicit specialization or instantiation.
void function_instance_declare(Checker *checker, const SyntaxTemplate *head,
                               const SyntaxDeclaration *declaration);
// Each gives the instance, or NULL after an error, which is meant for a trial.
Function *function_deduce(Checker *checker, Function *template, const CallSite *site,
                          const Expressions *arguments);
Function *function_deduce_conversion(Checker *checker, Function *template, const Type *result,
                                     Location location);
Function *function_instantiate(Checker *checker, Function *template, TemplateArguments arguments,
                               Location location);
// Negative if the first is more specialized for so many operands, and positive if the second is.
int function_templates_order(Checker *checker, const Function *a, const Function *b, uint32_t count);
// Outside its class, a member may have to spell its result in another way.
bool function_templates_match(Checker *checker, Template *a, Template *b, bool spells_result_alike);
// Its type, with placeholders for its parameters, and the erroneous type where they are not enough.
const Type *function_template_type(Checker *checker, Template *template);
const Type *function_type_check(Checker *checker, const SyntaxDeclaration *declaration);
const SyntaxDeclaration *template_function_parameters(const Template *template);
// Turns an instance to its template's definition.
void instance_find_definition(Checker *checker, Function *instance);

// export.c
// Gives kernels and variables that share a name longer ones, by which the host can tell them apart.
void kernels_name(Checker *checker);
void variables_name(Checker *checker);
// Gives a template kernel what the manifest says of it.
void kernel_template_describe(Checker *checker, Function *kernel);
// Adds an instance to the program. `request` is NULL for one that the file itself asks for.
void kernel_instance_add(Checker *checker, Function *instance, const InstanceRequest *request,
                         uint32_t given_count);

// lambda.c
Expression *lambda_check(Checker *checker, const SyntaxExpression *syntax);

// range.c
void range_check(Checker *checker, const SyntaxStatement *syntax);
void bindings_declare(Checker *checker, const SyntaxDeclarator *declarator, Expression *whole);
void anonymous_union_declare(Checker *checker, const SyntaxDeclaration *declaration, const Type *type);
// Whether it is, or is part of, a variable that lasts only for a call.
bool symbol_is_local(const Symbol *symbol);

// evaluate.c
typedef enum Effort {
    EFFORT_LITTLE, // the value can as well be computed at run time
    EFFORT_FULL,
    EFFORT_ANY_FUNCTION, // even one that is not constexpr
} Effort;
// A constant, or for an aggregate the value of a table; NULL if it is not one.
Expression *evaluate(Checker *checker, Expression *value, Effort effort);

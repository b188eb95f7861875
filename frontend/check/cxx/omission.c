// What is left of the declarations of a CUDA file that are not parsed. They can still hide a name or change a
// class, so whatever they might have changed is an error where it is used.
#include "frontend/check/cxx.h"

#define MACRO_ADVICE "a macro that is not defined; name its header's folder with -I, or define it with -D"

static const Problem *problem_new(Checker *checker, const Token *token, const char *message) {
    return checker_new(checker, Problem, token->location, message, .is_hard = true);
}

static void name_spoil(Checker *checker, const Token *token, const char *reason) {
    Symbol *symbol = symbol_new(checker, SYMBOL_VARIABLE, token, BASIC(ERROR));
    symbol->problem =
        problem_new(checker, token, arena_format(checker->arena, "'%s' %s", token->name->text, reason));
    scope_bind(checker, token->name, symbol, SPACE_ORDINARY);
}

void omission_apply(Checker *checker, Tag *tag, const Token *token) {
    Symbols *declared = checker->context.declared;
    checker->context.declared = NULL;
    switch ((Omission)token->omission) {
    case OMITTED_FUNCTION:
        if (!scope_find_here(checker, token->name))
            name_spoil(checker, token,
                       "belongs to the host; device code can use it if it is declared __device__");
        break;
    case OMITTED_CONSTRUCTOR: tag->is_encapsulated = tag->has_host_constructor = true; break;
    case OMITTED_SPECIAL: tag->shares_padding = tag->has_host_special = true; break;
    case OMITTED_FRIEND: vec_push(checker->arena, &tag->friends, NULL); break;
    case OMITTED_VIRTUAL:
        tag->layout_problem =
            problem_new(checker, token,
                        arena_format(checker->arena, "virtual functions are not supported, and '%s' has one",
                                     NAME_OF(tag->type)));
        break;
    case OMITTED_MAYBE_DEVICE:
        name_spoil(checker, token, "may be for the device, since it is declared with " MACRO_ADVICE);
        break;
    case OMITTED_OPERATOR: {
        Problem *outer = trial_begin(checker, NULL); // it has no name whose use could report it
        report_error(checker, token->location,
                     "this operator may be for the device, since it is declared with " MACRO_ADVICE);
        checker->context.trial = outer;
        break;
    }
    case OMITTED_MACRO:
        tag->layout_problem = problem_new(
            checker, token,
            arena_format(checker->arena, "'%s' is defined with " MACRO_ADVICE, NAME_OF(tag->type)));
        break;
    }
    checker->context.declared = declared;
}

bool host_constructor_check(Checker *checker, const Type *type, Location location) {
    const Tag *tag = type_class(type);
    if (!tag || !tag->has_host_constructor || tag->has_constructors || checker->context.is_unevaluated ||
        !checker->context.body)
        return true;
    report_error(checker, location, "'%s' has no __device__ constructor", NAME_OF(tag->type));
    return false;
}

// What is left of the declarations of a CUDA file that are not parsed. They can still hide a name or change a
// class, so whatever they might have changed is an error where it is used.
#include "frontend/check/cxx.h"

#define MACRO_ADVICE "a macro that is not defined; name its header's folder with -I, or define it with -D"

static const Problem *problem_new(Checker *checker, const Token *token, const char *message) {
    return checker_new(checker, Problem, token->location, message, .is_hard = true);
}

void name_spoil(Checker *checker, const Token *token, const char *reason) {
    Symbol *symbol = symbol_new(checker, SYMBOL_VARIABLE, token, BASIC(ERROR));
    symbol->problem =
        problem_new(checker, token, arena_format(checker->arena, "'%s' %s", token->name->text, reason));
    scope_bind_in(checker, checker->context.scope, token->name, symbol, SPACE_ORDINARY);
}

void omission_apply(Checker *checker, Tag *tag, const Token *token) {
    switch ((Omission)token->omission) {
    case OMITTED_DESTRUCTOR:
        tag->shares_padding = tag->has_host_special = tag->has_custom_default = true;
        break;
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
}

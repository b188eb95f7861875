// Chooses among the functions of one name, which CUDA files and the built-in headers have (C++17
// [over.match]). The best fits no argument worse than any other does, and some argument better.
#include "frontend/check/cxx.h"

enum { MAX_CANDIDATE_NOTES = 8 };

typedef struct Candidate {
    const Symbol *symbol;
    Function *function;
    Conversion *conversions; // of the object, and then of each argument
    Problem problem;         // why a template does not fit, or the type that kcc lacks
    StandIn stands_for;
} Candidate;

typedef Vec(Candidate) Candidates;

// A builtin stands for CUDA's overloads for each type of number from int on.
static Conversion builtin_rank(Checker *checker, const Symbol *symbol, uint32_t index,
                               const Expression *argument) {
    const Type *type = argument->type;
    if (type->kind == TYPE_RECORD) {
        const Function *function = user_conversion_to_scalar(checker, argument, NULL);
        return (Conversion){function ? RANK_USER : RANK_NONE, .user = function};
    }
    if (!type_is_arithmetic(type) || type_is_scoped(type))
        return (Conversion){.rank = builtin_takes_pointer(symbol, index) ? RANK_EXACT : RANK_NONE};
    if (type_is_float16(type)) return (Conversion){RANK_USER, .user = &basic_types[type->kind]};
    return (Conversion){type->kind < TYPE_INT || type->tag ? RANK_PROMOTION : RANK_EXACT,
                        .distance = type->kind < TYPE_INT};
}

static Conversion tensor_rank(const Type *from, const Type *to) {
    const Type *a = type_element(from), *b = type_element(to);
    bool fits = type_rank(from) == type_rank(to) && !(a->qualifiers & ~b->qualifiers & QUALIFIER_CONST) &&
                (b->kind == TYPE_GENERIC || type_matches(a, b));
    return (Conversion){fits ? RANK_EXACT : RANK_NONE, .pointee = b};
}

static bool function_fits(Checker *checker, Candidate *candidate, const CallSite *site,
                          const Expressions *arguments, Allowed allowed) {
    const Signature *signature = candidate->function->type->signature;
    const Parameter *parameters = signature->parameters.items;
    uint32_t count = arguments->count + signature->has_object;
    if (count < signature_least_count(signature) ||
        (count > signature->parameters.count && !signature->is_variadic))
        return false;
    if (signature->has_object && site->object) {
        candidate->conversions[0] = conversion_rank_object(checker, site->object, parameters->symbol->type);
        if (candidate->conversions[0].rank == RANK_NONE) return false;
    }
    Conversion *conversion = candidate->conversions + 1 + site->arguments.count - arguments->count;
    for (uint32_t i = signature->has_object; i < count; i++, conversion++) {
        Expression *argument = arguments->items[i - signature->has_object];
        *conversion = i >= signature->parameters.count ? (Conversion){.rank = RANK_ELLIPSIS}
                      : parameters[i].dimensions
                          ? tensor_rank(argument->type, parameters[i].symbol->type->base)
                      : candidate->function->is_hosts
                          ? host_parameter_rank(checker, argument, &parameters[i], allowed)
                          : conversion_rank(checker, argument, parameters[i].symbol->type, allowed);
        if (conversion->rank == RANK_NONE) return false;
    }
    return true;
}

static bool builtin_fits(Checker *checker, Candidate *candidate, const CallSite *site) {
    if (site->given || !builtin_takes_count(candidate->symbol, site->arguments.count)) return false;
    for (uint32_t i = 0; i < site->arguments.count; i++) {
        candidate->conversions[i + 1] = builtin_rank(checker, candidate->symbol, i, site->arguments.items[i]);
        if (candidate->conversions[i + 1].rank == RANK_NONE) return false;
    }
    return true;
}

// No template gives a constructor that would need itself for its argument (C++17 [class.copy.ctor]).
static bool takes_own_class(const Function *constructor) {
    const Signature *signature = constructor->type->signature;
    return signature->parameters.count == 2 &&
           type_matches(signature->parameters.items[1].symbol->type, constructor->owner->type);
}

bool function_lacks_type(const Function *function, const Problem *problem) {
    return problem->is_absence && !problem->is_hard && function->type &&
           function->type->kind == TYPE_FUNCTION;
}

static bool symbol_lacks_type(const Symbol *symbol) {
    return symbol->problem && symbol->kind == SYMBOL_FUNCTION &&
           function_lacks_type(symbol->function, symbol->problem);
}

static bool candidate_fits(Checker *checker, Candidate *candidate, const CallSite *site, Allowed allowed,
                           bool is_direct) {
    const Symbol *symbol = candidate->symbol;
    if (symbol->problem && !symbol_lacks_type(symbol)) return false;
    if (symbol->problem) candidate->problem = *symbol->problem;
    if (!steps_take(checker, 1 + site->arguments.count, site->location)) return false;
    candidate->conversions = arena_array(checker->arena, Conversion, site->arguments.count + 1);
    candidate->conversions[0].is_any = true;
    if (symbol->kind != SYMBOL_FUNCTION) return builtin_fits(checker, candidate, site);
    Function *function = symbol->function;
    if ((function->is_explicit && !is_direct) || (site->given && !function->template)) return false;
    Expressions arguments = call_operands(checker, site, function);
    if (function->template) {
        Problem *outer = trial_begin(checker, &candidate->problem);
        function = function_deduce(checker, function, site, &arguments);
        // A default argument of the template that kcc lacks leaves nothing to rank.
        candidate->problem.is_hard |=
            !function && candidate->problem.is_absence && checker->context.sees_host;
        bool is_clean = substitution_end(checker, outer);
        if (!function || (!is_clean && !function_lacks_type(function, &candidate->problem))) return false;
        if (symbol->name == checker->constructor_name && takes_own_class(function)) return false;
    }
    candidate->function = function;
    return function_fits(checker, candidate, site, &arguments, allowed);
}

// One of the host's may name anything, so what kcc refuses in it matters only if no other fits.
static bool candidate_try(Checker *checker, Candidate *candidate, const CallSite *site, Allowed allowed,
                          bool is_direct, Problem *refusal) {
    const Symbol *symbol = candidate->symbol;
    if (symbol->kind != SYMBOL_FUNCTION || !symbol->function->is_hosts)
        return candidate_fits(checker, candidate, site, allowed, is_direct);
    Problem *outer = trial_begin(checker, &(Problem){0});
    bool fits = candidate_fits(checker, candidate, site, allowed, is_direct);
    trial_end(checker, outer);
    if (candidate->problem.is_hard) *refusal = candidate->problem;
    return fits;
}

// Whether CUDA's own overloads, for which a built-in generic stands, would be for such arguments.
static bool arguments_are_plain(const CallSite *site) {
    vec_each (argument, &site->arguments) {
        const Type *type = (*argument)->type;
        if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) type = type->base;
        if (!type_is_arithmetic(type) || type_size(type) < sizeof(int)) return false;
    }
    return true;
}

// What decides between equal fits. A plain function beats a template, and the user's beats kcc's. But a
// built-in generic or a builtin stands for plain functions.
static int candidate_standing(const Candidate *candidate, const CallSite *site) {
    enum { OWN, BUILT_IN, OWN_GENERIC, BUILT_IN_GENERIC, BUILTIN, OWN_TEMPLATE, BUILT_IN_TEMPLATE };
    const Function *function = candidate->function;
    if (candidate->stands_for == STANDS_FOR_TEMPLATE) return BUILT_IN_TEMPLATE;
    if (!function || candidate->stands_for == STANDS_FOR_FUNCTION) return BUILTIN;
    if (function->template) return function->is_built_in ? BUILT_IN_TEMPLATE : OWN_TEMPLATE;
    if (!function->is_template) return function->is_built_in && !function->owner ? BUILT_IN : OWN;
    return !function->is_built_in      ? OWN_GENERIC
           : arguments_are_plain(site) ? BUILT_IN_GENERIC
                                       : BUILT_IN_TEMPLATE;
}

static bool candidate_is_better(Checker *checker, const Candidate *a, const Candidate *b,
                                const CallSite *site) {
    bool is_better;
    if (!conversions_match(a->conversions, b->conversions, site->arguments.count + 1, &is_better))
        return false;
    int first = candidate_standing(a, site), second = candidate_standing(b, site);
    if (is_better || first != second) return is_better || first < second;
    const Function *x = a->function, *y = b->function;
    if (!x || !y) return false;
    int order = x->template && y->template
                    ? function_templates_order(checker, x, y, site->arguments.count + site->object_is_operand)
                    : 0;
    if (order) return order < 0;
    if (x->is_implicit != y->is_implicit && x->owner == y->owner)
        return y->is_implicit; // the host's own copy
    if (x->owner && y->owner) return class_derivation(checker, x->owner->type, y->owner->type).distance;
    return x->scope == checker->global && y->scope == checker->prelude; // a header's hides the prelude's
}

static void stand_ins_refine(Checker *checker, Candidates *viable, const CallSite *site) {
    bool has_rival = false;
    vec_each (candidate, viable) has_rival |= candidate->function && !candidate->function->is_built_in;
    vec_each (candidate, viable) {
        const Function *function = candidate->function;
        if (has_rival &&
            (!function || (function->is_built_in && function->is_template && !function->template)))
            candidate->stands_for =
                stand_in_rank(checker, candidate->symbol, site, candidate->conversions + 1);
    }
}

Choice overload_choose(Checker *checker, const Symbols *functions, const CallSite *site, Allowed allowed,
                       bool is_direct, const Conversion *built_in) {
    Candidates viable = {0};
    bool built_in_wins = built_in;
    Problem refusal = {0};
    vec_each (symbol, functions) {
        Candidate candidate = {.symbol = *symbol};
        if (!candidate_try(checker, &candidate, site, allowed, is_direct, &refusal)) continue;
        vec_push(checker->arena, &viable, candidate);
        bool is_better;
        built_in_wins =
            built_in_wins &&
            conversions_match(built_in, candidate.conversions, site->arguments.count + 1, &is_better) &&
            is_better;
    }
    if (!viable.count && !built_in && refusal.message) report_problem(checker, &refusal, 0);
    if (!viable.count || built_in_wins) return (Choice){0};
    stand_ins_refine(checker, &viable, site);
    const Candidate *chosen = viable.items;
    for (uint32_t i = 1; i < viable.count; i++)
        if (candidate_is_better(checker, &viable.items[i], chosen, site)) chosen = &viable.items[i];
    bool is_ambiguous = false;
    vec_each (other, &viable) {
        if (other->symbol != chosen->symbol && candidate_is_better(checker, chosen, other, site)) continue;
        is_ambiguous |= other->symbol != chosen->symbol;
        if (!other->problem.message) continue;
        other->problem.is_hard = true;
        report_problem(checker, &other->problem, site->location);
        return (Choice){0};
    }
    if (is_ambiguous) return (Choice){.is_ambiguous = true};
    return (Choice){chosen->symbol, .function = chosen->function};
}

static void candidate_note(Checker *checker, const Symbol *symbol, const CallSite *site, bool is_ambiguous) {
    Candidate candidate = {.symbol = symbol};
    if (symbol->kind != SYMBOL_FUNCTION || symbol->function->is_implicit) return;
    bool was_dropping = checker->diagnostics->dropping_notes;
    bool fits = candidate_fits(checker, &candidate, site, ALLOW_IMPLICIT, true);
    checker->diagnostics->dropping_notes = was_dropping;
    Location location = symbol->function->is_built_in ? 0 : symbol->location;
    if (candidate.problem.message)
        diagnostic_note(checker->diagnostics, location, "one is a template that does not fit: %s",
                        candidate.problem.message);
    else if (fits || !is_ambiguous)
        diagnostic_note(checker->diagnostics, location, "one is '%s'%s",
                        candidate.function ? NAME_OF(candidate.function->type) : "no template",
                        symbol->function->is_explicit ? ", which is explicit" : "");
}

bool overload_report_hard(Checker *checker, const Symbols *functions, Location use) {
    vec_each (symbol, functions)
        if ((*symbol)->problem && (*symbol)->problem->is_hard)
            return report_problem(checker, (*symbol)->problem, use);
    return false;
}

void overload_report(Checker *checker, const Symbols *functions, const CallSite *site, bool is_ambiguous) {
    if (!report_is_shown(checker) ||
        (!is_ambiguous && overload_report_hard(checker, functions, site->location)))
        return;
    vec_each (symbol, functions)
        if (!is_ambiguous && !(checker->context.sees_host && symbol_lacks_type(*symbol)) &&
            report_problem(checker, (*symbol)->problem, site->location))
            return;
    Text types = {.arena = checker->arena};
    if (site->object_is_operand) text_add(&types, NAME_OF(site->object->type));
    vec_each (argument, &site->arguments)
        text_format(&types, "%s%s", types.length ? ", " : "", NAME_OF((*argument)->type));
    bool is_const =
        site->object && !site->object_is_operand && site->object->type->qualifiers & QUALIFIER_CONST;
    report_error(checker, site->location, "%s '%s' takes (%s)%s", is_ambiguous ? "more than one" : "no",
                 site->name, text_string(&types), is_const ? " for a const object" : "");
    for (uint32_t i = 0; i < functions->count && i < MAX_CANDIDATE_NOTES && !checker->context.trial; i++)
        candidate_note(checker, functions->items[i], site, is_ambiguous);
}

// Chooses among functions of one name, which CUDA files and the built-in headers have. As in C++, an exact
// match beats a promotion, a promotion beats a conversion, and a plain function beats a template.
#include "frontend/check/checker.h"

enum {
    COST_TEMPLATE = 1,
    COST_QUALIFIER = 2,
    COST_PROMOTION = 1 << 8,
    COST_CONVERSION = 1 << 16,
    COST_CONSTRUCTION = 1 << 22,
    COST_UNFIT = 1 << 30
};

static uint32_t target_cost(const Type *from, const Type *to) {
    if (from->qualifiers & ~to->qualifiers & QUALIFIER_CONST) return COST_UNFIT;
    if (to->kind == TYPE_GENERIC || type_matches(from, to))
        return from->qualifiers == to->qualifiers ? 0 : COST_QUALIFIER;
    return to->kind == TYPE_VOID || from->kind == TYPE_VOID ? COST_CONVERSION : COST_UNFIT;
}

static uint32_t argument_cost(const Expression *argument, const Parameter *parameter) {
    const Type *from = argument->type, *to = parameter->symbol->type;
    if (parameter->dimensions)
        return type_rank(from) == type_rank(to->base)
                   ? target_cost(type_element(from), type_element(to->base))
                   : COST_UNFIT;
    if (to->is_reference) {
        to = to->base;
        if (!(to->qualifiers & QUALIFIER_CONST))
            return argument->flags & IS_LVALUE ? target_cost(from, to) : COST_UNFIT;
        if (type_matches(from, to)) return target_cost(from, to);
    }
    if (to->kind == TYPE_POINTER && (from->kind == TYPE_POINTER || from->kind == TYPE_ARRAY))
        return target_cost(from->base, to->base);
    if (to->kind == TYPE_GENERIC || type_matches(from, to)) return 0;
    if (!is_assignable(argument, to)) return COST_UNFIT;
    if (to->kind == TYPE_RECORD) return COST_CONSTRUCTION;
    TypeKind promoted = type_is_float16(from)      ? TYPE_FLOAT
                        : from->kind == TYPE_FLOAT ? TYPE_DOUBLE
                                                   : type_promoted(from)->kind;
    if (to->kind == promoted) return COST_PROMOTION;
    // CUDA's 16-bit floats are classes.
    return type_is_float16(from) || type_is_float16(to) ? COST_CONSTRUCTION : COST_CONVERSION;
}

static uint32_t function_cost(const Function *function, const CallSite *site) {
    const Signature *signature = function->type->signature;
    if (site->arguments.count < signature_least_count(signature) ||
        site->arguments.count > signature->parameters.count)
        return COST_UNFIT;
    uint32_t cost = function->is_template ? COST_TEMPLATE : 0;
    for (uint32_t i = 0; i < site->arguments.count && cost < COST_UNFIT; i++)
        cost += argument_cost(site->arguments.items[i], &signature->parameters.items[i]);
    return cost < COST_UNFIT ? cost : COST_UNFIT;
}

// A builtin adapts to its arguments, so only an exact match beats it; but it takes no structs.
static uint32_t symbol_cost(const Symbol *symbol, const CallSite *site) {
    if (symbol->kind == SYMBOL_FUNCTION) return function_cost(symbol->function, site);
    vec_each (argument, &site->arguments)
        if ((*argument)->type->kind == TYPE_RECORD) return COST_UNFIT;
    return builtin_takes_count(symbol, site->arguments.count) ? COST_PROMOTION - 1 : COST_UNFIT;
}

// In C a declaration hides those of outer scopes. In CUDA the user's overloads join the built-in ones.
static Binding *candidate_next(Checker *checker, Binding *binding) {
    Name *name = binding->name;
    Binding *next = scope_visible(checker, binding->shadowed);
    if (next && next->depth == binding->depth) return symbol_is_callable(next->symbol) ? next : NULL;
    if (!checker->cuda || !binding->depth) return NULL;
    if (!next && name->counterpart != name)
        next = (name->is_built_in ? scope_add_builtin : scope_find_built_in)(checker, name);
    return next && symbol_is_callable(next->symbol) && !scope_is_foreign(checker, name) ? next : NULL;
}

static void failure_report(Checker *checker, Binding *first, const CallSite *site, bool is_ambiguous) {
    Text types = {.arena = checker->arena};
    vec_each (argument, &site->arguments)
        text_format(&types, "%s%s", types.length ? ", " : "", NAME_OF((*argument)->type));
    report_error(checker, site->location, "%s '%s' takes (%s)", is_ambiguous ? "more than one" : "no",
                 site->name, text_string(&types));
    for (Binding *binding = first; binding; binding = candidate_next(checker, binding))
        if (binding->symbol->kind == SYMBOL_FUNCTION)
            diagnostic_note(checker->diagnostics,
                            binding->symbol->function->is_built_in ? 0 : binding->symbol->location,
                            "one is '%s'", NAME_OF(binding->symbol->type));
}

const Symbol *overload_resolve(Checker *checker, Binding *first, const CallSite *site) {
    if (!candidate_next(checker, first)) return first->symbol;
    const Binding *best = first;
    uint32_t least = COST_UNFIT;
    bool is_ambiguous = false;
    for (Binding *binding = first; binding; binding = candidate_next(checker, binding)) {
        uint32_t cost = symbol_cost(binding->symbol, site);
        if (cost < least) {
            best = binding;
            least = cost;
            is_ambiguous = false;
        } else if (cost == least && cost < COST_UNFIT && binding->depth == best->depth &&
                   binding->name == best->name) {
            is_ambiguous = true;
        }
    }
    if (least < COST_UNFIT && !is_ambiguous) return best->symbol;
    failure_report(checker, first, site, is_ambiguous);
    return NULL;
}

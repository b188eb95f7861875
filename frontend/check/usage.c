// Warnings about variables that are unused, indexed out of bounds, or read before anything is stored in them.
// Reads and writes are seen in the order of the text, and only a read that cannot follow any write is
// reported.
#include "frontend/check/checker.h"

void usage_track(Checker *checker, Symbol *symbol, bool is_initialized) {
    const Body *body = checker->context.body;
    symbol->usage.is_tracked = true;
    symbol->usage.is_written = is_initialized || !type_size(symbol->type);
    symbol->usage.loops = body->loops;
    symbol->usage.conditions = body->conditions;
}

// The variable that a place is part of, or NULL.
static Symbol *place_variable(const Expression *place) {
    while (place->kind == EXPRESSION_MEMBER ||
           (place->kind == EXPRESSION_INDEX && place->left->type->kind == TYPE_ARRAY))
        place = place->left;
    return place->kind == EXPRESSION_VARIABLE ? place->symbol : NULL;
}

static bool is_running(const Checker *checker) {
    return checker->context.body && checker->context.body->is_reachable && !checker->context.is_unevaluated;
}

// In CUDA an array of length one is exempt, since it may stand for a flexible array member.
void usage_check_bounds(Checker *checker, const Expression *place) {
    for (; is_running(checker) && (place->kind == EXPRESSION_MEMBER || place->kind == EXPRESSION_INDEX);
         place = place->left) {
        const Type *array = place->left->type;
        if (place->kind != EXPRESSION_INDEX || array->kind != TYPE_ARRAY ||
            !expression_is_constant(place->right))
            continue;
        bool is_exempt = !(place->flags & IS_CHECKED) && (!checker->cuda || array->array.extent.length == 1);
        if (!is_exempt && array->array.extent.length > 0 &&
            (uint64_t)place->right->integer >= (uint64_t)array->array.extent.length)
            report_warning(checker, WARNING_ARRAY_BOUNDS, place->right->location, "index %s is outside '%s'",
                           constant_spell(checker, place->right), NAME_OF(array));
    }
}

// Within a loop a later write may come first, unless the read is sure to happen in the first iteration.
void usage_read(Checker *checker, const Expression *place, bool is_update) {
    Symbol *symbol = place_variable(place);
    if (!symbol) return;
    Usage *usage = &symbol->usage;
    const Body *body = checker->context.body;
    if (!usage->is_tracked || usage->is_written || usage->early_read) return;
    if (!is_running(checker)) return;
    usage->early_read = place->location;
    bool in_first_iteration =
        body->conditions == usage->conditions && (is_update || body->loops == usage->loops + 1);
    usage->is_read_surely = body->loops == usage->loops || in_first_iteration;
}

void usage_forget_read(const Expression *place) {
    Symbol *symbol = place_variable(place);
    if (symbol && symbol->usage.early_read == place->location) symbol->usage.early_read = 0;
}

void usage_write(const Expression *place) {
    Symbol *symbol = place_variable(place);
    if (symbol) symbol->is_modified = symbol->usage.is_written = true;
}

void usage_report(Checker *checker, const Symbol *symbol) {
    const Usage *usage = &symbol->usage;
    const Body *body = checker->context.body;
    if (!usage->is_tracked || !body || body->is_broken || body->has_discarded ||
        checker->diagnostics->error_count != body->earlier_errors)
        return;
    const char *name = symbol->name->text;
    if (!usage->is_used && symbol->is_extent) {
        report_warning(checker, WARNING_UNUSED_EXTENT, symbol->location,
                       "the extent '%s' is bound but never used; write [] to take any extent", name);
    } else if (!usage->is_used) {
        report_warning(checker, WARNING_UNUSED_VARIABLE, symbol->location, "'%s' is never used", name);
    } else if (usage->early_read &&
               (!usage->is_written || (usage->is_read_surely && !body->named_labels.count))) {
        report_warning(checker, WARNING_UNINITIALIZED, usage->early_read,
                       "'%s' is read before it has a value", name);
        report_previous(checker, symbol->location);
    }
}

// Warnings about variables that are unused, or read before anything is stored in them. Reads and writes are
// seen in the order of the text, and only a read that cannot follow any write is reported.
#include "frontend/check/checker.h"

void usage_track(Checker *checker, Symbol *symbol, bool is_initialized) {
    const Body *body = checker->context.body;
    symbol->usage.is_tracked = true;
    symbol->usage.is_written = is_initialized || !type_is_scalar(symbol->type);
    symbol->usage.loops = body->loops;
    symbol->usage.conditions = body->conditions;
}

// Within a loop a later write may come first, unless the read is sure to happen in the first round.
void usage_read(Checker *checker, Symbol *symbol, Location location, bool is_update) {
    Usage *usage = &symbol->usage;
    const Body *body = checker->context.body;
    if (!usage->is_tracked || usage->is_written || usage->early_read) return;
    if (!body || !body->is_reachable || checker->context.is_unevaluated) return;
    usage->early_read = location;
    bool in_first_round =
        body->conditions == usage->conditions && (is_update || body->loops == usage->loops + 1);
    usage->is_read_surely = body->loops == usage->loops || in_first_round;
}

void usage_write(const Expression *place) {
    if (place->kind != EXPRESSION_VARIABLE) return;
    place->symbol->is_modified = true;
    place->symbol->usage.is_written = true;
}

void usage_report(Checker *checker, const Symbol *symbol) {
    const Usage *usage = &symbol->usage;
    const Body *body = checker->context.body;
    if (!usage->is_tracked || !body || body->is_broken ||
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

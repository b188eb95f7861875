// Counts the checker's work and the program's data against their limits.
#include "frontend/check/checker.h"

void report_limit(Checker *checker, Location location, const char *message) {
    bool checked_names_only = checker->context.checks_names_only;
    checker->context.checks_names_only = false;
    Problem *trial = trial_begin(checker, NULL);
    report_error(checker, location, "%s", message);
    checker->context.trial = trial;
    checker->context.checks_names_only = checked_names_only;
    checker->diagnostics->is_closed = true;
}

bool steps_take(Checker *checker, uint64_t count, Location location) {
    if (checker->diagnostics->is_closed) return false;
    if (count > LIMIT_CHECKING - checker->step_count) {
        report_limit(checker, location, OVER_LIMIT(CHECKING));
        return false;
    }
    checker->step_count += (uint32_t)count;
    return true;
}

bool instance_depth_check(Checker *checker, Location location) {
    const Origin *origin = checker->context.origin;
    if (origin && origin->depth > LIMIT_INSTANCE_DEPTH)
        report_limit(checker, location, OVER_LIMIT(INSTANCE_DEPTH));
    return !checker->diagnostics->is_closed;
}

bool instance_take(Checker *checker, Location location) {
    if (checker->instance_count++ == LIMIT_INSTANCES) report_limit(checker, location, OVER_LIMIT(INSTANCES));
    return instance_depth_check(checker, location);
}

bool nesting_enter(Checker *checker, Location location) {
    if (checker->nesting == LIMIT_NESTING) report_limit(checker, location, OVER_LIMIT(NESTING));
    if (!steps_take(checker, 1, location)) return false;
    checker->nesting++;
    return true;
}

bool data_take(Checker *checker, uint64_t size, Location location) {
    if (size <= LIMIT_DATA - checker->data_size) {
        checker->data_size += size;
        return true;
    }
    report_limit(checker, location, OVER_LIMIT(DATA));
    return false;
}

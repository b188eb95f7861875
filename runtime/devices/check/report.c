// Keeps the first violation of each kind on each source line, and formats the report.
#include "runtime/devices/check/checker.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool lines_equal(const ProbeSite *a, const ProbeSite *b) {
    return a == b || (a && b && a->line == b->line && strcmp(a->text, b->text) == 0);
}

// Two threads that race on the same two lines do so whichever came first.
static bool finding_matches(const Finding *finding, const ProbeSite *site, const ProbeSite *other) {
    return (lines_equal(finding->actor.site, site) && lines_equal(finding->other.site, other)) ||
           (lines_equal(finding->actor.site, other) && lines_equal(finding->other.site, site));
}

static bool may_be_knock_on(Violation violation) {
    return violation == VIOLATION_UNINITIALIZED || violation == VIOLATION_BARRIER ||
           violation == VIOLATION_WARP;
}

Finding *finding_add(Checker *checker, Violation violation, Actor actor, Actor other) {
    if (checker->launch.abort_flag) checker_stop(checker);
    checker->has_stopped_thread |= __atomic_load_n(checker->launch.claim, __ATOMIC_RELAXED) != 0;
    if (checker->has_stopped_thread && may_be_knock_on(violation)) return NULL;
    Finding *finding = checker->findings;
    for (; finding < checker->findings + checker->finding_count; finding++)
        if (finding->violation == violation && finding_matches(finding, actor.site, other.site)) {
            finding->count++;
            return NULL;
        }
    if (checker->finding_count == CHECK_MAX_FINDINGS) {
        checker->has_more_findings = true;
        return NULL;
    }
    checker->finding_count++;
    *finding = (Finding){violation, actor, other, .count = 1};
    return finding;
}

void finding_describe(Finding *finding, const char *other, const char *format, ...) {
    if (!finding) return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(finding->what, sizeof finding->what, format, arguments);
    va_end(arguments);
    finding->what_other = other;
}

static void place_write(Text *text, const ProbeSite *site) {
    text_format(text, "%s:%u:%u", site->text, site->line, site->column);
}

static void index_write(Text *text, const char *label, uint32_t number, const uint32_t size[3]) {
    text_format(text, "%s (%u, %u, %u) ", label, number % size[0], number / size[0] % size[1],
                number / size[0] / size[1]);
}

static void actor_write(Text *text, const CheckLaunch *launch, Actor actor) {
    index_write(text, "thread", actor.thread, launch->block);
    index_write(text, "of block", actor.block, launch->grid);
}

static void finding_write(Text *text, const CheckLaunch *launch, const Finding *finding) {
    static const char *const titles[] = {
        [VIOLATION_BOUNDS] = "out-of-bounds access",      [VIOLATION_ALIGNMENT] = "misaligned access",
        [VIOLATION_UNINITIALIZED] = "uninitialized read", [VIOLATION_RACE] = "data race",
        [VIOLATION_BARRIER] = "divergent barrier",        [VIOLATION_WARP] = "wrong warp mask",
        [VIOLATION_OVERFLOW] = "signed overflow",         [VIOLATION_SHIFT] = "bad shift",
        [VIOLATION_DIVISION] = "division by zero",        [VIOLATION_DEADLOCK] = "deadlock"};
    if (text->length) text_add(text, "\n");
    place_write(text, finding->actor.site);
    text_format(text, ": %s in kernel '%s': ", titles[finding->violation], launch->kernel);
    actor_write(text, launch, finding->actor);
    text_add(text, finding->what);
    if (finding->what_other) {
        text_add(text, finding->violation == VIOLATION_RACE ? ", and " : ", but ");
        actor_write(text, launch, finding->other);
        text_add(text, finding->what_other);
    }
    if (finding->other.site) {
        text_add(text, " at ");
        place_write(text, finding->other.site);
    }
    if (finding->use && !lines_equal(finding->use, finding->actor.site)) {
        text_add(text, ", and uses it at ");
        place_write(text, finding->use);
    }
    if (finding->count > 1) text_format(text, " (%" PRIu64 " times)", finding->count);
}

typedef struct Report {
    const Checker *checker;
    Text text;
} Report;

static void report_write(void *context) {
    Report *report = context;
    const Checker *checker = report->checker;
    for (uint32_t i = 0; i < checker->finding_count; i++)
        finding_write(&report->text, &checker->launch, &checker->findings[i]);
    if (checker->has_more_findings) text_add(&report->text, "\nand there are more");
}

bool checker_report(Checker *checker, const char **text) {
    Report report = {checker, {.arena = &checker->arena}};
    bool had_memory = !checker->is_exhausted && arena_try(report_write, &report);
    *text = had_memory ? report.text.data : NULL;
    return had_memory;
}

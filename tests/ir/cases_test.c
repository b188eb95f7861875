// Runs the cases in tests/ir/cases. Each is a paragraph:
//
//     A line that says what it shows.
//     run STEP...        passes, or an analysis, which act on the last function
//     has COUNT TEXT     any number of these: how often the text occurs in the result
//     the IR, as module_parse takes it
#include "tests/ir/analyses.h"
#include "tests/ir/fixture.h"

#include <stdlib.h>

static bool pass_clean(Pass *pass) {
    passes_clean(pass);
    return true;
}

static bool pass_simplify_ranges(Pass *pass) {
    passes_simplify_ranges(pass);
    return true;
}

static bool pass_vectors(Pass *pass) {
    pass->merges_only_vectors = true;
    return RUN(pass, merge_loads) | RUN(pass, merge_stores);
}

#define STEP(name) {#name, pass_##name}

static const struct {
    const char *name;
    bool (*run)(Pass *pass);
} steps[] = {STEP(clean),
             STEP(simplify_ranges),
             STEP(inline),
             STEP(sroa),
             STEP(simplify),
             STEP(dead_code),
             STEP(simplify_cfg),
             STEP(widen),
             STEP(no_wrap),
             STEP(header_licm),
             STEP(propagate_ranges),
             STEP(hoist_checks),
             STEP(insert_polls),
             STEP(vectors),
             STEP(barrier_warnings),
             STEP(export_extents),
             STEP(shared_layout),
             STEP(fold_geometry),
             STEP(aliasing),
             STEP(global_index),
             STEP(promote_scalars),
             STEP(split_loops),
             STEP(unroll_fully),
             STEP(unroll_partly),
             STEP(merge_loads),
             STEP(merge_stores),
             STEP(reassociate_addresses),
             STEP(narrow),
             STEP(defer_checks),
             STEP(version_loops),
             STEP(merge_branches),
             STEP(strip_mine)};

static void finding_note(void *output, IrFinding finding, IrPosition position, IrPosition related) {
    (void)position;
    (void)related;
    text_add(output,
             finding == IR_FINDING_DIVERGENT_BARRIER ? "divergent barrier\n" : "not a launch value\n");
}

static void step_run(Pass *pass, const char *name, Text *output) {
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (strcmp(steps[i].name, name) != 0) continue;
        pass_run(pass, steps[i].run, name);
        return;
    }
    cr_assert(analysis_print(output, name, &pass->function), "there is no step '%s'", name);
}

static void case_run(char *text) {
    Arena arena = {0}, scratch = {0};
    const char *title = strsep(&text, "\n"), *error = NULL;
    char *names = strsep(&text, "\n");
    Vec(char *) expectations = {0};
    while (text && strncmp(text, "has ", 4) == 0) vec_push(&arena, &expectations, strsep(&text, "\n") + 4);
    cr_assert(text && expectations.count && strcmp(strsep(&names, " "), "run") == 0, "malformed: %s", title);

    Text output = {.arena = &arena};
    IrPassOptions options = {.optimize = true, .verify = true, .report = finding_note, .context = &output};
    IrModule *module = module_parse(&arena, text);
    Pass pass = {.scratch = &scratch,
                 .function = vec_last(&module->functions),
                 .options = &options,
                 .error = &error,
                 .lanes = 1,
                 .unroll = 4};
    while (names) step_run(&pass, strsep(&names, " "), &output);
    cr_expect_null(error, "%s: %s", title, error);
    text_add(&output, function_print(&arena, pass.function));
    vec_each (expectation, &expectations) {
        char *part;
        long count = strtol(*expectation, &part, 10);
        cr_expect_eq(occurrences(output.data, part + 1), count, "%s\nexpected %s in:\n%s", title,
                     *expectation, output.data);
    }
    arena_free(&arena);
}

Test(cases, all) {
    for (const char *const *path = test_data_glob("tests/ir/cases/*.txt"); *path; path++)
        for (char *text = test_read(*path, NULL), *end; text; text = end ? end + 2 : NULL) {
            if ((end = strstr(text, "\n\n"))) *end = 0;
            case_run(text);
        }
}

// Runs the cases in tests/ir/cases. Each is a paragraph:
//
//     A line that says what it shows.
//     run STEP...            passes and analyses, which act on the last function
//     CLAIM                  one or more of those below
//     the IR, as module_parse takes it
//
// If the steps change the function, it must keep its meaning (meaning.h). A claim says what they gained:
//
//     unchanged
//     holds COUNTS           such as "2 check, 0 i32 phi" (measures.h); a count with no kind is of all
//     loops hold COUNTS
//     with NUMBERS: COUNTS   what a thread runs, given these arguments
//     says LINE              together, all that the analyses and the warnings print
#include "tests/ir/analyses.h"
#include "tests/ir/fixture.h"
#include "tests/ir/meaning.h"
#include "tests/ir/measures.h"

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
    bool changed = RUN(pass, merge_loads);
    return RUN(pass, merge_stores) || changed;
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
             STEP(privatize_atomics),
             STEP(promote_scalars),
             STEP(split_loops),
             STEP(unroll_fully),
             STEP(unroll_partly),
             STEP(unroll_searches),
             STEP(realign_loads),
             STEP(merge_loads),
             STEP(merge_stores),
             STEP(reassociate_addresses),
             STEP(narrow),
             STEP(defer_checks),
             STEP(version_loops),
             STEP(merge_branches),
             STEP(strip_mine),
             STEP(fuse_indices),
             STEP(expand_elements)};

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

typedef struct Case {
    Arena arena;
    const char *title;
    IrFunction *before, *after;
    const char *printed; // `after`
    bool is_changed;
    Text said, claimed;
} Case;

// Each check gets a line of its own, by which its faults are told apart.
static IrFunction *function_parse(Arena *arena, const char *text) {
    IrFunction *function = vec_last(&module_parse(arena, text)->functions);
    vec_push(arena, &function->module->files, "case");
    uint32_t line = 0;
    ir_each_instruction (value, function)
        if (ir_effects(value) & IR_FAULTS) value->position.line = ++line;
    return function;
}

static void steps_run(Case *test, char *names, const char *text) {
    Arena scratch = {0};
    const char *error = NULL;
    IrPassOptions options = {
        .optimize = true, .verify = true, .report = finding_note, .context = &test->said};
    Pass pass = {.scratch = &scratch,
                 .function = function_parse(&test->arena, text),
                 .options = &options,
                 .error = &error,
                 .lanes = 1,
                 .unroll = 4,
                 .privatize = 4};
    while (names) step_run(&pass, strsep(&names, " "), &test->said);
    cr_assert_null(error, "%s: %s", test->title, error);
    test->after = pass.function;
}

static void counts_check(const Case *test, IrValues instructions, char *counts) {
    while (counts) {
        char *kind;
        long wanted = strtol(strsep(&counts, ","), &kind, 10),
             found = instructions_count(&instructions, kind);
        cr_expect_eq(found, wanted, "%s\nexpected %ld%s, not %ld, in:%s", test->title, wanted, kind, found,
                     test->printed);
    }
}

static void claim_check(Case *test, char *claim) {
    Arena *arena = &test->arena;
    const char *word = strsep(&claim, " ");
    if (strcmp(word, "unchanged") == 0) {
        cr_expect_not(test->is_changed, "%s\nchanged to:%s", test->title, test->printed);
    } else if (strcmp(word, "says") == 0) {
        text_format(&test->claimed, "%s\n", claim);
    } else if (strcmp(word, "with") == 0) {
        const char *numbers = strsep(&claim, ":");
        counts_check(test, instructions_run(arena, test->after, numbers), claim);
    } else {
        bool in_loops = strcmp(word, "loops") == 0;
        if (in_loops) word = strsep(&claim, " ");
        cr_assert(strcmp(word, in_loops ? "hold" : "holds") == 0 && claim, "malformed: %s", test->title);
        counts_check(test, instructions_held(arena, test->after, in_loops), claim);
    }
}

static bool is_ir(const char *text) {
    return strncmp(text, "function ", 9) == 0 || strncmp(text, "data ", 5) == 0;
}

static void case_run(char *text) {
    Case test = {.title = strsep(&text, "\n")};
    Arena *arena = test.said.arena = test.claimed.arena = &test.arena;
    char *names = strsep(&text, "\n");
    Vec(char *) claims = {0};
    while (text && !is_ir(text)) vec_push(arena, &claims, strsep(&text, "\n"));
    cr_assert(text && claims.count && strcmp(strsep(&names, " "), "run") == 0, "malformed: %s", test.title);

    test.before = function_parse(arena, text);
    steps_run(&test, names, text);
    test.printed = function_print(arena, test.after);
    test.is_changed = strcmp(function_print(arena, test.before), test.printed) != 0;
    const char *difference = test.is_changed ? meanings_compare(arena, test.before, test.after) : NULL;
    cr_expect_null(difference, "%s\n%s in:%s", test.title, difference, test.printed);
    vec_each (claim, &claims) claim_check(&test, *claim);
    const char *said = test.said.data ?: "";
    cr_expect_str_eq(said, test.claimed.data ?: "", "%s\nit says:\n%s", test.title, said);
    arena_free(arena);
}

Test(cases, all) {
    for (const char *const *path = test_data_glob("tests/ir/cases/*.txt"); *path; path++)
        for (char *text = test_read(*path, NULL), *end; text; text = end ? end + 2 : NULL) {
            if ((end = strstr(text, "\n\n"))) *end = 0;
            case_run(text);
        }
}

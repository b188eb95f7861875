// Every faulty kernel under cases/ is reported, at its marked line and the same way twice, and no corrected
// one is.
#include "tests/check/fixture.h"

#include <stdlib.h>

TestSuite(cases, .fini = check_close);

static kcc_module *cases_load(const char *path, const char *define) {
    kcc_module *module;
    kcc_options options = {.defines = (const char *[]){define, NULL}};
    assert_ok(kcc_module_load(check_device(), path, &options, &module));
    return module;
}

static bool report_has(const char *report, const char *place, const char *words) {
    char *rest = test_format("%s", report);
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (strstr(line, place) && strstr(line, words)) return true;
    return false;
}

// The nth mark belongs to the nth case; it may be in a helper just above.
static void cases_check(const char *file) {
    enum { MAX_CASES = 64 };
    const char *path = test_data(test_format("tests/check/cases/%s", file));
    const char *names[MAX_CASES], *places[MAX_CASES], *words[MAX_CASES];
    size_t case_count = 0, mark_count = 0;
    char *rest = test_read(path, NULL);
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n"), *mark = strstr(line, "// finds ");
        cr_assert(case_count < MAX_CASES && mark_count < MAX_CASES);
        if (strncmp(line, "CASE(", 5) == 0)
            names[case_count++] = test_format("%.*s", (int)strcspn(line + 5, ")"), line + 5);
        if (!mark) continue;
        places[mark_count] = test_format("%s:%d:", file, number);
        words[mark_count++] = mark + strlen("// finds ");
    }
    cr_assert(case_count > 0 && case_count == mark_count);

    kcc_module *faulty = cases_load(path, NULL), *fixed = cases_load(path, "FIXED");
    for (size_t i = 0; i < case_count && i < mark_count; i++) {
        const char *report = case_run(faulty, names[i]), *corrected = case_run(fixed, names[i]);
        cr_expect(report_has(report, places[i], words[i]), "%s: expected \"%s\" at %s in:\n%s", names[i],
                  words[i], places[i], report);
        cr_expect_str_empty(corrected, "the corrected %s is reported:\n%s", names[i], corrected);
        // This one's offset is the distance between two allocations.
        if (strcmp(names[i], "into_the_other_tensor") != 0)
            cr_expect_str_eq(case_run(faulty, names[i]), report);
    }
}

Test(cases, arithmetic) { cases_check("arithmetic.cu"); }
Test(cases, bounds) { cases_check("bounds.cu"); }
Test(cases, global_races) { cases_check("global_races.cu"); }
Test(cases, grid_barriers) { cases_check("grid_barriers.cu"); }
Test(cases, barriers) { cases_check("barriers.cu"); }
Test(cases, shared_races) { cases_check("shared_races.cu"); }
Test(cases, tensors) { cases_check("tensors.kc"); }
Test(cases, uninitialized) { cases_check("uninitialized.cu"); }

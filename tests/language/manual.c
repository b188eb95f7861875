// Every example of the language reference compiles, with no warning.
#include "tests/harness/harness.h"

Test(manual, examples_compile) {
    static const char opening[] = "```c\n";
    int count = 0;
    for (const char *at = test_read(test_data("docs/language.md"), NULL); (at = strstr(at, opening));
         count++) {
        at += sizeof opening - 1;
        const char *example = test_format("%.*s", (int)(strstr(at, "```") - at), at);
        TestRun run = test_kcc("-fsyntax-only", "-Werror", test_write("example.kc", example));
        cr_expect_eq(run.status, 0, "%s\n%s", example, run.errors);
    }
    cr_assert_gt(count, 0);
}

// Every example of the language's pages compiles, with no warning.
#include "tests/harness/harness.h"

static void examples_check(const char *page, const char *opening, const char *name) {
    int count = 0;
    for (const char *at = test_read(test_data(page), NULL); (at = strstr(at, opening)); count++) {
        at += strlen(opening);
        const char *example = test_format("%.*s", (int)(strstr(at, "```") - at), at);
        TestRun run = test_kcc("-fsyntax-only", "-Werror", test_write(name, example));
        cr_expect_eq(run.status, 0, "%s\n%s", example, run.errors);
    }
    cr_assert_gt(count, 0);
}

Test(manual, examples_compile) {
    examples_check("docs/language.md", "```c\n", "example.kc");
    examples_check("docs/porting.md", "```c\n", "example.kc");
    examples_check("docs/porting.md", "```cuda\n", "example.cu");
}

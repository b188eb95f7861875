// No public call takes a plan, so this reaches into the module.
#include "tests/harness/plans.h"

#include "runtime/module/module.h"
#include "tests/harness/device.h"

#include <stdlib.h>

void test_plan_add(kcc_module *module, const char *signature, const char *plan) {
    const char *line = test_format("kcc-choice 2 \"%s\" arch 0 processors 1 %s plan \"%s\"",
                                   kcc_module_kernel_name(module, 0), signature, plan);
    Reader reader = {&module->arena, line, .cursor = line};
    Preset preset = {.choice = choice_read(&reader)};
    cr_assert_null(reader.error, "%s", reader.error);
    vec_push(&module->arena, &module->presets, preset);
}

void assert_variant(kcc_kernel *kernel, const char *plan) {
    char *text;
    assert_ok(kcc_tuning_explain(kernel, &text));
    assert_contains(text, test_format("\nvariant: %s\n", plan));
    free(text);
}

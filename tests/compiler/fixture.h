// The compiler's table, as the runtime sees it.
#pragma once

#include "compiler/compiler.h"
#include "tests/harness/harness.h"

#define ADD_SOURCE                                                                                           \
    "[kernel] void add(const float a[N], float c[N]) {\n"                                                    \
    "    c[globalIdx.x] += a[globalIdx.x];\n"                                                                \
    "}\n"

static inline const Compiler *test_compiler(void) {
    const char *error = "";
    const Compiler *compiler = compiler_open(&error);
    cr_assert_not_null(compiler, "%s", error);
    return compiler;
}

// Returns the output, up to its first zero byte, or the diagnostics if `expected` is a failure.
static inline const char *request_expect(CompilerRequest request, CompilerStatus expected) {
    CompilerResult result;
    if (!request.path) request.path = "k.kc";
    CompilerStatus status = test_compiler()->compile(&request, &result);
    cr_assert_eq(status, expected, "status %d: %s", status, result.diagnostics);
    cr_assert(!status || !result.output_size);
    const char *text = test_format("%s", status ? result.diagnostics : result.output);
    arena_free(&result.arena);
    return text;
}

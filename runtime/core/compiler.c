// An exit ends by marking every library as not initialized, so a library that another thread loads then runs
// the constructors of all that it depends on a second time.
#include "runtime/core/compiler.h"

#include "runtime/core/exit_guard.h"

#include <stdatomic.h>

static _Atomic(const Compiler *) loaded[2]; // by `is_native`

static kcc_status compiler_load(bool is_native) {
    const char *error = NULL;
    const Compiler *compiler = compiler_open(&error);
    if (!compiler || (is_native && !compiler->open_native(&error)))
        return fail(KCC_ERROR_UNAVAILABLE, "%s", error);
    loaded[is_native] = compiler;
    return KCC_OK;
}

static kcc_status compiler_load_before_exit(bool is_native) {
    EXIT_GUARD_HOLD();
    return compiler_load(is_native);
}

kcc_status compiler_require(bool is_native, const Compiler **compiler) {
    if (!loaded[is_native])
        TRY(exit_guard_is_exiter() ? compiler_load(is_native) : compiler_load_before_exit(is_native));
    *compiler = loaded[is_native];
    return KCC_OK;
}

// How the library fails.
#pragma once

#include "support/arena.h"

#include <errno.h>
#include <kcc.h>

// Keeps errno.
void error_set(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((cold));

// Sets this thread's message, which the arguments may quote, and yields `status`.
#define fail(status, ...) (error_set(__VA_ARGS__), (status))
#define fail_memory() fail(KCC_ERROR_MEMORY, "out of host memory")

// For a file operation that has set errno.
#define fail_file(...) fail(errno == ENOMEM ? KCC_ERROR_MEMORY : KCC_ERROR_FILE, __VA_ARGS__)

#define TRY KCC_TRY

// Returns an error that names the enclosing public function if `pointer` is NULL.
#define REQUIRE(pointer)                                                                                     \
    do {                                                                                                     \
        if (!(pointer)) return fail(KCC_ERROR_ARGUMENT, "%s: '%s' is NULL", __func__, #pointer);             \
    } while (0)

// The same for a result, which is cleared so that a failed call leaves no stale handle.
#define REQUIRE_RESULT(result)                                                                               \
    do {                                                                                                     \
        REQUIRE(result);                                                                                     \
        *(result) = NULL;                                                                                    \
    } while (0)

// Around work whose failures are not reported, so that kcc_last_error stays as it was.
char *error_set_aside(void);
void error_put_back(char *message);

// The same, but a failure keeps its own message. Returns `status`.
kcc_status error_put_back_unless(kcc_status status, char *message);

// Runs work that allocates in arenas. Exhaustion leaves it at once, so it must hold no lock of its own.
kcc_status error_guard(kcc_status (*work)(void *context), void *context);

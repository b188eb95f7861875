// For calls that may load a library, or start one of NVIDIA's.
#pragma once

#include "runtime/core/error.h"
#include "support/exit_guard.h"

static inline void exit_guard_release(const bool *has_entered) {
    if (*has_entered) exit_guard_leave();
    exit_guard_yield();
}

// Holds off the process's exit until the scope ends, or fails if that has begun.
#define EXIT_GUARD_HOLD()                                                                                    \
    __attribute__((cleanup(exit_guard_release))) const bool has_entered_ = exit_guard_enter();               \
    if (!has_entered_) return fail(KCC_ERROR_UNAVAILABLE, EXITING_MESSAGE)

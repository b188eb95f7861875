// A lock of one byte, for data that is held for only a few instructions. A zeroed one is free.
#pragma once

#include <sched.h>
#include <stdatomic.h>

static inline void spin_lock(atomic_flag *lock) {
    while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) sched_yield();
}

static inline void spin_unlock(atomic_flag *lock) { atomic_flag_clear_explicit(lock, memory_order_release); }

// What kcc needs of the operating system beyond one call: time, threads and fork.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

int64_t system_nanoseconds(void);

// The cores that this process may run on.
int system_cores(void);

// The machine's memory, in bytes.
size_t system_memory(void);

// Starts a thread that takes none of the program's signals, nor its rounding mode or floating-point traps.
bool system_start_thread(pthread_t *thread, void *(*run)(void *), void *context);
bool system_start_deep_thread(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *context);

// A number that differs in the child of a fork, from the first call on.
unsigned system_generation(void);

// NVIDIA's libraries register exit handlers as they load and run, which then crash whoever is inside them or
// enters. So an exit first waits for those who are inside, and later ones are turned away. Each shared
// library that holds this code has such a gate of its own.
//
// If the main thread loaded the library, its exit closes the gate to other threads before any handler runs.
// Other exits close it only when they reach the handler of exit_guard_watch, which is too late for the
// handlers that a library registers while it is in use. Only replacing __cxa_atexit could put one before
// those.
#pragma once

#include <stdbool.h>

#define EXITING_MESSAGE "the process is exiting, and the libraries that this call needs end with it"

// Exit handlers run in reverse, so this comes before the destructors of all that exists by now.
void exit_guard_watch(void);

// Returns false if the process is exiting. If not, exit_guard_leave must follow. Entries nest.
bool exit_guard_enter(void);
void exit_guard_leave(void);

// Whether an exit has begun. It waits for those who are inside, so they should not linger.
bool exit_guard_is_closing(void);

// Whether this thread began it.
bool exit_guard_is_exiter(void);

// Gives another thread's exit a second to finish, before this one goes on to the driver or to an error.
void exit_guard_yield(void);

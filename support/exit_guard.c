#include "support/exit_guard.h"

#include "support/system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { NAP_MICROSECONDS = 1000, SECOND = 1000000000 };

static struct {
    atomic_bool is_closed;
    atomic_int users;
    _Atomic(pid_t) exiter;      // the thread, once the exit has begun
    _Atomic(int64_t) grace_end; // zero until the users have left
} ending;

static _Thread_local int depth; // of this thread's entries

// The wait is bounded, since a library that meets a fatal error exits from within.
static void others_end(void *context) {
    (void)context;
    if (!atomic_compare_exchange_strong(&ending.exiter, &(pid_t){0}, gettid())) return;
    int64_t deadline = system_nanoseconds() + (int64_t)10 * SECOND;
    while (ending.users && system_nanoseconds() < deadline) usleep(NAP_MICROSECONDS);
    ending.grace_end = system_nanoseconds() + SECOND;
}

static void all_end(int status, void *context) {
    (void)status;
    ending.is_closed = true;
    others_end(context);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's entry for C++'s thread_local destructors
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *address_in_library);

static void child_forget_others(void) { ending.users = depth > 0; }

// Those destructors are the first thing that exit runs, and nothing else runs the main thread's.
__attribute__((constructor)) static void main_thread_watch(void) {
    if (gettid() == getpid()) __cxa_thread_atexit_impl(others_end, NULL, &ending);
    pthread_atfork(NULL, NULL, child_forget_others);
}

void exit_guard_watch(void) { on_exit(all_end, NULL); }

bool exit_guard_is_closing(void) { return ending.exiter; }

bool exit_guard_is_exiter(void) { return ending.exiter == gettid(); }

static bool other_is_exiting(void) { return exit_guard_is_closing() && !exit_guard_is_exiter(); }

bool exit_guard_enter(void) {
    if (depth++) return true;
    ending.users++;
    if (!ending.is_closed && !other_is_exiting()) return true;
    exit_guard_leave();
    return false;
}

void exit_guard_leave(void) {
    if (--depth == 0) ending.users--;
}

// This too is bounded, since an exit handler may be waiting for the thread.
void exit_guard_yield(void) {
    while (!depth && other_is_exiting() && (!ending.grace_end || system_nanoseconds() < ending.grace_end))
        usleep(NAP_MICROSECONDS);
}

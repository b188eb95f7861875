#include "nvvm/ending.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// The wait is bounded, since a library that meets a fatal error exits from within.
enum { NAP_MICROSECONDS = 1000, MOST_NAPS = 10000 };

static struct {
    atomic_bool has_begun, has_had_user;
    atomic_int users;
    _Atomic(pid_t) process; // of the users, whom the child of a fork lacks
} ending;

static void ending_begin(int status, void *context) {
    (void)status, (void)context;
    if (atomic_exchange(&ending.has_begun, true)) return;
    for (int nap = 0; nap < MOST_NAPS && ending.users && ending.process == getpid(); nap++)
        usleep(NAP_MICROSECONDS);
}

void ending_watch(void) { on_exit(ending_begin, NULL); }

bool ending_enter(void) {
    ending.process = getpid();
    ending.users++;
    if (!ending.has_begun) return true;
    ending.users--;
    return false;
}

// The libraries make more static objects at their first use.
void ending_leave(void) {
    if (!atomic_exchange(&ending.has_had_user, true)) ending_watch();
    ending.users--;
}

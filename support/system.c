// Thin wrappers over Linux.
#include "support/system.h"

#include "support/arena.h"

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { THREAD_STACK_BYTES = 16 << 20 }; // users' callbacks run there

int64_t system_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

int system_cores(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
    return (int)sysconf(_SC_NPROCESSORS_ONLN); // more cores than a cpu_set_t holds
}

size_t system_memory(void) { return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE); }

bool system_start_thread(pthread_t *thread, void *(*run)(void *), void *context) {
    return system_start_deep_thread(thread, THREAD_STACK_BYTES, run, context);
}

bool system_start_deep_thread(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *context) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) sigdelset(&blocked, crashes[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    fenv_t floats;
    fegetenv(&floats);
    fesetenv(FE_DFL_ENV);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(thread, &attributes, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    fesetenv(&floats);
    pthread_attr_destroy(&attributes);
    return started;
}

// Written only in a new child, which has one thread. getpid would cost each launch a system call.
static unsigned generation;

static void generation_advance(void) { generation++; }

__attribute__((constructor)) static void generation_watch(void) {
    pthread_atfork(NULL, NULL, generation_advance);
}

unsigned system_generation(void) { return generation; }

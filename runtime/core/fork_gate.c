#include "runtime/core/fork_gate.h"

#include <pthread.h>
#include <stdatomic.h>

static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static atomic_int forks;

static void gate_close(void) {
    forks++;
    pthread_rwlock_wrlock(&gate);
}

static void gate_open(void) {
    forks--;
    pthread_rwlock_unlock(&gate);
}

// The lock knows its holder by a thread id, which differs in the child.
static void gate_renew(void) {
    forks = 0;
    gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

__attribute__((constructor)) static void forks_watch(void) {
    pthread_atfork(gate_close, gate_open, gate_renew);
}

void fork_gate_enter(void) { pthread_rwlock_rdlock(&gate); }
void fork_gate_leave(void) { pthread_rwlock_unlock(&gate); }
bool fork_gate_is_closing(void) { return forks; }

// Threads take the indices in turn. The caller is one of them, so the work is done even if no other starts.
#include "support/parallel.h"

#include "support/arena.h"
#include "support/system.h"

#include <locale.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum { MOST_THREADS = 64 };

typedef struct Batch {
    void (*work)(void *context, size_t index);
    void *context;
    size_t count;
    locale_t locale;
    atomic_size_t next;
    atomic_bool lacks_memory;
} Batch;

typedef struct Turn {
    const Batch *batch;
    size_t index;
} Turn;

static void turn_take(void *context) {
    const Turn *turn = context;
    turn->batch->work(turn->batch->context, turn->index);
}

static void *batch_work(void *context) {
    Batch *batch = context;
    uselocale(batch->locale);
    for (size_t index; (index = batch->next++) < batch->count;)
        if (!arena_try(turn_take, &(Turn){batch, index})) batch->lacks_memory = true;
    return NULL;
}

// A thread's stack and heap reserve far more addresses than they use, and NVIDIA's libraries abort without
// them.
static size_t threads_allowed(void) {
    struct rlimit addresses;
    return getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur == RLIM_INFINITY ? MOST_THREADS : 1;
}

bool parallel_for(size_t count, size_t stack_size, void (*work)(void *context, size_t index), void *context) {
    Batch batch = {work, context, count, .locale = uselocale((locale_t)0)};
    pthread_t threads[MOST_THREADS];
    size_t started = 0, cores = count > 1 ? (size_t)system_cores() : 1,
           allowed = cores > 1 ? threads_allowed() : 1;
    while (started + 1 < allowed && started + 1 < cores && started + 1 < count &&
           system_start_deep_thread(&threads[started], stack_size, batch_work, &batch))
        started++;
    batch_work(&batch);
    while (started) pthread_join(threads[--started], NULL);
    return !batch.lacks_memory;
}

static void *gate_pass(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

bool parallel_has_room(size_t threads) {
    if (threads > threads_allowed()) return false;
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_t waiting[MOST_THREADS];
    size_t started = 0;
    pthread_mutex_lock(&gate);
    while (started < threads && system_start_thread(&waiting[started], gate_pass, &gate)) started++;
    pthread_mutex_unlock(&gate);
    for (size_t i = 0; i < started; i++) pthread_join(waiting[i], NULL);
    return started == threads;
}

// Threads take the indices in turn. The caller is one of them, so the work is done even if no other starts.
#include "support/parallel.h"

#include "support/arena.h"
#include "support/heap.h"
#include "support/system.h"

#include <locale.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum { MOST_THREADS = 64, SEVERAL_TURNS = 3 };

typedef struct Batch {
    void (*work)(void *context, size_t index);
    void *context;
    size_t count;
    bool is_long; // each thread takes several turns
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

static void batch_work(Batch *batch) {
    for (size_t index; (index = batch->next++) < batch->count;)
        if (!arena_try(turn_take, &(Turn){batch, index})) batch->lacks_memory = true;
}

static void *batch_join(void *context) {
    Batch *batch = context;
    uselocale(batch->locale);
    uintptr_t room = heap_prepare();
    if (batch->is_long) heap_prefer_huge_pages(room);
    batch_work(batch);
    return NULL;
}

// A thread's stack and heap reserve far more addresses than they use, and NVIDIA's libraries abort without
// them.
static size_t threads_allowed(void) {
    struct rlimit addresses;
    return getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur == RLIM_INFINITY ? MOST_THREADS : 1;
}

size_t parallel_width(void) {
    size_t cores = (size_t)system_cores(), allowed = cores > 1 ? threads_allowed() : 1;
    return cores < allowed ? cores : allowed;
}

bool parallel_for(size_t count, size_t stack_size, void (*work)(void *context, size_t index), void *context) {
    size_t started = 0, width = count > 1 ? parallel_width() : 1;
    Batch batch = {work, context, count, count >= SEVERAL_TURNS * width, .locale = uselocale((locale_t)0)};
    pthread_t threads[MOST_THREADS];
    while (started + 1 < width && started + 1 < count &&
           system_start_deep_thread(&threads[started], stack_size, batch_join, &batch))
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

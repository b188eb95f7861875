// Events on the cpu, with CUDA's meaning.
#include "runtime/devices/cpu/cpu.h"

#include <stdlib.h>

struct Mark {
    atomic_int references;
    pthread_mutex_t lock;
    pthread_cond_t reached;
    int64_t time; // zero until it is reached
};

typedef struct CpuEvent {
    pthread_mutex_t lock;
    Mark *latest;
} CpuEvent;

Mark *mark_create(void *event) {
    CpuEvent *owner = event;
    Mark *mark = malloc(sizeof *mark);
    if (!mark) return NULL;
    *mark = (Mark){2, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};
    pthread_mutex_lock(&owner->lock);
    Mark *old = owner->latest;
    owner->latest = mark;
    pthread_mutex_unlock(&owner->lock);
    mark_release(old);
    return mark;
}

Mark *mark_latest(void *event) {
    CpuEvent *owner = event;
    pthread_mutex_lock(&owner->lock);
    Mark *mark = owner->latest;
    if (mark) mark->references++;
    pthread_mutex_unlock(&owner->lock);
    return mark;
}

void mark_release(Mark *mark) {
    if (mark && --mark->references == 0) free(mark);
}

void mark_reach(Mark *mark) {
    pthread_mutex_lock(&mark->lock);
    mark->time = system_nanoseconds();
    pthread_cond_broadcast(&mark->reached);
    pthread_mutex_unlock(&mark->lock);
}

static int64_t mark_time(Mark *mark, bool wait) {
    pthread_mutex_lock(&mark->lock);
    while (wait && !mark->time) pthread_cond_wait(&mark->reached, &mark->lock);
    int64_t time = mark->time;
    pthread_mutex_unlock(&mark->lock);
    return time;
}

bool mark_query(Mark *mark, bool wait) { return !mark || mark_time(mark, wait); }

kcc_status cpu_event_create(kcc_device *device, bool timed, void **event) {
    (void)device, (void)timed;
    CpuEvent *created = *event = malloc(sizeof *created);
    if (!created) return fail_memory();
    *created = (CpuEvent){PTHREAD_MUTEX_INITIALIZER, NULL};
    return KCC_OK;
}

void cpu_event_destroy(kcc_device *device, void *event) {
    (void)device;
    mark_release(((CpuEvent *)event)->latest);
    free(event);
}

kcc_status cpu_event_query(kcc_device *device, void *event, bool wait, bool *done) {
    Mark *mark = mark_latest(event);
    cpu_of(device)->activity.waiting_threads += wait;
    *done = mark_query(mark, wait);
    cpu_of(device)->activity.waiting_threads -= wait;
    mark_release(mark);
    return KCC_OK;
}

static int64_t event_time(kcc_device *device, void *event) {
    Mark *mark = mark_latest(event);
    cpu_of(device)->activity.waiting_threads++;
    int64_t time = mark ? mark_time(mark, true) : 0;
    cpu_of(device)->activity.waiting_threads--;
    mark_release(mark);
    return time;
}

kcc_status cpu_event_elapsed(kcc_device *device, void *start, void *stop, double *milliseconds) {
    *milliseconds = (double)(event_time(device, stop) - event_time(device, start)) / 1e6;
    return KCC_OK;
}

// A communicator's life, and its watchdog.
#include "runtime/comm/communicator.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TIMERS = 1024, TICKS_PER_SECOND = 20, DEFAULT_TIMEOUT = 300, SECOND = 1000000000 };
enum { SPIN_NANOSECONDS = 2000000, NAP_MICROSECONDS = 500 };

// The rest of the runtime is told by the watchdog. The caller of each of these holds the lock.
static void failure_note(Communicator *communicator, const char *message) {
    if (!*communicator->failure)
        (void)snprintf(communicator->failure, sizeof communicator->failure, "%s", message);
    communicator->uses.failure = communicator->failure;
    pthread_cond_signal(&communicator->changed);
}

static void timeout_note(Communicator *communicator) {
    error_set("NCCL has waited %g s for another rank, which may have died; KCC_COMM_TIMEOUT sets that time",
              communicator->timeout);
    failure_note(communicator, kcc_last_error());
}

// Returns whether NCCL is still at work on the last call.
static bool result_note(Communicator *communicator, int result) {
    if (result == NCCL_IN_PROGRESS) return true;
    if (nccl_check(communicator->nccl, result) != KCC_OK) failure_note(communicator, kcc_last_error());
    return false;
}

static bool state_note(Communicator *communicator) {
    int state = 0;
    if (!communicator->native || *communicator->failure) return false;
    int result = communicator->nccl->CommGetAsyncError(communicator->native, &state);
    return result_note(communicator, result ? result : state);
}

kcc_status communicator_check(const Communicator *communicator) {
    return communicator->uses.failure ? fail(KCC_ERROR_DEVICE, "%s", communicator->failure) : KCC_OK;
}

// Makes the call, and waits until NCCL has done its part.
static kcc_status communicator_call(Communicator *communicator, void *stream, CommunicatorCall *call,
                                    const void *data) {
    int64_t start = system_nanoseconds();
    pthread_mutex_lock(&communicator->lock);
    bool is_busy = !*communicator->failure &&
                   result_note(communicator, call(communicator->nccl, communicator->native, stream, data));
    while (is_busy) {
        pthread_mutex_unlock(&communicator->lock);
        int64_t waited = system_nanoseconds() - start;
        (void)(waited < SPIN_NANOSECONDS ? sched_yield() : usleep(NAP_MICROSECONDS));
        pthread_mutex_lock(&communicator->lock);
        if ((double)waited > communicator->timeout * SECOND) timeout_note(communicator);
        is_busy = state_note(communicator);
    }
    pthread_mutex_unlock(&communicator->lock);
    return communicator_check(communicator);
}

static kcc_status timer_set(const Communicator *communicator, void *stream, atomic_uint *timer,
                            uint32_t value) {
    Fill fill = {(char *)timer, 1, value, sizeof value};
    return communicator->device->backend->stream_submit(communicator->device, stream,
                                                        &(Command){COMMAND_FILL, .fill = &fill});
}

kcc_status communicator_queue(Communicator *communicator, void *stream, CommunicatorCall *call,
                              const void *data) {
    pthread_mutex_lock(&communicator->submit_lock);
    atomic_uint *timer = &communicator->timers[communicator->operations++ % TIMERS];
    kcc_status status = timer_set(communicator, stream, timer, 1);
    if (status == KCC_OK) {
        status = communicator_call(communicator, stream, call, data);
        kcc_status cleared = timer_set(communicator, stream, timer, 0);
        if (status == KCC_OK) status = cleared;
    }
    pthread_mutex_unlock(&communicator->submit_lock);
    return status;
}

typedef struct Membership {
    Communicator *communicator;
    const kcc_comm_id *id;
    int rank, ranks;
} Membership;

// As a command, it runs with the device's context current. That is how NCCL learns the GPU, and keeps it from
// leaving a context of its own choice on the thread.
static kcc_status service_run(kcc_status (*run)(void *stream, const void *membership),
                              Membership membership) {
    return stream_submit(&membership.communicator->device->service,
                         &(Command){COMMAND_CALL, &membership, sizeof membership, .call = run});
}

static int join_call(const Nccl *nccl, void *native, void *stream, const void *data) {
    (void)native, (void)stream;
    const Membership *membership = data;
    return nccl->CommInitRankConfig(&membership->communicator->native, membership->ranks, *membership->id,
                                    membership->rank, &NCCL_NONBLOCKING);
}

static kcc_status join_run(void *stream, const void *membership) {
    return communicator_call(((const Membership *)membership)->communicator, stream, join_call, membership);
}

static int finalize_call(const Nccl *nccl, void *native, void *stream, const void *data) {
    (void)stream, (void)data;
    return nccl->CommFinalize(native);
}

// After a failure, no other thread touches NCCL's handle.
static kcc_status leave_run(void *stream, const void *membership) {
    Communicator *communicator = ((const Membership *)membership)->communicator;
    bool is_healthy = communicator_call(communicator, stream, finalize_call, NULL) == KCC_OK;
    (void)(is_healthy ? communicator->nccl->CommDestroy
                      : communicator->nccl->CommAbort)(communicator->native);
    return KCC_OK;
}

static void timers_tick(Communicator *communicator) {
    for (atomic_uint *timer = communicator->timers; timer < communicator->timers + TIMERS; timer++) {
        unsigned ticks = *timer;
        if (ticks && atomic_compare_exchange_strong(timer, &ticks, ticks + 1) &&
            ticks - 1 > communicator->timeout * TICKS_PER_SECOND)
            timeout_note(communicator);
    }
}

static void *watchdog_run(void *context) {
    Communicator *communicator = context;
    pthread_mutex_lock(&communicator->lock);
    while (!communicator->is_ending && !*communicator->failure) {
        int64_t next = system_nanoseconds() + SECOND / TICKS_PER_SECOND;
        pthread_cond_clockwait(&communicator->changed, &communicator->lock, CLOCK_MONOTONIC,
                               &(struct timespec){next / SECOND, next % SECOND});
        state_note(communicator);
        timers_tick(communicator);
    }
    bool has_failed = *communicator->failure, has_native = communicator->native;
    pthread_mutex_unlock(&communicator->lock);
    // Aborted kernels seem to succeed, so their failure is posted before the abort.
    if (has_failed) {
        Fault fault = fault_make(KCC_ERROR_DEVICE, communicator->failure);
        uses_fail(&communicator->uses, &fault);
    }
    if (has_native) (void)service_run(leave_run, (Membership){.communicator = communicator});
    return NULL;
}

static kcc_status timeout_read(double *seconds) {
    const char *setting = getenv("KCC_COMM_TIMEOUT");
    char *end = NULL;
    *seconds = setting && *setting ? (double)strtol(setting, &end, 10) : DEFAULT_TIMEOUT;
    if (*seconds > 0 && !(end && *end)) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT,
                "KCC_COMM_TIMEOUT is '%s', but must be a whole number of seconds above zero", setting);
}

kcc_status communicator_join(Communicator *communicator, kcc_device *device, const kcc_comm_id *id, int rank,
                             int ranks) {
    *communicator = (Communicator){device, .uses.device = device, .submit_lock = PTHREAD_MUTEX_INITIALIZER,
                                   .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    TRY(timeout_read(&communicator->timeout));
    TRY(nccl_open(&communicator->nccl));
    void *timers = NULL;
    TRY(device->backend->memory_allocate(device, KCC_MEMORY_PINNED, TIMERS * sizeof *communicator->timers,
                                         true, &timers));
    communicator->timers = timers;
    communicator->has_watchdog = system_start_thread(&communicator->watchdog, watchdog_run, communicator);
    if (!communicator->has_watchdog) return fail(KCC_ERROR_MEMORY, "cannot start a thread");
    return service_run(join_run, (Membership){communicator, id, rank, ranks});
}

void communicator_end(Communicator *communicator) {
    (void)uses_follow(&communicator->uses, NULL);
    pthread_mutex_lock(&communicator->lock);
    communicator->is_ending = true;
    pthread_cond_signal(&communicator->changed);
    pthread_mutex_unlock(&communicator->lock);
    if (communicator->has_watchdog) pthread_join(communicator->watchdog, NULL);
    uses_free(&communicator->uses);
    if (communicator->timers)
        communicator->device->backend->memory_free(communicator->device, KCC_MEMORY_PINNED,
                                                   communicator->timers);
}

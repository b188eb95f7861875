// A communicator's life, and its watchdog.
#include "runtime/comm/communicator.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MARKS = 1024, LOOKS_PER_SECOND = 20, DEFAULT_TIMEOUT = 300, SECOND = 1000000000 };
enum { SPIN_NANOSECONDS = 2000000, NAP_MICROSECONDS = 500 };

// The rest of the runtime is told by the watchdog. The caller of each of these holds the lock.
static void failure_note(Session *session, const char *message) {
    if (!*session->failure) (void)snprintf(session->failure, sizeof session->failure, "%s", message);
    session->uses.failure = session->failure;
    pthread_cond_signal(&session->changed);
}

static void timeout_note(Session *session) {
    error_set("NCCL has waited %g s for another rank, which may have died; KCC_COMM_TIMEOUT sets that time",
              session->timeout);
    failure_note(session, kcc_last_error());
}

// Returns whether NCCL is still at work on the last call.
static bool result_note(Session *session, int result) {
    if (result == NCCL_IN_PROGRESS) return true;
    if (nccl_check(session->nccl, result) != KCC_OK) failure_note(session, kcc_last_error());
    return false;
}

static bool state_note(Session *session) {
    int state = 0;
    if (!session->native || *session->failure) return false;
    int result = session->nccl->CommGetAsyncError(session->native, &state);
    return result_note(session, result ? result : state);
}

kcc_status session_check(const Session *session) {
    return session->uses.failure ? fail(KCC_ERROR_DEVICE, "%s", session->failure) : KCC_OK;
}

// Makes the call, and waits until NCCL has done its part.
static kcc_status session_call(Session *session, void *stream, SessionCall *call, const void *data) {
    int64_t start = system_nanoseconds();
    pthread_mutex_lock(&session->lock);
    bool is_busy =
        !*session->failure && result_note(session, call(session->nccl, session->native, stream, data));
    while (is_busy) {
        pthread_mutex_unlock(&session->lock);
        int64_t waited = system_nanoseconds() - start;
        (void)(waited < SPIN_NANOSECONDS ? sched_yield() : usleep(NAP_MICROSECONDS));
        pthread_mutex_lock(&session->lock);
        if ((double)waited > session->timeout * SECOND) timeout_note(session);
        is_busy = state_note(session);
    }
    pthread_mutex_unlock(&session->lock);
    return session_check(session);
}

static kcc_status mark_queue(const Session *session, void *stream, atomic_uint *mark, uint32_t value) {
    Fill fill = {(char *)mark, 1, value, sizeof value};
    return session->device->backend->stream_submit(session->device, stream,
                                                   &(Command){COMMAND_FILL, .fill = &fill});
}

kcc_status session_queue(Session *session, void *stream, SessionCall *call, const void *data) {
    pthread_mutex_lock(&session->turn);
    atomic_uint *mark = &session->marks[session->operations++ % MARKS];
    kcc_status status = mark_queue(session, stream, mark, 1);
    if (status == KCC_OK) {
        status = session_call(session, stream, call, data);
        kcc_status cleared = mark_queue(session, stream, mark, 0);
        if (status == KCC_OK) status = cleared;
    }
    pthread_mutex_unlock(&session->turn);
    return status;
}

typedef struct Errand {
    Session *session;
    const kcc_comm_id *id;
    int rank, ranks;
} Errand;

// As a command, it runs with the device's context current. That is how NCCL learns the GPU, and keeps it from
// leaving a context of its own choice on the thread.
static kcc_status errand_run(kcc_status (*run)(void *stream, const void *errand), Errand errand) {
    return stream_submit(&errand.session->device->service,
                         &(Command){COMMAND_CALL, &errand, sizeof errand, .call = run});
}

static int join_call(const Nccl *nccl, void *native, void *stream, const void *data) {
    (void)native, (void)stream;
    const Errand *errand = data;
    return nccl->CommInitRankConfig(&errand->session->native, errand->ranks, *errand->id, errand->rank,
                                    &NCCL_NONBLOCKING);
}

static kcc_status join_run(void *stream, const void *errand) {
    return session_call(((const Errand *)errand)->session, stream, join_call, errand);
}

static int finalize_call(const Nccl *nccl, void *native, void *stream, const void *data) {
    (void)stream, (void)data;
    return nccl->CommFinalize(native);
}

// Once the session has failed, no other thread touches the communicator.
static kcc_status leave_run(void *stream, const void *errand) {
    Session *session = ((const Errand *)errand)->session;
    bool is_sound = session_call(session, stream, finalize_call, NULL) == KCC_OK;
    (void)(is_sound ? session->nccl->CommDestroy : session->nccl->CommAbort)(session->native);
    return KCC_OK;
}

static void marks_look(Session *session) {
    for (atomic_uint *mark = session->marks; mark < session->marks + MARKS; mark++) {
        unsigned looks = *mark;
        if (looks && atomic_compare_exchange_strong(mark, &looks, looks + 1) &&
            looks - 1 > session->timeout * LOOKS_PER_SECOND)
            timeout_note(session);
    }
}

static void *watchdog_run(void *context) {
    Session *session = context;
    pthread_mutex_lock(&session->lock);
    while (!session->is_ending && !*session->failure) {
        int64_t next = system_nanoseconds() + SECOND / LOOKS_PER_SECOND;
        pthread_cond_clockwait(&session->changed, &session->lock, CLOCK_MONOTONIC,
                               &(struct timespec){next / SECOND, next % SECOND});
        state_note(session);
        marks_look(session);
    }
    bool has_failed = *session->failure, has_native = session->native;
    pthread_mutex_unlock(&session->lock);
    // Aborted kernels end as if all were well, so their failure is known first.
    if (has_failed) {
        Fault fault = fault_make(KCC_ERROR_DEVICE, session->failure);
        uses_fail(&session->uses, &fault);
    }
    if (has_native) (void)errand_run(leave_run, (Errand){.session = session});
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

kcc_status session_join(Session *session, kcc_device *device, const kcc_comm_id *id, int rank, int ranks) {
    *session = (Session){device, .uses.device = device, .turn = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    TRY(timeout_read(&session->timeout));
    TRY(nccl_open(&session->nccl));
    void *marks = NULL;
    TRY(device->backend->memory_allocate(device, KCC_MEMORY_PINNED, MARKS * sizeof *session->marks, true,
                                         &marks));
    session->marks = marks;
    session->has_watchdog = system_start_thread(&session->watchdog, watchdog_run, session);
    if (!session->has_watchdog) return fail(KCC_ERROR_MEMORY, "cannot start a thread");
    return errand_run(join_run, (Errand){session, id, rank, ranks});
}

void session_end(Session *session) {
    (void)uses_follow(&session->uses, NULL);
    pthread_mutex_lock(&session->lock);
    session->is_ending = true;
    pthread_cond_signal(&session->changed);
    pthread_mutex_unlock(&session->lock);
    if (session->has_watchdog) pthread_join(session->watchdog, NULL);
    uses_free(&session->uses);
    if (session->marks)
        session->device->backend->memory_free(session->device, KCC_MEMORY_PINNED, session->marks);
}

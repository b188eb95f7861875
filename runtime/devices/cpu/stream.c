// A stream on the cpu is a queue of commands, and a thread that starts when there is first work for it.
// Whoever waits for the stream runs its launches too, since a small one ends before that thread would wake.
#include "runtime/devices/cpu/cpu.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Beyond this the caller waits, as it does on a GPU, so that memory stays flat. It then waits for half to go.
enum { MAX_QUEUED = 1024 };

typedef struct Task {
    struct Task *next;
    Command *command; // in `memory`; that of a record or a wait holds a Mark
    alignas(max_align_t) char memory[];
} Task;

typedef struct CpuStream {
    kcc_device *device;
    pthread_mutex_t lock;
    pthread_cond_t work_came, work_done;
    Task *first, **end;
    uint64_t queued, done;
    uint64_t awaited; // the least count of done tasks that someone waits for
    bool is_busy;     // a task is running
    bool has_thread, is_stopping;
    pthread_t thread;
    Runner *runner;
} CpuStream;

static void fill_run(const Fill *fill) {
    if (fill->unit == 1) memset(fill->to, (int)fill->pattern, fill->count);
    for (size_t i = 0; fill->unit == 2 && i < fill->count; i++)
        ((uint16_t *)fill->to)[i] = (uint16_t)fill->pattern;
    for (size_t i = 0; fill->unit == 4 && i < fill->count; i++) ((uint32_t *)fill->to)[i] = fill->pattern;
}

// The check device's report comes first, and then the failed check that it may have led to.
static void launch_fail(LaunchSpan span, char *report, const ImageFault *record) {
    Fault fault = record->ready ? fault_of_record(record) : fault_make(KCC_ERROR_FAULT, "");
    if (report && record->ready && asprintf(&fault.long_message, "%s\n%s", report, fault.message) >= 0)
        free(report);
    else
        fault.long_message = report;
    if (!record->ready) (void)snprintf(fault.message, sizeof fault.message, "%s", report);
    fault_post(&fault, span);
    free(fault.long_message);
}

// Returns false if it could not run to its end.
static bool launch_run(CpuStream *stream, const Command *command, LaunchSpan span) {
    kcc_device *device = stream->device;
    uint32_t claim = 0;
    ImageFault record = {0};
    ImageFaultChannel channel = {&claim, &record, (uintptr_t)command->dispatch->function->manifest};
    CpuLaunch launch = {command->dispatch, command->data, .channel = &channel};
    char *report = NULL;
    bool ran = device->is_instrumented ? instrumented_run(device, &stream->runner, launch, &report)
                                       : workers_run(&cpu_of(device)->workers, &stream->runner, launch);
    if (report || record.ready) launch_fail(span, report, &record);
    if (ran) return true;
    Fault loss =
        fault_make(KCC_ERROR_MEMORY, "a kernel did not run to its end: the host is out of memory or threads");
    fault_post(&loss, span);
    return false;
}

// `queued` is the command itself, or the graph that it is in. Returns false if a launch could not run.
static bool command_run(CpuStream *stream, const Command *command, const Command *queued) {
    switch (command->kind) {
    case COMMAND_LAUNCH: return launch_run(stream, command, command_span(queued));
    case COMMAND_COPY: copy_run(command->copy); break;
    case COMMAND_FILL: fill_run(command->fill); break;
    case COMMAND_CALL: (void)command->call(NULL, command->data); break;
    case COMMAND_RELEASE: cpu_memory_free(stream->device, KCC_MEMORY_DEVICE, command->native); break;
    case COMMAND_RECORD:
    case COMMAND_WAIT:
        if (command->kind == COMMAND_RECORD)
            mark_reach(command->native);
        else
            mark_query(command->native, true);
        mark_release(command->native);
        break;
    case COMMAND_GRAPH: {
        const CpuGraph *graph = command->native;
        for (size_t i = 0; i < graph->count; i++)
            if (!command_run(stream, graph->commands[i], queued)) return false;
    }
    }
    return true;
}

// Runs the first task, and lets go of the lock meanwhile.
static void task_run(CpuStream *stream) {
    Task *task = stream->first;
    if (!(stream->first = task->next)) stream->end = &stream->first;
    stream->is_busy = true;
    pthread_mutex_unlock(&stream->lock);
    command_run(stream, task->command, task->command);
    free(task);
    pthread_mutex_lock(&stream->lock);
    stream->is_busy = false;
    if (++stream->done < stream->awaited) return;
    stream->awaited = UINT64_MAX;
    pthread_cond_broadcast(&stream->work_done);
}

static void *stream_main(void *context) {
    CpuStream *stream = context;
    pthread_mutex_lock(&stream->lock);
    while (stream->first || !stream->is_stopping)
        if (stream->first && !stream->is_busy)
            task_run(stream);
        else
            pthread_cond_wait(&stream->work_came, &stream->lock);
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

static void stream_await(CpuStream *stream, uint64_t count) {
    while (stream->done < count) {
        if (count < stream->awaited) stream->awaited = count;
        cpu_of(stream->device)->activity.waiting_threads++;
        pthread_cond_wait(&stream->work_done, &stream->lock);
        cpu_of(stream->device)->activity.waiting_threads--;
    }
}

// Bookkeeping on an idle stream is done on the spot.
static bool task_is_instant(const CpuStream *stream, const Command *command) {
    if (command->kind == COMMAND_WAIT) return mark_query(command->native, false);
    return stream->done == stream->queued &&
           (command->kind == COMMAND_RECORD || command->kind == COMMAND_RELEASE);
}

static kcc_status task_queue(CpuStream *stream, Task *task) {
    Command *command = task->command;
    if (stream->queued - stream->done >= MAX_QUEUED) stream_await(stream, stream->queued - MAX_QUEUED / 2);
    if (command->kind == COMMAND_WAIT) command->native = mark_latest(command->native);
    bool is_instant = task_is_instant(stream, command);
    if (!is_instant && !stream->has_thread)
        stream->has_thread = system_start_thread(&stream->thread, stream_main, stream);
    bool is_possible = is_instant || stream->has_thread;
    if (is_possible && command->kind == COMMAND_RECORD)
        is_possible = (command->native = mark_create(command->native));
    if (is_possible && !is_instant) {
        *stream->end = task;
        stream->end = &task->next;
        stream->queued++;
        pthread_cond_signal(&stream->work_came);
        return KCC_OK;
    }
    if (is_possible)
        command_run(stream, command, command);
    else if (command->kind == COMMAND_WAIT)
        mark_release(command->native);
    free(task);
    return is_possible ? KCC_OK : fail(KCC_ERROR_MEMORY, "the host is out of memory or threads");
}

// Callbacks, which a graph may hold too, keep to the stream's own thread.
static bool task_suits_caller(const Task *task) {
    return task->command->kind != COMMAND_CALL && task->command->kind != COMMAND_GRAPH;
}

kcc_status cpu_stream_sync(kcc_device *device, void *stream) {
    CpuStream *own = stream;
    pthread_mutex_lock(&own->lock);
    uint64_t count = own->queued;
    while (own->done < count && !own->is_busy && task_suits_caller(own->first)) {
        cpu_of(device)->activity.waiting_threads++;
        task_run(own);
        cpu_of(device)->activity.waiting_threads--;
    }
    if (own->first && !own->is_busy) pthread_cond_signal(&own->work_came);
    stream_await(own, count);
    pthread_mutex_unlock(&own->lock);
    return KCC_OK;
}

static kcc_status release_now(CpuStream *stream, const Command *command) {
    TRY(cpu_stream_sync(stream->device, stream));
    command_run(stream, command, command);
    return KCC_OK;
}

kcc_status cpu_stream_submit(kcc_device *device, void *stream, const Command *command) {
    (void)device;
    CpuStream *own = stream;
    Task *task = malloc(sizeof *task + command_clone_size(command));
    if (!task) return command->kind == COMMAND_RELEASE ? release_now(own, command) : fail_memory();
    task->next = NULL;
    task->command = command_clone(command, task->memory);
    pthread_mutex_lock(&own->lock);
    kcc_status status = task_queue(own, task);
    pthread_mutex_unlock(&own->lock);
    return status;
}

kcc_status cpu_stream_create(kcc_device *device, bool is_default, void **stream) {
    (void)is_default;
    CpuStream *created = *stream = malloc(sizeof *created);
    if (!created) return fail_memory();
    *created = (CpuStream){device,
                           PTHREAD_MUTEX_INITIALIZER,
                           PTHREAD_COND_INITIALIZER,
                           PTHREAD_COND_INITIALIZER,
                           .end = &created->first,
                           .awaited = UINT64_MAX};
    return KCC_OK;
}

// Another thread may still record an event here to wait for the freed stream. That needs no thread.
void cpu_stream_retire(kcc_device *device, void *stream) {
    (void)device;
    CpuStream *own = stream;
    pthread_mutex_lock(&own->lock);
    while (own->done < own->queued) stream_await(own, own->queued);
    bool had_thread = own->has_thread;
    own->has_thread = false;
    own->is_stopping = true;
    pthread_cond_signal(&own->work_came);
    pthread_mutex_unlock(&own->lock);
    if (had_thread) pthread_join(own->thread, NULL);
    runner_free(own->runner);
    own->runner = NULL;
}

void cpu_stream_destroy(kcc_device *device, void *stream) {
    cpu_stream_retire(device, stream);
    free(stream);
}

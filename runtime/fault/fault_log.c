// Kernels record their faults in memory that the host reads directly, so looking for one costs a load.
#include "runtime/core/device.h"

#include <assert.h>
#include <stdlib.h>

// The ports are allocated as the device opens, since memory from its pool waits for the default stream.
enum { MAX_PORTS = 1 << 16, BLOCK_LOGS = 32, LAUNCHER_BITS = 16 };

_Static_assert(LAUNCHER_BITS == 8 * sizeof(LaunchSpan){0}.launcher, "span_decode truncates to the launcher");

struct LogBlock {
    LogBlock *next;
    uint32_t doorbell; // the first block's is the device's
    ImageFaultLog logs[BLOCK_LOGS];
};

kcc_status fault_logs_start(kcc_device *device) {
    if (!device->info.is_gpu) return KCC_OK;
    void *ports = NULL;
    TRY(device->backend->memory_allocate(device, KCC_MEMORY_DEVICE, MAX_PORTS * sizeof(ImagePort), false,
                                         &ports));
    device->fault_logs.ports = ports;
    if (stream_is_captured(&device->stream)) return KCC_OK; // the memory is then ready at once
    return device->backend->stream_sync(device, device->stream.native);
}

void fault_logs_stop(kcc_device *device) {
    FaultLogs *fault_logs = &device->fault_logs;
    if (fault_logs->ports)
        (void)stream_submit(&device->stream, &(Command){COMMAND_RELEASE, .native = fault_logs->ports});
    for (FaultLog *fault_log = fault_logs->all, *next; fault_log; fault_log = next) {
        next = fault_log->next;
        for (uint32_t i = 0; i < fault_log->fault_count; i++) free(fault_log->faults[i].long_message);
        free(fault_log);
    }
    for (LogBlock *block = fault_logs->blocks, *next; block; block = next) {
        next = block->next;
        device->backend->memory_free(device, KCC_MEMORY_PINNED, block);
    }
}

static kcc_status block_add(kcc_device *device) {
    FaultLogs *fault_logs = &device->fault_logs;
    if (fault_logs->count == MAX_PORTS)
        return fail(KCC_ERROR_MEMORY, "%s has no room for more than %d streams and graphs", device->info.id,
                    MAX_PORTS);
    void *memory = NULL;
    TRY(device->backend->memory_allocate(device, KCC_MEMORY_PINNED, sizeof(LogBlock), true, &memory));
    LogBlock *block = memory;
    block->next = fault_logs->blocks;
    fault_logs->blocks = block;
    if (!fault_logs->doorbell) fault_logs->doorbell = &block->doorbell;
    ImagePort ports[BLOCK_LOGS];
    for (int i = 0; i < BLOCK_LOGS; i++) {
        block->logs[i].doorbell = fault_logs->doorbell;
        ports[i] = (ImagePort){.log = &block->logs[i]};
    }
    return device_poke(device, fault_logs->ports + fault_logs->count, ports, sizeof ports);
}

static kcc_status fault_log_add(kcc_device *device) {
    FaultLogs *fault_logs = &device->fault_logs;
    if (fault_logs->ports && fault_logs->count % BLOCK_LOGS == 0) TRY(block_add(device));
    FaultLog *fault_log = calloc(1, sizeof *fault_log);
    if (!fault_log) return fail_memory();
    fault_log->device = device;
    if (fault_logs->ports) {
        fault_log->port = &fault_logs->ports[fault_logs->count];
        fault_log->log = &fault_logs->blocks->logs[fault_logs->count % BLOCK_LOGS];
    }
    fault_log->next = fault_logs->all;
    fault_logs->all = fault_logs->free = fault_log;
    fault_logs->count++;
    return KCC_OK;
}

kcc_status fault_log_clear_claim(FaultLog *fault_log) {
    if (fault_log->is_claimed)
        TRY(device_poke(fault_log->device, fault_log->port, &(uint64_t){0}, sizeof(uint64_t)));
    fault_log->is_claimed = false;
    return KCC_OK;
}

static kcc_status fault_log_take(kcc_device *device, FaultLogKind kind, FaultLog **taken) {
    FaultLogs *fault_logs = &device->fault_logs;
    if (!fault_logs->free) TRY(fault_log_add(device));
    FaultLog *fault_log = fault_logs->free;
    TRY(fault_log_clear_claim(fault_log));
    assert(fault_log->kind == FAULT_LOG_FREE);
    fault_logs->free = fault_log->next_free;
    fault_log->kind = kind;
    fault_log->start = fault_log->issued + 1;
    fault_log->polls = false;
    if (kind == FAULT_LOG_UNIT) fault_logs->unit_count++;
    *taken = fault_log;
    return KCC_OK;
}

kcc_status fault_log_open(kcc_device *device, FaultLogKind kind, FaultLog **fault_log) {
    pthread_mutex_lock(&device->lock);
    kcc_status status = fault_log_take(device, kind, fault_log);
    pthread_mutex_unlock(&device->lock);
    return status;
}

void fault_log_close(FaultLog *fault_log) {
    if (!fault_log) return;
    kcc_device *device = fault_log->device;
    pthread_mutex_lock(&device->lock);
    fault_log_finish(fault_log, fault_log->issued);
    lineage_clear(&fault_log->suspects, device);
    if (fault_log->kind == FAULT_LOG_UNIT) device->fault_logs.unit_count--;
    fault_log->kind = FAULT_LOG_FREE;
    fault_log->next_free = device->fault_logs.free;
    device->fault_logs.free = fault_log;
    pthread_mutex_unlock(&device->lock);
}

LaunchSpan fault_log_issue(FaultLog *fault_log) {
    uint64_t number = atomic_fetch_add(&fault_log->issued, 1) + 1;
    return (LaunchSpan){fault_log, number, number, (uint16_t)thread_identify(), true};
}

// A ticket's number is the launch's, with its thread in the low bits.
static LaunchSpan span_decode(FaultLog *fault_log, uint64_t number) {
    return (LaunchSpan){fault_log, number >> LAUNCHER_BITS, number >> LAUNCHER_BITS, (uint16_t)number, true};
}

LaunchSpan command_span(const Command *command) {
    return span_decode(command->fault_log, command->ticket.number);
}

// A claim that a fault left from the last replay would end the spin loops of the next. So one launch in each
// replay clears it first.
void command_stamp(Command *command, const LaunchSpan *span) {
    FaultLog *fault_log = command->fault_log = span->fault_log;
    command->ticket = (ImageTicket){fault_log->port, span->last << LAUNCHER_BITS | span->launcher};
    if (fault_log->kind == FAULT_LOG_STREAM || command->kind != COMMAND_LAUNCH) return;
    const ImageKernel *image = command->dispatch->function->image;
    command->clears_claim = image->polls && image->reporting == IMAGE_REPORTS_BY_TICKET &&
                            !atomic_exchange(&fault_log->polls, true);
}

// Zero if some thread holds a number for a launch that it has yet to queue.
uint64_t fault_log_horizon(const FaultLog *fault_log) {
    uint64_t queued = fault_log->queued;
    return queued == fault_log->issued ? queued : 0;
}

void fault_log_finish(FaultLog *fault_log, uint64_t horizon) {
    fault_logs_collect(fault_log->device);
    uint_fast64_t seen = fault_log->finished;
    while (seen < horizon && !atomic_compare_exchange_weak(&fault_log->finished, &seen, horizon)) {
    }
}

static bool record_is_ready(const ImageFault *record) {
    return __atomic_load_n(&record->ready, __ATOMIC_ACQUIRE);
}

static void record_release(ImageFault *record) { __atomic_store_n(&record->ready, 0, __ATOMIC_SEQ_CST); }

static void suspects_trim(FaultLog *fault_log) {
    LaunchSpan *kept = lineage_spans(&fault_log->suspects);
    lineage_each (span, &fault_log->suspects) {
        *kept = span_unfinished(*span);
        kept += kept->first <= kept->last;
    }
    fault_log->suspects.count = (unsigned)(kept - lineage_spans(&fault_log->suspects));
}

// Posts the fault of one record. The spill's record also stands for any that it overwrote, whose launches
// came after the launch `since`.
static void record_post(FaultLog *fault_log, const ImageFault *record, uint64_t since) {
    fault_log->is_claimed = true;
    if (fault_log->kind == FAULT_LOG_GRAPH || fault_log->kind == FAULT_LOG_UNIT) {
        suspects_trim(fault_log);
        // Each gets its own fault, since any may have failed unseen.
        lineage_each (suspect, &fault_log->suspects) {
            Fault own = fault_of_record(record);
            own.is_several = true;
            fault_post(&own, *suspect);
        }
        return;
    }
    Fault fault = fault_of_record(record);
    LaunchSpan span = span_decode(fault_log, record->number);
    fault.is_several = since < span.first;
    if (fault.is_several) span = span_join(span, (LaunchSpan){fault_log, since + 1, .last = since + 1});
    fault_post(&fault, span);
}

static void log_collect(FaultLog *fault_log) {
    ImageFaultLog *log = fault_log->log;
    bool has_spilled = record_is_ready(&log->spill);
    uint64_t oldest = UINT64_MAX;
    uint32_t count = __atomic_load_n(&log->count, __ATOMIC_ACQUIRE);
    for (uint32_t i = 0; i < IMAGE_LOG_RECORDS; i++) {
        ImageFault *record = &log->ring[(count + i) % IMAGE_LOG_RECORDS];
        if (!record_is_ready(record)) continue;
        uint64_t number = span_decode(fault_log, record->number).last;
        if (number < oldest) oldest = number;
        record_post(fault_log, record, UINT64_MAX);
        record_release(record);
    }
    if (!has_spilled) return;
    record_release(&log->spill); // first, since a kernel may write it again at any time
    ImageFault spill = log->spill;
    record_post(fault_log, &spill, oldest == UINT64_MAX ? fault_log->finished : oldest);
}

// `has_faults` is set before the doorbell is cleared, so a thread that finds neither has missed nothing.
bool fault_logs_collect(kcc_device *device) {
    FaultLogs *fault_logs = &device->fault_logs;
    if (!fault_logs->doorbell) return fault_logs->has_faults;
    if (!__atomic_load_n(fault_logs->doorbell, __ATOMIC_SEQ_CST) && !fault_logs->has_faults &&
        !fault_logs->unit_count)
        return false;
    pthread_mutex_lock(&device->lock);
    bool has_rung = __atomic_load_n(fault_logs->doorbell, __ATOMIC_SEQ_CST);
    if (has_rung) {
        fault_logs->has_faults = true;
        __atomic_store_n(fault_logs->doorbell, 0, __ATOMIC_SEQ_CST);
    }
    for (FaultLog *fault_log = fault_logs->all; fault_log && (has_rung || fault_logs->unit_count);
         fault_log = fault_log->next)
        if (has_rung || fault_log->kind == FAULT_LOG_UNIT) log_collect(fault_log);
    pthread_mutex_unlock(&device->lock);
    return fault_logs->has_faults;
}

kcc_status fault_log_suspect(FaultLog *fault_log, LaunchSpan span, bool idle, bool *is_done) {
    kcc_device *device = fault_log->device;
    pthread_mutex_lock(&device->lock);
    fault_logs_collect(device);
    *is_done = !fault_log->is_claimed || fault_log->kind == FAULT_LOG_GRAPH || idle;
    kcc_status status = *is_done && !fault_log->polls ? fault_log_clear_claim(fault_log) : KCC_OK;
    suspects_trim(fault_log);
    if (*is_done && status == KCC_OK) status = lineage_add(&fault_log->suspects, device, span);
    pthread_mutex_unlock(&device->lock);
    return status;
}

// All the blocks together never pass a quarter of the device's memory, nor does a new one take more than half
// of what is free.
#include "runtime/tuner/replay/scratch.h"

static const char no_room[] = "there is no room for a copy of what it writes";

static const int64_t retry_nanoseconds = 1000000000;

static size_t scratch_room(const Scratch *scratch) {
    kcc_device *device = scratch->device;
    size_t left = 0, allowed = device->info.memory_bytes / 4 - scratch->total;
    if (scratch->count == SCRATCH_MAX_BLOCKS || device->backend->memory_left(device, &left) != KCC_OK)
        return 0;
    return left / 2 < allowed ? left / 2 : allowed;
}

static bool scratch_grow(Scratch *scratch, size_t size) {
    kcc_device *device = scratch->device;
    size_t room = scratch_room(scratch);
    if (size < 2 * scratch->size && 2 * scratch->size <= room) size = 2 * scratch->size;
    void **block = &scratch->blocks[scratch->count];
    if (size > room || device->backend->memory_set_aside(device, size, block) != KCC_OK) return false;
    scratch->count++;
    scratch->base = *block;
    scratch->size = size;
    scratch->total += size;
    return true;
}

static bool scratch_await(const Scratch *scratch, bool wait) {
    bool done = true;
    if (scratch->event)
        (void)scratch->device->backend->event_query(scratch->device, scratch->event, wait, &done);
    return done;
}

bool scratch_is_idle(const Scratch *scratch) { return scratch_await(scratch, false); }

const char *scratch_prepare(Scratch *scratch, const kcc_stream *stream, size_t size) {
    kcc_device *device = scratch->device;
    if (stream->ordinal != scratch->stream && !scratch_is_idle(scratch))
        return "a trial is under way on another stream";
    if (!scratch->event && device->backend->event_create(device, false, &scratch->event) != KCC_OK)
        return no_room;
    scratch->last_use = system_nanoseconds();
    if (size <= scratch->size) return NULL;
    if (size >= scratch->refused && scratch->last_use < scratch->next_growth) return no_room;
    if (scratch_grow(scratch, size)) return NULL;
    scratch->refused = size;
    scratch->next_growth = scratch->last_use + retry_nanoseconds;
    return no_room;
}

void scratch_note(Scratch *scratch, kcc_stream *stream) {
    scratch->stream = stream->ordinal;
    if (stream_submit(stream, &(Command){COMMAND_RECORD, .native = scratch->event}) != KCC_OK)
        (void)stream_drain(stream);
}

void scratch_release(Scratch *scratch) {
    kcc_device *device = scratch->device;
    (void)scratch_await(scratch, true);
    while (scratch->count)
        device->backend->memory_free(device, KCC_MEMORY_DEVICE, scratch->blocks[--scratch->count]);
    if (scratch->event) device->backend->event_destroy(device, scratch->event);
    *scratch = (Scratch){.device = device};
}

// All the blocks together never pass a quarter of the device's memory, nor does a new one take more than half
// of what is free.
#include "runtime/tuner/replay/scratch.h"

static const char no_room[] = "there is no room for a copy of what it writes";

static const int64_t retry_nanoseconds = 1000000000;

static size_t scratch_room(const Scratch *scratch) {
    kcc_device *device = scratch->device;
    size_t left = 0, allowed = device->info.memory_bytes / 4;
    for (const MemoryBlock *block = scratch->blocks; block < scratch->blocks + scratch->count; block++)
        allowed -= block->size < allowed ? block->size : allowed;
    if (scratch->count == SCRATCH_MAX_BLOCKS || device->backend->memory_left(device, &left) != KCC_OK)
        return 0;
    return left / 2 < allowed ? left / 2 : allowed;
}

static void blocks_free(Scratch *scratch) {
    while (scratch->count)
        scratch->device->backend->block_free(scratch->device, &scratch->blocks[--scratch->count]);
}

// It at least doubles, so that sizes that creep up leave few blocks behind.
static bool scratch_grow(Scratch *scratch, size_t size) {
    size_t doubled = scratch->count ? 2 * scratch_block(scratch)->size : 0;
    if (doubled && !scratch->blocks->freeing_waits && scratch_is_idle(scratch)) blocks_free(scratch);
    size_t room = scratch_room(scratch);
    MemoryBlock block = {.size = size < doubled && doubled <= room ? doubled : size};
    if (size > room || scratch->device->backend->block_allocate(scratch->device, &block) != KCC_OK)
        return false;
    scratch->blocks[scratch->count++] = block;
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
    scratch->last_wanted = system_nanoseconds();
    if (scratch->count && size <= scratch_block(scratch)->size) return NULL;
    if (size >= scratch->refused && scratch->last_wanted < scratch->next_retry) return no_room;
    if (scratch_grow(scratch, size)) return NULL;
    scratch->refused = size;
    scratch->next_retry = scratch->last_wanted + retry_nanoseconds;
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
    blocks_free(scratch);
    if (scratch->event) device->backend->event_destroy(device, scratch->event);
    *scratch = (Scratch){.device = device};
}

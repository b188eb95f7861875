// Between two barriers a block often only reads its shared memory, and then the reads cannot race. So reads
// of what has been written wait in a log. It is recorded if a write comes, and dropped at the next
// barrier.
#pragma once

#include "runtime/devices/check/checker.h"

#include <assert.h>

enum { WORD_BITS = 64 };

struct Read {
    const ProbeSite *site;
    uint64_t address; // lane 0's
    Time time;
    uint32_t lanes, first_thread, stride;
};

void read_log_create(Checker *checker, ReadLog *read_log);
void read_log_start(CheckBlock *block);
void read_log_drop(ReadLog *read_log);
// Comes before a write to shared memory is recorded.
void read_log_close(CheckBlock *block, const Access *write);
bool read_log_grow(Checker *checker, ReadLog *read_log);

// Returns whether the bytes from `offset` up to `end` were all marked before.
static inline bool bytes_visit(uint64_t *map, size_t offset, size_t end, bool marks) {
    assert(offset < end);
    uint64_t *word = map + offset / WORD_BITS, *last = map + (end - 1) / WORD_BITS;
    uint64_t bits = UINT64_MAX << offset % WORD_BITS, missing = 0;
    for (; word <= last; word++, bits = UINT64_MAX) {
        if (word == last) bits &= UINT64_MAX >> -end % WORD_BITS;
        missing |= bits & ~*word;
        if (marks) *word |= bits;
    }
    return !missing;
}

// Returns false, and does nothing, unless the access is a valid read that can wait. The last two arguments
// are the probe's operands.
static inline bool read_log_takes(CheckBlock *block, Access access, uintptr_t origin, uint64_t size) {
    ReadLog *read_log = &block->read_log;
    const ProbeSite *site = access.site;
    size_t room = block->checker->launch.shared_bytes, start = origin - block->shared;
    if (start >= room || read_log->is_closed || site->kind != PROBE_READ || site->flags & ~PROBE_MEMBER ||
        access.stride == PROBE_SCATTERED)
        return false;
    size_t first = access_address(&access, __builtin_ctz(access.lanes)) - block->shared,
           end = access_address(&access, lanes_last(access.lanes)) - block->shared + site->size;
    bool is_within = first < end && end <= room && (!size || (first >= start && end - start <= size));
    if (!is_within || (first | access.stride) & (site->alignment - 1) ||
        !bytes_visit(read_log->written, first, end, false) ||
        (read_log->count == read_log->capacity && !read_log_grow(block->checker, read_log)))
        return false;
    read_log->reads[read_log->count++] =
        (Read){site, access.addresses[0], access.time, access.lanes, access.first_thread, access.stride};
    return true;
}

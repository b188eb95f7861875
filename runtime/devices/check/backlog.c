#include "runtime/devices/check/backlog.h"

#include <limits.h>
#include <string.h>

enum { FIRST_CAPACITY = 256, MAX_CAPACITY = 1 << 18 };

static size_t map_bytes(const Checker *checker) {
    return (checker->launch.shared_bytes / CHAR_BIT + sizeof(uint64_t)) & -sizeof(uint64_t);
}

void backlog_create(Checker *checker, Backlog *backlog) {
    backlog->written = checker_allocate(checker, map_bytes(checker));
}

void backlog_start(CheckBlock *block) {
    memset(block->backlog.written, 0, map_bytes(block->checker));
    backlog_drop(&block->backlog);
}

void backlog_drop(Backlog *backlog) {
    backlog->count = 0;
    backlog->is_closed = false;
}

static void backlog_record(CheckBlock *block) {
    Backlog *backlog = &block->backlog;
    for (uint32_t i = 0; i < backlog->count; i++) {
        const Read *read = &backlog->reads[i];
        Access access = {read->site,     read->first_thread, read->lanes,
                         &read->address, read->stride,       .time = read->time};
        access_check(block, &access, block->shared, 0);
    }
    backlog->count = 0;
}

void backlog_close(CheckBlock *block, const Access *write) {
    backlog_record(block);
    block->backlog.is_closed = true;
    uint32_t size = write->site->size;
    for (uint32_t lanes = write->lanes; lanes;) {
        uint32_t lane = __builtin_ctz(lanes),
                 count = write->stride == size ? __builtin_ctz(~(lanes >> lane)) : 1;
        size_t offset = access_address(write, lane) - block->shared;
        bytes_visit(block->backlog.written, offset, offset + (size_t)count * size, true);
        lanes ^= ((1U << count) - 1) << lane;
    }
}

bool backlog_grow(Checker *checker, Backlog *backlog) {
    uint32_t capacity = backlog->capacity ? 2 * backlog->capacity : FIRST_CAPACITY;
    Read *reads = capacity <= MAX_CAPACITY ? checker_allocate(checker, capacity * sizeof *reads) : NULL;
    if (!reads) return false;
    if (backlog->count) memcpy(reads, backlog->reads, backlog->count * sizeof *reads);
    backlog->reads = reads;
    backlog->capacity = capacity;
    return true;
}

#include "runtime/devices/check/read_log.h"

#include <limits.h>
#include <string.h>

enum { FIRST_CAPACITY = 256, MAX_CAPACITY = 1 << 18 };

static size_t map_bytes(const Checker *checker) {
    return (checker->launch.shared_bytes / CHAR_BIT + sizeof(uint64_t)) & -sizeof(uint64_t);
}

void read_log_create(Checker *checker, ReadLog *read_log) {
    read_log->written = checker_allocate(checker, map_bytes(checker));
}

void read_log_start(CheckBlock *block) {
    memset(block->read_log.written, 0, map_bytes(block->checker));
    read_log_drop(&block->read_log);
}

void read_log_drop(ReadLog *read_log) {
    read_log->count = 0;
    read_log->is_closed = false;
}

static void read_log_record(CheckBlock *block) {
    ReadLog *read_log = &block->read_log;
    for (uint32_t i = 0; i < read_log->count; i++) {
        const Read *read = &read_log->reads[i];
        Access access = {read->site,     read->first_thread, read->lanes,
                         &read->address, read->stride,       .time = read->time};
        access_check(block, &access, block->shared, 0);
    }
    read_log->count = 0;
}

void read_log_close(CheckBlock *block, const Access *write) {
    read_log_record(block);
    block->read_log.is_closed = true;
    uint32_t size = write->site->size;
    for (uint32_t lanes = write->lanes; lanes;) {
        uint32_t lane = __builtin_ctz(lanes),
                 count = write->stride == size ? __builtin_ctz(~(lanes >> lane)) : 1;
        size_t offset = access_address(write, lane) - block->shared;
        bytes_visit(block->read_log.written, offset, offset + (size_t)count * size, true);
        lanes ^= ((1U << count) - 1) << lane;
    }
}

bool read_log_grow(Checker *checker, ReadLog *read_log) {
    uint32_t capacity = read_log->capacity ? 2 * read_log->capacity : FIRST_CAPACITY;
    Read *reads = capacity <= MAX_CAPACITY ? checker_allocate(checker, capacity * sizeof *reads) : NULL;
    if (!reads) return false;
    if (read_log->count) memcpy(reads, read_log->reads, read_log->count * sizeof *reads);
    read_log->reads = reads;
    read_log->capacity = capacity;
    return true;
}

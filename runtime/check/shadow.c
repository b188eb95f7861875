// Remembers who touched each byte, to find races and reads of what was never written. A page of memory is
// divided into cells as wide as its accesses allow, and gets its records when they are first needed. A cell
// keeps its last write, and two of the reads and atomics since: enough that a race with any of many threads
// is nearly always a race with one of those.
#include "runtime/check/checker.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE_BITS = 12, PAGE_BYTES = 1 << PAGE_BITS, WIDEST_CELL = 16, THREAD_BITS = 10 };

// A time of zero means that there is none.
typedef struct Record {
    Time time;
    uint32_t block;
    unsigned thread : THREAD_BITS, site : WATCH_ID_BITS, writes : 1, is_atomic : 1;
} Record;

enum { PLANE_WRITE, PLANE_FIRST, PLANE_LATEST, PLANE_COUNT };

typedef struct Page {
    Record *planes[PLANE_COUNT];
    unsigned cell_bits;
    bool is_private, is_mapped;
} Page;

typedef struct Access {
    CheckBlock *block;
    const WatchSite *site;
    Record record;
    bool is_shared;
} Access;

static Page *page_find(Checker *checker, uintptr_t address) {
    uintptr_t number = address >> PAGE_BITS;
    if (checker->last_page && checker->last_page_number == number) return checker->last_page;
    void **entry = radix_find(checker, &checker->pages, number, true);
    if (entry && !*entry && (*entry = checker_allocate(checker, sizeof(Page))))
        ((Page *)*entry)->cell_bits = __builtin_ctz(WIDEST_CELL);
    checker->last_page_number = number;
    return checker->last_page = entry ? *entry : NULL;
}

bool shadow_is_private(Checker *checker, uintptr_t address) {
    void **entry = radix_find(checker, &checker->pages, address >> PAGE_BITS, false);
    return entry && *entry && ((Page *)*entry)->is_private;
}

bool shadow_is_mapped(Checker *checker, uintptr_t address) {
    if (address >> (PAGE_BITS + RADIX_LEVELS * RADIX_BITS)) return false;
    Page *page = page_find(checker, address);
    unsigned char is_resident;
    if (page && !page->is_mapped) // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel's own pointer
        page->is_mapped = mincore((void *)(address & -(uintptr_t)getpagesize()), 1, &is_resident) == 0;
    return page && page->is_mapped;
}

static bool page_refine(Checker *checker, Page *page, unsigned cell_bits) {
    for (Record **plane = page->planes; plane < page->planes + PLANE_COUNT; plane++) {
        if (!*plane) continue;
        Record *finer = checker_allocate(checker, (PAGE_BYTES >> cell_bits) * sizeof(Record));
        if (!finer) return false;
        for (size_t i = 0; i < (size_t)PAGE_BYTES >> cell_bits; i++)
            finer[i] = (*plane)[i >> (page->cell_bits - cell_bits)];
        *plane = finer;
    }
    page->cell_bits = cell_bits;
    return true;
}

static void record_put(const Access *access, Page *page, int plane, size_t cell) {
    if (!page->planes[plane])
        page->planes[plane] =
            checker_allocate(access->block->checker, (PAGE_BYTES >> page->cell_bits) * sizeof(Record));
    if (page->planes[plane]) page->planes[plane][cell] = access->record;
}

// Shared memory starts afresh with each block, so the records of another do not count there.
static const Record *record_get(const Access *access, const Page *page, int plane, size_t cell) {
    const Record *record = page->planes[plane] ? &page->planes[plane][cell] : NULL;
    return record && record->time && (!access->is_shared || record->block == access->record.block) ? record
                                                                                                   : NULL;
}

static Actor record_actor(const Access *access, const Record *record) {
    return (Actor){access->block->checker->sites[record->site].site, record->block, record->thread};
}

static bool record_is_ordered(const Access *access, const Record *record) {
    if (record->block == access->record.block &&
        (record->thread == access->record.thread || record->time < access->block->barrier_time))
        return true;
    return order_holds(access->block, access->record.thread, (Actor){NULL, record->block, record->thread},
                       record->time, record->is_atomic);
}

// Atomics suffice among themselves, if the scope of each covers the other's thread.
static bool records_conflict(const Access *access, const Record *earlier) {
    const Record *later = &access->record;
    if (!earlier->writes && !later->writes) return false;
    if (!earlier->is_atomic || !later->is_atomic) return true;
    return earlier->block != later->block &&
           (record_actor(access, earlier).site->flags | access->site->flags) & WATCH_BLOCK_SCOPE;
}

static void race_report(const Access *access, const Record *earlier) {
    static const char *const present[2][2] = {{"reads", "writes"}, {"atomically reads", "atomically writes"}};
    static const char *const past[2][2] = {{"read it", "wrote it"},
                                           {"atomically read it", "atomically wrote it"}};
    Finding *finding = finding_add(access->block->checker, MISTAKE_RACE,
                                   record_actor(access, &access->record), record_actor(access, earlier));
    finding_describe(finding, past[earlier->is_atomic][earlier->writes], "%s %s memory%s",
                     present[access->record.is_atomic][access->record.writes],
                     access->is_shared ? "shared" : "global",
                     earlier->is_atomic && access->record.is_atomic ? " with too narrow a scope" : "");
}

static void unwritten_report(const Access *access) {
    finding_describe(finding_add(access->block->checker, MISTAKE_UNWRITTEN,
                                 record_actor(access, &access->record), (Actor){0}),
                     NULL,
                     access->is_shared ? "reads shared memory that its block has not written"
                                       : "reads a local variable that it never wrote");
}

// These two return whether the cell had been written.
static bool private_cell_visit(const Access *access, Page *page, size_t cell) {
    bool was_written = record_get(access, page, PLANE_WRITE, cell);
    if (access->record.writes) record_put(access, page, PLANE_WRITE, cell);
    return was_written;
}

static bool cell_visit(const Access *access, Page *page, size_t cell) {
    bool was_written = record_get(access, page, PLANE_WRITE, cell), writes = access->record.writes;
    bool keeps_first = false;
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        const Record *record = record_get(access, page, plane, cell);
        if (!record || record_is_ordered(access, record)) continue;
        keeps_first |= plane == PLANE_FIRST;
        if (records_conflict(access, record)) race_report(access, record);
    }
    if (writes && (!access->record.is_atomic || !was_written))
        record_put(access, page, PLANE_WRITE, cell);
    else
        record_put(access, page, keeps_first ? PLANE_LATEST : PLANE_FIRST, cell);
    return was_written;
}

// The cells of one page that hold the start of a range of bytes.
typedef struct Cells {
    Page *page;
    size_t first, end;
} Cells;

// Moves `*address` past them. There are none if memory ran out.
static Cells cells_next(Checker *checker, uintptr_t *address, uintptr_t end) {
    Page *page = page_find(checker, *address);
    size_t from = *address % PAGE_BYTES,
           to = end - *address < PAGE_BYTES - from ? from + (end - *address) : PAGE_BYTES;
    *address += to - from;
    unsigned cell_bits = __builtin_ctzl(from | to);
    if (!page || (cell_bits < page->cell_bits && !page_refine(checker, page, cell_bits))) return (Cells){0};
    return (Cells){page, from >> page->cell_bits, to >> page->cell_bits};
}

static Access access_describe(CheckBlock *block, const WatchSite *site, uint32_t thread, bool is_shared) {
    bool is_atomic = site->flags & WATCH_ATOMIC && !(is_shared && site->flags & WATCH_PLAIN_IF_SHARED);
    return (Access){
        block,
        site,
        {block->checker->now, block->number, thread, site->id, site->kind != WATCH_READ, is_atomic},
        is_shared};
}

// A struct has padding, and may have members that are never set, so a read needs only some byte written.
static void range_visit(const Access *access, uintptr_t address) {
    const WatchSite *site = access->site;
    bool was_written = false, is_private = false;
    for (uintptr_t end = address + site->size; address < end;) {
        Cells cells = cells_next(access->block->checker, &address, end);
        for (size_t cell = cells.first; cell < cells.end; cell++) {
            is_private = cells.page->is_private;
            was_written |= is_private ? private_cell_visit(access, cells.page, cell)
                                      : cell_visit(access, cells.page, cell);
        }
    }
    if (!was_written && site->kind != WATCH_WRITE && (is_private || access->is_shared))
        unwritten_report(access);
}

static bool record_is_settled(const Record *record, Record now, Time barrier_time, bool is_shared) {
    if (record->block != now.block) return is_shared || !record->time;
    return record->time < barrier_time || record->thread == now.thread;
}

// The common case, in a fraction of the steps: a plain access to one whole cell of the page last used, which
// conflicts with nothing since the block's last barrier. Returns the lanes from the first that is not like
// that.
static uint32_t lanes_visit_quickly(const Access *access, uint32_t first, uint32_t lanes,
                                    const uint64_t *addresses) {
    const Checker *checker = access->block->checker;
    const Page *page = checker->last_page;
    Record now = access->record;
    if (!page || page->is_private || now.is_atomic || access->site->size != 1U << page->cell_bits)
        return lanes;
    Record *written = page->planes[PLANE_WRITE], *earliest = page->planes[PLANE_FIRST],
           *latest = page->planes[PLANE_LATEST];
    if (!written || (!now.writes && !earliest)) return lanes;
    uintptr_t start = checker->last_page_number << PAGE_BITS,
              strays = -(uintptr_t)PAGE_BYTES | (access->site->size - 1);
    Time barrier_time = access->block->barrier_time;
    bool is_shared = access->is_shared;
    for (unsigned cell_bits = page->cell_bits; lanes; lanes &= lanes - 1) {
        uint32_t lane = __builtin_ctz(lanes);
        size_t offset = addresses[lane] - start, cell = offset >> cell_bits;
        now.thread = first + lane;
        if (offset & strays || !record_is_settled(&written[cell], now, barrier_time, is_shared)) break;
        bool keeps_first = earliest && !record_is_settled(&earliest[cell], now, barrier_time, is_shared);
        bool has_latest = latest && !record_is_settled(&latest[cell], now, barrier_time, is_shared);
        if (now.writes) {
            if (keeps_first || has_latest) break;
            written[cell] = now;
        } else {
            if (keeps_first && (!latest || earliest[cell].writes)) break;
            if ((has_latest && latest[cell].writes) ||
                (is_shared && (written[cell].block != now.block || !written[cell].time)))
                break;
            (keeps_first ? latest : earliest)[cell] = now;
        }
    }
    return lanes;
}

// Of lanes that read one address, the first and the last are as many as a cell can keep.
static uint32_t readers_thin(uint32_t lanes, const uint64_t *addresses) {
    uint32_t first = __builtin_ctz(lanes), last = 31 - __builtin_clz(lanes);
    each_lane (lane, lanes)
        if (addresses[lane] != addresses[last]) return lanes;
    return 1U << first | 1U << last;
}

void shadow_access(CheckBlock *block, const WatchSite *site, uint32_t first, uint32_t lanes,
                   const uint64_t *addresses, bool is_shared) {
    Access access = access_describe(block, site, first, is_shared);
    if (lanes && !access.record.writes && !access.record.is_atomic) lanes = readers_thin(lanes, addresses);
    for (; (lanes = lanes_visit_quickly(&access, first, lanes, addresses)); lanes &= lanes - 1) {
        uint32_t lane = __builtin_ctz(lanes), thread = first + lane;
        if (site->flags & WATCH_RELEASES) order_release(block, thread, site->flags & WATCH_BLOCK_SCOPE);
        access = access_describe(block, site, thread, is_shared);
        if (access.record.is_atomic && site->flags & WATCH_ACQUIRES)
            block->threads[thread].acquired = access.record.time;
        range_visit(&access, addresses[lane]);
    }
}

void shadow_announce(CheckBlock *block, Actor actor, uintptr_t address) {
    Access access = access_describe(block, actor.site, actor.thread, false);
    if (actor.site->kind == WATCH_LOCAL) access.record.time = 0;
    for (uintptr_t end = address + actor.site->size; address < end;) {
        Cells cells = cells_next(block->checker, &address, end);
        if (cells.page) cells.page->is_private = cells.page->is_mapped = true;
        for (size_t cell = cells.first; cell < cells.end; cell++)
            record_put(&access, cells.page, PLANE_WRITE, cell);
    }
}

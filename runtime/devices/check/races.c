// The slow path of race detection: one thread's access, cell by cell. It also finds uninitialized reads of
// private memory.
#include "runtime/devices/check/pages.h"

// A thread's access.
typedef struct Visit {
    CheckBlock *block;
    const ProbeSite *site;
    Stripe record;
    bool is_shared;
} Visit;

static Actor record_actor(const Visit *visit, Stripe record) {
    return (Actor){visit->block->checker->sites[record.site].site, record.block, record.thread};
}

static bool record_is_ordered(const Visit *visit, Stripe record) {
    if (record.block == visit->record.block &&
        (record.thread == visit->record.thread || record.time < visit->block->barrier_time))
        return true;
    return order_holds(visit->block, visit->record.thread, (Actor){NULL, record.block, record.thread},
                       record.time, record.is_atomic);
}

// Atomics suffice among themselves, if the scope of each covers the other's thread.
static bool records_conflict(const Visit *visit, Stripe earlier) {
    Stripe later = visit->record;
    if (!earlier.writes && !later.writes) return false;
    if (!earlier.is_atomic || !later.is_atomic) return true;
    return earlier.block != later.block &&
           (record_actor(visit, earlier).site->flags | visit->site->flags) & PROBE_BLOCK_SCOPE;
}

static void race_report(const Visit *visit, Stripe earlier) {
    static const char *const present[2][2] = {{"reads", "writes"}, {"atomically reads", "atomically writes"}};
    static const char *const past[2][2] = {{"read it", "wrote it"},
                                           {"atomically read it", "atomically wrote it"}};
    Stripe later = visit->record;
    Finding *finding = finding_add(visit->block->checker, VIOLATION_RACE, record_actor(visit, later),
                                   record_actor(visit, earlier));
    finding_describe(finding, past[earlier.is_atomic][earlier.writes], "%s %s memory%s",
                     present[later.is_atomic][later.writes], visit->is_shared ? "shared" : "global",
                     earlier.is_atomic && later.is_atomic ? " with too narrow a scope" : "");
}

static void cell_visit(const Visit *visit, Cells cells, uint32_t cell) {
    bool was_written = false, keeps_first = false;
    for (Plane plane = 0; plane < PLANE_COUNT; plane++) {
        if (!cells.page->planes[plane]) continue;
        Stripe record = group_get(&cells.page->planes[plane][cells.group], cell);
        // Shared memory starts afresh with each block.
        if (!record.cells || (visit->is_shared && record.block != visit->record.block)) continue;
        was_written |= plane == PLANE_WRITE;
        if (record_is_ordered(visit, record)) continue;
        keeps_first |= plane == PLANE_FIRST;
        if (records_conflict(visit, record)) race_report(visit, record);
    }
    Stripe record = visit->record;
    record.cells = 1U << cell;
    Plane plane = record.writes && (!record.is_atomic || !was_written) ? PLANE_WRITE
                  : keeps_first                                        ? PLANE_LATEST
                                                                       : PLANE_FIRST;
    page_put(visit->block->checker, cells.page, plane, cells.group, record);
}

// It does not matter who wrote a private cell, so all have one record. Returns whether any had been written.
static bool private_cells_visit(Checker *checker, Cells cells, bool writes) {
    uint32_t written = page_cells(cells.page, PLANE_WRITE, cells.group) & cells.mask;
    if (writes && written != cells.mask)
        page_put(checker, cells.page, PLANE_WRITE, cells.group, (Stripe){.cells = cells.mask});
    return written;
}

// Returns false for private memory of which no byte had been written.
static bool range_visit(const Visit *visit, uintptr_t address) {
    Checker *checker = visit->block->checker;
    bool was_written = false;
    for (uintptr_t end = address + visit->site->size; address < end;) {
        Cells cells = cells_next(checker, &address, end);
        if (!cells.page) return true;
        was_written |= !cells.page->is_private || private_cells_visit(checker, cells, visit->record.writes);
        if (!cells.page->is_private)
            each_lane (cell, cells.mask) cell_visit(visit, cells, cell);
    }
    return was_written;
}

void race_visit(CheckBlock *block, const Access *access, uint32_t lane) {
    const ProbeSite *site = access->site;
    uint32_t thread = access->first_thread + lane;
    bool releases = site->flags & PROBE_RELEASES;
    if (releases) order_release(block, thread, site->flags & PROBE_BLOCK_SCOPE);
    Time time = releases ? block->checker->now : access->time;
    bool is_atomic = access_is_atomic(access);
    if (is_atomic && site->flags & PROBE_ACQUIRES)
        block->threads[thread].acquired = block->latest_acquired = time;
    Stripe record = {time,
                     block->number,
                     site->id,
                     .thread = thread,
                     .writes = site->kind != PROBE_READ,
                     .is_atomic = is_atomic};
    if (!range_visit(&(Visit){block, site, record, access->is_shared}, access_address(access, lane)) &&
        site->kind != PROBE_WRITE)
        uninitialized_read(block, access, lane);
}

void private_register(Checker *checker, const ProbeSite *site, uintptr_t address) {
    uninitialized_forget(checker, address, site->size);
    for (uintptr_t end = address + site->size; address < end;) {
        Cells cells = cells_next(checker, &address, end);
        if (!cells.page) return;
        cells.page->is_private = cells.page->is_mapped = true;
        if (site->kind == PROBE_ARGUMENT)
            private_cells_visit(checker, cells, true);
        else if (cells.page->planes[PLANE_WRITE])
            group_clear(&cells.page->planes[PLANE_WRITE][cells.group], cells.mask);
    }
}

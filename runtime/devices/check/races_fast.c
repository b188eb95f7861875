// The fast path of race detection, for a whole gang's access. Nearly always it is a plain one, to whole
// cells, that conflicts with nothing since the block's last barrier. That is seen for a group of cells at
// once, and the rest is left to races.c.
#include "runtime/devices/check/pages.h"

// What one plane has recorded for the cells that are being accessed.
typedef struct History {
    uint32_t unordered; // the cells that other threads accessed, with no barrier since
    bool has_unordered_write;
} History;

typedef struct Current {
    Stripe stripe;
    Time barrier_time;
    bool is_shared;
} Current;

static uint32_t threads_differ(Stripe a, Stripe b, uint32_t cells) {
    if (a.step == b.step) return a.thread == b.thread ? 0 : cells;
    each_lane (cell, cells)
        if (stripe_thread(a, cell) == stripe_thread(b, cell)) cells ^= 1U << cell;
    return cells;
}

// Shared memory starts afresh with each block.
static inline void history_add(History *history, const Stripe *earlier, const Current *now) {
    uint32_t cells = earlier->cells & now->stripe.cells;
    if (!cells) return;
    bool is_own = earlier->block == now->stripe.block;
    if (!is_own && now->is_shared) return;
    if (is_own) cells = earlier->time < now->barrier_time ? 0 : threads_differ(*earlier, now->stripe, cells);
    history->unordered |= cells;
    history->has_unordered_write |= cells && earlier->writes;
}

static inline History history_find(const Group *plane, size_t index, const Current *now) {
    History history = {0};
    if (!plane) return history;
    const Group *group = &plane[index];
    __builtin_prefetch(group + 2); // for the blocks that come next in x
    if (group->each) {
        each_lane (cell, now->stripe.cells) history_add(&history, &group->each[cell], now);
    } else {
        history_add(&history, &group->pair[0], now);
        history_add(&history, &group->pair[1], now);
    }
    return history;
}

// Returns false, and records nothing, unless there is plainly no race.
static bool group_visit(Checker *checker, Page *page, size_t group, const Current *now) {
    Stripe stripe = now->stripe;
    if (history_find(page->planes[PLANE_WRITE], group, now).unordered) return false;
    History first = history_find(page->planes[PLANE_FIRST], group, now),
            latest = history_find(page->planes[PLANE_LATEST], group, now);
    if (stripe.writes) {
        if (first.unordered || latest.unordered) return false;
        page_put(checker, page, PLANE_WRITE, group, stripe);
        return true;
    }
    if (first.has_unordered_write || latest.has_unordered_write) return false;
    if ((stripe.cells &= ~first.unordered)) page_put(checker, page, PLANE_FIRST, group, stripe);
    if ((stripe.cells = first.unordered)) page_put(checker, page, PLANE_LATEST, group, stripe);
    return true;
}

// Of lanes that read one address, the first and the last are as many as a cell can keep.
static uint32_t readers_thin(const Access *access) {
    uint32_t first = __builtin_ctz(access->lanes), last = lanes_last(access->lanes);
    if (access->stride == PROBE_SCATTERED)
        each_lane (lane, access->lanes)
            if (access->addresses[lane] != access->addresses[last]) return access->lanes;
    return access->stride > 0 ? access->lanes : 1U << first | 1U << last;
}

__attribute__((flatten)) void race_visit_gang(CheckBlock *block, const Access *access) {
    Checker *checker = block->checker;
    const ProbeSite *site = access->site;
    bool writes = site->kind != PROBE_READ, is_plain = !access_is_atomic(access);
    uint32_t size = site->size, run = access->stride == (int64_t)size ? WHOLE_GROUP : 1;
    Current now = {{access->time, block->number, site->id, .step = run != 1, .writes = writes},
                   block->barrier_time,
                   access->is_shared};
    for (uint32_t lanes = is_plain && !writes ? readers_thin(access) : access->lanes; lanes;) {
        uint32_t lane = __builtin_ctz(lanes);
        uintptr_t address = access_address(access, lane);
        Page *page = is_plain ? page_find(checker, address) : NULL;
        if (page && !page->is_private && size == 1U << page->cell_bits && !(address & (size - 1))) {
            size_t index = address % PAGE_BYTES >> page->cell_bits, cell = index % GROUP_CELLS;
            now.stripe.cells = (lanes >> lane & run) << cell;
            now.stripe.thread = access->first_thread + lane - cell * now.stripe.step;
            if (group_visit(checker, page, index / GROUP_CELLS, &now)) {
                lanes ^= (uint32_t)now.stripe.cells >> cell << lane;
                continue;
            }
        }
        race_visit(block, access, lane);
        lanes &= lanes - 1;
    }
}

// Bounds and alignment. An access must be aligned, and lie within the object that its pointer came from. A
// thread whose access fails either test leaves the kernel without making it.
#include "runtime/devices/check/pages.h"
#include "runtime/devices/check/read_log.h"

#include <inttypes.h>
#include <string.h>

// An object that starts at `address` is preferred to one that ends there.
static const CheckObject *object_search(const Checker *checker, uintptr_t address) {
    const CheckObject *ending = NULL;
    for (const ObjectLink *link = checker->objects; link; link = link->next) {
        if (link->object.start <= address && address < link->object.end) return &link->object;
        if (link->object.end == address) ending = &link->object;
    }
    return ending;
}

// Objects that overlap become one, so that each address has one answer.
const CheckObject *object_add(Checker *checker, CheckObject object) {
    for (ObjectLink *link = checker->objects; link; link = link->next) {
        CheckObject *known = &link->object;
        if (known->start >= object.end || object.start >= known->end) continue;
        if (object.start < known->start) known->start = object.start;
        if (object.end > known->end) known->end = object.end;
        known->is_argument &= object.is_argument;
        known->is_host_memory |= object.is_host_memory;
        if (object.use > known->use) known->use = object.use;
        return known;
    }
    ObjectLink *link = checker_allocate(checker, sizeof *link);
    if (!link) return NULL;
    *link = (ObjectLink){object, checker->objects};
    checker->objects = link;
    return &link->object;
}

const CheckObject *object_find(Checker *checker, uintptr_t address) {
    const CheckObject *object = object_search(checker, address);
    CheckObject found;
    if (object || !checker->launch.locate(checker->launch.context, address, &found)) return object;
    return object_add(checker, found);
}

static SiteState *site_enter(Checker *checker, const ProbeSite *site) {
    if (site->id >= checker->site_capacity) {
        uint32_t capacity = 2 * site->id + 1;
        SiteState *sites = checker_allocate(checker, capacity * sizeof *sites);
        if (!sites) return NULL;
        if (checker->sites) memcpy(sites, checker->sites, checker->site_capacity * sizeof *sites);
        checker->sites = sites;
        checker->site_capacity = capacity;
    }
    checker->sites[site->id].site = site;
    return &checker->sites[site->id];
}

typedef struct Bounds {
    CheckObject object;
    bool is_shared;
    bool is_unknown; // someone else's memory, or a local variable behind a pointer that was stored or passed
} Bounds;

bool address_is_private(Checker *checker, uintptr_t address) {
    const Page *page = page_look_up(checker, address);
    return page && page->is_private;
}

static Bounds bounds_find(CheckBlock *block, SiteState *state, uintptr_t origin, uint64_t size) {
    Checker *checker = block->checker;
    size_t shared_bytes = checker->launch.shared_bytes;
    bool is_shared = origin - block->shared <= shared_bytes;
    bool is_constant = state->site->flags & PROBE_CONSTANT;
    if (size)
        return (Bounds){
            {origin, origin + size, .use = is_constant ? CHECK_CONSTANT : CHECK_WRITABLE}, is_shared, false};
    if (is_shared)
        return (Bounds){{block->shared, block->shared + shared_bytes, .use = CHECK_WRITABLE}, true, false};
    const CheckObject *last = state->object;
    if (state->origin != origin && !(last && last->start <= origin && origin < last->end))
        state->object = address_is_private(checker, origin) ? NULL : object_find(checker, origin);
    state->origin = origin;
    return state->object ? (Bounds){*state->object, false, false}
                         : (Bounds){{0, UINTPTR_MAX, .use = CHECK_WRITABLE}, false, true};
}

static void bounds_report(Checker *checker, Actor actor, const Bounds *bounds, uintptr_t address) {
    const ProbeSite *site = actor.site;
    const char *verb = site->kind == PROBE_READ ? "reads" : "writes", *name = site->text + site->detail;
    int64_t offset = (int64_t)(address - bounds->object.start);
    uint64_t size = bounds->object.end - bounds->object.start;
    Finding *finding = finding_add(checker, VIOLATION_BOUNDS, actor, (Actor){0});
    if (bounds->is_unknown)
        finding_describe(finding, NULL, "%s %u bytes through %s pointer", verb, site->size,
                         address < 4096 ? "a null" : "a wild");
    else if (*name)
        finding_describe(finding, NULL,
                         "%s %u bytes at offset %" PRId64 " of the %" PRIu64 " bytes behind '%.60s'", verb,
                         site->size, offset, size, name);
    else
        finding_describe(finding, NULL, "%s %u bytes at offset %" PRId64 " of %s of %" PRIu64 " bytes", verb,
                         site->size, offset, bounds->is_shared ? "a shared array" : "an object", size);
}

static bool is_within(const Bounds *bounds, uintptr_t address, uint32_t size) {
    uint64_t length = bounds->object.end - bounds->object.start;
    return size <= length && address - bounds->object.start <= length - size;
}

static bool access_is_allowed(Checker *checker, Actor actor, const Bounds *bounds, uintptr_t address) {
    const ProbeSite *site = actor.site;
    if (bounds->is_unknown
            ? !page_is_mapped(checker, address) || !page_is_mapped(checker, address + site->size - 1)
            : !is_within(bounds, address, site->size)) {
        bounds_report(checker, actor, bounds, address);
    } else if (address & (site->alignment - 1)) {
        finding_describe(finding_add(checker, VIOLATION_ALIGNMENT, actor, (Actor){0}), NULL,
                         "%s %u bytes at an address that is %u past a multiple of %u",
                         site->kind == PROBE_READ ? "reads" : "writes", site->size,
                         (unsigned)(address % site->alignment), site->alignment);
    } else if (site->kind != PROBE_READ && bounds->object.use == CHECK_CONSTANT) {
        finding_describe(finding_add(checker, VIOLATION_BOUNDS, actor, (Actor){0}), NULL,
                         "writes to constant data");
    } else {
        return true;
    }
    return false;
}

// Tests all lanes at once, which is nearly always enough. With a stride, the others lie between the first
// and the last.
static bool access_is_plainly_allowed(const Access *access, const Bounds *bounds) {
    const ProbeSite *site = access->site;
    if (bounds->is_unknown || (site->kind != PROBE_READ && bounds->object.use == CHECK_CONSTANT))
        return false;
    uint64_t start = bounds->object.start, farthest = 0, bits = 0;
    if (access->stride == PROBE_SCATTERED) {
        each_lane (lane, access->lanes) {
            if (access->addresses[lane] - start > farthest) farthest = access->addresses[lane] - start;
            bits |= access->addresses[lane];
        }
    } else {
        uint64_t first = access_address(access, __builtin_ctz(access->lanes));
        if (first < start) return false;
        farthest = access_address(access, lanes_last(access->lanes)) - start;
        bits = first | access->stride;
        if (farthest < first - start) return false;
    }
    return is_within(bounds, start + farthest, site->size) && !(bits & (site->alignment - 1));
}

// Speculation can roll back only writes to the launch's tensors, and atomics would expose the blocks' order.
static bool access_can_speculate(Checker *checker, const Access *access, const Bounds *bounds) {
    if (access->is_shared) return true;
    bool is_atomic = access->site->flags & PROBE_ATOMIC;
    if (!is_atomic && (access->site->kind == PROBE_READ ||
                       (bounds->object.is_argument && bounds->object.use == CHECK_WRITABLE)))
        return true;
    each_lane (lane, access->lanes)
        if (!address_is_private(checker, access_address(access, lane))) return false;
    return true;
}

bool access_check(CheckBlock *block, Access *access, uintptr_t origin, uint64_t size) {
    Checker *checker = block->checker;
    const ProbeSite *site = access->site;
    SiteState *state = site_enter(checker, site);
    if (!state) return false;
    Bounds bounds = bounds_find(block, state, origin, size);
    access->is_shared = bounds.is_shared;
    uint32_t lanes = access->lanes;
    if (!access_is_plainly_allowed(access, &bounds))
        each_lane (lane, lanes)
            if (!access_is_allowed(checker, (Actor){site, block->number, access->first_thread + lane},
                                   &bounds, access_address(access, lane)))
                access->lanes &= ~(1U << lane);
    if (!access->lanes || (checker->launch.abort_flag && !access_can_speculate(checker, access, &bounds)))
        return false;
    bool is_recorded =
        bounds.object.use == CHECK_WRITABLE || site->kind != PROBE_READ || site->flags & PROBE_ATOMIC;
    if (bounds.is_shared && site->kind != PROBE_WRITE) uninitialized_find_shared(block, access);
    if (bounds.is_shared && site->kind != PROBE_READ) read_log_close(block, access);
    if (is_recorded) race_visit_gang(block, access);
    return access->lanes == lanes;
}

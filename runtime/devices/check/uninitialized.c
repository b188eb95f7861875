// Uninitialized values. To read one is no error yet: the read gets a shadow, which the kernel carries along
// (image/probe.h). Private and shared memory that such a value is stored in becomes uninitialized again, and
// keeps the shadow. Global memory keeps none, so a store there counts as a use.
#include "runtime/devices/check/pages.h"
#include "runtime/devices/check/read_log.h"

#include <string.h>

static const ProbeSite *shadow_site(uint64_t shadow) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): kernels carry it as an integer
    return (const ProbeSite *)(shadow & ~(uint64_t)SHADOW_FLAGS);
}

void uninitialized_read(CheckBlock *block, const Access *access, uint32_t lane) {
    uintptr_t address = access_address(access, lane);
    const Page *page = page_look_up(block->checker, address);
    uint64_t kept = page && page->shadows ? page->shadows[address % PAGE_BYTES] : 0;
    block->probe_results[lane] =
        kept ? kept : (uintptr_t)access->site | (access->is_shared ? SHADOW_FROM_SHARED : 0);
}

// A struct has padding, and may have members that are never set, so a read needs only some byte written.
static bool any_is_written(uint64_t *written, size_t offset, size_t end) {
    for (; offset < end; offset++)
        if (bytes_visit(written, offset, offset + 1, false)) return true;
    return false;
}

void uninitialized_find_shared(CheckBlock *block, const Access *access) {
    uint64_t *written = block->read_log.written;
    uint32_t size = access->site->size;
    if (access->stride != PROBE_SCATTERED &&
        bytes_visit(written, access_address(access, __builtin_ctz(access->lanes)) - block->shared,
                    access_address(access, lanes_last(access->lanes)) - block->shared + size, false))
        return;
    each_lane (lane, access->lanes) {
        size_t offset = access_address(access, lane) - block->shared;
        if (!any_is_written(written, offset, offset + size)) uninitialized_read(block, access, lane);
    }
}

void uninitialized_use(Checker *checker, Actor actor, uint64_t shadow) {
    static const char *const whats[] = {
        [0] = "reads a local variable that it never wrote",
        [SHADOW_FROM_SHARED] = "reads shared memory that its block has not written",
        [SHADOW_FORWARDED] = "gets what was read here from an unwritten local variable",
        [SHADOW_FORWARDED | SHADOW_FROM_SHARED] = "gets what was read here from unwritten shared memory"};
    Finding *finding = finding_add(checker, VIOLATION_UNINITIALIZED,
                                   (Actor){shadow_site(shadow), actor.block, actor.thread}, (Actor){0});
    finding_describe(finding, NULL, "%s", whats[shadow & SHADOW_FLAGS]);
    if (finding) finding->use = actor.site;
}

static void shadows_keep(Checker *checker, uintptr_t address, size_t size, uint64_t shadow) {
    for (uintptr_t end = address + size; address < end; address++) {
        Page *page = page_find(checker, address);
        if (page && !page->shadows) page->shadows = checker_allocate(checker, PAGE_BYTES * sizeof(uint64_t));
        if (!page || !page->shadows) return;
        page->shadows[address % PAGE_BYTES] = shadow;
    }
}

void uninitialized_forget(Checker *checker, uintptr_t address, size_t size) {
    for (uintptr_t end = address + size, stop; address < end; address = stop) {
        stop = (address | (PAGE_BYTES - 1)) < end ? (address | (PAGE_BYTES - 1)) + 1 : end;
        const Page *page = page_find(checker, address);
        if (page && page->shadows)
            memset(&page->shadows[address % PAGE_BYTES], 0, (stop - address) * sizeof(uint64_t));
    }
}

void uninitialized_store(CheckBlock *block, Actor actor, uintptr_t address, uint64_t shadow,
                         bool has_written_members) {
    Checker *checker = block->checker;
    size_t offset = address - block->shared, size = actor.site->size;
    if (offset < checker->launch.shared_bytes) {
        for (size_t end = offset + size; offset < end; offset++)
            block->read_log.written[offset / WORD_BITS] &= ~(1ULL << offset % WORD_BITS);
        block->has_shadows = true;
        shadows_keep(checker, address, size, shadow | SHADOW_FORWARDED);
    } else if (address_is_private(checker, address)) {
        private_register(checker, actor.site, address);
        shadows_keep(checker, address, size, shadow);
    } else if (!has_written_members || !(shadow_site(shadow)->flags & PROBE_MEMBER)) {
        uninitialized_use(checker, actor, shadow);
    }
}

// Speculative parallel checking. Each core has a checker of its own, and the writable tensors are copied
// first. Blocks that use no global atomics and touch nothing that another writes do the same in any order, so
// a run that finds nothing is committed. Any other is rolled back, and the launch runs again serially, in the
// fixed order that makes its report reproducible.
#include "runtime/devices/check/pages.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// A launch with fewer threads, or more to copy for each, is quicker on one core.
enum { LEAST_THREADS = 2048, MOST_BYTES_PER_THREAD = 4096 };

typedef struct Backup {
    uintptr_t start, end;
    char *bytes;
} Backup;

typedef struct Core {
    CheckBlock *block; // with its checker; NULL until it is first needed
    bool is_busy;
} Core;

struct Speculation {
    CheckLaunch launch;
    Checker *root; // runs nothing, and owns the memory of all this
    uint32_t is_aborted;
    Backup *backups;
    size_t backup_count;
    pthread_mutex_t lock;
    Core *cores;
    size_t core_count;
};

static bool speculation_pays(const CheckLaunch *launch) {
    double threads = 1, bytes = 0;
    for (int axis = 0; axis < 3; axis++) threads *= (double)launch->grid[axis] * launch->block[axis];
    for (size_t i = 0; i < launch->argument_count; i++) {
        const CheckObject *object = &launch->arguments[i].object;
        if (object->use == CHECK_WRITABLE) bytes += (double)(object->end - object->start);
    }
    return threads >= LEAST_THREADS && bytes <= threads * MOST_BYTES_PER_THREAD;
}

static void *memory_at(uintptr_t address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr): kernels report addresses as integers
}

// So far the root knows only the arguments' objects.
static void backups_make(Speculation *speculation) {
    Checker *root = speculation->root;
    speculation->backups = checker_allocate(root, speculation->launch.argument_count * sizeof(Backup));
    for (const ObjectLink *link = root->objects; link && !root->is_exhausted; link = link->next) {
        const CheckObject *object = &link->object;
        char *bytes =
            object->use == CHECK_WRITABLE ? checker_allocate(root, object->end - object->start) : NULL;
        if (!bytes) continue;
        memcpy(bytes, memory_at(object->start), object->end - object->start);
        speculation->backups[speculation->backup_count++] = (Backup){object->start, object->end, bytes};
    }
}

Speculation *speculation_start(const CheckLaunch *launch, size_t count) {
    Checker *root = count > 1 && speculation_pays(launch) ? checker_new(launch) : NULL;
    if (!root) return NULL;
    Speculation *speculation = checker_allocate(root, sizeof *speculation);
    if (speculation) {
        *speculation =
            (Speculation){*launch, root, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .cores = checker_allocate(root, count * sizeof(Core)), .core_count = count};
        speculation->launch.claim = speculation->launch.abort_flag = &speculation->is_aborted;
        speculation->launch.memory_budget /= count;
        backups_make(speculation);
    }
    if (!root->is_exhausted) return speculation;
    checker_free(root);
    return NULL;
}

CheckBlock *speculation_borrow(Speculation *speculation) {
    pthread_mutex_lock(&speculation->lock);
    Core *core = speculation->cores;
    while (core->is_busy) core++;
    assert(core < speculation->cores + speculation->core_count);
    Checker *checker = core->block ? NULL : checker_new(&speculation->launch);
    if (checker && !(core->block = checker_add_block(checker))) checker_free(checker);
    CheckBlock *block = core->block;
    core->is_busy = block;
    pthread_mutex_unlock(&speculation->lock);
    return block;
}

// Another checker may get the same runner next, so its shared memory must not count as a conflict.
void speculation_return(Speculation *speculation, const CheckBlock *block) {
    for (size_t offset = 0; offset < speculation->launch.shared_bytes; offset += PAGE_BYTES) {
        Page *page = page_look_up(block->checker, block->shared + offset);
        if (page) page->is_shared = true;
    }
    pthread_mutex_lock(&speculation->lock);
    Core *core = speculation->cores;
    while (core->block != block) core++;
    core->is_busy = false;
    pthread_mutex_unlock(&speculation->lock);
}

static uint32_t cells_read(const Page *page, size_t group) {
    return page_cells(page, PLANE_FIRST, group) | page_cells(page, PLANE_LATEST, group);
}

static bool pages_conflict(Checker *root, Page *a, Page *b) {
    if (a->cell_bits < b->cell_bits) return pages_conflict(root, b, a);
    if (!a->planes[PLANE_WRITE] && !b->planes[PLANE_WRITE]) return false;
    if (a->cell_bits > b->cell_bits && !page_refine(root, a, b->cell_bits)) return true;
    for (size_t group = 0; group < page_groups(a); group++) {
        uint32_t by_a = page_cells(a, PLANE_WRITE, group), by_b = page_cells(b, PLANE_WRITE, group);
        if ((by_a && by_a & (by_b | cells_read(b, group))) || (by_b && by_b & cells_read(a, group)))
            return true;
    }
    return false;
}

// Moves every page to the root, where `next` links those of one address.
static bool cores_conflict(const Speculation *speculation) {
    Checker *root = speculation->root;
    for (size_t i = 0; i < speculation->core_count && speculation->cores[i].block; i++)
        for (Page *page = speculation->cores[i].block->checker->last_page, *next; page; page = next) {
            next = page->next;
            if (page->is_private || page->is_shared) continue;
            void **others = radix_find(root, &root->pages, page->number, true);
            if (!others) return true;
            for (Page *other = *others; other; other = other->next)
                if (pages_conflict(root, page, other)) return true;
            page->next = *others;
            *others = page;
        }
    return false;
}

// Only what was written is put back: another stream may be at work on the rest.
static void backup_restore(const Backup *backup, Checker *checker) {
    for (uintptr_t start = backup->start & -(uintptr_t)PAGE_BYTES; start < backup->end; start += PAGE_BYTES) {
        const Page *page = page_look_up(checker, start);
        for (size_t group = 0; page && group < page_groups(page); group++)
            each_lane (cell, page_cells(page, PLANE_WRITE, group)) {
                uintptr_t address = start + ((group * GROUP_CELLS + cell) << page->cell_bits);
                if (address >= backup->start && address < backup->end)
                    memcpy(memory_at(address), backup->bytes + (address - backup->start),
                           (size_t)1 << page->cell_bits);
            }
    }
}

bool speculation_finish(Speculation *speculation, bool ran) {
    bool commits = ran && !speculation->is_aborted && !cores_conflict(speculation);
    for (size_t i = 0; i < speculation->core_count && speculation->cores[i].block; i++) {
        Checker *checker = speculation->cores[i].block->checker;
        for (size_t k = 0; !commits && k < speculation->backup_count; k++)
            backup_restore(&speculation->backups[k], checker);
        checker_free(checker);
    }
    checker_free(speculation->root);
    return commits;
}

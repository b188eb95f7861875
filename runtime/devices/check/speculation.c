// Each core has a checker of its own, and the writable tensors are copied first. Blocks that use no global
// atomics and touch nothing that another writes do the same in any order, so a trial that finds nothing
// stands for the launch. Any other is undone, and the launch runs again in the order that gives the report.
#include "runtime/devices/check/pages.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// A launch with fewer threads, or more to copy for each, is quicker on one core.
enum { LEAST_THREADS = 2048, MOST_BYTES_PER_THREAD = 4096 };

typedef struct Backup {
    uintptr_t start, end;
    char *bytes;
} Backup;

typedef struct Member {
    CheckBlock *block; // with its checker; NULL until it is first needed
    bool is_busy;
} Member;

struct CheckTrial {
    CheckLaunch launch;
    Checker *keeper; // runs nothing, and owns the memory of all this
    uint32_t is_spoiled;
    Backup *backups;
    size_t backup_count;
    pthread_mutex_t lock;
    Member *members;
    size_t member_count;
};

static bool trial_pays(const CheckLaunch *launch) {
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

// So far the keeper knows only the arguments' objects.
static void backups_make(CheckTrial *trial) {
    Checker *keeper = trial->keeper;
    trial->backups = checker_allocate(keeper, trial->launch.argument_count * sizeof(Backup));
    for (const ObjectLink *link = keeper->objects; link && !keeper->is_exhausted; link = link->next) {
        const CheckObject *object = &link->object;
        char *bytes =
            object->use == CHECK_WRITABLE ? checker_allocate(keeper, object->end - object->start) : NULL;
        if (!bytes) continue;
        memcpy(bytes, memory_at(object->start), object->end - object->start);
        trial->backups[trial->backup_count++] = (Backup){object->start, object->end, bytes};
    }
}

CheckTrial *trial_start(const CheckLaunch *launch, size_t cores) {
    Checker *keeper = cores > 1 && trial_pays(launch) ? checker_new(launch) : NULL;
    if (!keeper) return NULL;
    CheckTrial *trial = checker_allocate(keeper, sizeof *trial);
    if (trial) {
        *trial =
            (CheckTrial){*launch, keeper, .lock = PTHREAD_MUTEX_INITIALIZER,
                         .members = checker_allocate(keeper, cores * sizeof(Member)), .member_count = cores};
        trial->launch.claim = trial->launch.spoiled = &trial->is_spoiled;
        trial->launch.memory_budget /= cores;
        backups_make(trial);
    }
    if (!keeper->is_exhausted) return trial;
    checker_free(keeper);
    return NULL;
}

CheckBlock *trial_borrow(CheckTrial *trial) {
    pthread_mutex_lock(&trial->lock);
    Member *member = trial->members;
    while (member->is_busy) member++;
    Checker *checker = member->block ? NULL : checker_new(&trial->launch);
    if (checker && !(member->block = checker_add_block(checker))) checker_free(checker);
    CheckBlock *block = member->block;
    member->is_busy = block;
    pthread_mutex_unlock(&trial->lock);
    return block;
}

// Another member may get the same core next, and so the same shared memory.
void trial_return(CheckTrial *trial, const CheckBlock *block) {
    for (size_t offset = 0; offset < trial->launch.shared_bytes; offset += PAGE_BYTES) {
        Page *page = page_look_up(block->checker, block->shared + offset);
        if (page) page->is_shared = true;
    }
    pthread_mutex_lock(&trial->lock);
    Member *member = trial->members;
    while (member->block != block) member++;
    member->is_busy = false;
    pthread_mutex_unlock(&trial->lock);
}

static uint32_t cells_read(const Page *page, size_t group) {
    return page_cells(page, PLANE_FIRST, group) | page_cells(page, PLANE_LATEST, group);
}

static bool pages_clash(Checker *keeper, Page *a, Page *b) {
    if (a->cell_bits < b->cell_bits) return pages_clash(keeper, b, a);
    if (!a->planes[PLANE_WRITE] && !b->planes[PLANE_WRITE]) return false;
    if (a->cell_bits > b->cell_bits && !page_refine(keeper, a, b->cell_bits)) return true;
    for (size_t group = 0; group < page_groups(a); group++) {
        uint32_t by_a = page_cells(a, PLANE_WRITE, group), by_b = page_cells(b, PLANE_WRITE, group);
        if ((by_a && by_a & (by_b | cells_read(b, group))) || (by_b && by_b & cells_read(a, group)))
            return true;
    }
    return false;
}

// Moves every page to the keeper, where `next` links those of one address.
static bool members_clash(const CheckTrial *trial) {
    Checker *keeper = trial->keeper;
    for (size_t i = 0; i < trial->member_count && trial->members[i].block; i++)
        for (Page *page = trial->members[i].block->checker->last_page, *next; page; page = next) {
            next = page->next;
            if (page->is_private || page->is_shared) continue;
            void **others = radix_find(keeper, &keeper->pages, page->number, true);
            if (!others) return true;
            for (Page *other = *others; other; other = other->next)
                if (pages_clash(keeper, page, other)) return true;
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

bool trial_finish(CheckTrial *trial, bool ran) {
    bool stands = ran && !trial->is_spoiled && !members_clash(trial);
    for (size_t i = 0; i < trial->member_count && trial->members[i].block; i++) {
        Checker *checker = trial->members[i].block->checker;
        for (size_t k = 0; !stands && k < trial->backup_count; k++)
            backup_restore(&trial->backups[k], checker);
        checker_free(checker);
    }
    checker_free(trial->keeper);
    return stands;
}

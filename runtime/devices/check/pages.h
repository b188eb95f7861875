// Shadow memory, for race detection. A page is divided into cells as wide as its accesses allow, and gets its
// records when they are first needed. A cell keeps its last write, and two of the reads and atomics since:
// enough that a race with any of many threads is nearly always a race with one of those.
#pragma once

#include "runtime/devices/check/stripes.h"

enum { PAGE_BITS = 12, PAGE_BYTES = 1 << PAGE_BITS };

// A plane holds one of those three records for every cell.
typedef enum Plane { PLANE_WRITE, PLANE_FIRST, PLANE_LATEST, PLANE_COUNT } Plane;

struct Page {
    uintptr_t number;
    Group *planes[PLANE_COUNT];
    uint64_t *shadows; // by byte, if it has any: of the unwritten value that was put there
    unsigned cell_bits;
    bool is_private, is_shared, is_mapped;
    Page *next; // of the checker's
};

// These return NULL, or false, if memory ran out.
Page *page_enter(Checker *checker, uintptr_t number);
bool page_add_plane(Checker *checker, Page *page, Plane plane);
bool page_refine(Checker *checker, Page *page, unsigned cell_bits);

// NULL if the checker has none for this address.
Page *page_look_up(Checker *checker, uintptr_t address);
// Whether the process may touch `address` at all.
bool page_is_mapped(Checker *checker, uintptr_t address);

static inline Page *page_find(Checker *checker, uintptr_t address) {
    uintptr_t number = address >> PAGE_BITS;
    Page **recent = &checker->recent_pages[number % CHECK_RECENT_PAGES];
    return *recent && (*recent)->number == number ? *recent : (*recent = page_enter(checker, number));
}

static inline size_t page_groups(const Page *page) { return (PAGE_BYTES / GROUP_CELLS) >> page->cell_bits; }

static inline void page_put(Checker *checker, Page *page, Plane plane, size_t group, Stripe stripe) {
    if (page->planes[plane] || page_add_plane(checker, page, plane))
        group_put(checker, &page->planes[plane][group], stripe);
}

// The cells of a group that have records in a plane.
static inline uint32_t page_cells(const Page *page, Plane plane, size_t group) {
    return page->planes[plane] ? group_cells(&page->planes[plane][group]) : 0;
}

// The cells of one group that hold the start of a range of bytes.
typedef struct Cells {
    Page *page; // NULL if memory ran out
    size_t group;
    uint32_t mask;
} Cells;

// Moves `*address` past them.
Cells cells_next(Checker *checker, uintptr_t *address, uintptr_t end);

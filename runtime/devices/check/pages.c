#include "runtime/devices/check/pages.h"

#include <string.h>
#include <sys/mman.h>

enum { WIDEST_CELL = 16 };

Page *page_enter(Checker *checker, uintptr_t number) {
    void **entry = radix_find(checker, &checker->pages, number, true);
    if (!entry || *entry) return entry ? *entry : NULL;
    Page *page = *entry = checker_allocate(checker, sizeof *page);
    if (!page) return NULL;
    *page = (Page){.number = number, .cell_bits = __builtin_ctz(WIDEST_CELL), .next = checker->last_page};
    return checker->last_page = page;
}

Page *page_look_up(Checker *checker, uintptr_t address) {
    void **entry = radix_find(checker, &checker->pages, address >> PAGE_BITS, false);
    return entry ? *entry : NULL;
}

bool page_is_mapped(Checker *checker, uintptr_t address) {
    if (address >> (PAGE_BITS + RADIX_LEVELS * RADIX_BITS)) return false;
    Page *page = page_find(checker, address);
    unsigned char is_resident;
    if (page && !page->is_mapped) // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel's own pointer
        page->is_mapped = mincore((void *)(address & -(uintptr_t)PAGE_BYTES), 1, &is_resident) == 0;
    return page && page->is_mapped;
}

bool page_add_plane(Checker *checker, Page *page, Plane plane) {
    return (page->planes[plane] = checker_allocate(checker, page_groups(page) * sizeof(Group)));
}

// A cell divides into no more parts than a group has.
bool page_refine(Checker *checker, Page *page, unsigned cell_bits) {
    Page fine = *page;
    fine.cell_bits = cell_bits;
    memset((void *)fine.planes, 0, sizeof fine.planes);
    size_t parts = (size_t)1 << (page->cell_bits - cell_bits);
    for (Plane plane = 0; plane < PLANE_COUNT; plane++)
        for (size_t cell = 0; page->planes[plane] && cell < page_groups(page) * GROUP_CELLS; cell++) {
            Stripe record = group_get(&page->planes[plane][cell / GROUP_CELLS], cell % GROUP_CELLS);
            if (!record.cells) continue;
            record.cells = ((1U << parts) - 1) << cell * parts % GROUP_CELLS;
            page_put(checker, &fine, plane, cell * parts / GROUP_CELLS, record);
        }
    if (checker->is_exhausted) return false;
    *page = fine;
    return true;
}

Cells cells_next(Checker *checker, uintptr_t *address, uintptr_t end) {
    Page *page = page_find(checker, *address);
    size_t from = *address % PAGE_BYTES,
           to = end - *address < PAGE_BYTES - from ? from + (end - *address) : PAGE_BYTES;
    unsigned cell_bits = __builtin_ctzl(from | to);
    if (!page || (cell_bits < page->cell_bits && !page_refine(checker, page, cell_bits))) {
        *address = end;
        return (Cells){0};
    }
    size_t first = from >> page->cell_bits, count = (to - from) >> page->cell_bits;
    if (count > GROUP_CELLS - first % GROUP_CELLS) count = GROUP_CELLS - first % GROUP_CELLS;
    *address += count << page->cell_bits;
    return (Cells){page, first / GROUP_CELLS, ((1U << count) - 1) << first % GROUP_CELLS};
}

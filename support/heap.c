// glibc would grow a thread's heap by a system call for each page, and give large blocks back to be faulted
// in again. The process may be a user's, so nothing here calls mallopt.
#include "support/heap.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE // before glibc 2.35
#define MADV_POPULATE_WRITE 23
#endif

enum { PAGE = 4096, ROOM = 30 << 20, USUAL_NEED = 12 << 20, STEP = 256 << 10 };

// No advice here changes any contents, so the room may be in use again.
static bool room_advise(uintptr_t room, size_t offset, size_t size, int advice) {
    return room && madvise((void *)(room + offset), size, advice) == 0; // NOLINT(performance-no-int-to-ptr)
}

uintptr_t heap_prepare(void) {
    // Having once freed a block of up to 32 MiB, glibc takes smaller ones from the heap, and keeps twice as
    // much of that (mallopt(3), on the dynamic threshold).
    void *volatile block = malloc(ROOM + 2 * PAGE);
    free(block);
    block = malloc(ROOM + PAGE);
    uintptr_t room = ((uintptr_t)block + PAGE - 1) / PAGE * PAGE;
    free(block);
    return room_advise(room, 0, ROOM, MADV_NORMAL) ? room : 0; // with other settings it has been unmapped
}

void heap_prefer_huge_pages(uintptr_t room) { room_advise(room, 0, ROOM, MADV_HUGEPAGE); }

// In steps, since it holds up other threads' mmap.
void heap_populate(uintptr_t room) {
    for (size_t done = 0; done < USUAL_NEED && room_advise(room, done, STEP, MADV_POPULATE_WRITE);)
        done += STEP;
}

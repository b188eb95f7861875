#include "runtime/devices/cpu/region.h"
#include "support/system.h"

#include <sys/mman.h>

// Linux would grant more than it has, and kill the process that used it.
static size_t block_budget(const Dispatch *dispatch) {
    uint64_t blocks = dispatch_block_count(dispatch), cores = (uint64_t)system_cores();
    return system_memory() / 2 / (dispatch->cooperative || blocks < cores ? blocks : cores);
}

bool region_reserve(Region *region, size_t size, size_t used, const Dispatch *dispatch) {
    if (size <= region->size) return true;
    if (used > block_budget(dispatch)) return false;
    region_free(region);
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (start == MAP_FAILED) return false;
    madvise(start, size, MADV_NOHUGEPAGE);
    *region = (Region){start, size};
    return true;
}

void region_free(Region *region) {
    if (region->start) munmap(region->start, region->size);
    *region = (Region){0};
}

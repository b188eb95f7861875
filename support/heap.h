// Readies the C library's heap for NVIDIA's tools, which allocate and free tens of megabytes.
#pragma once

#include <stdint.h>

// Grows the calling thread's heap, in addresses only. Returns where that room begins, or zero.
uintptr_t heap_prepare(void);

// For a thread with many compiles to come. A virtual machine may have returned its free huge pages to its
// host, and a single small compile then takes half as long again.
void heap_prefer_huge_pages(uintptr_t room);

// Faults in as much as a small kernel's compile takes. Any thread may, while the room is in use.
void heap_populate(uintptr_t room);

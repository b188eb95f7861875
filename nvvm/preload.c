#include "nvvm/preload.h"

#include "nvvm/libraries.h"
#include "support/exit_guard.h"
#include "support/heap.h"
#include "support/parallel.h"
#include "support/system.h"

static void preload_work(void *context) {
    NvvmPreload *preload = context;
    NvvmJob *job = &preload->job;
    if (!libraries_require_nvvm(job) || !job->assembles || preload->is_needless) return;
    if (libraries_require_linker(job) && !preload->is_needless) heap_populate(preload->room);
}

static void *preload_run(void *context) {
    NvvmPreload *preload = context;
    if (!exit_guard_enter()) return NULL;
    Arena arena = {0};
    preload->job.arena = &arena;
    (void)arena_try(preload_work, preload);
    preload->job.arena = NULL;
    arena_free(&arena);
    exit_guard_leave();
    return NULL;
}

void nvvm_preload_start(NvvmPreload *preload, const char *library_folder, bool assembles) {
    *preload =
        (NvvmPreload){{.library_folder = library_folder, .assembles = assembles}, .room = heap_prepare()};
    preload->has_started = !libraries_are_open(assembles) && parallel_width() > 1 &&
                           system_start_thread(&preload->thread, preload_run, preload);
}

void nvvm_preload_end(NvvmPreload *preload) {
    preload->is_needless = true;
    if (preload->has_started) pthread_join(preload->thread, NULL);
}

// Loads NCCL.
#include "runtime/comm/nccl.h"

#include "runtime/core/exit_guard.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static struct {
    Nccl functions;
    char error[512];
} loaded;

static void nccl_load(void) {
    void *library = dlopen("libnccl.so.2", RTLD_LAZY | RTLD_LOCAL);
#define FIND(name) (loaded.functions.name = dlsym(library, "nccl" #name))
    if (!(library && FIND(GetErrorString) && FIND(GetLastError) && FIND(GetUniqueId) &&
          FIND(CommInitRankConfig) && FIND(CommGetAsyncError) && FIND(CommFinalize) && FIND(CommAbort) &&
          FIND(CommDestroy) && FIND(GroupStart) && FIND(GroupEnd) && FIND(AllReduce) && FIND(Broadcast) &&
          FIND(AllGather) && FIND(Send) && FIND(Recv)))
        (void)snprintf(loaded.error, sizeof loaded.error, "NCCL 2.14 or later cannot be loaded: %s",
                       dlerror());
#undef FIND
}

kcc_status nccl_open(const Nccl **nccl) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    EXIT_GUARD_HOLD();
    pthread_once(&once, nccl_load);
    *nccl = &loaded.functions;
    return *loaded.error ? fail(KCC_ERROR_UNAVAILABLE, "%s", loaded.error) : KCC_OK;
}

kcc_status nccl_check(const Nccl *nccl, int result) {
    if (result == 0) return KCC_OK;
    const char *detail = nccl->GetLastError(NULL);
    return fail(KCC_ERROR_DEVICE, "NCCL failed: %s%s%s", nccl->GetErrorString(result), *detail ? ": " : "",
                detail);
}

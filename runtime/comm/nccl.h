// The part of NCCL that kcc calls, loaded on first use. It is declared here so that kcc builds without NCCL.
#pragma once

#include <kcc.h>

enum { NCCL_I8, NCCL_U8, NCCL_I32, NCCL_U32, NCCL_I64, NCCL_U64, NCCL_F16, NCCL_F32, NCCL_F64, NCCL_BF16 };

enum { NCCL_IN_PROGRESS = 7 };

// As NCCL 2.14 has it. Later versions tell by the size and the version, and supply the rest.
typedef struct NcclConfig {
    size_t size;
    unsigned magic, version;
    int is_blocking;
} NcclConfig;

#define NCCL_NONBLOCKING ((NcclConfig){sizeof(NcclConfig), 0xcafebeef, 21400, false})

// Each `int` result is zero for success. kcc_reduction and kcc_comm_id are laid out as NCCL's own.
typedef struct Nccl {
    const char *(*GetErrorString)(int result);
    const char *(*GetLastError)(void *comm);
    int (*GetUniqueId)(kcc_comm_id *id);
    int (*CommInitRankConfig)(void **comm, int ranks, kcc_comm_id id, int rank, NcclConfig *config);
    int (*CommGetAsyncError)(void *comm, int *state);
    int (*CommFinalize)(void *comm);
    int (*CommAbort)(void *comm);
    int (*CommDestroy)(void *comm);
    int (*GroupStart)(void);
    int (*GroupEnd)(void);
    int (*AllReduce)(const void *from, void *to, size_t count, int type, int reduction, void *comm,
                     void *stream);
    int (*Broadcast)(const void *from, void *to, size_t count, int type, int root, void *comm, void *stream);
    int (*AllGather)(const void *from, void *to, size_t count, int type, void *comm, void *stream);
    int (*Send)(const void *from, size_t count, int type, int peer, void *comm, void *stream);
    int (*Recv)(void *to, size_t count, int type, int peer, void *comm, void *stream);
} Nccl;

static inline bool nccl_has_failed(int result) { return result && result != NCCL_IN_PROGRESS; }

kcc_status nccl_open(const Nccl **nccl);
kcc_status nccl_check(const Nccl *nccl, int result);

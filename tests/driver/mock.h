// A CUDA driver of any age, with one sm_52 GPU that runs nothing and has no memory pools.
#pragma once

typedef struct Mock {
    int version;     // set before kcc's first call: 12020 for CUDA 12.2
    int allocations; // of device memory, not yet freed
    int modules;     // ever loaded
} Mock;

extern Mock mock;

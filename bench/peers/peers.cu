// CUB, cuBLAS and a device copy, each called in its usual way, with 32-bit counts.
#include "peers.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cublas_v2.h>

#define CUB_PEER(name, function, ...)                                                                        \
    extern "C" int name(const PeerCall *call) {                                                              \
        size_t size = call->scratch_size;                                                                    \
        return cub::function(call->scratch, size, __VA_ARGS__, call->count);                                 \
    }

struct BelowHalf {
    __device__ bool operator()(float x) const { return x < 0.5F; }
};

CUB_PEER(peer_sum, DeviceReduce::Sum, (const float *)call->in, (float *)call->out)
CUB_PEER(peer_scan, DeviceScan::InclusiveSum, (const float *)call->in, (float *)call->out)
CUB_PEER(peer_histogram_bytes, DeviceHistogram::HistogramEven, (const unsigned char *)call->in,
         (int *)call->out, PEER_BINS + 1, 0, (int)PEER_BINS)
CUB_PEER(peer_histogram, DeviceHistogram::HistogramEven, (const float *)call->in, (int *)call->out,
         PEER_BINS + 1, 0.0F, 1.0F)
CUB_PEER(peer_sort, DeviceRadixSort::SortKeys, (const unsigned *)call->in, (unsigned *)call->out)
CUB_PEER(peer_sort_floats, DeviceRadixSort::SortKeys, (const float *)call->in, (float *)call->out)
CUB_PEER(peer_sort_pairs, DeviceRadixSort::SortPairs, (const unsigned *)call->in,
         (unsigned *)call->second_out, (const unsigned *)call->second_in, (unsigned *)call->out)

extern "C" int peer_select(const PeerCall *call) {
    size_t size = call->scratch_size;
    return cub::DeviceSelect::If(call->scratch, size, (const float *)call->in, (float *)call->out,
                                 (long *)call->second_out, call->count, BelowHalf());
}

extern "C" int peer_transpose(const PeerCall *call) {
    return cudaMemcpyAsync(call->out, call->in, sizeof(float) * call->count * call->columns,
                           cudaMemcpyDeviceToDevice);
}

// cuBLAS takes columns first, so it is given the transposed product. Floats do not go through TF32.
static int multiply(const PeerCall *call, cudaDataType type) {
    static cublasHandle_t handle;
    const float one = 1, zero = 0;
    if (!handle && cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return 1;
    return cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, call->columns, call->count, call->depth, &one,
                        call->second_in, type, call->columns, call->in, type, call->depth, &zero, call->out,
                        type, call->columns, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

extern "C" int peer_matmul(const PeerCall *call) { return multiply(call, CUDA_R_32F); }
extern "C" int peer_matmul_bfloat16(const PeerCall *call) { return multiply(call, CUDA_R_16BF); }

#include <cooperative_groups/memcpy_async.h>
#include <cuda/atomic>

namespace cg = cooperative_groups;

// run: counts --grid 2 --block 64 totals=[0,0,1000] sum=[0]
// expect: totals = [128, 127, 872]
// expect: sum = [64]
__global__ void counts(int *totals, float *sum) {
    cuda::atomic_ref<int, cuda::thread_scope_device> count(totals[0]), most(totals[1]), left(totals[2]);
    most.fetch_max(count++, cuda::memory_order_relaxed);
    for (int seen = left.load(cuda::std::memory_order_acquire); !left.compare_exchange_weak(seen, seen - 1);) {}
    cuda::atomic_ref<float, cuda::thread_scope_device>{*sum} += 0.5f;
}

__device__ cuda::atomic<int, cuda::thread_scope_device> arrived;

// run: last_block_sums --grid 4 --block 1 parts=[0,0,0,0]
// expect: 10
// expect: parts = [1, 2, 3, 4]
__global__ void last_block_sums(int *parts) {
    parts[blockIdx.x] = blockIdx.x + 1;
    if (arrived.fetch_add(1, cuda::memory_order_acq_rel) == 3) printf("%d\n", (arrived = 0) + parts[0] + parts[1] + parts[2] + parts[3]);
}

// run: reverses --grid 1 --block 3 values=[1,2,3]
// expect: values = [3, 2, 1]
__global__ void reverses(int *values) {
    __shared__ int copy[3];
    cg::memcpy_async(cg::this_thread_block(), copy, values, sizeof copy);
    cg::wait(cg::this_thread_block());
    values[threadIdx.x] = copy[2 - threadIdx.x];
}

// run: leads --grid 2 --block 8
// expect: 40 15 16 8
// expect: 7
__global__ void leads() {
    __shared__ cuda::atomic<int, cuda::thread_scope_block> flag;
    cg::thread_block block = cg::this_thread_block();
    auto tile = cg::tiled_partition<8>(block);
    cg::invoke_one(block, [](auto &zeroed) { zeroed = 0; }, flag);
    block.barrier_wait(block.barrier_arrive());
    int shared = cg::invoke_one_broadcast(tile, [](int scale) { return scale * (blockIdx.x + 1) + threadIdx.x; }, 20);
    cg::grid_group grid = cg::this_grid();
    if (grid.thread_index().x != 15) return;
    printf("%d %u %u %u\n", shared, grid.thread_index().x, grid.dim_threads().x, decltype(tile)::num_threads());
    flag = 7;
    flag.notify_all();
    flag.wait(0);
    printf("%d\n", flag.load());
}

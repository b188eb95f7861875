#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuComplex.h>
#include <cuda_pipeline.h>
#include <math_constants.h>

namespace cg = cooperative_groups;

// A tile of 8 lanes in the second warp.
// run: tiles --threads 64 --block 64
__global__ void tiles() {
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    int rank = block.thread_rank(), next = tile.shfl_down(rank, 1), first = tile.shfl(rank, 0);
    int sum = cg::reduce(tile, rank, cg::plus<int>()), most = cg::reduce(tile, rank, cg::greater<int>{});
    unsigned odd = tile.ballot(rank % 2);
    int any = tile.any(rank == 40), all = tile.all(rank > 40);
    tile.sync();
    if (rank != 47) return;
    printf("%u %u %u %u\n", tile.thread_rank(), tile.size(), tile.meta_group_rank(), tile.meta_group_size()); // expect: 7 8 5 8
    printf("%d %d %d %d %x %d %d\n", next, first, sum, most, odd, any, all); // expect: 47 40 348 47 aa 1 0
}

// run: numbers --threads 1 --block 1 x=3 word=2147418369
__global__ void numbers(float x, unsigned word) {
    cuComplex a = make_cuComplex(x, 4), product = cuCmulf(a, cuConjf(make_cuFloatComplex(1, 1)));
    cuDoubleComplex ratio = cuCdiv(cuComplexFloatToDouble(product), make_cuDoubleComplex(1, -1));
    printf("%g %g %g %g %g\n", cuCabsf(a), cuCrealf(product), cuCimagf(product), ratio.x, ratio.y); // expect: 5 7 1 3 4
    printf("%x %x %x\n", __vadd4(word, word), __vaddss4(word, word), __vaddus4(word, word)); // expect: fefe0202 7ffe0202 feff0202
    printf("%x %x %x %u\n", __vcmplts4(word, 0), __vmaxu2(word, 0x200), __vavgs4(word, 0), __vsadu4(word, 0)); // expect: ff0000 7fff0200 40ff0101 384
    printf("%d %u %u %d\n", __dp2a_hi(0xFFFE0003, word, 0u) == 3 * 255 + 65534 * 127, __fns(word, 1, 2), __fns(word, 15, -2), __fns(1, 1, 1)); // expect: 1 16 0 -1
    printf("%g %x\n", normf(2, &a.x), __hlt2_mask(half2(1, x), half2(x, 1))); // expect: 5 ffff
    printf("%d %d\n", __half2short_rn(x * -20000), __bfloat162ushort_rz(x * 30000)); // expect: -32768 65535
    float copy[2];
    __pipeline_memcpy_async(copy, &a, 8, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    printf("%g %g %g\n", copy[0], copy[1], CUDART_PI_F); // expect: 3 0 3.14159
}

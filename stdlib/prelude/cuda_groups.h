// Cooperative groups. Clusters, and tiles of more than a warp, are left out.
namespace cooperative_groups {

struct thread_block {
    struct arrival_token {};
    static __device__ void sync() { sync_threads(); }
    static __device__ arrival_token barrier_arrive() { return {}; }
    static __device__ void barrier_wait(arrival_token &&) { sync(); }
    static __device__ unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static __device__ unsigned num_threads() { return size(); }
    static __device__ unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    static __device__ dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
    static __device__ dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
    static __device__ dim3 group_dim() { return {blockDim.x, blockDim.y, blockDim.z}; }
    static __device__ dim3 dim_threads() { return group_dim(); }
};

INLINE thread_block this_thread_block() { return {}; }

struct grid_group {
    static __device__ bool is_valid() { return true; }
    static __device__ void sync() { sync_grid(); }
    static __device__ unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
    static __device__ unsigned long long block_rank() { return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    static __device__ unsigned long long size() { return num_blocks() * thread_block::size(); }
    static __device__ unsigned long long num_threads() { return size(); }
    static __device__ unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    static __device__ dim3 block_index() { return thread_block::group_index(); }
    static __device__ dim3 group_dim() { return {gridDim.x, gridDim.y, gridDim.z}; }
    static __device__ dim3 dim_blocks() { return group_dim(); }
    static __device__ dim3 dim_threads() { return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z}; }
    static __device__ dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z};
    }
};

INLINE grid_group this_grid() { return {}; }

// What the groups within a warp share. Each says which `lanes` it has, and turns a mask of lanes into one of ranks.
#define WARP_GROUP \
    __device__ void sync() const { sync_warp(lanes()); } \
    __device__ int any(int predicate) const { return warp_any(lanes(), predicate); } \
    __device__ int all(int predicate) const { return warp_all(lanes(), predicate); } \
    __device__ unsigned ballot(int predicate) const { return ranks(warp_ballot(lanes(), predicate) & lanes()); } \
    template <class T> __device__ unsigned match_any(T value) const { return ranks(warp_match(lanes(), value)); } \
    template <class T> __device__ unsigned match_all(T value, int &same) const { \
        same = warp_match(lanes(), value) == lanes(); \
        return same ? ranks(lanes()) : 0; \
    }

template <unsigned Size, class Parent = void> struct thread_block_tile {
    static_assert(Size && Size <= 32 && !(Size & (Size - 1)), "a tile has 1, 2, 4, 8, 16 or 32 threads");
    unsigned parent_size;
    template <class Other> __device__ operator thread_block_tile<Size, Other>() const { return {parent_size}; }
    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }
    static __device__ unsigned thread_rank() { return thread_block::thread_rank() & (Size - 1); }
    __device__ unsigned meta_group_rank() const { return thread_block::thread_rank() % parent_size / Size; }
    __device__ unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }
    static __device__ unsigned first_lane() { return thread_block::thread_rank() & (32 - Size); }
    static __device__ unsigned lanes() { return ~0U >> (32 - Size) << first_lane(); }
    static __device__ unsigned ranks(unsigned mask) { return mask >> first_lane(); }
    WARP_GROUP
#define SHUFFLE(way) \
    template <class T> __device__ T shfl##way(T value, int lane) const { return warp_shuffle##way(lanes(), value, lane, Size); }
    SHUFFLE() SHUFFLE(_up) SHUFFLE(_down) SHUFFLE(_xor)
#undef SHUFFLE
};

template <unsigned Size, class Parent> INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return {parent.size()};
}

INLINE thread_block_tile<1> this_thread() { return {thread_block::size()}; }

// Any set of a warp's lanes.
struct coalesced_group {
    unsigned mask, meta_rank, meta_size;
    __device__ unsigned size() const { return __builtin_popcount(mask); }
    __device__ unsigned num_threads() const { return size(); }
    __device__ unsigned thread_rank() const { return __builtin_popcount(mask & ((1U << thread_block::thread_rank() % 32) - 1)); }
    __device__ unsigned meta_group_rank() const { return meta_rank; }
    __device__ unsigned meta_group_size() const { return meta_size; }
    __device__ unsigned lanes() const { return mask; }
    __device__ unsigned ranks(unsigned chosen) const {
        unsigned packed = 0;
        for (unsigned rest = mask, bit = 1; rest; rest &= rest - 1, bit *= 2)
            if (chosen & rest & -rest) packed |= bit;
        return packed;
    }
    WARP_GROUP
    template <class T> __device__ T shfl(T value, unsigned rank) const {
        return warp_shuffle(mask, value, __fns(mask, 0, rank % size() + 1));
    }
    template <class T> __device__ T shfl_up(T value, unsigned distance) const {
        return shfl(value, thread_rank() - (distance <= thread_rank() ? distance : 0));
    }
    template <class T> __device__ T shfl_down(T value, unsigned distance) const {
        return shfl(value, thread_rank() + (distance < size() - thread_rank() ? distance : 0));
    }
};
#undef WARP_GROUP

INLINE coalesced_group coalesced_threads() { return {warp_active_mask(), 0, 1}; }

template <class Group> INLINE coalesced_group binary_partition(const Group &parent, bool predicate) {
    unsigned lanes = parent.lanes(), chosen = warp_ballot(lanes, predicate) & lanes;
    bool is_split = chosen && chosen != lanes;
    return {predicate ? chosen : lanes & ~chosen, is_split && predicate, 1U + is_split};
}

template <class Group, class Label> INLINE coalesced_group labeled_partition(const Group &parent, Label label) {
    unsigned lanes = parent.lanes(), own = warp_match(lanes, label), first = own & -own;
    unsigned leaders = warp_ballot(lanes, first == 1U << thread_block::thread_rank() % 32) & lanes;
    return {own, (unsigned)__builtin_popcount(leaders & (first - 1)), (unsigned)__builtin_popcount(leaders)};
}

// A block, or lanes of a warp.
struct thread_group {
    unsigned mask;
    __device__ thread_group(thread_block) : mask(0) {}
    __device__ thread_group(coalesced_group group) : mask(group.mask) {}
    template <unsigned Size, class Parent> __device__ thread_group(thread_block_tile<Size, Parent> tile) : mask(tile.lanes()) {}
    __device__ unsigned long long size() const { return mask ? __builtin_popcount(mask) : thread_block::size(); }
    __device__ unsigned long long num_threads() const { return size(); }
    __device__ unsigned long long thread_rank() const { return mask ? coalesced_group{mask}.thread_rank() : thread_block::thread_rank(); }
    __device__ void sync() const { mask ? sync_warp(mask) : sync_threads(); }
};

INLINE coalesced_group tiled_partition(thread_group parent, unsigned size) {
    assert(size && size <= 32 && !(size & (size - 1)) && "a tile has 1, 2, 4, 8, 16 or 32 threads");
    unsigned rank = parent.thread_rank(), count = parent.size(), first = rank & -size, mask = 0;
    for (unsigned i = first; i < first + size && i < count; i++) mask |= 1U << (parent.mask ? __fns(parent.mask, 0, i + 1) : i % 32);
    return {mask, rank / size, (count + size - 1) / size};
}

template <class Group> INLINE void sync(const Group &group) { group.sync(); }
template <class Group> INLINE auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> INLINE auto group_size(const Group &group) { return group.size(); }

template <class Group, class F, class... A> INLINE void invoke_one(const Group &group, F &&function, A &&...arguments) {
    if (!group.thread_rank()) static_cast<F &&>(function)(static_cast<A &&>(arguments)...);
}
template <class Group, class F, class... A> INLINE auto invoke_one_broadcast(const Group &group, F &&function, A &&...arguments) {
    std::decay_t<std::invoke_result_t<F, A...>> result{};
    if (!group.thread_rank()) result = static_cast<F &&>(function)(static_cast<A &&>(arguments)...);
    return group.shfl(result, 0);
}

#define OPERATION(name, combined) \
    template <class T> struct name { __device__ T operator()(T a, T b) const { return combined; } };
OPERATION(plus, a + b)    OPERATION(less, b < a ? b : a) OPERATION(greater, a < b ? b : a)
OPERATION(bit_and, a & b) OPERATION(bit_or, a | b)       OPERATION(bit_xor, a ^ b)
#undef OPERATION

template <unsigned Size, class Parent, class T, class Operation>
INLINE T reduce(const thread_block_tile<Size, Parent> &tile, T value, Operation operation) {
    for (unsigned distance = Size / 2; distance; distance /= 2) value = operation(value, tile.shfl_xor(value, distance));
    return value;
}

template <class Group, class T, class Operation = plus<T>>
INLINE T inclusive_scan(const Group &group, T value, Operation operation = {}) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T other = group.shfl_up(value, distance);
        if (distance <= group.thread_rank()) value = operation(value, other);
    }
    return value;
}

template <class Group, class T, class Operation = plus<T>>
INLINE T exclusive_scan(const Group &group, T value, Operation operation = {}) {
    T before = group.shfl_up(inclusive_scan(group, value, operation), 1);
    return group.thread_rank() ? before : T{};
}

template <class T, class Operation> INLINE T reduce(const coalesced_group &group, T value, Operation operation) {
    return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

// The copy is done at once, so there is only the group to wait for.
template <class Group, class T> INLINE void memcpy_async(const Group &group, T *to, const T *from, size_t bytes) {
    for (size_t i = group.thread_rank(); i < bytes; i += group.size()) ((char *)to)[i] = ((const char *)from)[i];
}
template <class Group> INLINE void wait(const Group &group) { group.sync(); }

}

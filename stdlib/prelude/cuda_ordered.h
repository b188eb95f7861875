// Atomics that name their order and scope: nvcc's __nv_atomic functions.
// Either may be known only at run time, so each is a relaxed operation between the fences that its order needs.

enum { __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST };
enum { __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER, __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM };

#define SCOPE int scope = __NV_THREAD_SCOPE_SYSTEM
#define IN_SCOPE(operation, ...) \
    (scope <= __NV_THREAD_SCOPE_BLOCK    ? operation(__VA_ARGS__, memory_scope_block) \
     : scope <= __NV_THREAD_SCOPE_DEVICE ? operation(__VA_ARGS__, memory_scope_device) \
                                         : operation(__VA_ARGS__, memory_scope_system))

INLINE void __nv_atomic_thread_fence(int order, SCOPE) {
    if (order == __NV_ATOMIC_SEQ_CST) IN_SCOPE(atomic_fence, memory_order_seq_cst);
    else if (order != __NV_ATOMIC_RELAXED) IN_SCOPE(atomic_fence, memory_order_acq_rel);
}
INLINE void __kcc_release(int order, int scope) {
    if (order >= __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
}
template <class T> INLINE T __kcc_acquire(T value, int order, int scope) {
    if (order != __NV_ATOMIC_RELAXED && order != __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(__NV_ATOMIC_ACQUIRE, scope);
    return value;
}
#define ORDERED(operation, ...) \
    (__kcc_release(order, scope), __kcc_acquire(IN_SCOPE(operation, __VA_ARGS__, memory_order_relaxed), order, scope))

template <class T> INLINE auto __nv_atomic_load_n(T *address, int order, SCOPE) { return ORDERED(atomic_load, address); }
template <class T, class V> INLINE void __nv_atomic_store_n(T *address, V value, int order, SCOPE) {
    __kcc_release(order, scope);
    IN_SCOPE(atomic_store, address, value, memory_order_relaxed);
}
template <class T, class V> INLINE auto __nv_atomic_exchange_n(T *address, V value, int order, SCOPE) {
    return ORDERED(atomic_exchange, address, value);
}
template <class T> INLINE bool __kcc_same_bits(T a, T b) {
    using Bits = std::__kcc_unsigned<sizeof(T)>;
    return __builtin_bit_cast(Bits, a) == __builtin_bit_cast(Bits, b);
}
template <class T, class U, class V>
INLINE bool __nv_atomic_compare_exchange_n(T *address, U *expected, V value, bool, int order, int failure, SCOPE) {
    U wanted = *expected, found = ORDERED(atomic_cas, address, wanted, value);
    if (__kcc_same_bits(found, wanted)) return true;
    *expected = __kcc_acquire(found, failure, scope);
    return false;
}

template <class T, class U> INLINE void __nv_atomic_load(T *address, U *result, int order, SCOPE) {
    *result = __nv_atomic_load_n(address, order, scope);
}
template <class T, class U> INLINE void __nv_atomic_store(T *address, U *value, int order, SCOPE) {
    __nv_atomic_store_n(address, *value, order, scope);
}
template <class T, class U> INLINE void __nv_atomic_exchange(T *address, U *value, U *result, int order, SCOPE) {
    *result = __nv_atomic_exchange_n(address, *value, order, scope);
}
template <class T, class U>
INLINE bool __nv_atomic_compare_exchange(T *address, U *expected, U *value, bool is_weak, int order, int failure, SCOPE) {
    return __nv_atomic_compare_exchange_n(address, expected, *value, is_weak, order, failure, scope);
}

#define UPDATE(name) \
    template <class T, class V> INLINE auto __nv_atomic_fetch_##name(T *address, V value, int order, SCOPE) { \
        return ORDERED(atomic_##name, address, value); \
    } \
    template <class T, class V> INLINE void __nv_atomic_##name(T *address, V value, int order, SCOPE) { \
        __nv_atomic_fetch_##name(address, value, order, scope); \
    }
UPDATE(add) UPDATE(sub) UPDATE(and) UPDATE(or) UPDATE(xor) UPDATE(min) UPDATE(max)
#undef UPDATE
#undef ORDERED
#undef IN_SCOPE
#undef SCOPE

// The orders keep kcc's own numbers, since `using namespace std` makes them hide kcc's.
namespace std {
#define ORDER(name) memory_order_##name = ::memory_order_##name
enum memory_order { ORDER(relaxed), ORDER(consume), ORDER(acquire), ORDER(release), ORDER(acq_rel), ORDER(seq_cst) };
#undef ORDER
}

INLINE int __kcc_order(std::memory_order order) { return order + (order != std::memory_order_relaxed); }

// Atomics that name their order and scope: nvcc's __nv_atomic functions, and on them cuda::atomic_ref and cuda::atomic.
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
template <class T, class U, class V>
INLINE bool __nv_atomic_compare_exchange_n(T *address, U *expected, V value, bool, int order, int failure, SCOPE) {
    using Bits = std::conditional_t<sizeof(U) == 2, unsigned short, std::conditional_t<sizeof(U) == 4, unsigned, unsigned long>>;
    U wanted = *expected, found = ORDERED(atomic_cas, address, wanted, value);
    if (__builtin_bit_cast(Bits, found) == __builtin_bit_cast(Bits, wanted)) return true;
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

namespace cuda {
using ::std::memory_order;
using ::std::memory_order_relaxed;
using ::std::memory_order_consume;
using ::std::memory_order_acquire;
using ::std::memory_order_release;
using ::std::memory_order_acq_rel;
using ::std::memory_order_seq_cst;

enum thread_scope {
    thread_scope_thread = __NV_THREAD_SCOPE_THREAD, thread_scope_block = __NV_THREAD_SCOPE_BLOCK,
    thread_scope_device = __NV_THREAD_SCOPE_DEVICE, thread_scope_system = __NV_THREAD_SCOPE_SYSTEM
};

INLINE void atomic_thread_fence(::std::memory_order order, thread_scope scope = thread_scope_system) {
    __nv_atomic_thread_fence(__kcc_order(order), scope);
}

#define ORDER ::std::memory_order order = ::std::memory_order_seq_cst
#define FETCH(name) \
    __device__ T name(T value, ORDER) const { \
        static_assert(!::std::is_pointer<T>::value, "atomic arithmetic on pointers is not supported"); \
        return __nv_atomic_##name(&object, value, __kcc_order(order), Scope); \
    }
#define COMPARE(name) \
    __device__ bool name(T &expected, T value, ::std::memory_order order, ::std::memory_order failure) const { \
        return __nv_atomic_compare_exchange_n(&object, &expected, value, false, __kcc_order(order), __kcc_order(failure), Scope); \
    } \
    __device__ bool name(T &expected, T value, ORDER) const { return name(expected, value, order, ::std::memory_order_relaxed); }
#define COMPOUND(assignment, symbol, name) __device__ T operator assignment(T value) const { return name(value) symbol value; }
#define MEMBERS \
    typedef T value_type; \
    __device__ T load(ORDER) const { return __nv_atomic_load_n(&object, __kcc_order(order), Scope); } \
    __device__ void store(T value, ORDER) const { __nv_atomic_store_n(&object, value, __kcc_order(order), Scope); } \
    __device__ T exchange(T value, ORDER) const { return __nv_atomic_exchange_n(&object, value, __kcc_order(order), Scope); } \
    COMPARE(compare_exchange_weak) COMPARE(compare_exchange_strong) \
    FETCH(fetch_add) FETCH(fetch_sub) FETCH(fetch_and) FETCH(fetch_or) FETCH(fetch_xor) FETCH(fetch_min) FETCH(fetch_max) \
    COMPOUND(+=, +, fetch_add) COMPOUND(-=, -, fetch_sub) COMPOUND(&=, &, fetch_and) COMPOUND(|=, |, fetch_or) COMPOUND(^=, ^, fetch_xor) \
    __device__ operator T() const { return load(); } \
    __device__ T operator=(T value) const { return store(value), value; } \
    __device__ T operator++() const { return *this += 1; } \
    __device__ T operator--() const { return *this -= 1; } \
    __device__ T operator++(int) const { return fetch_add(1); } \
    __device__ T operator--(int) const { return fetch_sub(1); }

template <class T, thread_scope Scope = thread_scope_system> struct atomic_ref {
    T &object;
    __device__ explicit atomic_ref(T &object) : object(object) {}
    MEMBERS
};

template <class T, thread_scope Scope = thread_scope_system> struct atomic {
    mutable T object;
    atomic() = default;
    atomic(const atomic &) = delete;
    constexpr atomic(T value) : object(value) {}
    atomic &operator=(const atomic &) = delete;
    __device__ T operator=(T value) { return store(value), value; }
    MEMBERS
};
namespace std {
template <class T> using atomic = ::cuda::atomic<T>;
template <class T> using atomic_ref = ::cuda::atomic_ref<T>;
}
#undef MEMBERS
#undef COMPOUND
#undef COMPARE
#undef FETCH
#undef ORDER
}

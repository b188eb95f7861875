// cuda::atomic_ref and cuda::atomic, on nvcc's __nv_atomic functions.

#define ORDERS \
    using ::std::memory_order; using ::std::memory_order_relaxed; using ::std::memory_order_consume; \
    using ::std::memory_order_acquire; using ::std::memory_order_release; using ::std::memory_order_acq_rel; \
    using ::std::memory_order_seq_cst;
ORDERS
namespace std { ORDERS }
#undef ORDERS

enum thread_scope {
    thread_scope_thread = __NV_THREAD_SCOPE_THREAD, thread_scope_block = __NV_THREAD_SCOPE_BLOCK,
    thread_scope_device = __NV_THREAD_SCOPE_DEVICE, thread_scope_system = __NV_THREAD_SCOPE_SYSTEM
};

INLINE void atomic_thread_fence(std::memory_order order, thread_scope scope = thread_scope_system) {
    __nv_atomic_thread_fence(__kcc_order(order), scope);
}

#define ORDER std::memory_order order = std::memory_order_seq_cst
#define FETCH(name) \
    __device__ T name(T value, ORDER) const { \
        static_assert(!std::is_pointer<T>::value, "atomic arithmetic on pointers is not supported"); \
        return __nv_atomic_##name(&object, value, __kcc_order(order), Scope); \
    }
#define COMPARE(name) \
    __device__ bool name(T &expected, T value, std::memory_order order, std::memory_order failure) const { \
        return __nv_atomic_compare_exchange_n(&object, &expected, value, false, __kcc_order(order), __kcc_order(failure), Scope); \
    } \
    __device__ bool name(T &expected, T value, ORDER) const { return name(expected, value, order, std::memory_order_relaxed); }
#define COMPOUND(assignment, symbol, name) __device__ T operator assignment(T value) const { return name(value) symbol value; }
#define MEMBERS \
    typedef T value_type; \
    __device__ T load(ORDER) const { return __nv_atomic_load_n(&object, __kcc_order(order), Scope); } \
    __device__ void store(T value, ORDER) const { __nv_atomic_store_n(&object, value, __kcc_order(order), Scope); } \
    __device__ T exchange(T value, ORDER) const { return __nv_atomic_exchange_n(&object, value, __kcc_order(order), Scope); } \
    COMPARE(compare_exchange_weak) COMPARE(compare_exchange_strong) \
    FETCH(fetch_add) FETCH(fetch_sub) FETCH(fetch_and) FETCH(fetch_or) FETCH(fetch_xor) FETCH(fetch_min) FETCH(fetch_max) \
    COMPOUND(+=, +, fetch_add) COMPOUND(-=, -, fetch_sub) COMPOUND(&=, &, fetch_and) COMPOUND(|=, |, fetch_or) COMPOUND(^=, ^, fetch_xor) \
    __device__ void wait(T old, ORDER) const { while (__kcc_same_bits(load(order), old)) continue; } \
    __device__ void notify_one() const {} \
    __device__ void notify_all() const {} \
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

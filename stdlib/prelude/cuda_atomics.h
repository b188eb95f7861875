// CUDA's atomics are relaxed, and of the device's scope unless their name says otherwise.

// clang-format off
#define SCOPED(name, operation, scope) \
    [generic(T, V)] INLINE T name(T *address, V value) { \
        return operation(address, (T)value, memory_order_relaxed, scope); \
    }
#define SCOPED_CAS(name, operation, scope) \
    [generic(T, E, V)] INLINE T name(T *address, E expected, V value) { \
        return operation(address, (T)expected, (T)value, memory_order_relaxed, scope); \
    }
// clang-format on
#define ATOMIC(define, name, operation)                                                                      \
    define(name, operation, memory_scope_device) define(name##_block, operation, memory_scope_block)         \
        define(name##_system, operation, memory_scope_system)

ATOMIC(SCOPED, atomicAdd, atomic_add)
ATOMIC(SCOPED, atomicSub, atomic_sub)
ATOMIC(SCOPED, atomicAnd, atomic_and)
ATOMIC(SCOPED, atomicOr, atomic_or)
ATOMIC(SCOPED, atomicXor, atomic_xor)
ATOMIC(SCOPED, atomicMin, atomic_min)
ATOMIC(SCOPED, atomicMax, atomic_max)
ATOMIC(SCOPED, atomicInc, atomic_inc)
ATOMIC(SCOPED, atomicDec, atomic_dec)
ATOMIC(SCOPED, atomicExch, atomic_exchange)
ATOMIC(SCOPED_CAS, atomicCAS, atomic_cas)

#undef ATOMIC
#undef SCOPED
#undef SCOPED_CAS

// CUDA promises atomicity only for each element.
#define VECTOR_ADD(T, ...)                                                                                   \
    INLINE T atomicAdd(T *address, T value) {                                                                \
        return (T){atomic_add(&address->x, value.x), atomic_add(&address->y, value.y), __VA_ARGS__};         \
    }
VECTOR_ADD(half2)
VECTOR_ADD(bfloat162)
VECTOR_ADD(float2)
VECTOR_ADD(float4, atomic_add(&address->z, value.z), atomic_add(&address->w, value.w))
#undef VECTOR_ADD

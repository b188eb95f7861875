// Wide copies, and copies from global to shared memory that run while the thread goes on. Both addresses of a
// copy must be aligned to its size in bytes, or to 16 if it is larger.
#ifndef KCC_COPY_H
#define KCC_COPY_H

// The widest word that divides `bytes`.
#define KCC_WORD_(bytes)                                                                                     \
    __typeof__(__builtin_choose_expr((bytes) % 16 == 0, (uint4){0},                                          \
               __builtin_choose_expr((bytes) % 8 == 0, (uint2){0},                                           \
               __builtin_choose_expr((bytes) % 4 == 0, 0U,                                                   \
               __builtin_choose_expr((bytes) % 2 == 0, (uint16_t)0, (uint8_t)0)))))

// Whether `count` elements at `address` can be copied whole.
[generic(T)] static inline bool copy_is_aligned(const T *address, [specialize] int count) {
    return (uintptr_t)address % sizeof(KCC_WORD_(count * sizeof(T))) == 0;
}

// Elements cross memory inside words, since libNVVM splits a vector of small numbers.
#define KCC_DECLARE_RUN_()                                                                                   \
    typedef KCC_WORD_(count * sizeof(T)) Word;                                                               \
    _Static_assert(sizeof(Word) % sizeof(T) == 0, "an element must have 1, 2, 4, 8 or 16 bytes");            \
    enum { PER_WORD = sizeof(Word) / sizeof(T) };                                                            \
    union { Word word; T values[PER_WORD]; } run

// Loads `count` elements into a thread's own array, in accesses of up to 16 bytes.
[generic(T), unchecked] static inline void load_aligned(T *values, const T *from, [specialize] int count) {
    KCC_DECLARE_RUN_();
    [unroll] for (int i = 0; i < count; i += PER_WORD) {
        run.word = *(const Word *)(from + i);
        [unroll] for (int j = 0; j < PER_WORD; j++) values[i + j] = run.values[j];
    }
}

[generic(T), unchecked] static inline void store_aligned(T *to, const T *values, [specialize] int count) {
    KCC_DECLARE_RUN_();
    [unroll] for (int i = 0; i < count; i += PER_WORD) {
        [unroll] for (int j = 0; j < PER_WORD; j++) run.values[j] = values[i + j];
        *(Word *)(to + i) = run.word;
    }
}

#undef KCC_DECLARE_RUN_

#define KCC_COPY_ASYNC_(cache)                                                                               \
    asm volatile("{ .reg .pred %%absent; setp.eq.u32 %%absent, %3, 0; "                                      \
                 "cp.async." cache ".shared.global [%0], [%1], %2, %%absent; }"                              \
                 :: "l"(__builtin_shared_offset((uintptr_t)shared)), "l"(global), "n"(BYTES), "r"(is_present))

// Starts to copy `count` elements, of 16 bytes at most in all. Unless `is_present`, it stores zeros and reads
// nothing, as the edge of a tile needs. Before sm_80, on cpu and below 4 bytes, the copy is done at once.
[generic(T), unchecked]
static inline void copy_async_if(T *shared, const T *global, [specialize] int count, bool is_present) {
    enum { BYTES = count * sizeof(T) };
    typedef KCC_WORD_(BYTES) Word;
    _Static_assert(BYTES == sizeof(Word), "an asynchronous copy takes 1, 2, 4, 8 or 16 bytes");
#if __KCC_ARCH__ >= 80
    if (BYTES == 16) // only this size can bypass the first-level cache
        KCC_COPY_ASYNC_("cg");
    else if (BYTES >= 4)
        KCC_COPY_ASYNC_("ca");
    else
#endif
        *(Word *)shared = is_present ? *(const Word *)global : (Word){0};
}

#undef KCC_COPY_ASYNC_

[generic(T)] static inline void copy_async(T *shared, const T *global, [specialize] int count) {
    copy_async_if(shared, global, count, true);
}

// Closes a group: this thread's copies since its last commit.
static inline void copy_commit(void) {
#if __KCC_ARCH__ >= 80
    asm volatile("cp.async.commit_group;");
#endif
}

// Waits for all of this thread's groups but the latest `pending`. Other threads see them after a barrier.
static inline void copy_wait([specialize] int pending) {
    _Static_assert(pending >= 0, "the number of pending groups is negative");
#if __KCC_ARCH__ >= 80
    asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
#endif
}

#endif

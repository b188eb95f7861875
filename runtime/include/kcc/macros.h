// The macros of <kcc.h>, which turn plain C values into shapes, configurations and tagged arguments.
#ifndef KCC_MACROS_H
#define KCC_MACROS_H

#include <kcc.h>

#define KCC_CONSTRUCTOR_(name, Type, tag, member)                                                            \
    static inline kcc_argument kcc_argument_##name(Type value) {                                             \
        kcc_argument argument = {KCC_ARGUMENT_##tag, 0, 0, {NULL}};                                          \
        argument.as.member = value;                                                                          \
        return argument;                                                                                     \
    }
KCC_CONSTRUCTOR_(tensor, const kcc_tensor *, TENSOR, tensor)
KCC_CONSTRUCTOR_(signed, int64_t, SIGNED, integer)
KCC_CONSTRUCTOR_(unsigned, uint64_t, UNSIGNED, natural)
KCC_CONSTRUCTOR_(float, double, FLOAT, real)
KCC_CONSTRUCTOR_(pointer, const void *, POINTER, pointer)
#undef KCC_CONSTRUCTOR_

static inline kcc_argument kcc_argument_value(const void *data, size_t size, size_t alignment) {
    kcc_argument argument = {KCC_ARGUMENT_VALUE, (uint32_t)size, (uint32_t)alignment, {NULL}};
    argument.as.pointer = data;
    return argument;
}

// A bare `void *` is taken for NULL. Any other is most likely host memory, and the launch refuses it.
static inline kcc_argument kcc_argument_null(const void *pointer) {
    kcc_argument argument = {pointer ? KCC_ARGUMENT_NONE : KCC_ARGUMENT_POINTER, 0, 0, {NULL}};
    return argument;
}

static inline kcc_argument kcc_argument_same(kcc_argument argument) { return argument; }

#define KCC_VALUE(...)                                                                                       \
    kcc_argument_value(&(__VA_ARGS__), sizeof(__VA_ARGS__), __alignof__(__typeof__(__VA_ARGS__)))
#define KCC_POINTER(address) kcc_argument_pointer(address)

// Returns the status from the enclosing function if `call` fails.
#define KCC_TRY(call)                                                                                        \
    do {                                                                                                     \
        kcc_status kcc_tried_ = (call);                                                                      \
        if (__builtin_expect(kcc_tried_ != KCC_OK, 0)) return kcc_tried_;                                    \
    } while (0)

// `KCC_SCOPED(tensor) a = NULL;` declares a kcc_tensor * that is freed when its scope ends.
#define KCC_SCOPED(kind) __attribute__((cleanup(kcc_##kind##_cleanup))) kcc_##kind *

#define KCC_CLEANUP_(kind, end)                                                                              \
    static inline void kcc_##kind##_cleanup(kcc_##kind **handle) { (void)kcc_##kind##_##end(*handle); }
KCC_CLEANUP_(device, close)
KCC_CLEANUP_(module, free)
KCC_CLEANUP_(tensor, free)
KCC_CLEANUP_(stream, free)
KCC_CLEANUP_(event, free)
KCC_CLEANUP_(graph, free)
KCC_CLEANUP_(queue, free)
KCC_CLEANUP_(comm, free)
#undef KCC_CLEANUP_

#ifdef __cplusplus
#define KCC_CONSTEXPR_ constexpr
#else
#define KCC_CONSTEXPR_
#endif

// C zeroes the counts that an initializer leaves out, so only its text shows which were computed. The
// preprocessor cuts that at each comma: ".threads = {w", "h}", ".stream = s". The compiler folds the loop
// below.
enum { KCC_CONFIG_PIECES_ = 12 };
#define KCC_PIECES_(...) KCC_PIECES_OF_(__VA_ARGS__, , , , , , , , , , , , , ~)
#define KCC_PIECES_OF_(a, b, c, d, e, f, g, h, i, j, k, l, ...)                                              \
    KCC_STRINGS_(#a, #b, #c, #d, #e, #f, #g, #h, #i, #j, #k, #l)

// Stores KCC_EMPTY for each count of zero, but for a plain `0` after the first, which is an unused axis.
__attribute__((always_inline)) static inline KCC_CONSTEXPR_ kcc_config *
kcc_config_mark_(kcc_config *config, const char *const *pieces) {
    int member = -1, axis = 0; // 0 is `threads`, and 1 is `grid`
#pragma GCC unroll 12
    for (int i = 0; i < KCC_CONFIG_PIECES_; i++, axis++) {
        const char *piece = pieces[i];
        if (piece[0] == '{') {
            member++;
            axis = 0;
        } else if (piece[0] == '}' || (piece[0] == '.' && piece[1] > '9')) {
            member = piece[1] == 't' ? 0 : piece[1] == 'g' ? 1 : 2;
            const char *index = member < 2 ? piece + (member ? sizeof "grid" : sizeof "threads") : "";
            axis = index[0] == '[' ? index[1] - '0' : 0;
        }
        int64_t *counts = member == 0 ? config->threads : member == 1 ? config->grid : NULL;
        bool is_blank =
            !piece[0] || (axis && piece[0] == '0' && (!piece[1] || piece[1 + (piece[1] == ' ')] == '}'));
        if (counts && !is_blank && axis >= 0 && axis < 3 && !counts[axis]) counts[axis] = KCC_EMPTY;
        const char *cast = __builtin_strchr(piece, ')');
        // The commas of a compound literal do not separate counts.
        if (cast && __builtin_strchr(cast, '{')) member = 2;
    }
    return config;
}

#ifdef __cplusplus

#include <type_traits>

inline kcc_argument KCC_ARGUMENT(kcc_argument argument) { return argument; }
inline kcc_argument KCC_ARGUMENT(const kcc_tensor *tensor) { return kcc_argument_tensor(tensor); }
inline kcc_argument KCC_ARGUMENT(const kcc_queue *queue) { return kcc_argument_queue(queue); }
inline kcc_argument KCC_ARGUMENT(decltype(nullptr)) { return kcc_argument_pointer(nullptr); }

template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
kcc_argument KCC_ARGUMENT(T value) {
    if constexpr (std::is_floating_point_v<T>)
        return kcc_argument_float(value);
    else if constexpr (std::is_unsigned_v<T> && sizeof(T) >= sizeof(int))
        return kcc_argument_unsigned(value);
    else
        return kcc_argument_signed(static_cast<int64_t>(value));
}

template <class... Extents> kcc_shape KCC_SHAPE(Extents... extents) {
    return {sizeof...(extents), {static_cast<int64_t>(extents)...}};
}

// A kcc_config whose counts know whether they were written, since a template's commas mislead the text.
struct kcc_written_config_ {
    struct count {
        int64_t value = 0;
        bool is_written = false;
        constexpr count() {}
        template <class Number>
        constexpr count(const Number &written) : value(static_cast<int64_t>(written)), is_written(true) {}
    } threads[3] = {}, grid[3] = {};
    int64_t block[3] = {};
    kcc_stream *stream = nullptr;
    size_t shared_bytes = 0;
    bool cooperative = false;

    __attribute__((always_inline)) constexpr kcc_config
    plain(const char *const (&pieces)[KCC_CONFIG_PIECES_]) const {
        kcc_config config = {{threads[0].value, threads[1].value, threads[2].value},
                             {grid[0].value, grid[1].value, grid[2].value},
                             {block[0], block[1], block[2]},
                             stream,
                             shared_bytes,
                             cooperative};
        kcc_config_mark_(&config, pieces);
        for (int axis = 0; axis < 3; axis++) {
            if (!threads[axis].is_written) config.threads[axis] = 0;
            if (!grid[axis].is_written) config.grid[axis] = 0;
        }
        return config;
    }
};

#define KCC_STRINGS_(...) {__VA_ARGS__}
#define KCC_CONFIG(...) (kcc_written_config_{__VA_ARGS__}.plain(KCC_PIECES_(__VA_ARGS__)))

template <class... Arguments>
kcc_status kcc_launch(kcc_kernel *kernel, kcc_config config, Arguments... values) {
    const kcc_argument arguments[] = {KCC_ARGUMENT(values)..., {}};
    return kcc_launch_with(kernel, config, arguments, sizeof...(values));
}

#else

// clang-format off
#define KCC_ARGUMENT(value)                                                                                  \
    _Generic((value),                                                                                        \
        kcc_argument: kcc_argument_same,                                                                     \
        kcc_tensor *: kcc_argument_tensor, const kcc_tensor *: kcc_argument_tensor,                          \
        kcc_queue *: kcc_argument_queue, const kcc_queue *: kcc_argument_queue,                              \
        void *: kcc_argument_null,                                                                           \
        char: kcc_argument_signed, signed char: kcc_argument_signed, short: kcc_argument_signed,             \
        int: kcc_argument_signed, long: kcc_argument_signed, long long: kcc_argument_signed,                 \
        _Bool: kcc_argument_signed, unsigned char: kcc_argument_signed,                                      \
        unsigned short: kcc_argument_signed, unsigned: kcc_argument_unsigned,                                \
        unsigned long: kcc_argument_unsigned, unsigned long long: kcc_argument_unsigned,                     \
        default: kcc_argument_float)(value)
// clang-format on

#define KCC_SHAPE(...) ((kcc_shape){KCC_COUNT_(~, __VA_ARGS__), {__VA_ARGS__}})

#define KCC_STRINGS_(...) ((const char *const[]){__VA_ARGS__})
#define KCC_CONFIG(...) (*kcc_config_mark_(&(kcc_config){__VA_ARGS__}, KCC_PIECES_(__VA_ARGS__)))

#define kcc_launch(kernel, ...) KCC_LAUNCH_(kernel, KCC_COUNT_(__VA_ARGS__), __VA_ARGS__, ~)
#define KCC_LAUNCH_(kernel, count, ...) KCC_LAUNCH_COUNTED_(kernel, count, __VA_ARGS__)
#define KCC_LAUNCH_COUNTED_(kernel, count, config, ...)                                                      \
    kcc_launch_with(kernel, config, (const kcc_argument[]){KCC_EACH_##count(__VA_ARGS__)}, count)

// The number of arguments after the first.
#define KCC_COUNT_(...)                                                                                      \
    KCC_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13,   \
              12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define KCC_PICK_(_0, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19,  \
                  _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, count, ...)               \
    count

#define KCC_EACH_0(...) kcc_argument_null(NULL) // unread: an initializer list may not be empty
#define KCC_EACH_1(a, ...) KCC_ARGUMENT(a), KCC_EACH_0(__VA_ARGS__)
#define KCC_EACH_2(a, ...) KCC_ARGUMENT(a), KCC_EACH_1(__VA_ARGS__)
#define KCC_EACH_3(a, ...) KCC_ARGUMENT(a), KCC_EACH_2(__VA_ARGS__)
#define KCC_EACH_4(a, ...) KCC_ARGUMENT(a), KCC_EACH_3(__VA_ARGS__)
#define KCC_EACH_5(a, ...) KCC_ARGUMENT(a), KCC_EACH_4(__VA_ARGS__)
#define KCC_EACH_6(a, ...) KCC_ARGUMENT(a), KCC_EACH_5(__VA_ARGS__)
#define KCC_EACH_7(a, ...) KCC_ARGUMENT(a), KCC_EACH_6(__VA_ARGS__)
#define KCC_EACH_8(a, ...) KCC_ARGUMENT(a), KCC_EACH_7(__VA_ARGS__)
#define KCC_EACH_9(a, ...) KCC_ARGUMENT(a), KCC_EACH_8(__VA_ARGS__)
#define KCC_EACH_10(a, ...) KCC_ARGUMENT(a), KCC_EACH_9(__VA_ARGS__)
#define KCC_EACH_11(a, ...) KCC_ARGUMENT(a), KCC_EACH_10(__VA_ARGS__)
#define KCC_EACH_12(a, ...) KCC_ARGUMENT(a), KCC_EACH_11(__VA_ARGS__)
#define KCC_EACH_13(a, ...) KCC_ARGUMENT(a), KCC_EACH_12(__VA_ARGS__)
#define KCC_EACH_14(a, ...) KCC_ARGUMENT(a), KCC_EACH_13(__VA_ARGS__)
#define KCC_EACH_15(a, ...) KCC_ARGUMENT(a), KCC_EACH_14(__VA_ARGS__)
#define KCC_EACH_16(a, ...) KCC_ARGUMENT(a), KCC_EACH_15(__VA_ARGS__)
#define KCC_EACH_17(a, ...) KCC_ARGUMENT(a), KCC_EACH_16(__VA_ARGS__)
#define KCC_EACH_18(a, ...) KCC_ARGUMENT(a), KCC_EACH_17(__VA_ARGS__)
#define KCC_EACH_19(a, ...) KCC_ARGUMENT(a), KCC_EACH_18(__VA_ARGS__)
#define KCC_EACH_20(a, ...) KCC_ARGUMENT(a), KCC_EACH_19(__VA_ARGS__)
#define KCC_EACH_21(a, ...) KCC_ARGUMENT(a), KCC_EACH_20(__VA_ARGS__)
#define KCC_EACH_22(a, ...) KCC_ARGUMENT(a), KCC_EACH_21(__VA_ARGS__)
#define KCC_EACH_23(a, ...) KCC_ARGUMENT(a), KCC_EACH_22(__VA_ARGS__)
#define KCC_EACH_24(a, ...) KCC_ARGUMENT(a), KCC_EACH_23(__VA_ARGS__)
#define KCC_EACH_25(a, ...) KCC_ARGUMENT(a), KCC_EACH_24(__VA_ARGS__)
#define KCC_EACH_26(a, ...) KCC_ARGUMENT(a), KCC_EACH_25(__VA_ARGS__)
#define KCC_EACH_27(a, ...) KCC_ARGUMENT(a), KCC_EACH_26(__VA_ARGS__)
#define KCC_EACH_28(a, ...) KCC_ARGUMENT(a), KCC_EACH_27(__VA_ARGS__)
#define KCC_EACH_29(a, ...) KCC_ARGUMENT(a), KCC_EACH_28(__VA_ARGS__)
#define KCC_EACH_30(a, ...) KCC_ARGUMENT(a), KCC_EACH_29(__VA_ARGS__)
#define KCC_EACH_31(a, ...) KCC_ARGUMENT(a), KCC_EACH_30(__VA_ARGS__)
#define KCC_EACH_32(a, ...) KCC_ARGUMENT(a), KCC_EACH_31(__VA_ARGS__)

#endif
#endif

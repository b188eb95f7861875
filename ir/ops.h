// The IR's operations and builtins, from ops.def and builtins.def. Code asks for a row's groups, never for
// its place.
#pragma once

#include "image/integer.h"
#include "ir/types.h"

#include <string.h>

typedef enum IrEffect {
    IR_READS = 1 << 0,
    IR_WRITES = 1 << 1,
    IR_ORDERS = 1 << 2,      // other threads' writes may become visible here, and this thread's to them
    IR_CONVERGENT = 1 << 3,  // threads must reach it together
    IR_BARRIER = 1 << 4,     // all threads of the block must reach it
    IR_WAITS = 1 << 5,       // its meaning depends on real warps or on other threads' progress
    IR_FAULTS = 1 << 6,      // may leave the kernel
    IR_EXTERNAL = 1 << 7,    // seen outside the kernel's memory, or differs at each call
    IR_APPROXIMATE = 1 << 8, // not correctly rounded, so folding could change its result
    IR_UNIQUE = 1 << 9,      // two are never the same value
    IR_TERMINATES = 1 << 10,
    IR_BLOCK_BARRIER = IR_ORDERS | IR_CONVERGENT | IR_BARRIER,
    IR_WARP_WIDE = IR_CONVERGENT | IR_WAITS,
} IrEffect;

typedef enum IrOp {
#define INTEGER(id, text, groups) IR_##id,
#include "image/integer.def"
#undef INTEGER
#define OP(id, text, operands, effects, groups) IR_##id,
#include "ir/ops.def"
#undef OP
    IR_OP_COUNT
} IrOp;
_Static_assert((int)IR_TRUNC == (int)INTEGER_TRUNC, "an integer operation has the number of its IntegerOp");

typedef enum IrBuiltin {
#define BUILTIN_SINCE(arch, id, ...) BUILTIN_##id,
#include "ir/builtins.def"
#undef BUILTIN_SINCE
    BUILTIN_COUNT
} IrBuiltin;

typedef enum IrBuiltinGroup {
    BUILTINS_FIELD = 1 << 0,    // takes a field out of a float's bits
    BUILTINS_ROUNDING = 1 << 1, // to a whole number of the same type
    BUILTINS_TO_LONG = 1 << 2,
    BUILTINS_MIN_MAX = 1 << 3,
    BUILTINS_BESSEL = 1 << 4, // of any order
    BUILTINS_NORM = 1 << 5,
    BUILTINS_FAST = 1 << 6,
    BUILTINS_NEAREST = 1 << 7, // a plain operation that fast math leaves alone
    BUILTINS_BFLOAT_CONVERSION = 1 << 8,
    BUILTINS_PACKING = 1 << 9, // two floats into a pair of 16-bit floats
    BUILTINS_FLOAT16_ARITHMETIC = 1 << 10,
    BUILTINS_FLOAT16_COMPARISON = 1 << 11,
    BUILTINS_ON_PAIRS = 1 << 12,
    BUILTINS_ON_BFLOATS = 1 << 13,
    BUILTINS_BITS = 1 << 14, // of one integer
    BUILTINS_HIGH_PRODUCT = 1 << 15,
    BUILTINS_SHUFFLE = 1 << 16,
    BUILTINS_VOTE = 1 << 17,

    BUILTINS_FLOAT16 = BUILTINS_FLOAT16_ARITHMETIC | BUILTINS_FLOAT16_COMPARISON,
} IrBuiltinGroup;

// Each BUILTIN_FLOAT16_ names the first of four rows. These are added to it to reach the others.
enum { FLOAT16_PAIR = 1, FLOAT16_BFLOAT = 2, FLOAT16_FORMS = 4 };
_Static_assert(BUILTIN_HALF2_ADD == BUILTIN_FLOAT16_ADD + FLOAT16_PAIR &&
                   BUILTIN_BFLOAT_ADD == BUILTIN_FLOAT16_ADD + FLOAT16_BFLOAT &&
                   BUILTIN_BFLOAT2_ADD == BUILTIN_BFLOAT_ADD + FLOAT16_PAIR,
               "the order of the rows that FLOAT16 declares");

typedef enum IrLaunchKind {
    IR_THREAD_IDX,
    IR_BLOCK_IDX,
    IR_BLOCK_DIM,
    IR_GRID_DIM,
    IR_GLOBAL_IDX,
    IR_GLOBAL_DIM,
    IR_LAUNCH_KIND_COUNT
} IrLaunchKind;

typedef enum IrAtomicOp {
    IR_ATOMIC_LOAD,
    IR_ATOMIC_STORE,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE,
    IR_ATOMIC_ADD, // of integers or floats
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_SMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_INCREMENT, // CUDA's wrapping atomicInc and atomicDec, on i32
    IR_ATOMIC_DECREMENT,
    IR_ATOMIC_ADD_HALF, // of one as i16, or a pair as i32
    IR_ATOMIC_ADD_BFLOAT,
} IrAtomicOp;

// PTX's cache operators. A copy applies that of a load to its source, and that of a store to its destination.
typedef enum IrCache {
    IR_CACHE_DEFAULT,
    IR_LOAD_CA,
    IR_LOAD_CG,
    IR_LOAD_CS,
    IR_LOAD_LU,
    IR_LOAD_CV,
    IR_STORE_WB,
    IR_STORE_CG,
    IR_STORE_CS,
    IR_STORE_WT,
} IrCache;

// The source passes these as numbers (memory_order_relaxed, memory_scope_block and so on).
typedef enum IrOrder { IR_RELAXED, IR_ACQUIRE, IR_RELEASE, IR_ACQ_REL, IR_SEQ_CST } IrOrder;
typedef enum IrScope { IR_SCOPE_BLOCK, IR_SCOPE_DEVICE, IR_SCOPE_SYSTEM } IrScope;

typedef struct IrOpInfo {
    const char *name;
    int operand_count;
    unsigned effects, groups;
} IrOpInfo;

typedef struct IrBuiltinInfo {
    const char *name, *signature;
    uint32_t first_arch; // of the GPUs that have it: 60 for sm_60
    unsigned effects, groups;
} IrBuiltinInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];
extern const IrBuiltinInfo ir_builtins[BUILTIN_COUNT];

// The IR type of one letter of a builtin's signature.
IrType ir_signature_type(char letter);
// The integer comparison that, with the operands swapped, gives the opposite of `op`.
IrOp ir_comparison_inverse(IrOp op);

// Each tells whether a row is in any of `groups`.
static inline bool ir_op_is(IrOp op, unsigned groups) { return ir_ops[op].groups & groups; }
static inline uint32_t ir_builtin_operand_count(IrBuiltin builtin) {
    return (uint32_t)strlen(ir_builtins[builtin].signature) - 1;
}
static inline bool ir_builtin_is(IrBuiltin builtin, unsigned groups) {
    return ir_builtins[builtin].groups & groups;
}

static inline IrType ir_launch_type(IrLaunchKind kind) {
    return kind == IR_GLOBAL_IDX || kind == IR_GLOBAL_DIM ? IR_I64 : IR_I32;
}
static inline bool ir_launch_is_size(IrLaunchKind kind) {
    return kind == IR_BLOCK_DIM || kind == IR_GRID_DIM || kind == IR_GLOBAL_DIM;
}

// Whether what it stores is computed from what it found.
static inline bool ir_atomic_combines(IrAtomicOp op) {
    return op != IR_ATOMIC_LOAD && op != IR_ATOMIC_STORE && op != IR_ATOMIC_EXCHANGE &&
           op != IR_ATOMIC_COMPARE;
}
static inline bool ir_atomic_is_bitwise(IrAtomicOp op) {
    return op == IR_ATOMIC_AND || op == IR_ATOMIC_OR || op == IR_ATOMIC_XOR;
}
static inline bool ir_atomic_is_min_max(IrAtomicOp op) {
    return op == IR_ATOMIC_SMIN || op == IR_ATOMIC_SMAX || op == IR_ATOMIC_UMIN || op == IR_ATOMIC_UMAX;
}
static inline bool ir_atomic_wraps(IrAtomicOp op) {
    return op == IR_ATOMIC_INCREMENT || op == IR_ATOMIC_DECREMENT;
}
static inline bool ir_atomic_is_float16(IrAtomicOp op) {
    return op == IR_ATOMIC_ADD_HALF || op == IR_ATOMIC_ADD_BFLOAT;
}
// Whether it combines by one of the IR's own operations.
static inline bool ir_atomic_is_arithmetic(IrAtomicOp op) {
    return op == IR_ATOMIC_ADD || ir_atomic_is_bitwise(op) || ir_atomic_is_min_max(op);
}

static inline bool ir_order_releases(IrOrder order) { return order != IR_RELAXED && order != IR_ACQUIRE; }
static inline bool ir_cache_is_for_stores(IrCache cache) {
    return cache == IR_STORE_WB || cache == IR_STORE_CG || cache == IR_STORE_CS || cache == IR_STORE_WT;
}

// The IR: monomorphic, typed SSA over a plain control-flow graph. Bounds checks, barriers, launch values and
// tensor addresses are single instructions until codegen. Aggregates live in memory: a helper takes a struct
// as a pointer to a copy and a tensor as its pointer, extents and strides. Values keep no list of their uses;
// a pass marks one as replaced, and a later walk rewrites the operands.
#pragma once

#include "image/manifest.h"
#include "ir/ops.h"
#include "ir/types.h"
#include "support/map.h"

typedef struct IrValue IrValue;
typedef struct IrBlock IrBlock;
typedef struct IrFunction IrFunction;
typedef struct IrGlobal IrGlobal;
typedef struct IrModule IrModule;

typedef enum IrFlag {
    // add, sub, mul: C's signed arithmetic. kcc's own passes assume that it wraps.
    IR_NO_SIGNED_WRAP = 1 << 0,
    IR_DEFINED = 1 << 1,  // shift, division, ftos, ftou: proved to need no guard for its special cases
    IR_VOLATILE = 1 << 2, // load, store, copy, zero
    // Pointer parameters.
    IR_RESTRICT = 1 << 3,  // declared so in the source; only the passes read it
    IR_NO_ALIAS = 1 << 4,  // LLVM's noalias is safe here, other threads considered
    IR_READ_ONLY = 1 << 5, // nothing is written through it
    // A branch that a pass put around copies of barriers. It is uniform over the block.
    IR_UNIFORM = 1 << 6,
    // An element that may start or end outside its object, as a step toward an address inside.
    IR_NOT_INBOUNDS = 1 << 7,
    // A branch that the lanes of a tile take together, or else they fall back
    // (ir/variant/uniform_branches.h).
    IR_ASSUMED_UNIFORM = 1 << 8,
    // A load whose address is not bounds-checked; a call, if that goes for the loads of its callee.
    IR_UNCHECKED = 1 << 9,
    // add, sub, mul, shl, trunc in a symbolic variant: it does not wrap, and its result is small
    // (image/domain.h).
    IR_SMALL = 1 << 10,
    // A copy of 4, 8 or 16 aligned bytes from device memory to shared, which may end as late as await_copies.
    IR_ASYNC = 1 << 11,
    // A barrier that the block's other warps meet at another such instruction.
    IR_UNALIGNED = 1 << 12,
} IrFlag;

enum { IR_FIRST_ASYNC_ARCH = 80 }; // earlier GPUs, and the cpu, make such copies at once

enum {
    PROBE_OPERAND_SITE,
    PROBE_OPERAND_WHEN,
    PROBE_OPERAND_VALUE,
    PROBE_OPERAND_FIRST,
    PROBE_OPERAND_SECOND
};

// Line 0 means none. `file` indexes IrModule.files.
typedef struct IrPosition {
    uint32_t line;
    uint16_t column, file;
} IrPosition;

// Inline PTX in LLVM's form: operands are $0, $1 and so on, outputs first, and constraints read
// "=r,l,~{memory}".
typedef struct IrAssembly {
    const char *text, *constraints;
    Vec(IrType) outputs;
} IrAssembly;

typedef union IrDetail {
    int64_t bits; // an integer, sign-extended (true is -1), or the bits of a float
    IrGlobal *global;
    IrFunction *callee;
    const IrAssembly *assembly;
    IrBuiltin builtin;
    int64_t scale;
    uint32_t index;
    uint32_t site; // indexes the manifest's sites
    struct {
        uint32_t index;
        uint32_t size; // nonzero: a kernel's struct, passed by value; the parameter points to a private copy
        uint32_t alignment; // of what it points to, or a power of two that divides an integer; or 0
        uint32_t region;    // as in ImageSlotFact
    } parameter;
    struct {
        IrLaunchKind kind;
        uint32_t axis;
    } launch;
    struct {
        uint32_t size, alignment;
        union {
            uint32_t id;
            IrCache cache;
        };
        IrType type;
    } memory;
    struct {
        IrAtomicOp op;
        IrOrder order;
        IrScope scope;
    } atomic;
    struct {
        uint32_t parameter, dimension;
    } extent;
} IrDetail;

struct IrValue {
    IrOp op : 8;
    IrType type : 8;
    unsigned flags : 16;
    uint32_t id; // below IrFunction.value_count; indexes side tables
    uint32_t operand_count;
    IrPosition position;
    IrValue **operands;
    IrDetail as;
    IrBlock *block; // NULL for constants, parameters, globals and launch values
    IrValue *previous, *next;
    IrValue *replacement;
};

typedef Vec(IrValue *) IrValues;
typedef Vec(IrBlock *) IrBlocks;

enum { IR_UNROLL_NEVER = 1, IR_UNROLL_FULLY = INT32_MAX };

struct IrBlock {
    uint32_t id;     // its index in IrFunction.blocks
    uint32_t unroll; // on a loop's header: 0, a factor or one of the two above
    IrValue *first, *last;
    IrBlock *successors[2];
    IrBlocks predecessors;
    uint32_t edge_hints[2]; // for each successor, where this block was last found among its predecessors
};

struct IrFunction {
    IrModule *module;
    const char *name; // unique in the module; a valid C identifier
    IrPosition position;
    IrType result;
    IrValues parameters; // a kernel's are its slots
    IrBlocks blocks;     // the entry is first and has no predecessors; after the passes, in reverse postorder
    int32_t kernel;      // its index in the manifest's kernels, or -1 for a helper
    bool is_version32;   // it is the `version32` of that kernel
    enum { IR_INLINE_AUTO, IR_INLINE_ALWAYS, IR_INLINE_NEVER } inlining;
    unsigned effects;       // of all that it does and calls; set by ir_summarize
    uint32_t block_size[3]; // the hardware's, where it is fixed, or zeros
    uint32_t grid_size[3];
    // Of a coarsened kernel, for its fault reports; else zeros. Unless the second is zero, three parameters
    // hold the size instead, and it counts from one to the first.
    uint32_t logical_block_size[3], logical_block_parameter;
    bool is_symbolic;       // a variant whose sizes stay run-time values; its launches have a small globalDim
    uint32_t inlined_depth; // of the longest chain of sizeable helpers that pass_inline has put into it
    uint32_t grown_size;    // in instructions, once the back end has unrolled and inlined
    uint32_t value_count;
    Map floating; // constants, globals and launch values, each made once
};

typedef enum IrSpace {
    IR_SPACE_TABLE,    // never written: const data and string literals
    IR_SPACE_GLOBAL,   // [global] and static variables
    IR_SPACE_CONSTANT, // [constant]: written only by the host
    IR_SPACE_SHARED,   // [shared] with a constant size
} IrSpace;

static inline uint64_t size_round_up(uint64_t size, uint32_t alignment) {
    return (size + alignment - 1) & -(uint64_t)alignment;
}

// The eight bytes at `offset` hold the address of `target` plus `addend`.
typedef struct IrRelocation {
    uint64_t offset;
    IrGlobal *target;
    int64_t addend;
} IrRelocation;

struct IrGlobal {
    // A valid C identifier, unique in the module, and the same in every compile of one source.
    const char *name;
    IrSpace space;
    uint64_t size;
    uint32_t alignment;
    int32_t variable;              // its index in the manifest's variables, or -1
    const uint8_t *data;           // `size` bytes, or NULL for zeros
    Vec(IrRelocation) relocations; // by rising offset
};

struct IrModule {
    Arena *arena;
    Vec(IrFunction *) functions;
    Vec(IrGlobal *) globals;
    Vec(const char *) files;
    // The front end fills in signatures, sites and variables; the passes add expressions and what they learn.
    ImageManifest manifest;
    bool fast_math;
    bool has_unfused_math; // as in the code stored beside IR of manifest 2, whose bits its variants must have
};

unsigned ir_effects(const IrValue *value);
// Adds to `*offset` the bytes by which an element moves its base. Returns false unless they are a constant.
bool ir_element_offset(const IrValue *element, int64_t *offset);

static inline bool ir_is_constant(const IrValue *value) { return value->op == IR_CONSTANT; }

static inline bool ir_is_integer(const IrValue *value, int64_t number) {
    return ir_is_constant(value) && value->as.bits == number;
}
static inline bool ir_is(const IrValue *value, unsigned groups) { return ir_op_is(value->op, groups); }
static inline bool ir_calls_builtin(const IrValue *value, unsigned groups) {
    return value->op == IR_BUILTIN && ir_builtin_is(value->as.builtin, groups);
}
static inline bool ir_is_extension(const IrValue *value) {
    return value->op == IR_SEXT || value->op == IR_ZEXT;
}
static inline IrValue *ir_first_non_phi(const IrBlock *block) {
    IrValue *value = block->first;
    while (value->op == IR_PHI) value = value->next;
    return value;
}

// The type that a load or a store moves.
static inline IrType ir_access_type(const IrValue *access) {
    return (access->op == IR_LOAD ? access : access->operands[1])->type;
}

static inline ImageKernel *ir_kernel_of(const IrFunction *function) {
    ImageKernel *kernel = &function->module->manifest.kernels.items[function->kernel];
    return function->is_version32 ? kernel->version32 : kernel;
}

// Whether a value is a shared array, before or after layout.
static inline bool ir_is_shared(const IrValue *object) {
    return object->op == IR_SHARED || object->op == IR_SHARED_AT ||
           (object->op == IR_GLOBAL && object->as.global->space == IR_SPACE_SHARED);
}

// Whether it is a thread's own memory: a local, or its copy of a struct argument.
static inline bool ir_is_private(const IrValue *object) {
    return object->op == IR_LOCAL || (object->op == IR_PARAMETER && object->as.parameter.size);
}

// What `address` is derived from by offsets alone.
static inline IrValue *ir_address_root(const IrValue *address) {
    while (address->op == IR_ELEMENT) address = address->operands[0];
    return (IrValue *)address;
}

#define ir_each_block(block, function)                                                                       \
    for (IrBlock * block, **block##_at = (function)->blocks.items,                                           \
                          **block##_end = block##_at + (function)->blocks.count;                             \
         block##_at < block##_end && (block = *block##_at); block##_at++)

// The body may remove `value`, or insert before it.
#define ir_each(value, block)                                                                                \
    for (IrValue *value = (block)->first, *value##_next; value && (value##_next = value->next, true);        \
         value = value##_next)

#define ir_each_phi(phi, block)                                                                              \
    for (IrValue *phi = (block)->first, *phi##_next;                                                         \
         phi && phi->op == IR_PHI && (phi##_next = phi->next, true); phi = phi##_next)

// Every instruction of a function, under the same rule. `break` only leaves the block.
#define ir_each_instruction(value, function)                                                                 \
    ir_each_block (value##_block, function)                                                                  \
        ir_each (value, value##_block)

// `operand` points to each operand in turn.
#define ir_each_operand(operand, value)                                                                      \
    for (IrValue **operand = (value)->operands; operand < (value)->operands + (value)->operand_count;        \
         operand++)

#define ir_each_successor(successor, block)                                                                  \
    for (IrBlock * successor, *const *successor##_at = (block)->successors;                                  \
         successor##_at < (block)->successors + 2 && (successor = *successor##_at); successor##_at++)

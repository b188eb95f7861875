// What the files of codegen share: the state of one lowering, and the table of what differs between targets.
#pragma once

#include "codegen/codegen.h"

#include <llvm-c/Core.h>

typedef struct Codegen Codegen;

// Helpers serve several kernels, so they take these after their own parameters.
typedef enum Hidden {
    HIDDEN_PORT,       // i64, on a GPU: the launch's ticket (image/fault.h), or zeros
    HIDDEN_NUMBER,     // i64
    HIDDEN_KERNEL,     // i32: the running kernel's index, for fault reports
    HIDDEN_SIZED_BASE, // i32: where the launch-sized arrays start in the target's block of shared memory
    HIDDEN_THREAD,     // cpu: the thread's indices
    HIDDEN_FIBER,      // cpu: what the hooks take; without fibers, the frame of a body that pauses, or null
    HIDDEN_COUNT
} Hidden;

// What a failed check reports. `thread` and `block_size` are set only in coarsened kernels.
typedef struct Fault {
    LLVMValueRef site, index, extent, thread[3], block_size[3];
} Fault;

// NVPTX's numbering. On the cpu everything is generic.
typedef enum AddressSpace {
    SPACE_GENERIC = 0,
    SPACE_GLOBAL = 1,
    SPACE_SHARED = 3,
    SPACE_CONSTANT = 4
} AddressSpace;

typedef struct Target {
    const char *triple, *layout;
    const char *export_prefix; // of the symbols that the runtime looks up
    uint32_t hidden_count;
    bool has_address_spaces;
    uint32_t shared_alignment; // without them: of both parts of shared memory, the fixed and the launch-sized
    bool copies_struct_arguments; // the calling convention gives each thread its own copy
    bool has_directed_rounding;   // at no extra cost

    // Adds the function that holds a kernel's body, and whatever the runtime needs to call it.
    LLVMValueRef (*declare_kernel)(Codegen *codegen, IrFunction *kernel);
    // Adds a second function for the same body, if other hosts cannot call the first; else NULL. May be NULL.
    LLVMValueRef (*declare_foreign)(Codegen *codegen, IrFunction *kernel);
    // Lowers the current function's blocks in a form of its own, or returns false. May be NULL.
    bool (*lower_blocks)(Codegen *codegen);
    LLVMValueRef (*launch)(Codegen *codegen, IrLaunchKind kind, uint32_t axis); // the four i32 kinds
    LLVMValueRef (*shared_base)(Codegen *codegen, uint32_t alignment);
    // Any conversion to integer, or a shift whose special cases the hardware gets right; else NULL.
    LLVMValueRef (*arithmetic)(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
    LLVMValueRef (*atomic)(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
    LLVMValueRef (*builtin)(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands);
    // Hides the operands of a builtin that the back end would fold to other bits. NULL if it folds none so.
    void (*hide_operands)(Codegen *codegen, const IrValue *call, LLVMValueRef *operands);
    // An instruction's value, hidden if it is a sum too long for the back end. May be NULL.
    LLVMValueRef (*cut_sum)(Codegen *codegen, const IrValue *value, LLVMValueRef lowered);
    // For 16-bit floats: an instruction, or NULL where the hardware has none; and whether `atomic` above
    // takes this one. Both may be NULL.
    LLVMValueRef (*float16)(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands);
    bool (*has_float16_atomic)(const Codegen *codegen, const IrValue *atomic);
    // Loads a `type`, or stores `stored`, in global memory. NULL if the target has no cache operators.
    LLVMValueRef (*cached)(Codegen *codegen, IrCache cache, LLVMTypeRef type, LLVMValueRef address,
                           LLVMValueRef stored);
    // A copy with IR_ASYNC, IR_AWAIT_COPIES, or a barrier with IR_UNALIGNED. False or NULL if the plain
    // instruction will do.
    bool (*async)(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
    LLVMValueRef (*print)(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
    LLVMValueRef (*assembly)(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
    void (*fence)(Codegen *codegen, IrOrder order, IrScope scope);
    void (*poll)(Codegen *codegen, const IrValue *poll);
    // IR_PROBE and IR_READ_ONLY_BYTES.
    LLVMValueRef (*probe)(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
    LLVMValueRef (*fault_site)(Codegen *codegen, uint32_t site); // starts the failing side of one check
    void (*fault_report)(Codegen *codegen, const Fault *fault);  // and makes the thread leave once it returns
    void (*after_faulting_call)(Codegen *codegen);               // NULL if such a call never returns
} Target;

extern const Target gpu_target, cpu_target;

// Where one function's fixed shared arrays lie.
typedef struct SharedLayout {
    Map placed;            // IrGlobal to its uint64_t offset from Target.shared_base; the rest are variables
    uint64_t placed_bytes; // rounded up, so that the launch-sized arrays can follow
    uint64_t fixed_bytes;
} SharedLayout;

typedef Vec(IrGlobal **) SharedArrays; // places in the module's list of globals

// The function being lowered.
typedef struct Body {
    IrFunction *ir;
    LLVMValueRef function;
    IrPosition position;              // of the instruction being lowered
    LLVMValueRef *values;             // by id
    bool *is_used;                    // by id
    const bool *is_dynamic;           // by id (ir/analysis/binding_times.h); NULL until it is needed
    uint8_t *terms;                   // by id, for Target.cut_sum; NULL until it is needed
    LLVMValueRef **tuples;            // by id: the members
    LLVMBasicBlockRef *starts, *ends; // by block id: checks split a block
    LLVMMetadataRef *loops;           // by the header's id
    LLVMValueRef hidden[HIDDEN_COUNT];
    LLVMBasicBlockRef fault_block;
    Fault fault; // its phis
    SharedLayout shared;
    LLVMMetadataRef subprogram, *scopes; // scopes: by file
} Body;

struct Codegen {
    Arena *arena;
    IrModule *ir;
    const Target *target;
    CodegenOptions options;
    CodegenOutput *output;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef scalars[IR_TUPLE];
    LLVMTypeRef *types;         // the scalars, or their vectors while a gang lowers an operation
    Map objects;                // IrFunction or IrGlobal to its function or storage
    Map late;                   // the IrRelocations that kernels set as they start
    Map links;                  // IrGlobal to the pointer that it is reached through
    Map schedules;              // a kernel's IrFunction to what Target.declare_kernel left for lower_blocks
    Map shared_arrays;          // from each shared IrGlobal to its place in the module's list
    SharedArrays helper_shared; // those that helpers use
    uint32_t sized_alignment;   // the largest of any launch-sized array, since on a GPU all share one symbol
    LLVMValueRef sized_shared;
    LLVMMetadataRef *files;
    uint32_t next_call_site;
    Body body;
};

#define VALUES(...) COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})), ((LLVMValueRef[]){__VA_ARGS__})

// emit.c: LLVM's C API, made brief.

// The memory that a call may access. The numbers are those of LLVM's `memory` attribute.
typedef enum MemoryEffects {
    MEMORY_NONE = 0,
    MEMORY_ARGUMENTS = 3,
    MEMORY_INACCESSIBLE = 12,
    MEMORY_ANY = -1
} MemoryEffects;

void *object_find(const Map *map, const void *object);
void object_enter(Codegen *codegen, Map *map, const void *object, void *value);
LLVMValueRef emit_integer(Codegen *codegen, IrType type, uint64_t value);
LLVMValueRef emit_real(Codegen *codegen, IrType type, double value);
LLVMValueRef emit_lane(Codegen *codegen, uint32_t lane); // a scalar i32, even while the types are vectors
LLVMAttributeRef emit_attribute(Codegen *codegen, const char *name, uint64_t value);
void emit_function_attribute(Codegen *codegen, LLVMValueRef function, const char *name);
void emit_call_attribute(Codegen *codegen, LLVMValueRef call, const char *name);
void emit_call_effects(Codegen *codegen, LLVMValueRef call, MemoryEffects effects);
LLVMTypeRef emit_signature(Codegen *codegen, LLVMTypeRef result, uint32_t count, LLVMValueRef *arguments);
// Declares `name` on first use, with the arguments' types.
LLVMValueRef emit_call(Codegen *codegen, const char *name, IrType result, uint32_t count,
                       LLVMValueRef *arguments);
// Declares the intrinsic llvm.`name` for these types.
LLVMValueRef emit_overload(Codegen *codegen, const char *name, uint32_t count, LLVMTypeRef *types);
// Calls an intrinsic that is overloaded on its first argument, whose type the result has.
LLVMValueRef emit_intrinsic(Codegen *codegen, const char *name, uint32_t count, LLVMValueRef *arguments);
LLVMValueRef emit_offset(Codegen *codegen, LLVMValueRef base, LLVMValueRef bytes);
LLVMValueRef emit_field(Codegen *codegen, LLVMValueRef base, uint64_t offset);
LLVMValueRef emit_load(Codegen *codegen, LLVMTypeRef type, LLVMValueRef address, uint32_t alignment);
LLVMValueRef emit_store(Codegen *codegen, LLVMValueRef address, LLVMValueRef value, uint32_t alignment);
LLVMValueRef emit_resize(Codegen *codegen, LLVMValueRef value, IrType type); // as unsigned
LLVMValueRef emit_reinterpret(Codegen *codegen, LLVMValueRef value, IrType type);
LLVMValueRef emit_is_nan(Codegen *codegen, LLVMValueRef value);
// `size` bytes, as the widest words that the alignment allows.
LLVMTypeRef emit_bytes_type(Codegen *codegen, uint64_t size, uint32_t alignment);
LLVMValueRef emit_local(Codegen *codegen, uint64_t size, uint32_t alignment);
LLVMBasicBlockRef emit_block(Codegen *codegen);
LLVMMetadataRef emit_node(Codegen *codegen, const char *label, uint32_t count, LLVMValueRef *values);
void emit_metadata(Codegen *codegen, LLVMValueRef instruction, const char *kind, LLVMMetadataRef node);
// Goes on in a new block if `passes`, and returns the rarely taken other one, still empty.
LLVMBasicBlockRef emit_guard(Codegen *codegen, LLVMValueRef passes);

// Goes on in the rarely taken block, and returns the other one.
LLVMBasicBlockRef emit_rarely(Codegen *codegen, LLVMValueRef skips);
// Jumps to `next`, and goes on there.
void emit_rejoin(Codegen *codegen, LLVMBasicBlockRef next);

// Two paths, of which the second is rarely taken. Each ends with its result, or with NULL, and emit_join
// returns that of the path taken.
typedef struct EmitFork {
    LLVMBasicBlockRef rare, after, first_end;
    LLVMValueRef first_result;
} EmitFork;

EmitFork emit_fork(Codegen *codegen, LLVMValueRef takes_first);
void emit_otherwise(Codegen *codegen, EmitFork *fork, LLVMValueRef result);
LLVMValueRef emit_join(Codegen *codegen, const EmitFork *fork, LLVMValueRef result);

// A loop that runs at least once. Its variable starts as `first`, and is `next` in each later iteration.
typedef struct EmitLoop {
    LLVMValueRef variable;
} EmitLoop;

EmitLoop emit_loop(Codegen *codegen, LLVMValueRef first);
void emit_repeat(Codegen *codegen, EmitLoop loop, LLVMValueRef next, LLVMValueRef repeats);

// module.c
// A function with `function`'s parameters and the first `hidden_count` hidden ones.
LLVMValueRef function_declare(Codegen *codegen, IrFunction *function, const char *name,
                              uint32_t hidden_count);
// What a host that knows only the source looks a kernel up by.
const char *name_entry(Codegen *codegen, const IrFunction *kernel);
const char *name_private(Codegen *codegen, const char *role, const char *name);
const char *name_public(Codegen *codegen, const char *name);

// function.c
void function_lower(Codegen *codegen, IrFunction *function);
LLVMValueRef lower_value(Codegen *codegen, const IrValue *value);
// Any instruction but a phi. For a call, `operands` has room for the hidden ones.
LLVMValueRef lower_instruction(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
LLVMValueRef lower_launch(Codegen *codegen, IrLaunchKind kind, uint32_t axis);
void lower_early_return(Codegen *codegen);
// Reports that the target cannot do the current instruction. Lowering goes on, and the first report is kept.
void lower_refuse(Codegen *codegen, const char *message);

// fault.c
void fault_declare_channel(Codegen *codegen);
// Whether the function, or one that it calls, has a check.
bool function_has_checks(Arena *arena, const IrFunction *function);
LLVMValueRef check_passes(Codegen *codegen, const IrValue *check, LLVMValueRef *operands);
// Ends the builder's block with the report that `check` failed.
void fault_raise(Codegen *codegen, const IrValue *check, LLVMValueRef *operands);
void lower_check(Codegen *codegen, const IrValue *check, LLVMValueRef *operands);
void fault_finish(Codegen *codegen);

// arithmetic.c, memory.c and builtins.c
LLVMValueRef lower_arithmetic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
LLVMValueRef lower_float_to_integer(Codegen *codegen, LLVMValueRef value, IrType type, bool is_signed);
// address + scale * index * stride; `is_inside` promises that this stays within the object.
LLVMValueRef lower_dimension(Codegen *codegen, LLVMValueRef address, int64_t scale, LLVMValueRef index,
                             LLVMValueRef stride, bool is_inside);
LLVMValueRef lower_memory(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
LLVMValueRef lower_atomic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands, IrOrder order);

// plain_atomic.c
LLVMValueRef lower_atomic_plainly(Codegen *codegen, const IrValue *atomic, LLVMValueRef *operands);
LLVMAtomicOrdering lower_order(IrOrder order);
LLVMValueRef lower_builtin(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands);
// The plain operation of a builtin from BUILTIN_FADD_RN to BUILTIN_FMAF_IEEE_RN.
LLVMValueRef lower_nearest(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands);

// copy.c
void lower_bytes(Codegen *codegen, const IrValue *value, LLVMValueRef *operands); // copy and zero

// float16.c
// The builtins that compute with 16-bit floats, pack them, or convert to and from bfloat16.
LLVMValueRef lower_float16(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands);
LLVMValueRef lower_float16_atomic(Codegen *codegen, const IrValue *atomic, LLVMValueRef *operands);
LLVMValueRef float16_constant(Codegen *codegen, unsigned form, float value);
static inline unsigned float16_form(IrBuiltin builtin) {
    return (ir_builtin_is(builtin, BUILTINS_ON_PAIRS) ? FLOAT16_PAIR : 0) +
           (ir_builtin_is(builtin, BUILTINS_ON_BFLOATS) ? FLOAT16_BFLOAT : 0);
}
// The sum that an atomic on 16-bit floats makes.
static inline IrBuiltin float16_atomic_sum(const IrValue *atomic) {
    return BUILTIN_FLOAT16_ADD + (atomic->type == IR_I32 ? FLOAT16_PAIR : 0) +
           (atomic->as.atomic.op == IR_ATOMIC_ADD_BFLOAT ? FLOAT16_BFLOAT : 0);
}

// globals.c and shared.c
LLVMValueRef global_add(Codegen *codegen, LLVMTypeRef type, const char *name, AddressSpace space,
                        uint32_t alignment);
void globals_define(Codegen *codegen);
void globals_link(Codegen *codegen);
LLVMValueRef global_address(Codegen *codegen, IrGlobal *global);
void shared_collect(Codegen *codegen);
SharedLayout shared_layout(Codegen *codegen, IrFunction *function);
void shared_publish(Codegen *codegen, ImageKernel *kernel, const SharedLayout *layout);

// lines.c
void lines_start_module(Codegen *codegen);
void lines_start_function(Codegen *codegen);
void lines_set(Codegen *codegen, IrPosition position);
void lines_finish_module(Codegen *codegen);

// What the files of lowering share. Variables that change stay in memory, for the passes to promote. A bool
// is an i1 as a value and a byte in memory, and half and bfloat16 are their 16 bits.
#pragma once

#include "frontend/lower/lower.h"
#include "ir/build.h"

typedef struct Place {
    IrValue *address;
    uint32_t alignment;
    bool is_volatile;
    bool is_unchecked; // a pointer or an index without a check leads to it
} Place;

// The array that a helper's parameter such as `float a[]` points into. Callers pass it along with the
// pointer, so that the helper can check bounds.
typedef struct Provenance {
    IrValue *is_known, *extent;
    IrValue *start;    // the index that the pointer points at; NULL for 0
    bool is_unchecked; // it is not known, or a place that is unchecked holds it
} Provenance;

// A local variable's home: its stack slot, or its value. A scalar that never changes needs no memory.
typedef struct Home {
    const IrFunction *function; // a default argument's temporaries have a home in each caller
    IrValue *address, *value;
    Provenance provenance;
} Home;

// The assignment or atomic operation whose right side is being lowered.
typedef struct Update {
    Place place;
    const Expression *pending; // the place, if it is found only when it is read
    IrValue *old;              // once it has been read
} Update;

typedef struct Lowerer {
    Arena *arena;
    Sources *sources;
    IrModule *module;
    bool is_cuda;
    Map names, files;
    const char *recent_path;
    uint16_t recent_file;
    Vec(Function *) functions; // all that have an IrFunction
    Vec(Symbol *) statics;     // all that have an IrGlobal
    const Function *function;
    IrBuilder builder;
    Location location; // of the builder's position
    IrValue *result;   // where a struct is returned
    Update *update;
} Lowerer;

typedef struct Leaf {
    uint64_t offset;
    IrType type;
} Leaf;

typedef struct Leaves {
    uint32_t count;
    Leaf items[TYPE_MAX_LEAVES];
} Leaves;

static inline IrValue *emit_constant(Lowerer *lowerer, IrType type, int64_t bits) {
    return ir_constant(lowerer->builder.function, type, bits);
}
static inline IrType memory_type(const Type *type) { return type->kind == TYPE_BOOL ? IR_I8 : type_ir(type); }

// module.c
IrFunction *function_require_ir(Lowerer *lowerer, Function *function);
IrGlobal *static_require(Lowerer *lowerer, Symbol *symbol);
// Sets the position of the instructions that follow.
void position_set(Lowerer *lowerer, Location location);
// A fault site at the present position.
uint32_t site_add(Lowerer *lowerer, int kind, const char *text, uint32_t dimension);

// manifest.c
ImageKernel manifest_kernel(Lowerer *lowerer, const Function *kernel);
ImageVariable manifest_variable(Lowerer *lowerer, const Symbol *symbol, const char *name);

// function.c
void definition_lower(Lowerer *lowerer, const Function *function);
// A struct goes to `result`, unless that is NULL.
IrValue *call_lower(Lowerer *lowerer, const Expression *call, IrValue *result);

// statement.c
void statements_lower(Lowerer *lowerer, const Statement *first);
void block_enter(Lowerer *lowerer, IrBlock *block);
void condition_lower(Lowerer *lowerer, const Expression *condition, IrBlock *if_true, IrBlock *if_false);

// place.c. A struct's value is a place too.
Place place_lower(Lowerer *lowerer, const Expression *expression);
IrValue *address_lower(Lowerer *lowerer, const Expression *address);
Home *home_find(Lowerer *lowerer, Symbol *symbol);
IrValue *variable_read(Lowerer *lowerer, Symbol *symbol);
IrValue *extent_lower(Lowerer *lowerer, const Type *array);
// The distance between an array's elements, counted in its innermost elements.
IrValue *stride_lower(Lowerer *lowerer, const Type *array);
// Gives the pointer's value, and its provenance: NULLs if that is not known.
IrValue *pointer_lower(Lowerer *lowerer, const Expression *pointer, Provenance *provenance);
// The same with values in place of NULLs.
Provenance provenance_complete(Lowerer *lowerer, Provenance provenance);

// memory.c
Place place_local(Lowerer *lowerer, const Type *type);
Place place_offset(Lowerer *lowerer, Place place, uint64_t offset);
IrValue *place_load(Lowerer *lowerer, Place place, IrType type);
void place_store(Lowerer *lowerer, Place place, IrValue *value);
void place_copy(Lowerer *lowerer, Place to, Place from, const Type *type);
// A copy that reaches memory as few times as it can, such as once for an int2.
void place_copy_whole(Lowerer *lowerer, Place to, Place from, const Type *type, IrCache cache);
void place_zero(Lowerer *lowerer, Place place, const Type *type);
// Evaluates a scalar or a struct into a place.
void place_fill(Lowerer *lowerer, Place place, const Expression *value);
void initializer_lower(Lowerer *lowerer, Place whole, const Initializer *initializer);
Leaves leaves_list(const Type *type);

// value.c. The first gives NULL for void, and the address of a struct.
IrValue *value_lower(Lowerer *lowerer, const Expression *expression);
// Where the value of a struct lies, in memory that is aligned and not volatile.
Place record_lower(Lowerer *lowerer, const Expression *value);
// A struct goes to `copy`, if that has an address.
IrValue *conditional_lower(Lowerer *lowerer, const Expression *conditional, Place copy);
// Gives the same bits as another type of the IR of the same size.
IrValue *value_reinterpret(Lowerer *lowerer, IrValue *value, IrType type);

// arithmetic.c
IrValue *conversion_lower(Lowerer *lowerer, IrValue *value, const Type *from, const Type *to);
IrValue *binary_lower(Lowerer *lowerer, const Expression *expression);
IrValue *builtin_emit(Lowerer *lowerer, IrBuiltin builtin, IrValue **operands);

// contract.c
// The fused form of a binary expression whose operands have been lowered; NULL if it has none.
IrValue *sum_contract(Lowerer *lowerer, const Expression *sum, IrValue *left, IrValue *right);
// Of any float type, or of the bits of a pair.
IrValue *negation_emit(Lowerer *lowerer, const Type *type, IrValue *value);

// float16.c
// Whether the node is a negation of 16-bit floats or their pairs, or a binary operation on them.
bool float16_is_operation(const Expression *expression);
IrValue *float16_lower(Lowerer *lowerer, const Expression *operation);

// device.c
IrValue *instruction_lower(Lowerer *lowerer, const Expression *expression);
IrValue *shuffle_lower(Lowerer *lowerer, const Expression *expression);
IrValue *atomic_update_lower(Lowerer *lowerer, const Expression *expression);
void assertion_emit(Lowerer *lowerer, IrValue *condition, const char *text);
void assembly_lower(Lowerer *lowerer, const Assembly *assembly);

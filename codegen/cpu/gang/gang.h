// What the files that lower a kernel for a gang (schedule.h) share. The gang does not follow the kernel's own
// edges, so a value that outlives its block lives in variables, which LLVM later puts in registers.
#pragma once

#include "codegen/cpu/cpu.h"

// The forms that a value has, by its stride.
typedef enum Part {
    PART_FIRST,  // lane 0's value, unless it varies freely
    PART_VECTOR, // all lanes' values, unless they follow from the first
    PART_EXACT,  // i1: whether a likely stride holds
    PART_COUNT
} Part;

typedef struct GangValue {
    const IrBlock *block; // in which `parts` are valid
    LLVMValueRef parts[PART_COUNT], variables[PART_COUNT];
} GangValue;

typedef struct Gang {
    Codegen *codegen;
    const GangSchedule *schedule;
    LLVMTypeRef vectors[IR_TUPLE];
    GangValue *values;   // by id
    LLVMValueRef *masks; // by block id: the variable that holds its waiting lanes
    const IrBlock *block;
    LLVMValueRef mask; // the lanes that run `block`; never empty
} Gang;

// flow.c
void gang_lower(Codegen *codegen, const GangSchedule *schedule);

// values.c
LLVMValueRef gang_part(Gang *gang, const IrValue *value, Part part);
// Gives `value` these parts, in the lanes of `mask` at least.
void gang_assign(Gang *gang, const IrValue *value, const LLVMValueRef parts[PART_COUNT], LLVMValueRef mask);
bool stride_has(Stride stride, Part part);
void gang_instruction(Gang *gang, const IrValue *value);

// lanes.c
LLVMValueRef lanes_splat(Gang *gang, LLVMValueRef scalar);
// 0, step, 2 * step and so on.
LLVMValueRef lanes_count(Gang *gang, IrType type, int64_t step);
LLVMValueRef lanes_bits(Gang *gang, LLVMValueRef mask); // as an i32
LLVMValueRef lanes_any(Gang *gang, LLVMValueRef mask);
LLVMValueRef lanes_first(Gang *gang, LLVMValueRef bits);
// Ends a loop whose variable is the bits of the lanes still to do.
void lanes_repeat(Gang *gang, EmitLoop loop);
// The operands of `value` in one lane.
LLVMValueRef *lane_operands(Gang *gang, const IrValue *value, LLVMValueRef lane);
// The same in all lanes: a vector for each that is not uniform.
LLVMValueRef *lanes_operands(Gang *gang, const IrValue *value);
// An array that holds a vector's lanes.
LLVMValueRef lanes_spill(Gang *gang, LLVMValueRef vector, IrType type);
// Runs the instruction's scalar form once for each running lane, and returns the vector of its results.
LLVMValueRef lanes_each(Gang *gang, const IrValue *value);
// The same, with these `operands` as from lanes_operands, and another scalar form.
LLVMValueRef lanes_each_with(Gang *gang, const IrValue *value, LLVMValueRef *operands,
                             LLVMValueRef (*lower)(Codegen *, const IrValue *, LLVMValueRef *));

// atomics.c, warps.c and probes.c. Each returns the vector of results, if there are any.
LLVMValueRef gang_atomic(Gang *gang, const IrValue *atomic);
LLVMValueRef gang_warp_operation(Gang *gang, const IrValue *call);
LLVMValueRef gang_probe(Gang *gang, const IrValue *probe);

// access.c
typedef struct LaneAccess {
    const IrValue *instruction;
    IrType type;
    uint32_t alignment;
    LLVMValueRef stored; // NULL for a load
} LaneAccess;

// Whether an operand of IR_ELEMENT that is a stride has the value that is expected.
LLVMValueRef gang_dimension_is_dense(Gang *gang, const IrValue *stride);
LLVMValueRef gang_element(Gang *gang, const IrValue *element, Part part);
// A load, or a store of `stored`. `address` is a vector for a gather or a scatter. Idle lanes load zero.
LLVMValueRef masked_lower(Gang *gang, IrType type, uint32_t alignment, LLVMValueRef address,
                          LLVMValueRef mask, LLVMValueRef stored);
LLVMValueRef scattered_lower(Gang *gang, const LaneAccess *access);
// A load or a store. Returns the vector that was loaded.
LLVMValueRef gang_access(Gang *gang, const IrValue *instruction);

// rows.c, for a gang that spans rows.
LLVMValueRef rows_index(Gang *gang, const IrValue *index); // a thread's, in its block or in the grid
LLVMValueRef rows_lanes_present(Gang *gang);
void rows_become_lane(Gang *gang, LLVMValueRef lane); // as cpu_become_lane
// For an address that is likely to rise by one element within each segment.
LLVMValueRef rows_access(Gang *gang, const LaneAccess *access);

// The types of the IR's values.
#pragma once

#include <stdbool.h>

// i1 is only for conditions: in memory a bool is an i8.
typedef enum IrType {
    IR_VOID,
    IR_I1,
    IR_I8,
    IR_I16,
    IR_I32,
    IR_I64,
    IR_F32,
    IR_F64,
    IR_PTR,
    IR_TUPLE,
    IR_TYPE_COUNT
} IrType;

// 0 for void and for tuples.
static inline unsigned ir_type_bits(IrType type) {
    static const unsigned char bits[IR_TYPE_COUNT] = {
        [IR_I1] = 1,   [IR_I8] = 8,   [IR_I16] = 16, [IR_I32] = 32,
        [IR_I64] = 64, [IR_F32] = 32, [IR_F64] = 64, [IR_PTR] = 64};
    return bits[type];
}

// Void if no integer has that width.
static inline IrType ir_integer_type(unsigned bits) {
    switch (bits) {
    case 1: return IR_I1;
    case 8: return IR_I8;
    case 16: return IR_I16;
    case 32: return IR_I32;
    case 64: return IR_I64;
    default: return IR_VOID;
    }
}

// The integer type that holds the bits of a `type`.
static inline IrType ir_bits_type(IrType type) { return ir_integer_type(ir_type_bits(type)); }
static inline unsigned ir_type_size(IrType type) { return (ir_type_bits(type) + 7) / 8; }
static inline bool ir_type_is_float(IrType type) { return type == IR_F32 || type == IR_F64; }
static inline bool ir_type_is_integer(IrType type) {
    return type == IR_I1 || type == IR_I8 || type == IR_I16 || type == IR_I32 || type == IR_I64;
}

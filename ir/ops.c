#include "ir/ops.h"

#include <assert.h>

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define INTEGER(id, text, groups) {text, (groups) & OP_RESIZE ? 1 : 2, 0, groups},
#include "image/integer.def"
#undef INTEGER
#define OP(id, text, operands, effects, groups) {text, operands, effects, groups},
#include "ir/ops.def"
#undef OP
};

const IrBuiltinInfo ir_builtins[BUILTIN_COUNT] = {
#define BUILTIN_SINCE(arch, id, name, signature, ...) {name, signature, arch, .effects = __VA_ARGS__},
#include "ir/builtins.def"
#undef BUILTIN_SINCE
};

IrType ir_signature_type(char letter) {
    switch (letter) {
    case 'v': return IR_VOID;
    case 'b': return IR_I1;
    case 'h': return IR_I16;
    case 'i':
    case 'u': return IR_I32;
    case 'l':
    case 'L': return IR_I64;
    case 'f': return IR_F32;
    case 'd': return IR_F64;
    default: return IR_PTR;
    }
}

IrOp ir_comparison_inverse(IrOp op) {
    static const IrOp inverses[] = {[IR_EQ] = IR_NE,   [IR_NE] = IR_EQ,   [IR_SLT] = IR_SLE,
                                    [IR_SLE] = IR_SLT, [IR_ULT] = IR_ULE, [IR_ULE] = IR_ULT};
    assert(ir_op_is(op, OP_COMPARISON));
    return inverses[op];
}

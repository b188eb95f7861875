// libNVVM looks for shared parts among all integer sums, in a time that grows much faster than their length.
// A variant's tile holds hundreds of long ones, whose parts kcc has already shared. So a sum of many loaded
// values goes through a copy that libNVVM cannot see through, and that the assembler removes.
#include "codegen/gpu/gpu.h"

enum { MOST_TERMS = 8 };

// How many of the value's terms come from memory. Indices and counters have none, and so stay in view.
static uint8_t terms_count(const uint8_t *terms, const IrValue *value) {
    if (ir_is(value, OP_LOAD_STORE)) return 1;
    unsigned count = 0;
    for (uint32_t i = 0; i < value->operand_count; i++) count += terms[value->operands[i]->id];
    return value->op == IR_ADD || value->op == IR_SUB ? (uint8_t)count : count > 0;
}

LLVMValueRef gpu_cut_sum(Codegen *codegen, const IrValue *value, LLVMValueRef lowered) {
    Body *body = &codegen->body;
    if (body->ir->kernel < 0 || !ir_kernel_of(body->ir)->variant) return lowered;
    if (!body->terms) body->terms = arena_array(codegen->arena, uint8_t, body->ir->value_count);
    uint8_t *terms = &body->terms[value->id];
    *terms = terms_count(body->terms, value);
    if (*terms < MOST_TERMS) return lowered;
    *terms = 1;
    if (value->type != IR_I32 && value->type != IR_I64) return lowered;
    const char *copy = value->type == IR_I32 ? "mov.b32 $0, $1;" : "mov.b64 $0, $1;";
    return gpu_ptx(codegen, copy, MEMORY_NONE, value->type, VALUES(lowered));
}

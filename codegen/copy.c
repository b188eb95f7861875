// Copies and clears of bytes. A copy that is volatile or has a cache operator keeps its width: a value and
// its flag that move in one instruction cannot tear.
#include "codegen/lowering.h"

enum { WIDEST_PIECE = 16, MOST_PIECES = 32 };

static LLVMTypeRef piece_type(Codegen *codegen, const IrValue *copy, uint32_t size) {
    uint32_t word = copy->as.memory.type == IR_I64 ? sizeof(uint64_t) : sizeof(uint32_t);
    LLVMTypeRef type = LLVMIntTypeInContext(codegen->context, 8 * (size < word ? size : word));
    return size > word ? LLVMVectorType(type, size / word) : type;
}

static bool may_be_global(const IrValue *root) {
    if (root->op == IR_GLOBAL) return root->as.global->space == IR_SPACE_GLOBAL;
    if (root->op == IR_PARAMETER) return !root->as.parameter.size;
    return root->op != IR_LOCAL && root->op != IR_SHARED_AT;
}

// To the assembler a cache operator is only a hint: it hoists such a load, and drops the loop that waits on
// it. So where a thread may be waiting, the access is volatile instead, which passes by the same cache.
static bool may_wait(const Codegen *codegen, const IrValue *copy) {
    const IrFunction *function = codegen->body.ir;
    return copy->flags & IR_VOLATILE && (function->kernel < 0 || ir_kernel_of(function)->polls);
}

// A load, or else the store of `stored`. A local variable is no other thread's, and may stay in registers.
static LLVMValueRef piece_access(Codegen *codegen, const IrValue *copy, LLVMValueRef address, uint32_t size,
                                 LLVMValueRef stored) {
    const IrValue *root = ir_address_root(copy->operands[stored ? 0 : 1]);
    IrCache cache = copy->as.memory.cache;
    LLVMTypeRef type = piece_type(codegen, copy, size);
    bool is_other_side = cache && ir_cache_is_for_stores(cache) != (stored != NULL);
    if (cache && !is_other_side && codegen->target->cached && may_be_global(root) && !may_wait(codegen, copy))
        return codegen->target->cached(codegen, cache, type, address, stored);
    LLVMValueRef access =
        stored ? emit_store(codegen, address, stored, size) : emit_load(codegen, type, address, size);
    LLVMSetVolatile(access, !is_other_side && root->op != IR_LOCAL);
    return access;
}

static bool pieces_copy(Codegen *codegen, const IrValue *copy, LLVMValueRef *operands) {
    uint32_t limits = copy->as.memory.size | copy->as.memory.alignment | WIDEST_PIECE,
             size = limits & -limits;
    uint64_t count = copy->as.memory.size / size;
    if (count > MOST_PIECES) return false;
    LLVMValueRef pieces[MOST_PIECES];
    for (uint64_t i = 0; i < count; i++)
        pieces[i] = piece_access(codegen, copy, emit_field(codegen, operands[1], i * size), size, NULL);
    for (uint64_t i = 0; i < count; i++)
        piece_access(codegen, copy, emit_field(codegen, operands[0], i * size), size, pieces[i]);
    return true;
}

void lower_bytes(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    bool copies = value->op == IR_COPY, is_volatile = value->flags & IR_VOLATILE;
    if (copies && (is_volatile || value->as.memory.cache) && pieces_copy(codegen, value, operands)) return;
    LLVMValueRef size = emit_integer(codegen, IR_I64, value->as.memory.size);
    uint32_t alignment = value->as.memory.alignment;
    LLVMValueRef call =
        copies ? LLVMBuildMemMove(codegen->builder, operands[0], alignment, operands[1], alignment, size)
               : LLVMBuildMemSet(codegen->builder, operands[0], emit_integer(codegen, IR_I8, 0), size,
                                 alignment);
    LLVMSetOperand(call, 3, emit_integer(codegen, IR_I1, is_volatile));
}

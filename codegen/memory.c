// Addresses, loads, stores and atomics.
#include "codegen/lowering.h"

static LLVMValueRef product_lower(Codegen *codegen, LLVMValueRef a, LLVMValueRef b) {
    return b == emit_integer(codegen, IR_I64, 1) ? a : LLVMBuildMul(codegen->builder, a, b, "");
}

LLVMValueRef lower_dimension(Codegen *codegen, LLVMValueRef address, int64_t scale, LLVMValueRef index,
                             LLVMValueRef stride, bool is_inside) {
    uint64_t limits = (uint64_t)scale | sizeof(uint64_t), word = limits & -limits;
    LLVMValueRef words = emit_integer(codegen, IR_I64, (uint64_t)(scale / (int64_t)word));
    index = product_lower(codegen, index, product_lower(codegen, stride, words));
    return (is_inside ? LLVMBuildInBoundsGEP2 : LLVMBuildGEP2)(
        codegen->builder, LLVMIntTypeInContext(codegen->context, (unsigned)word * 8), address, &index, 1, "");
}

// Each dimension is its own step, so that LLVM can hoist the outer ones and fold constants into the access.
static LLVMValueRef element_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    LLVMValueRef address = operands[0];
    for (uint32_t i = 1; i < value->operand_count; i += 2)
        address = lower_dimension(codegen, address, value->as.scale, operands[i], operands[i + 1],
                                  !(value->flags & IR_NOT_INBOUNDS));
    return address;
}

static LLVMValueRef volatile_mark(const IrValue *value, LLVMValueRef access) {
    LLVMSetVolatile(access, (value->flags & IR_VOLATILE) != 0);
    return access;
}

// How a run of values crosses memory. NVPTX splits vectors of small integers, so those travel packed in
// words.
typedef struct Run {
    uint32_t count, per_word;
    IrType type, word;
    LLVMTypeRef vector;
} Run;

// The longest run at the start of `count` values: a vector of three would read a fourth.
static Run run_plan(Codegen *codegen, IrType type, uint32_t count) {
    Run run = {.count = 1U << (31 - __builtin_clz(count)), .per_word = 1, .type = type, .word = type};
    while (ir_type_bits(run.word) < 32 && run.per_word < run.count) {
        run.word = ir_integer_type(2 * ir_type_bits(run.word));
        run.per_word *= 2;
    }
    if (type == IR_PTR) run.word = IR_I64;
    run.vector = LLVMVectorType(codegen->types[run.word], run.count / run.per_word);
    return run;
}

static uint32_t alignment_at(uint32_t alignment, uint32_t offset) {
    uint32_t limits = alignment | offset;
    return limits & -limits;
}

static void run_load(Codegen *codegen, Run run, LLVMValueRef address, uint32_t alignment,
                     LLVMValueRef *members) {
    LLVMBuilderRef builder = codegen->builder;
    bool one_word = run.count == run.per_word;
    LLVMValueRef loaded =
        emit_load(codegen, one_word ? codegen->types[run.word] : run.vector, address, alignment);
    LLVMValueRef word = loaded;
    for (uint32_t i = 0; i < run.count; i++) {
        uint32_t shift = i % run.per_word * ir_type_bits(run.type);
        if (!shift && !one_word)
            word =
                LLVMBuildExtractElement(builder, loaded, emit_integer(codegen, IR_I32, i / run.per_word), "");
        LLVMValueRef bits =
            shift ? LLVMBuildLShr(builder, word, emit_integer(codegen, run.word, shift), "") : word;
        members[i] = run.per_word > 1 ? emit_resize(codegen, bits, run.type)
                                      : emit_reinterpret(codegen, bits, run.type);
    }
}

static void run_store(Codegen *codegen, Run run, LLVMValueRef address, uint32_t alignment,
                      LLVMValueRef *members) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef stored = LLVMGetUndef(run.vector);
    for (uint32_t i = 0; i < run.count; i += run.per_word) {
        LLVMValueRef word = run.per_word > 1 ? emit_resize(codegen, members[i], run.word)
                                             : emit_reinterpret(codegen, members[i], run.word);
        for (uint32_t part = 1; part < run.per_word; part++) {
            LLVMValueRef shift = emit_integer(codegen, run.word, (uint64_t)part * ir_type_bits(run.type));
            word = LLVMBuildOr(
                builder, word,
                LLVMBuildShl(builder, emit_resize(codegen, members[i + part], run.word), shift, ""), "");
        }
        stored = run.count == run.per_word
                     ? word
                     : LLVMBuildInsertElement(builder, stored, word,
                                              emit_integer(codegen, IR_I32, i / run.per_word), "");
    }
    emit_store(codegen, address, stored, alignment);
}

static void many_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    bool loads = value->op == IR_LOAD_MANY;
    IrType type = loads ? value->as.memory.type : value->operands[1]->type;
    uint32_t count = loads ? value->as.memory.size : value->operand_count - 1;
    LLVMValueRef *members = loads ? arena_array(codegen->arena, LLVMValueRef, count) : operands + 1;
    codegen->body.tuples[value->id] = members;
    for (uint32_t done = 0; done < count;) {
        Run run = run_plan(codegen, type, count - done);
        uint32_t offset = done * ir_type_size(type);
        (loads ? run_load : run_store)(codegen, run, emit_field(codegen, operands[0], offset),
                                       alignment_at(value->as.memory.alignment, offset), members + done);
        done += run.count;
    }
}

LLVMAtomicOrdering lower_order(IrOrder order) {
    static const LLVMAtomicOrdering orderings[] = {[IR_RELAXED] = LLVMAtomicOrderingMonotonic,
                                                   [IR_ACQUIRE] = LLVMAtomicOrderingAcquire,
                                                   [IR_RELEASE] = LLVMAtomicOrderingRelease,
                                                   [IR_ACQ_REL] = LLVMAtomicOrderingAcquireRelease,
                                                   [IR_SEQ_CST] = LLVMAtomicOrderingSequentiallyConsistent};
    return orderings[order];
}

// LLVM refuses an order that does not suit a plain load or store, and the strongest suits all.
static LLVMValueRef order_set(LLVMValueRef access, IrOrder order, IrOrder suited) {
    LLVMSetOrdering(access, lower_order(order == IR_RELAXED || order == suited ? order : IR_SEQ_CST));
    return access;
}

static LLVMValueRef exchange_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands,
                                   IrOrder order) {
    IrType bits = ir_bits_type(value->type);
    LLVMValueRef first = emit_reinterpret(codegen, operands[1], bits), old;
    if (value->as.atomic.op == IR_ATOMIC_EXCHANGE) {
        old = LLVMBuildAtomicRMW(codegen->builder, LLVMAtomicRMWBinOpXchg, operands[0], first,
                                 lower_order(order), false);
    } else {
        IrOrder on_failure = order == IR_RELEASE ? IR_RELAXED : order == IR_ACQ_REL ? IR_ACQUIRE : order;
        LLVMValueRef pair = LLVMBuildAtomicCmpXchg(codegen->builder, operands[0], first,
                                                   emit_reinterpret(codegen, operands[2], bits),
                                                   lower_order(order), lower_order(on_failure), false);
        old = LLVMBuildExtractValue(codegen->builder, pair, 0, "");
    }
    return emit_reinterpret(codegen, old, value->type);
}

LLVMValueRef lower_atomic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands, IrOrder order) {
    static const LLVMAtomicRMWBinOp operations[] = {
        [IR_ATOMIC_ADD] = LLVMAtomicRMWBinOpAdd,   [IR_ATOMIC_AND] = LLVMAtomicRMWBinOpAnd,
        [IR_ATOMIC_OR] = LLVMAtomicRMWBinOpOr,     [IR_ATOMIC_XOR] = LLVMAtomicRMWBinOpXor,
        [IR_ATOMIC_SMIN] = LLVMAtomicRMWBinOpMin,  [IR_ATOMIC_SMAX] = LLVMAtomicRMWBinOpMax,
        [IR_ATOMIC_UMIN] = LLVMAtomicRMWBinOpUMin, [IR_ATOMIC_UMAX] = LLVMAtomicRMWBinOpUMax};
    IrAtomicOp op = value->as.atomic.op;
    if (op == IR_ATOMIC_LOAD)
        return order_set(emit_load(codegen, codegen->types[value->type], operands[0], 0), order, IR_ACQUIRE);
    if (op == IR_ATOMIC_STORE)
        return order_set(emit_store(codegen, operands[0], operands[1], 0), order, IR_RELEASE);
    if (op == IR_ATOMIC_EXCHANGE || op == IR_ATOMIC_COMPARE)
        return exchange_lower(codegen, value, operands, order);
    LLVMAtomicRMWBinOp operation = ir_type_is_float(value->type) ? LLVMAtomicRMWBinOpFAdd : operations[op];
    return LLVMBuildAtomicRMW(codegen->builder, operation, operands[0], operands[1], lower_order(order),
                              false);
}

static LLVMValueRef sized_shared_lower(Codegen *codegen, const IrValue *value, LLVMValueRef offset) {
    LLVMValueRef base = codegen->target->shared_base(codegen, value->as.memory.alignment);
    base = emit_offset(codegen, base, emit_resize(codegen, codegen->body.hidden[HIDDEN_SIZED_BASE], IR_I64));
    return emit_offset(codegen, base, offset);
}

LLVMValueRef lower_memory(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    uint32_t alignment = value->as.memory.alignment;
    switch (value->op) {
    case IR_ELEMENT: return element_lower(codegen, value, operands);
    case IR_LOCAL: return emit_local(codegen, value->as.memory.size, alignment);
    case IR_SHARED_AT: return sized_shared_lower(codegen, value, operands[0]);
    case IR_LOAD:
        return volatile_mark(value, emit_load(codegen, codegen->types[value->type], operands[0], alignment));
    case IR_STORE: return volatile_mark(value, emit_store(codegen, operands[0], operands[1], alignment));
    case IR_ATOMIC:
        return (ir_atomic_is_float16(value->as.atomic.op) ? lower_float16_atomic : codegen->target->atomic)(
            codegen, value, operands);
    case IR_COPY:
    case IR_ZERO: lower_bytes(codegen, value, operands); return NULL;
    default: many_lower(codegen, value, operands); return NULL;
    }
}

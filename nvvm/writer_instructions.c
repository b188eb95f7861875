// Instructions in LLVM 7's spelling. Codegen accesses memory only through generic pointers.
#include "nvvm/writer.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

static LLVMValueRef operand(LLVMValueRef instruction, unsigned index) {
    return LLVMGetOperand(instruction, index);
}

// Casts operand `index` to a pointer to `type`, named as the result with `.at` after it.
static void address_write(Writer *writer, LLVMValueRef instruction, unsigned index, LLVMTypeRef type) {
    writer_print(writer, "%V.at = bitcast %A to %T*\n  ", instruction, operand(instruction, index), type);
}

// Writes the result from the typed pointer that is named as the result with `.to` after it.
static void pointer_result_write(Writer *writer, LLVMValueRef instruction, LLVMTypeRef type) {
    writer_print(writer, "\n  %V = bitcast %T* %V.to to i8*", instruction, type, instruction);
}

static void element_write(Writer *writer, LLVMValueRef element) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(element);
    address_write(writer, element, 0, type);
    writer_print(writer, "%V.to = getelementptr%s %T, %T* %V.at, %A", element,
                 LLVMIsInBounds(element) ? " inbounds" : "", type, type, element, operand(element, 1));
    writer_attachments(writer, element);
    pointer_result_write(writer, element, type);
}

static void access_write(Writer *writer, LLVMValueRef access, bool stores) {
    LLVMTypeRef type = LLVMTypeOf(stores ? operand(access, 0) : access);
    const char *qualifier = LLVMGetVolatile(access) ? "volatile " : "";
    address_write(writer, access, stores, type);
    if (stores)
        writer_print(writer, "store %s%A", qualifier, operand(access, 0));
    else
        writer_print(writer, "%V = load %s%T", access, qualifier, type);
    writer_print(writer, ", %T* %V.at, align %u", type, access, LLVMGetAlignment(access));
}

static void atomic_write(Writer *writer, LLVMValueRef atomic) {
    static const char *const operations[] = {
        [LLVMAtomicRMWBinOpXchg] = "xchg", [LLVMAtomicRMWBinOpAdd] = "add",
        [LLVMAtomicRMWBinOpAnd] = "and",   [LLVMAtomicRMWBinOpOr] = "or",
        [LLVMAtomicRMWBinOpXor] = "xor",   [LLVMAtomicRMWBinOpMax] = "max",
        [LLVMAtomicRMWBinOpMin] = "min",   [LLVMAtomicRMWBinOpUMax] = "umax",
        [LLVMAtomicRMWBinOpUMin] = "umin"};
    LLVMValueRef value = operand(atomic, 1);
    LLVMTypeRef type = LLVMTypeOf(value);
    address_write(writer, atomic, 0, type);
    if (LLVMIsAAtomicCmpXchgInst(atomic)) {
        writer_print(writer, "%V = cmpxchg %T* %V.at, %A, %A monotonic monotonic", atomic, type, atomic,
                     value, operand(atomic, 2));
    } else if (LLVMGetAtomicRMWBinOp(atomic) == LLVMAtomicRMWBinOpFAdd) {
        unsigned bits = LLVMGetTypeKind(type) == LLVMFloatTypeKind ? 32 : 64;
        writer_print(writer, "%V = call %T @llvm.nvvm.atomic.load.add.f%u.p0f%u(%T* %V.at, %A)", atomic, type,
                     bits, bits, type, atomic, value);
        writer->adds_floats = true;
    } else {
        writer_print(writer, "%V = atomicrmw %s %T* %V.at, %A monotonic", atomic,
                     operations[LLVMGetAtomicRMWBinOp(atomic)], type, atomic, value);
    }
}

static void call_write(Writer *writer, LLVMValueRef call) {
    if (LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMVoidTypeKind) writer_print(writer, "%V = ", call);
    writer_print(writer, "call %T %V(", LLVMTypeOf(call), LLVMGetCalledValue(call));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        writer_print(writer, i ? ", %T" : "%T", LLVMTypeOf(operand(call, i)));
        writer_attributes(writer, call, i + 1);
        writer_print(writer, " %V", operand(call, i));
    }
    writer_print(writer, ")");
    writer_attributes(writer, call, LLVMAttributeFunctionIndex);
}

static void phi_write(Writer *writer, LLVMValueRef phi) {
    writer_print(writer, "%V = phi %T", phi, LLVMTypeOf(phi));
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        writer_print(writer, "%s [%V, %%%B]", i ? "," : "", LLVMGetIncomingValue(phi, i),
                     LLVMGetIncomingBlock(phi, i));
}

static void branch_write(Writer *writer, LLVMValueRef branch) {
    if (LLVMGetNumSuccessors(branch) == 1)
        writer_print(writer, "br label %%%B", LLVMGetSuccessor(branch, 0));
    else
        writer_print(writer, "br %A, label %%%B, label %%%B", LLVMGetCondition(branch),
                     LLVMGetSuccessor(branch, 0), LLVMGetSuccessor(branch, 1));
}

static void comparison_write(Writer *writer, LLVMValueRef comparison, bool of_floats) {
    static const char *const integer[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
    static const char *const real[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                       "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
    writer_print(writer, "%V = %scmp %s %A, %V", comparison, of_floats ? "f" : "i",
                 of_floats ? real[LLVMGetFCmpPredicate(comparison)]
                           : integer[LLVMGetICmpPredicate(comparison) - LLVMIntEQ],
                 operand(comparison, 0), operand(comparison, 1));
}

static bool has_no_signed_wrap(LLVMValueRef instruction, LLVMOpcode opcode) {
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul) return false;
#if LLVM_VERSION_MAJOR >= 18
    return LLVMGetNSW(instruction);
#else
    size_t length;
    return strncmp(LLVMGetValueName2(instruction, &length), "nsw", strlen("nsw")) == 0;
#endif
}

static void operation_write(Writer *writer, LLVMValueRef instruction, LLVMOpcode opcode) {
    writer_print(writer, "%V = %s%s %A", instruction, writer_opcode(writer, opcode),
                 has_no_signed_wrap(instruction, opcode) ? " nsw" : "", operand(instruction, 0));
    unsigned count = (unsigned)LLVMGetNumOperands(instruction);
    if (count == 1) writer_print(writer, " to %T", LLVMTypeOf(instruction));
    for (unsigned i = 1; i < count; i++)
        writer_print(writer, LLVMIsABinaryOperator(instruction) ? ", %V" : ", %A", operand(instruction, i));
}

void writer_instruction(Writer *writer, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    writer_print(writer, "  ");
    switch (opcode) {
    case LLVMAlloca:
        writer_print(writer, "%V.to = alloca %T, align %u", instruction, LLVMGetAllocatedType(instruction),
                     LLVMGetAlignment(instruction));
        pointer_result_write(writer, instruction, LLVMGetAllocatedType(instruction));
        break;
    case LLVMGetElementPtr: element_write(writer, instruction); break;
    case LLVMLoad:
    case LLVMStore: access_write(writer, instruction, opcode == LLVMStore); break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: atomic_write(writer, instruction); break;
    case LLVMCall: call_write(writer, instruction); break;
    case LLVMPHI: phi_write(writer, instruction); break;
    case LLVMBr: branch_write(writer, instruction); break;
    case LLVMRet:
        if (LLVMGetNumOperands(instruction))
            writer_print(writer, "ret %A", operand(instruction, 0));
        else
            writer_print(writer, "ret void");
        break;
    case LLVMICmp:
    case LLVMFCmp: comparison_write(writer, instruction, opcode == LLVMFCmp); break;
    case LLVMFNeg:
        writer_print(writer, "%V = fsub %T -0.0, %V", instruction, LLVMTypeOf(instruction),
                     operand(instruction, 0));
        break;
    case LLVMExtractValue:
        writer_print(writer, "%V = extractvalue %A, %u", instruction, operand(instruction, 0),
                     *LLVMGetIndices(instruction));
        break;
    default: operation_write(writer, instruction, opcode);
    }
    writer_attachments(writer, instruction);
    writer_print(writer, "\n");
}

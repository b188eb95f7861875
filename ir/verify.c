#include "ir/verify.h"

#include "ir/analysis/calls.h"
#include "ir/analysis/variance.h"
#include "ir/edit.h"

#include <string.h>

static IrType operand_type(const IrValue *value, uint32_t index) {
    return index < value->operand_count ? value->operands[index]->type : IR_VOID;
}

// Whether the operands from `first` on all have `type`.
static bool operands_are(const IrValue *value, uint32_t first, IrType type) {
    for (uint32_t i = first; i < value->operand_count; i++)
        if (value->operands[i]->type != type) return false;
    return true;
}

static bool is_storable(IrType type) { return type >= IR_I8 && type <= IR_PTR; }
static bool is_alignment(uint32_t alignment) { return alignment && !(alignment & (alignment - 1)); }

static bool integer_is_well_typed(const IrValue *value) {
    IrType a = operand_type(value, 0), result = value->type;
    if (value->op >= IR_SEXT)
        return ir_type_is_integer(a) && ir_type_is_integer(result) &&
               (value->op == IR_TRUNC ? result < a : result > a);
    if (value->op < IR_EQ) return ir_type_is_integer(result) && operands_are(value, 0, result);
    return result == IR_I1 && operands_are(value, 0, a) && (ir_type_is_integer(a) || a == IR_PTR);
}

static IrType tuple_member(const IrValue *tuple, uint32_t index) {
    if (tuple->op == IR_LOAD_MANY) return index < tuple->as.memory.size ? tuple->as.memory.type : IR_VOID;
    if (tuple->op != IR_ASM || index >= tuple->as.assembly->outputs.count) return IR_VOID;
    return tuple->as.assembly->outputs.items[index];
}

static bool atomic_is_well_typed(const IrValue *value) {
    IrAtomicOp op = value->as.atomic.op;
    IrType type = op == IR_ATOMIC_STORE ? operand_type(value, 1) : value->type;
    return value->operand_count == 2u - (op == IR_ATOMIC_LOAD) + (op == IR_ATOMIC_COMPARE) &&
           operand_type(value, 0) == IR_PTR && is_storable(type) && operands_are(value, 1, type);
}

static bool call_is_well_typed(const IrValue *call) {
    const IrFunction *callee = call->as.callee;
    if (callee->kernel >= 0 || call->operand_count != callee->parameters.count) return false;
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (call->operands[i]->type != callee->parameters.items[i]->type) return false;
    return call->type == callee->result;
}

static bool builtin_is_well_typed(const IrValue *call) {
    const char *signature = ir_builtins[call->as.builtin].signature;
    if (call->operand_count + 1 != strlen(signature)) return false;
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (call->operands[i]->type != ir_signature_type(signature[i + 1])) return false;
    return call->type == ir_signature_type(signature[0]);
}

static bool check_is_well_typed(const IrFunction *function, const IrValue *check) {
    uint32_t own = check->op == IR_CHECK ? 2 : 1;
    return (check->operand_count == own || check->operand_count == own + 3) &&
           operands_are(check, 1, IR_I64) &&
           operand_type(check, 0) == (check->op == IR_CHECK ? IR_I64 : IR_I1) &&
           check->as.site < function->module->manifest.sites.count;
}

static bool extent_exists(const IrFunction *function, const IrValue *expectation) {
    if (function->kernel < 0) return false;
    const ImageKernel *kernel = ir_kernel_of(function);
    return expectation->as.extent.parameter < kernel->parameters.count &&
           expectation->as.extent.dimension < kernel->parameters.items[expectation->as.extent.parameter].rank;
}

static bool is_well_typed(const IrFunction *function, const IrValue *value) {
    if (value->op <= IR_TRUNC) return integer_is_well_typed(value);
    IrType a = operand_type(value, 0), b = operand_type(value, 1), result = value->type;
    bool accesses = a == IR_PTR && is_alignment(value->as.memory.alignment);
    switch (value->op) {
    case IR_FADD ... IR_FMA: return ir_type_is_float(result) && operands_are(value, 0, result);
    case IR_FEQ ... IR_FLE: return result == IR_I1 && ir_type_is_float(a) && a == b;
    case IR_FCONVERT: return ir_type_is_float(a) && ir_type_is_float(result) && a != result;
    case IR_FTOS ... IR_FTOU: return ir_type_is_float(a) && (result == IR_I32 || result == IR_I64);
    case IR_STOF ... IR_UTOF: return ir_type_is_integer(a) && ir_type_is_float(result);
    case IR_BITCAST: return is_storable(a) && ir_type_bits(a) == ir_type_bits(result);
    case IR_SELECT: return a == IR_I1 && ir_type_bits(result) && operands_are(value, 1, result);
    case IR_PHI:
        return value->operand_count == value->block->predecessors.count && ir_type_bits(result) &&
               operands_are(value, 0, result) && (!value->previous || value->previous->op == IR_PHI);
    case IR_EXTRACT: return result && result == tuple_member(value->operands[0], value->as.index);
    case IR_ELEMENT:
        return result == IR_PTR && a == IR_PTR && value->operand_count % 2 && operands_are(value, 1, IR_I64);
    case IR_LOCAL: return result == IR_PTR && !value->block->id && is_alignment(value->as.memory.alignment);
    case IR_SHARED ... IR_SHARED_AT:
        return result == IR_PTR && a == IR_I64 && is_alignment(value->as.memory.alignment);
    case IR_LOAD: return accesses && is_storable(result);
    case IR_STORE: return accesses && is_storable(b);
    case IR_LOAD_MANY: return accesses && result == IR_TUPLE && is_storable(value->as.memory.type);
    case IR_STORE_MANY: return accesses && is_storable(b) && operands_are(value, 1, b);
    case IR_COPY ... IR_ZERO: return accesses && operands_are(value, 0, IR_PTR);
    case IR_ATOMIC: return atomic_is_well_typed(value);
    case IR_CHECK ... IR_ASSERT: return check_is_well_typed(function, value);
    case IR_QUIET_BYTES: return a == IR_I64 && result == IR_I64 && ir_is_constant(value->operands[0]);
    case IR_EXPECT_EXTENT: return a == IR_I64 && extent_exists(function, value);
    case IR_CALL: return call_is_well_typed(value);
    case IR_BUILTIN: return builtin_is_well_typed(value);
    case IR_PRINTF: return a == IR_PTR && result == IR_I32;
    case IR_ASM: return result == (value->as.assembly->outputs.count ? IR_TUPLE : IR_VOID);
    case IR_BRANCH: return a == IR_I1;
    case IR_RETURN: return a == function->result && value->operand_count == (a != IR_VOID);
    default: return value->op >= IR_FENCE && result == IR_VOID;
    }
}

static const char *block_verify_edges(const IrBlock *block) {
    if (!ir_block_is_ended(block)) return "a block has no terminator";
    IrOp op = block->last->op;
    if (!block->successors[0] != (op == IR_RETURN) || !block->successors[1] != (op != IR_BRANCH) ||
        (op == IR_BRANCH && block->successors[0] == block->successors[1]))
        return "a block's successors do not fit its terminator";
    if (!block->id && block->predecessors.count) return "the entry has a predecessor";
    vec_each (predecessor, &block->predecessors)
        if ((*predecessor)->successors[0] != block && (*predecessor)->successors[1] != block)
            return "a predecessor does not lead to its block";
    ir_each (value, block)
        ir_each_operand (operand, value)
            if (!*operand) return "an operand is missing";
    return NULL;
}

typedef struct Verifier {
    const IrFunction *function;
    Dominators dominators;
    const IrValue **defined; // by value id
    uint32_t *order;
} Verifier;

static bool is_available(const Verifier *verifier, const IrValue *user, uint32_t index) {
    const IrValue *value = user->operands[index];
    if (value->id >= verifier->function->value_count || value->type == IR_VOID) return false;
    if (!value->block && value->op != IR_PARAMETER) return true;
    if (verifier->defined[value->id] != value) return false;
    if (!value->block) return true;
    if (user->op == IR_PHI)
        return index < user->block->predecessors.count &&
               dominates(&verifier->dominators, value->block, user->block->predecessors.items[index]);
    if (value->block == user->block) return verifier->order[value->id] < verifier->order[user->id];
    return dominates(&verifier->dominators, value->block, user->block);
}

static const char *instruction_verify(const Verifier *verifier, const IrValue *value) {
    const IrOpInfo *info = &ir_ops[value->op];
    if (info->operand_count >= 0 && value->operand_count != (uint32_t)info->operand_count)
        return "has the wrong number of operands";
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_available(verifier, value, i)) return "uses a value that does not dominate it";
    if (value->next && info->effects & IR_TERMINATES) return "is not last in its block";
    if (value->position.line && value->position.file >= verifier->function->module->files.count)
        return "names a file that the module lacks";
    return is_well_typed(verifier->function, value) ? NULL : "is ill-formed";
}

static const char *uniform_branches_verify(Arena *scratch, const IrFunction *function) {
    Variance variance = {0};
    ir_each_block (block, function) {
        if (!(block->last->flags & IR_UNIFORM)) continue;
        if (!variance.values) variance = variance_find(scratch, function, (VarianceQuery){.axes = 7});
        if (variance_of(&variance, block->last))
            return "barriers were copied under a thread-dependent condition";
    }
    return NULL;
}

const char *ir_verify_function(Arena *scratch, IrFunction *function) {
    const char *error;
    if (function->kernel >= (int64_t)function->module->manifest.kernels.count)
        return "it is not in the manifest";
    ir_each_block (block, function)
        if ((error = block_verify_edges(block))) return error;
    ir_tidy(function);
    Verifier verifier = {function, dominators_find(scratch, function),
                         arena_array(scratch, const IrValue *, function->value_count),
                         arena_array(scratch, uint32_t, function->value_count)};
    uint32_t count = 0;
    vec_each (parameter, &function->parameters) verifier.defined[(*parameter)->id] = *parameter;
    ir_each_block (block, function)
        ir_each (value, block) {
            verifier.defined[value->id] = value;
            verifier.order[value->id] = count++;
        }
    ir_each_block (block, function)
        ir_each (value, block)
            if ((error = instruction_verify(&verifier, value)))
                return arena_format(function->module->arena, "%s in b%u, from line %u, %s",
                                    ir_ops[value->op].name, block->id, value->position.line, error);
    return uniform_branches_verify(scratch, function);
}

const char *ir_verify(IrModule *module) {
    vec_each (global, &module->globals)
        if (!is_alignment((*global)->alignment) ||
            (*global)->variable >= (int64_t)module->manifest.variables.count)
            return arena_format(module->arena, "@%s is ill-formed", (*global)->name);
    vec_each (function, &module->functions) {
        const char *error = ir_verify_function(module->arena, *function);
        if (error) return arena_format(module->arena, "in @%s: %s", (*function)->name, error);
    }
    IrFunction *recursive = ir_summarize(module);
    return recursive ? arena_format(module->arena, "@%s calls itself", recursive->name) : NULL;
}

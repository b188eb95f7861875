// Checks the graph of each function and that every value dominates its uses, then the module's data and
// calls.
#include "ir/verify/verify.h"

#include "image/rules.h"
#include "ir/analysis/calls.h"
#include "ir/analysis/uniformity.h"
#include "ir/edit.h"
#include "ir/verify/forms.h"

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

static bool file_exists(const IrModule *module, IrPosition position) {
    return position.file < module->files.count || (!position.line && !position.file);
}

static const char *instruction_verify(const Verifier *verifier, const IrValue *value) {
    const IrOpInfo *info = &ir_ops[value->op];
    if (info->operand_count >= 0 && value->operand_count != (uint32_t)info->operand_count)
        return "has the wrong number of operands";
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_available(verifier, value, i)) return "uses a value that does not dominate it";
    if (value->next && info->effects & IR_TERMINATES) return "is not last in its block";
    if (!file_exists(verifier->function->module, value->position))
        return "names a file that the module lacks";
    return ir_instruction_is_well_formed(verifier->function, value) ? NULL : "is ill-formed";
}

static const char *uniform_branches_verify(Arena *scratch, const IrFunction *function) {
    Uniformity uniformity = {0};
    ir_each_block (block, function) {
        if (!(block->last->flags & IR_UNIFORM)) continue;
        if (!uniformity.values) uniformity = uniformity_find(scratch, function, (UniformityQuery){.axes = 7});
        if (varying_axes(&uniformity, block->last))
            return "barriers were copied under a thread-dependent condition";
    }
    return NULL;
}

static const char *heading_verify(const IrFunction *function) {
    if (function->kernel >= (int64_t)function->module->manifest.kernels.count)
        return "it is not in the manifest";
    if (function->kernel >= 0 ? function->result != IR_VOID : function->result == IR_TUPLE)
        return "it cannot return that type";
    if (!file_exists(function->module, function->position)) return "it names a file that the module lacks";
    vec_each (parameter, &function->parameters)
        if (!ir_parameter_is_well_formed(function, *parameter)) return "a parameter is ill-formed";
    return NULL;
}

const char *ir_verify_function(Arena *scratch, IrFunction *function) {
    const char *error = heading_verify(function);
    if (error) return error;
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

static bool global_is_well_formed(const IrModule *module, const IrGlobal *global) {
    uint64_t end = 0;
    vec_each (relocation, &global->relocations) {
        if (relocation->offset < end || relocation->target->space == IR_SPACE_SHARED) return false;
        end = relocation->offset + sizeof(uint64_t);
    }
    if (global->space == IR_SPACE_SHARED && (global->data || end)) return false;
    return end <= global->size && image_is_alignment(global->alignment) &&
           global->variable < (int64_t)module->manifest.variables.count;
}

const char *ir_verify(IrModule *module) {
    vec_each (global, &module->globals)
        if (!global_is_well_formed(module, *global))
            return arena_format(module->arena, "@%s is ill-formed", (*global)->name);
    vec_each (function, &module->functions) {
        const char *error = ir_verify_function(module->arena, *function);
        if (error) return arena_format(module->arena, "in @%s: %s", (*function)->name, error);
    }
    IrFunction *recursive = ir_summarize(module);
    return recursive ? arena_format(module->arena, "@%s calls itself", recursive->name) : NULL;
}

// Folds each instruction, and replaces one that repeats an instruction which dominates it (value numbering).
// One walk down the dominator tree does both. Returns whether another walk may find more.
//
// Only pure instructions and checks are numbered: a check that repeats one which has passed cannot fail. The
// only loads that fold are those from tables, which nothing writes.
#include "ir/passes/pass.h"
#include "ir/passes/scalar/fold.h"

#include <string.h>

enum { KEY_OPERANDS = 1 + 2 * IMAGE_MAX_RANK + 3 };

static IrValue *phi_fold(IrValue *phi) {
    IrValue *only = NULL;
    ir_each_operand (operand, phi) {
        if (*operand == phi || *operand == only) continue;
        if (only) return NULL;
        only = *operand;
    }
    return only;
}

// An element at a constant offset becomes one offset in bytes, merged with its base's if that is constant
// too.
static IrValue *element_fold(IrBuilder *builder, IrValue *element) {
    IrValue *base = element->operands[0];
    int64_t offset = 0;
    if (element->flags & IR_NOT_INBOUNDS || !ir_element_offset(element, &offset)) return NULL;
    int64_t total = offset;
    if (base->op == IR_ELEMENT && ir_element_offset(base, &total))
        return ir_offset(builder, base->operands[0], total);
    bool is_plain = offset && element->as.scale == 1 && element->operand_count == 3 &&
                    ir_is_integer(element->operands[2], 1);
    return is_plain ? NULL : ir_offset(builder, base, offset);
}

static IrValue *table_read(IrFunction *function, const IrValue *load) {
    const IrValue *address = load->operands[0];
    int64_t offset = 0, size = ir_type_size(load->type), bits = 0;
    if (address->op == IR_ELEMENT && ir_element_offset(address, &offset)) address = address->operands[0];
    if (address->op != IR_GLOBAL || load->flags & IR_VOLATILE) return NULL;
    const IrGlobal *table = address->as.global;
    if (table->space != IR_SPACE_TABLE || table->relocations.count || offset < 0 ||
        offset > (int64_t)table->size - size)
        return NULL;
    if (table->data) memcpy(&bits, table->data + offset, (size_t)size);
    return ir_constant(function, load->type, bits);
}

static IrValue *branch_fold(IrValue *branch) {
    const IrValue *test = branch->operands[0];
    IrBlock **successors = branch->block->successors, *first = successors[0];
    if (test->op != IR_XOR || !ir_is_integer(test->operands[1], -1)) return NULL;
    branch->operands[0] = test->operands[0];
    successors[0] = successors[1];
    successors[1] = first;
    return branch;
}

static IrValue *instruction_fold(IrFunction *function, IrValue *value) {
    IrBuilder builder = ir_builder_before(function, value);
    if (ir_is(value, OP_INTEGER)) return fold_integer(&builder, value);
    if (ir_is(value, OP_FLOAT)) return fold_float(&builder, value);
    switch (value->op) {
    case IR_BUILTIN: return fold_builtin(function, value);
    case IR_SELECT: return fold_select(&builder, value);
    case IR_PHI: return phi_fold(value);
    case IR_ELEMENT: return element_fold(&builder, value);
    case IR_LOAD: return table_read(function, value);
    case IR_BRANCH: return branch_fold(value);
    default: return NULL;
    }
}

static bool always_passes(const IrValue *value) {
    if (value->op == IR_ASSERT) return ir_is_integer(value->operands[0], -1);
    return value->op == IR_CHECK && ir_is_constant(value->operands[0]) &&
           ir_is_constant(value->operands[1]) &&
           (uint64_t)value->operands[0]->as.bits < (uint64_t)value->operands[1]->as.bits;
}

typedef struct Simplifier {
    Arena *scratch;
    IrFunction *function;
    Dominators dominators;
    Map seen;
    bool may_find_more;
} Simplifier;

// In preorder, an equal instruction that does not dominate this one dominates no later one either.
static void instruction_number(Simplifier *simplifier, IrValue *value) {
    bool is_check = value->op == IR_CHECK;
    if ((!ir_is_pure(value) && !is_check) || value->operand_count > KEY_OPERANDS) return;
    uint32_t key[1 + sizeof(IrDetail) / sizeof(uint32_t) + KEY_OPERANDS] = {value->op << 8 | value->type},
                                                           length = 1;
    if (!ir_is(value, OP_INTEGER | OP_FLOAT) && value->op != IR_SELECT && !is_check) {
        memcpy(key + length, &value->as, sizeof value->as);
        length += sizeof value->as / sizeof *key;
    }
    for (uint32_t i = 0; i < (is_check ? 2 : value->operand_count); i++)
        key[length++] = value->operands[i]->id;
    MapEntry *entry = map_enter(simplifier->scratch, &simplifier->seen, key, length * sizeof *key);
    IrValue *earlier = entry->value;
    if (earlier && dominates(&simplifier->dominators, earlier->block, value->block)) {
        earlier->flags = (earlier->flags & value->flags) |
                         ((earlier->flags | value->flags) & IR_NOT_INBOUNDS) | (earlier->flags & IR_SMALL);
        ir_replace(value, earlier);
    } else {
        entry->value = value;
    }
}

static void block_simplify(Simplifier *simplifier, IrBlock *block) {
    for (IrValue *value = block->first; value;) {
        IrValue *previous = value->previous, *next = value->next;
        ir_resolve_operands(value);
        IrValue *folded = instruction_fold(simplifier->function, value);
        if (folded) {
            if (folded != value) ir_replace(value, folded);
            next = previous ? previous->next : block->first; // what the rule emitted is folded in turn
        } else if (always_passes(value)) {
            ir_remove(value);
        } else {
            instruction_number(simplifier, value);
        }
        value = next;
    }
    const IrValue *test = block->successors[1] ? block->last->operands[0] : NULL;
    if (!test || !ir_is_constant(test)) return;
    ir_branch_decide(block, test->as.bits);
    simplifier->may_find_more = true;
}

// A phi whose operands come from later in the walk is only seen to be trivial afterwards.
static bool phis_revisit(IrFunction *function) {
    bool changed = false;
    for (uint32_t i = function->blocks.count; i-- > 0;)
        ir_each_phi (phi, function->blocks.items[i]) {
            ir_resolve_operands(phi);
            IrValue *only = phi_fold(phi);
            if (only) ir_replace(phi, only);
            changed |= only != NULL;
        }
    return changed;
}

bool pass_simplify(Pass *pass) {
    IrFunction *function = pass->function;
    Simplifier simplifier = {.scratch = pass->scratch,
                             .function = function,
                             .dominators = dominators_find(pass->scratch, function)};
    bool *is_reached = arena_array(pass->scratch, bool, function->blocks.count);
    is_reached[0] = true;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        IrBlock *block = simplifier.dominators.preorder[i];
        // Code behind a decided branch may define values in terms of themselves; it is left for ir_tidy.
        vec_each (predecessor, &block->predecessors) is_reached[block->id] |= is_reached[(*predecessor)->id];
        if (is_reached[block->id]) block_simplify(&simplifier, block);
    }
    ir_tidy(function);
    if (!phis_revisit(function)) return simplifier.may_find_more;
    ir_tidy(function);
    return true;
}

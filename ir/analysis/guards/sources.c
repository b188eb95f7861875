// Where values come from: which of a thread's indices an instruction depends on, and where a pointer leads.
#include "ir/analysis/guards/frame.h"
#include "ir/edit.h"

Ref ref_resolve(Ref ref) {
    for (;;) {
        const Frame *callee = ref.value->op == IR_CALL ? ref.frame->notes[ref.value->id].callee : NULL;
        if (ref.value->op == IR_PARAMETER && ref.frame->caller)
            ref = (Ref){ref.frame->caller, ref.frame->call->operands[ref.value->as.parameter.index]};
        else if (callee && callee->returns.count == 1 && ref.value->type != IR_VOID)
            ref = (Ref){(Frame *)callee, callee->returns.items[0]->operands[0]};
        else
            return ref;
    }
}

static Sources sources_unite(Sources a, Sources b) {
    return (Sources){a.thread | b.thread,
                     a.grid | b.grid,
                     a.rising | b.rising,
                     a.global | b.global,
                     a.shows_blocks || b.shows_blocks,
                     a.divides_thread || b.divides_thread};
}

Sources sources_of(Ref ref) {
    const IrValue *value = ref.value;
    if (value->op == IR_PARAMETER && ref.frame->caller)
        return sources_of((Ref){ref.frame->caller, ref.frame->call->operands[value->as.parameter.index]});
    if (value->op != IR_LAUNCH) return value->block ? ref.frame->notes[value->id].sources : (Sources){0};
    IrLaunchKind kind = value->as.launch.kind;
    Axes axis = (Axes)(1 << value->as.launch.axis),
         grid = kind == IR_BLOCK_IDX || kind == IR_GLOBAL_IDX ? axis : 0;
    return (Sources){kind == IR_THREAD_IDX ? axis : 0, grid, grid, kind == IR_GLOBAL_IDX ? axis : 0,
                     .shows_blocks = kind != IR_GLOBAL_IDX};
}

Sources sources_of_operands(Ref instruction) {
    Sources sources = {0};
    for (uint32_t i = 0; i < instruction.value->operand_count; i++)
        sources = sources_unite(sources, sources_of(ref_operand(instruction, i)));
    return sources;
}

static bool formula_shows_blocks(const Formula *formula) {
    return formula && (formula->reads_block || formula->reads_grid);
}

// Corrects the sources of a sum. `blockIdx * blockDim + threadIdx` is globalIdx, and so does not reveal the
// blocks. `threadIdx.y * blockDim.x + threadIdx.x` works as well in a block of one row, and so does not count
// as a use of threadIdx.y.
static void sum_refine(Ref sum, Sources *sources) {
    const Affine *form = affine_of(sum);
    if (!form || form->step || form->divisor) return;
    sources->thread = 0;
    sources->shows_blocks = formula_shows_blocks(form->constant);
    for (int axis = 0; axis < 3; axis++) {
        const Formula *const *factors = form->factors[axis];
        if (factors[INDEX_THREAD] && !(sources->thread && factors[INDEX_THREAD]->reads_block))
            sources->thread |= (Axes)(1 << axis);
        if (factors[INDEX_GLOBAL]) sources->global |= (Axes)(1 << axis);
        sources->shows_blocks |=
            factors[INDEX_THREAD] || factors[INDEX_BLOCK] || formula_shows_blocks(factors[INDEX_GLOBAL]);
    }
}

void sources_note(Ref instruction) {
    const IrValue *value = instruction.value;
    Note *note = &instruction.frame->notes[value->id];
    if (note->callee) {
        vec_each (end, &note->callee->returns)
            note->sources = sources_unite(note->sources, sources_of_operands((Ref){note->callee, *end}));
        return;
    }
    if (!ir_is_pure(value) && value->op != IR_PHI && value->op != IR_CALL) return;
    Sources *sources = &note->sources;
    *sources = sources_of_operands(instruction);
    if (value->op == IR_SREM || value->op == IR_UREM ||
        (value->op == IR_AND && value->type != IR_I1 && ir_is_constant(value->operands[1]) &&
         value->operands[1]->as.bits >= 0))
        sources->rising = 0;
    if (ir_is(value, OP_QUOTIENT) || value->op == IR_LSHR || value->op == IR_ASHR)
        sources->divides_thread |= sources->thread & 1;
    bool mixes = sources->thread & sources->grid || __builtin_popcount(sources->thread) > 1;
    if (value->op == IR_ADD && mixes) sum_refine(instruction, sources);
}

int64_t subscript_stride(const IrValue *element, uint32_t operand) {
    const IrValue *stride = element->operands[operand + 1];
    int64_t bytes;
    return ir_is_constant(stride) && !__builtin_mul_overflow(stride->as.bits, element->as.scale, &bytes)
               ? bytes
               : 0;
}

Ref pointer_root(Ref pointer) {
    for (pointer = ref_resolve(pointer); pointer.value->op == IR_ELEMENT;)
        pointer = ref_resolve(ref_operand(pointer, 0));
    return pointer;
}

enum { MOST_MERGES = 16 };

typedef struct Merges {
    Ref items[MOST_MERGES];
    int count;
} Merges;

static bool may_outlive_block(Ref pointer, Merges *seen) {
    pointer = pointer_root(pointer);
    const IrValue *value = pointer.value;
    switch (value->op) {
    case IR_LOCAL:
    case IR_SHARED: return false;
    case IR_GLOBAL:
        return value->as.global->space != IR_SPACE_SHARED && value->as.global->space != IR_SPACE_TABLE;
    case IR_PARAMETER: return !value->as.parameter.size;
    case IR_PHI:
    case IR_SELECT: break;
    default: return true;
    }
    for (int i = 0; i < seen->count; i++)
        if (seen->items[i].value == value && seen->items[i].frame == pointer.frame) return false;
    if (seen->count == MOST_MERGES) return true;
    seen->items[seen->count++] = pointer;
    for (uint32_t i = value->op == IR_SELECT; i < value->operand_count; i++)
        if (may_outlive_block(ref_operand(pointer, i), seen)) return true;
    return false;
}

bool pointer_may_outlive_block(Ref pointer) {
    Merges seen;
    seen.count = 0;
    return may_outlive_block(pointer, &seen);
}

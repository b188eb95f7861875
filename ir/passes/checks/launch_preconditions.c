// Moves to launch time the checks that depend only on the launch, such as those of `threadIdx.x` in a shared
// array or `blockIdx.x` in a tensor.
//
// It needs a kernel for small launches (image/manifest.h), an index that is an argument, threadIdx or
// blockIdx, and an extent that is a function of the launch. The condition that the check passes in every
// thread is added to the kernel's assumption. The runtime gives that kernel only launches that meet its
// assumptions, so the check could not have failed; any other launch runs the version that still has it.
#include "ir/passes/kernel/launch_expressions.h"

static bool is_launch_atom(const IrValue *atom) { return atom->op == IR_PARAMETER || atom->op == IR_LAUNCH; }

// Whether the kernel tests the index itself. It then expects launches in which the index is too large, and
// those should not lose the 32-bit version.
static bool is_guarded(const Fact *context, const IrValue *atom) {
    enum { FACTS_SCANNED = 64 };
    for (int i = 0; context && i < FACTS_SCANNED; i++, context = context->next) {
        bool limits = linear_factor_of(&context->form, atom) < 0;
        linear_each (term, &context->form) limits &= is_launch_atom(term->atom);
        if (limits) return true;
    }
    return false;
}

static uint32_t operation_add(Exporter *exporter, IntegerOp op, uint32_t a, uint32_t b) {
    return expression_add(
        exporter, (ImageExpression){.kind = IMAGE_OPERATION, .op = op, .bits = 1, .operands = {a, b}});
}

// Exports the condition under which a check passes in every thread.
static bool condition_export(Exporter *exporter, const Ranges *ranges, IrValue *check, uint32_t *condition) {
    const Linear *form = &range_of(ranges, check->operands[0])->form;
    if (form->count != 1 || form->constant || form->terms[0].factor != 1) return false;
    const IrValue *atom = form->terms[0].atom;
    uint32_t index, extent;
    if (!is_launch_atom(atom) ||
        (atom->op == IR_LAUNCH && atom->as.launch.kind != IR_THREAD_IDX &&
         atom->as.launch.kind != IR_BLOCK_IDX) ||
        is_guarded(range_of(ranges, check)->context, atom) ||
        !value_export(exporter, check->operands[1], EXPORT_DEPTH, &extent))
        return false;
    if (atom->op == IR_LAUNCH)
        index = expression_add(exporter, (ImageExpression){.kind = atom->as.launch.kind == IR_THREAD_IDX
                                                                       ? IMAGE_BLOCK_DIM
                                                                       : IMAGE_GRID_DIM,
                                                           .bits = 64,
                                                           .value = atom->as.launch.axis});
    else if (!value_export(exporter, check->operands[0], EXPORT_DEPTH, &index))
        return false;
    *condition = operation_add(exporter, atom->op == IR_LAUNCH ? INTEGER_ULE : INTEGER_ULT, index, extent);
    return true;
}

bool pass_launch_preconditions(Pass *pass) {
    enum { EXPRESSION_LIMIT = 64 }; // each costs every launch a few nanoseconds
    IrFunction *function = pass->function;
    if (function->kernel < 0 || !ir_kernel_of(function)->assumes_small ||
        !(ir_function_effects(function) & IR_FAULTS))
        return false;
    Exporter exporter = {.pass = pass, .kernel = ir_kernel_of(function)};
    Ranges ranges = ranges_find(pass->scratch, function, NULL);
    uint32_t *all = &exporter.kernel->assumption, condition;
    bool changed = false;
    ir_each_instruction (check, function) {
        if (check->op != IR_CHECK || exporter.kernel->expressions.count > EXPRESSION_LIMIT ||
            !condition_export(&exporter, &ranges, check, &condition))
            continue;
        *all = *all ? operation_add(&exporter, INTEGER_AND, *all, condition) : condition;
        ir_remove(check);
        changed = true;
    }
    return changed;
}

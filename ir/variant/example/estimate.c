// Doubles cannot wrap, so a size that is too large for the kernel shows as one.
#include "ir/variant/example/estimate.h"

#include <math.h>

static double launch_estimate(const Estimate *estimate, IrLaunchKind kind, uint32_t axis) {
    double block = estimate->block[axis], grid = ceil(estimate->threads[axis] / block);
    double size = kind == IR_THREAD_IDX || kind == IR_BLOCK_DIM ? block
                  : kind == IR_BLOCK_IDX || kind == IR_GRID_DIM ? grid
                                                                : block * grid;
    return size - !ir_launch_is_size(kind);
}

double estimate_of(const Estimate *estimate, const IrValue *value) {
    if (!ir_type_is_integer(value->type)) return 0;
    switch (value->op) {
    case IR_CONSTANT: return (double)value->as.bits;
    case IR_PARAMETER: return (double)estimate->slots[value->as.parameter.index];
    case IR_LAUNCH: return launch_estimate(estimate, value->as.launch.kind, value->as.launch.axis);
    default: return estimate->values[value->id];
    }
}

static double operation_estimate(IrOp op, double a, double b) {
    switch (op) {
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_SDIV:
    case IR_UDIV: return b != 0 ? trunc(a / b) : a;
    case IR_SREM:
    case IR_UREM: return fmin(a, b - 1);
    case IR_SHL: return a * exp2(fmin(b, 16));
    case IR_LSHR:
    case IR_ASHR: return floor(a / exp2(fmin(b, 16)));
    case IR_AND: return b < 0 ? a : fmin(a, b);
    case IR_SMIN:
    case IR_UMIN: return fmin(a, b);
    default: return fmax(a, b);
    }
}

static bool counter_reaches_bound(const Counter *counter) {
    return counter->op == IR_SLE || counter->op == IR_ULE;
}

double estimate_trips(const Estimate *estimate, const Counter *counter) {
    if (!counter->phi) return 1;
    double span = fabs(estimate_of(estimate, counter->bound) - estimate_of(estimate, counter->start));
    return fmax(1, (span + counter_reaches_bound(counter)) /
                       fmax(1, fabs(estimate_of(estimate, counter->step))));
}

static double value_estimate(const Estimate *estimate, const Roles *roles, const IrValue *value) {
    IrValue *const *operands = value->operands;
    if (ir_is(value, OP_RESIZE)) return estimate_of(estimate, operands[0]);
    if (ir_is(value, OP_COMPARISON)) return 0;
    if (ir_is(value, OP_INTEGER))
        return operation_estimate(value->op, estimate_of(estimate, operands[0]),
                                  estimate_of(estimate, operands[1]));
    if (value->op != IR_PHI && value->op != IR_SELECT) return 0;
    double most = -INFINITY;
    for (uint32_t i = value->op == IR_SELECT; i < value->operand_count; i++)
        if (value->op == IR_SELECT || value->block->predecessors.items[i]->id < value->block->id)
            most = fmax(most, estimate_of(estimate, operands[i]));
    for (const Counter *counter = roles->counters; counter < roles->counters + roles->loops.all.count;
         counter++)
        if (counter->phi == value)
            most = fmax(most, estimate_of(estimate, counter->bound) - !counter_reaches_bound(counter));
    return isfinite(most) ? most : 0;
}

void estimate_run(Estimate *estimate, const Roles *roles) {
    ir_each_instruction (value, roles->kernel)
        if (ir_type_is_integer(value->type))
            estimate->values[value->id] = value_estimate(estimate, roles, value);
}

double estimate_work(const Estimate *estimate, const Roles *roles) {
    const Loops *loops = &roles->loops;
    double most = 1;
    for (uint32_t i = 0; i < loops->all.count; i++) {
        double work = 1;
        for (uint32_t outer = i; outer < loops->all.count; outer++)
            if (loop_contains(loops, loops->all.items[outer], loops->all.items[i]->header))
                work *= estimate_trips(estimate, &roles->counters[outer]);
        most = fmax(most, work);
    }
    return most;
}

double estimate_reach(const Estimate *estimate, const Roles *roles) {
    double most = 0;
    ir_each_instruction (value, roles->kernel)
        for (uint32_t i = 1; value->op == IR_ELEMENT && i < value->operand_count; i += 2)
            most = fmax(most, estimate_of(estimate, value->operands[i]) *
                                  estimate_of(estimate, value->operands[i + 1]));
    return most;
}

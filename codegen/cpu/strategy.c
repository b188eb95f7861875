// Chooses how a kernel's threads run on the cpu: in gangs, one by one, or on fibers.
#include "codegen/cpu/cpu.h"
#include "support/set.h"

// What a kernel's threads wait for, from the cheapest to run to the costliest.
typedef enum Waiting { WAITS_AT_BARRIERS, WAITS_IN_WARPS, WAITS_ANYWHERE } Waiting;

static Waiting waiting_find(const IrFunction *kernel, bool in_lockstep) {
    bool in_warps = in_lockstep, is_instrumented = false;
    ir_each_instruction (value, kernel) {
        is_instrumented |= value->op == IR_PROBE; // the checker follows warp operations through the hooks
        if (is_warp_operation(value))
            in_warps = true;
        else if (ir_effects(value) & (IR_CONVERGENT | IR_WAITS) && !only_orders(value) &&
                 (value->op != IR_BUILTIN || value->as.builtin != BUILTIN_SYNC_THREADS))
            return WAITS_ANYWHERE;
    }
    return !in_warps ? WAITS_AT_BARRIERS : is_instrumented ? WAITS_ANYWHERE : WAITS_IN_WARPS;
}

static uint32_t expression_push(Codegen *codegen, ImageKernel *kernel, ImageExpression expression) {
    vec_push(codegen->arena, &kernel->expressions, expression);
    return kernel->expressions.count - 1;
}

static uint32_t operation_push(Codegen *codegen, ImageKernel *kernel, IntegerOp op, uint32_t bits, uint32_t a,
                               uint32_t b) {
    return expression_push(codegen, kernel, (ImageExpression){IMAGE_OPERATION, op, bits, .operands = {a, b}});
}

// A launch with any other block width has the kernel compiled again, for gangs that span rows.
static void whole_warps_assume(Codegen *codegen, ImageKernel *kernel) {
    uint32_t width = expression_push(codegen, kernel, (ImageExpression){IMAGE_BLOCK_DIM, .bits = 32});
    uint32_t rows = expression_push(codegen, kernel,
                                    (ImageExpression){IMAGE_LITERAL, .bits = 32, .value = -CPU_WARP_SIZE});
    uint32_t whole = operation_push(codegen, kernel, INTEGER_AND, 32, width, rows);
    uint32_t holds = operation_push(codegen, kernel, INTEGER_EQ, 1, width, whole);
    kernel->assumption = kernel->assumption
                             ? operation_push(codegen, kernel, INTEGER_AND, 1, kernel->assumption, holds)
                             : holds;
    kernel->assumes_small = true; // only then does a launch test the assumption
}

// A warp lies in one row, which is faster, if the block's rows are whole warps.
static GangSchedule *warps_schedule(Codegen *codegen, IrFunction *kernel) {
    uint32_t width = kernel->block_size[0];
    bool spans_rows = width ? width % CPU_WARP_SIZE : !codegen->options.may_assume;
    GangSchedule *schedule = gang_schedule(kernel, CPU_WARP_SIZE, spans_rows);
    if (schedule && !width && !spans_rows) whole_warps_assume(codegen, ir_kernel_of(kernel));
    return schedule;
}

Functions cpu_waiting_functions(IrFunction *kernel) {
    Arena *arena = kernel->module->arena;
    Functions reached = {0};
    Map seen = {0};
    if (kernel->effects & IR_WAITS) vec_push(arena, &reached, kernel);
    for (uint32_t i = 0; i < reached.count; i++) {
        const IrFunction *function = reached.items[i];
        ir_each_instruction (call, function)
            if (call->op == IR_CALL && ir_effects(call) & IR_WAITS && set_add(arena, &seen, call->as.callee))
                vec_push(arena, &reached, call->as.callee);
    }
    return reached;
}

GangSchedule *cpu_strategy_choose(Codegen *codegen, IrFunction *kernel) {
    ImageKernel *described = ir_kernel_of(kernel);
    bool in_lockstep = cpu_needs_lockstep(kernel), has_lanes = codegen->options.lanes > 1;
    Waiting waiting = waiting_find(kernel, in_lockstep);
    described->needs_fibers = in_lockstep || (described->needs_fibers && waiting != WAITS_AT_BARRIERS);
    if (!described->needs_fibers)
        return has_lanes ? gang_schedule(kernel, codegen->options.lanes, false) : NULL;
    GangSchedule *schedule = has_lanes && waiting == WAITS_IN_WARPS ? warps_schedule(codegen, kernel) : NULL;
    described->needs_fibers = !schedule;
    if (described->polls) cpu_mark_progress(kernel);
    if (in_lockstep && !schedule) cpu_keep_lockstep(kernel);
    return schedule;
}

// The order of the steps. Accesses are probed as the source wrote them, but the pointer that each derives
// from shows only after SROA. Promoting one variable can show that another is private, so SROA runs several
// times.
#include "ir/instrument/instrument.h"
#include "ir/analysis/calls.h"
#include "ir/passes/pass.h"

enum { PROMOTION_ROUNDS = 4 };

// The first thread of a block runs before the others.
static void globals_register(Instrumenter *instrumenter, uint32_t global_count) {
    IrFunction *kernel = instrumenter->function;
    IrValue *start = kernel->blocks.items[0]->first, *any = ir_launch(kernel, IR_THREAD_IDX, 0);
    IrBuilder builder = ir_builder_before(kernel, start);
    for (uint32_t axis = 1; axis < 3; axis++)
        any = ir_binary(&builder, IR_OR, any, ir_launch(kernel, IR_THREAD_IDX, axis));
    IrValue *is_first = ir_binary(&builder, IR_EQ, any, ir_constant(kernel, IR_I32, 0));
    for (uint32_t i = 0; i < global_count; i++) {
        IrGlobal *global = instrumenter->module->globals.items[i];
        if (global->space == IR_SPACE_SHARED || global->size > UINT32_MAX) continue;
        probe_emit(instrumenter, start, start,
                   (Probe){PROBE_GLOBAL, global->space == IR_SPACE_GLOBAL ? 0 : PROBE_CONSTANT,
                           (uint32_t)global->size, .when = is_first, .value = ir_global(kernel, global)});
    }
}

static void function_instrument(Instrumenter *instrumenter, Pass *pass, uint32_t global_count) {
    instrument_arithmetic(instrumenter);
    instrument_synchronization(instrumenter);
    instrument_accesses(instrumenter);
    for (int round = 0; round < PROMOTION_ROUNDS; round++) {
        accesses_drop_private(instrumenter);
        locals_mark_reads(instrumenter);
        RUN(pass, sroa);
        locals_drop_marks(instrumenter);
    }
    accesses_drop_private(instrumenter);
    arrays_find(instrumenter);
    locals_register(instrumenter);
    RUN(pass, dead_code);
    accesses_add_origins(instrumenter);
    instrument_spin_loops(instrumenter);
    arrays_check_bounds(instrumenter);
    if (instrumenter->function->kernel >= 0) globals_register(instrumenter, global_count);
}

static void module_instrument(Pass *pass, IrModule *module, void *context) {
    (void)context;
    vec_each (function, &module->functions) ir_tidy(*function);
    ir_summarize(module);
    ir_drop_unused(module);
    vec_each (function, &module->functions) {
        pass->function = *function;
        RUN(pass, inline);
    }
    ir_drop_unused(module);
    Instrumenter instrumenter = {.module = module};
    uint32_t global_count = module->globals.count;
    vec_each (function, &module->functions) {
        instrumenter.function = pass->function = *function;
        function_instrument(&instrumenter, pass, global_count);
    }
    vec_each (function, &module->functions) {
        instrumenter.function = *function;
        shadows_propagate(&instrumenter);
    }
}

const char *ir_instrument(IrModule *module, const IrPassOptions *options) {
    return pass_manager_run(module, options, module_instrument, NULL);
}

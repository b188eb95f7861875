// The order of the work. Accesses are watched as the source wrote them, but which pointer each came from
// shows only once variables are in registers, and a variable may be seen to be private only after a pointer
// to it is.
#include "ir/instrument/instrument.h"
#include "ir/analysis/calls.h"
#include "ir/pipeline.h"

enum { PROMOTION_ROUNDS = 4 };

// The first thread of a block runs before the others.
static void data_announce(Watcher *watcher, uint32_t global_count) {
    IrFunction *kernel = watcher->function;
    IrValue *start = kernel->blocks.items[0]->first, *any = ir_launch(kernel, IR_THREAD_IDX, 0);
    IrBuilder builder = ir_builder_before(kernel, start);
    for (uint32_t axis = 1; axis < 3; axis++)
        any = ir_binary(&builder, IR_OR, any, ir_launch(kernel, IR_THREAD_IDX, axis));
    IrValue *is_first = ir_binary(&builder, IR_EQ, any, ir_constant(kernel, IR_I32, 0));
    for (uint32_t i = 0; i < global_count; i++) {
        IrGlobal *global = watcher->module->globals.items[i];
        if (global->space == IR_SPACE_SHARED || global->size > UINT32_MAX) continue;
        watch_emit(watcher, start, start,
                   (Event){PROBE_DATA, global->space == IR_SPACE_GLOBAL ? 0 : PROBE_CONSTANT,
                           (uint32_t)global->size, .when = is_first, .value = ir_global(kernel, global)});
    }
}

static void function_watch(Watcher *watcher, Pass *pass, uint32_t global_count) {
    watch_arithmetic(watcher);
    watch_threads(watcher);
    watch_accesses(watcher);
    for (int round = 0; round < PROMOTION_ROUNDS; round++) {
        watch_forget_private(watcher);
        watch_locals(watcher);
        RUN(pass, sroa);
        watch_drop_marks(watcher);
    }
    watch_forget_private(watcher);
    watch_find_arrays(watcher);
    watch_announce_locals(watcher);
    RUN(pass, dead_code);
    watch_origins(watcher);
    watch_waits(watcher);
    watch_array_bounds(watcher);
    if (watcher->function->kernel >= 0) data_announce(watcher, global_count);
}

static void module_watch(Pass *pass, IrModule *module, void *context) {
    (void)context;
    vec_each (function, &module->functions) ir_tidy(*function);
    ir_summarize(module);
    ir_drop_unused(module);
    vec_each (function, &module->functions) {
        pass->function = *function;
        RUN(pass, inline);
    }
    ir_drop_unused(module);
    Watcher watcher = {.module = module};
    uint32_t global_count = module->globals.count;
    vec_each (function, &module->functions) {
        watcher.function = pass->function = *function;
        function_watch(&watcher, pass, global_count);
    }
    vec_each (function, &module->functions) {
        watcher.function = *function;
        watch_shadows(&watcher);
    }
}

const char *ir_instrument(IrModule *module, const IrPassOptions *options) {
    return pipeline_enter(module, options, module_watch, NULL);
}

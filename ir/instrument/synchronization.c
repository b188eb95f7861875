// What threads do together: barriers, warp operations and fences.
#include "ir/instrument/instrument.h"

static void builtin_probe(Instrumenter *instrumenter, IrValue *call) {
    IrBuiltin builtin = call->as.builtin;
    unsigned effects = ir_builtins[builtin].effects;
    if (effects & IR_BARRIER) {
        uint32_t flags = builtin == BUILTIN_SYNC_GRID ? PROBE_GRID : 0;
        probe_emit(instrumenter, call, call, (Probe){PROBE_BEFORE_BARRIER, .flags = flags});
        probe_emit(instrumenter, call->next, call, (Probe){PROBE_AFTER_BARRIER, .flags = flags});
    } else if (effects & IR_CONVERGENT && builtin != BUILTIN_ACTIVE_MASK) {
        bool names_lane = builtin == BUILTIN_SHUFFLE || builtin == BUILTIN_SHUFFLE_XOR;
        probe_emit(instrumenter, call, call,
                   (Probe){PROBE_BEFORE_WARP_OP, .flags = names_lane ? PROBE_NAMES_LANE : 0});
    }
}

static void fence_probe(Instrumenter *instrumenter, IrValue *fence) {
    if (!ir_order_releases(fence->as.atomic.order)) return;
    probe_emit(
        instrumenter, fence, fence,
        (Probe){PROBE_FENCE, .flags = fence->as.atomic.scope == IR_SCOPE_BLOCK ? PROBE_BLOCK_SCOPE : 0});
}

// The kernel ends at the return that comes last in the source.
static void end_probe(Instrumenter *instrumenter) {
    IrValue *end = NULL;
    ir_each_block (block, instrumenter->function) {
        IrValue *last = block->last;
        if (last->op != IR_RETURN) continue;
        IrPosition at = last->position;
        if (!end || at.line > end->position.line ||
            (at.line == end->position.line && at.column > end->position.column))
            end = last;
    }
    if (end) probe_emit(instrumenter, end, end, (Probe){.kind = PROBE_END});
}

void instrument_synchronization(Instrumenter *instrumenter) {
    ir_each_instruction (value, instrumenter->function) {
        if (value->op == IR_BUILTIN) builtin_probe(instrumenter, value);
        if (value->op == IR_FENCE) fence_probe(instrumenter, value);
    }
    if (instrumenter->function->kernel >= 0 && ir_function_effects(instrumenter->function) & IR_CONVERGENT)
        end_probe(instrumenter);
}

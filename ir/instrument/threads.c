// What threads do together: barriers, warp operations and fences.
#include "ir/instrument/instrument.h"

static void builtin_watch(Watcher *watcher, IrValue *call) {
    IrBuiltin builtin = call->as.builtin;
    unsigned effects = ir_builtins[builtin].effects;
    if (effects & IR_BARRIER) {
        uint32_t flags = builtin == BUILTIN_SYNC_GRID ? PROBE_GRID : 0;
        watch_emit(watcher, call, call, (Event){PROBE_BARRIER, .flags = flags});
        watch_emit(watcher, call->next, call, (Event){PROBE_PASSED, .flags = flags});
    } else if (effects & IR_CONVERGENT && builtin != BUILTIN_ACTIVE_MASK) {
        bool names_lane = builtin == BUILTIN_SHUFFLE || builtin == BUILTIN_SHUFFLE_XOR;
        watch_emit(watcher, call, call, (Event){PROBE_WARP, .flags = names_lane ? PROBE_NAMES_LANE : 0});
    }
}

static void fence_watch(Watcher *watcher, IrValue *fence) {
    if (fence->as.atomic.order < IR_RELEASE) return;
    watch_emit(
        watcher, fence, fence,
        (Event){PROBE_FENCE, .flags = fence->as.atomic.scope == IR_SCOPE_BLOCK ? PROBE_BLOCK_SCOPE : 0});
}

// The kernel ends at the return that comes last in the source.
static void end_watch(Watcher *watcher) {
    IrValue *end = NULL;
    ir_each_block (block, watcher->function) {
        IrValue *last = block->last;
        if (last->op != IR_RETURN) continue;
        IrPosition at = last->position;
        if (!end || at.line > end->position.line ||
            (at.line == end->position.line && at.column > end->position.column))
            end = last;
    }
    if (end) watch_emit(watcher, end, end, (Event){.kind = PROBE_END});
}

void watch_threads(Watcher *watcher) {
    ir_each_instruction (value, watcher->function) {
        if (value->op == IR_BUILTIN) builtin_watch(watcher, value);
        if (value->op == IR_FENCE) fence_watch(watcher, value);
    }
    if (watcher->function->kernel >= 0 && ir_function_effects(watcher->function) & IR_CONVERGENT)
        end_watch(watcher);
}

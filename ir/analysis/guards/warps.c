// Finds a kernel that is written for blocks of one warp: it takes the result of a warp operation for the
// whole block's. In a wider block the other warps' results would be lost, or would overwrite each other.
#include "ir/analysis/guards/frame.h"

enum { ROUNDS = 4 }; // enough for values to come round loops and through memory

// Flags for what a value is computed from.
enum {
    FROM_WARP = 1,
    FROM_SHARED = 2,
    FROM_BLOCK = 4, // shared memory in which threads have combined their results
};

static bool is_warp_operation(const IrValue *value) {
    return value->op == IR_BUILTIN && value->type != IR_VOID && ir_effects(value) & IR_WAITS &&
           ir_effects(value) & IR_CONVERGENT && value->as.builtin != BUILTIN_ACTIVE_MASK;
}

static uint8_t flow_of(Ref ref) {
    if (ref.value->op == IR_PARAMETER) ref = ref_resolve(ref);
    return ref.value->block ? ref.frame->notes[ref.value->id].flow : 0;
}

static uint8_t flow_of_operands(Ref instruction) {
    uint8_t flow = 0;
    for (uint32_t i = 0; i < instruction.value->operand_count; i++)
        flow |= flow_of(ref_operand(instruction, i));
    return flow;
}

// The flags of all that has been stored to a local or a shared array; NULL for other memory.
static uint8_t *memory_flow(Arena *arena, Map *arrays, Ref root) {
    if (root.value->op == IR_LOCAL) return &root.frame->notes[root.value->id].stored;
    if (!ir_is_shared(root.value)) return NULL;
    MapEntry *entry = map_enter(arena, arrays, &(uint64_t){array_key(root.value)}, sizeof(uint64_t));
    if (!entry->value) entry->value = arena_new(arena, uint8_t);
    return entry->value;
}

static uint8_t load_flow(Arena *arena, Map *arrays, Ref pointer) {
    Ref root = pointer_root(pointer);
    const uint8_t *stored = memory_flow(arena, arrays, root);
    if (!stored) return 0;
    return !ir_is_shared(root.value) ? *stored : *stored ? FROM_BLOCK : FROM_SHARED;
}

static void flow_step(Arena *arena, Map *arrays, Ref instruction) {
    const IrValue *value = instruction.value;
    Note *note = &instruction.frame->notes[value->id];
    if (note->callee) {
        vec_each (end, &note->callee->returns) note->flow |= flow_of_operands((Ref){note->callee, *end});
    } else if (value->op == IR_LOAD || value->op == IR_COPY) {
        note->flow |= load_flow(arena, arrays, ref_operand(instruction, value->op == IR_COPY));
        // The address does not affect the stored value.
    } else if (value->op == IR_STORE || value->op == IR_ATOMIC) {
        note->flow |= flow_of(ref_operand(instruction, value->operand_count - 1));
    } else {
        note->flow |= flow_of_operands(instruction) | (is_warp_operation(value) ? FROM_WARP : 0);
    }
    if (value->op != IR_STORE && value->op != IR_COPY && value->op != IR_ATOMIC) return;
    uint8_t *stored = memory_flow(arena, arrays, pointer_root(ref_operand(instruction, 0)));
    if (stored) *stored |= note->flow;
}

void warp_results_trace(Analysis *analysis, const Refs *instructions) {
    bool has_any = false;
    vec_each (instruction, instructions) has_any |= is_warp_operation(instruction->value);
    Map arrays = {0};
    for (int round = 0; has_any && round < ROUNDS; round++)
        vec_each (instruction, instructions) flow_step(analysis->arena, &arrays, *instruction);
}

bool write_assumes_one_warp(Ref write, const Reach *reach) {
    if ((flow_of(write) & (FROM_WARP | FROM_BLOCK)) != FROM_WARP) return false;
    const Formula *limits[] = {reach->axes[0].in_block, reach->axes[0].threads};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (limits[i] && formula_is_literal(limits[i]) && formula_value(limits[i]) <= WARP_SIZE) return true;
    if (write.value->op != IR_STORE && write.value->op != IR_COPY) return false;
    Sources place = sources_of(ref_operand(write, 0));
    // A cell of shared memory for each thread loses no warp's result, and a later step may combine them.
    if (ir_is_shared(pointer_root(ref_operand(write, 0)).value)) return !place.thread && !place.global;
    return !(place.global & 1) && !place.divides_thread;
}

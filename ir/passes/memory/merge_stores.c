// Replaces the stores of a chunk (chunks.h) with as few as possible, at the position of the last.
//
// Nothing between them may read or write the chunk, or show it to another thread, so the delay cannot be
// seen. Only bytes that the stores wrote are written, each with its last value: a gap may be another
// thread's.
#include "ir/passes/memory/chunks.h"

// The longest aligned run of stored elements that starts at `start`.
static uint32_t run_length(IrValue *const *values, uint32_t start, uint32_t capacity) {
    uint32_t filled = 0, count = 1;
    while (start + filled < capacity && values[start + filled]) filled++;
    while (2 * count <= filled && start % (2 * count) == 0) count *= 2;
    return count;
}

static void stores_merge(IrFunction *function, const Chunk *chunk) {
    const Member *last = &vec_last(&chunk->members);
    IrBuilder builder = ir_builder_before(function, last->access);
    IrValue *values[CHUNK_MAX_SIZE] = {0}, *operands[1 + CHUNK_MAX_SIZE];
    vec_each (member, &chunk->members) values[member->index] = member->access->operands[1];
    for (uint32_t start = 0, count; start < CHUNK_MAX_SIZE; start += count) {
        count = run_length(values, start, CHUNK_MAX_SIZE);
        if (!values[start]) continue;
        operands[0] = chunk_address(&builder, chunk, last, start);
        for (uint32_t i = 0; i < count; i++)
            operands[1 + i] = ir_bitcast(&builder, values[start + i], values[start]->type);
        IrValue *store =
            ir_emit(&builder, count > 1 ? IR_STORE_MANY : IR_STORE, IR_VOID, 1 + count, operands);
        store->as.memory.alignment =
            chunk->alignment < chunk->element_size ? chunk->alignment : count * chunk->element_size;
    }
    vec_each (member, &chunk->members) ir_remove(member->access);
}

bool pass_merge_stores(Pass *pass) { return chunks_merge(pass, IR_STORE, stores_merge); }

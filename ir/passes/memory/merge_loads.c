// Replaces the loads of a chunk (chunks.h) with one load, at the position of the first.
//
// Nothing between them may write the chunk, so the later ones get the values that they would have read. The
// load may read bytes that nobody asked for, or whose check is still to come, but only inside an aligned
// chunk that holds a byte that was asked for, so it cannot reach another page.
#include "ir/passes/memory/chunks.h"

static void loads_merge(IrFunction *function, const Chunk *chunk) {
    const Member *first = chunk->members.items;
    uint32_t differing = 0;
    vec_each (member, &chunk->members) differing |= member->index ^ first->index;
    uint32_t count = differing ? 2U << (31 - __builtin_clz(differing)) : 1, start = first->index & -count;
    IrType type = first->access->type;
    IrBuilder builder = ir_builder_before(function, first->access);
    IrValue *loaded = count == 1
                          ? first->access
                          : ir_load_many(&builder, type, count, chunk_address(&builder, chunk, first, start),
                                         count * chunk->element_size);
    vec_each (member, &chunk->members) {
        if (member->access == loaded) continue;
        builder = ir_builder_before(function, member->access);
        IrValue *element = count > 1 ? ir_extract(&builder, loaded, member->index - start, type) : loaded;
        ir_replace(member->access, ir_bitcast(&builder, element, member->access->type));
    }
}

bool pass_merge_loads(Pass *pass) { return chunks_merge(pass, IR_LOAD, loads_merge); }

#include "ir/passes/loops/row_alignment.h"

#include "ir/analysis/accesses.h"
#include "ir/passes/loops/peel.h"

// Whether the store has an index that is the counter plus what the loop leaves alone. Hoists that.
static bool first_index_find(const Ranges *ranges, const Loop *loop, const Access *store, Linear *first) {
    Counter counter = loop_counter(ranges->function, &ranges->loops, loop);
    *first = store->address.offset;
    if (!counter.phi || !ir_is_integer(counter.step, 1) ||
        linear_factor_of(first, counter.phi) != store->size)
        return false;
    first->constant /= store->size;
    for (Term *term = first->terms; term < first->terms + first->count; term++) {
        if (term->factor % store->size ||
            (term->atom != counter.phi && !loop_hoist(&ranges->loops, loop, term->atom)))
            return false;
        term->factor /= store->size;
    }
    return linear_substitute(first, counter.phi, &range_of(ranges, counter.start)->form);
}

bool row_alignment_find(RowAlignment *row, const Ranges *ranges, const Loop *loop) {
    if (loop->blocks.count > 2 || loop->effects & (IR_ORDERS | IR_CONVERGENT)) return false;
    ir_each (value, loop->latch) {
        if (value->op != IR_STORE || !is_plain_access(value)) continue;
        Access store = {value, address_of(ranges, value->operands[0]),
                        .size = ir_type_size(ir_access_type(value))};
        if (!access_partial_alignment(ranges, &store) || !first_index_find(ranges, loop, &store, &row->first))
            continue;
        row->elements = IMAGE_MOST_ALIGNMENT / store.size;
        if (form_zeros(ranges, &row->first) < (unsigned)__builtin_ctzll((uint64_t)row->elements)) return true;
    }
    return false;
}

void row_align(const RowAlignment *row, const Unroller *unroller, Loop *loop) {
    const Ranges *ranges = &unroller->ranges;
    if (unroller->pass->options->trace) text_add(unroller->pass->options->trace, "; has row_alignment\n");
    IrBuilder builder = ir_builder_before(ranges->function, loop->preheader->last);
    IrValue *first = linear_emit(&builder, &row->first, IR_I64);
    IrValue *chunk =
        ir_binary_with(&builder, IR_ASHR, ir_binary_with(&builder, IR_ADD, first, row->elements - 1),
                       __builtin_ctzll((uint64_t)row->elements));
    IrValue *peeled =
        ir_binary(&builder, IR_SUB, ir_binary_with(&builder, IR_MUL, chunk, row->elements), first);
    loop_peel_with(ranges, loop, peeled, 1, (PeelOptions){.unroll = IR_UNROLL_NEVER});
}

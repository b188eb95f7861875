// Loads a run (runs.h) in the widest pieces although its alignment is known only at run time, as in the rows
// of a matrix of any width. The aligned chunks that it lies in are loaded whole, and its words are shifted
// into place in registers (Eichenberger, Wu and O'Brien, "Vectorization for SIMD architectures with alignment
// constraints").
//
// Each chunk holds a byte that was asked for, so it cannot reach another page.
#include "ir/passes/memory/runs.h"

typedef struct Realigner {
    const Ranges *ranges;
    const Run *run;
    IrBuilder builder;
    IrType word; // an i32, unless the elements are wider
    IrValues words;
} Realigner;

// Emits how far the run's byte `at` is into its chunk. Without the terms that move by whole chunks, that is
// mostly the same in all iterations of a loop.
static IrValue *misalignment_emit(Realigner *realigner, int64_t at) {
    enum { MASK = CHUNK_MAX_SIZE - 1 };
    const Linear *offset = &realigner->run->span.address.offset;
    Linear low = {.constant = (offset->constant + at) & MASK};
    linear_each (term, offset)
        if (form_zeros(realigner->ranges, &(Linear){.count = 1, .terms = {*term}}) <
            __builtin_ctz(CHUNK_MAX_SIZE))
            low.terms[low.count++] = (Term){term->atom, term->factor & MASK};
    return ir_binary_with(&realigner->builder, IR_AND, linear_emit(&realigner->builder, &low, IR_I32), MASK);
}

static void chunk_load(Realigner *realigner, IrValue *address) {
    uint32_t count = CHUNK_MAX_SIZE / ir_type_size(realigner->word);
    IrValue *loaded = ir_load_many(&realigner->builder, realigner->word, count, address, CHUNK_MAX_SIZE);
    for (uint32_t i = 0; i < count; i++)
        vec_push(realigner->ranges->arena, &realigner->words,
                 ir_extract(&realigner->builder, loaded, i, realigner->word));
}

static IrValue *address_add(IrBuilder *builder, IrValue *address, IrValue *bytes, int sign) {
    return ir_element(builder, address, ir_resize(builder, bytes, IR_I64, true), sign);
}

// Loads the chunks of the `length` bytes from `at` on, the first of which is `skipped` bytes into its own.
// Where they may or may not reach one more chunk, that of their last byte is loaded, perhaps again.
static void chunks_load(Realigner *realigner, int64_t at, int64_t length, IrValue *skipped) {
    IrBuilder *builder = &realigner->builder;
    const Run *run = realigner->run;
    const Member *first = run->members.items;
    IrValue *start =
        ir_offset(builder, first->access->operands[0], at - (int64_t)first->index * run->element_size);
    start = address_add(builder, start, skipped, -1);
    int64_t loaded = 0;
    for (; loaded < length; loaded += CHUNK_MAX_SIZE)
        chunk_load(realigner, ir_offset(builder, start, loaded));
    if (loaded >= length + CHUNK_MAX_SIZE - run->alignment) return;
    IrValue *last = ir_binary_with(builder, IR_ADD, skipped, length - 1);
    chunk_load(realigner,
               address_add(builder, start, ir_binary_with(builder, IR_AND, last, -CHUNK_MAX_SIZE), 1));
}

// Drops the first `skipped` bytes of the words: whole words by selecting, and the rest with a funnel shift.
static void words_shift(Realigner *realigner, IrValue *skipped) {
    IrBuilder *builder = &realigner->builder;
    IrValue **words = realigner->words.items;
    uint32_t size = ir_type_size(realigner->word), count = realigner->words.count,
             step = realigner->run->alignment;
    for (uint32_t bit = CHUNK_MAX_SIZE / 2; bit >= size && bit >= step; bit /= 2) {
        IrValue *is_set = ir_binary_with(builder, IR_NE, ir_binary_with(builder, IR_AND, skipped, bit), 0);
        for (uint32_t i = 0; i + bit / size < count; i++)
            words[i] = ir_select(builder, is_set, words[i + bit / size], words[i]);
    }
    if (step >= size) return;
    IrValue *bits = ir_binary_with(builder, IR_MUL, ir_binary_with(builder, IR_AND, skipped, size - 1), 8);
    for (uint32_t i = 0; i < count; i++) {
        IrValue *next = ir_resize(builder, words[i + (i + 1 < count)], IR_I64, false);
        IrValue *pair = ir_binary(builder, IR_OR, ir_resize(builder, words[i], IR_I64, false),
                                  ir_binary_with(builder, IR_SHL, next, 32));
        words[i] =
            ir_resize(builder, ir_binary(builder, IR_LSHR, pair, ir_resize(builder, bits, IR_I64, false)),
                      IR_I32, false);
    }
}

// The run is first widened to what is known of its alignment.
static void run_realign(const Ranges *ranges, const Run *run) {
    static const IrType integers[] = {[1] = IR_I8, [2] = IR_I16, [4] = IR_I32, [8] = IR_I64};
    IrType element = integers[run->element_size], word = element == IR_I64 ? IR_I64 : IR_I32;
    Realigner realigner = {ranges, run, ir_builder_before(ranges->function, run->members.items->access),
                           .word = word};
    int64_t lead = run->span.address.offset.constant & (run->alignment - 1), size = ir_type_size(word);
    IrValue *skipped = misalignment_emit(&realigner, -lead);
    chunks_load(&realigner, -lead, (int64_t)size_round_up((uint64_t)(lead + run->span.size), run->alignment),
                skipped);
    words_shift(&realigner, skipped);
    vec_each (member, &run->members) {
        int64_t place = lead + (int64_t)member->index * run->element_size;
        IrBuilder builder = ir_builder_before(ranges->function, member->access);
        IrValue *bits =
            ir_binary_with(&builder, IR_LSHR, realigner.words.items[place / size], 8 * (place % size));
        ir_replace(member->access,
                   ir_bitcast(&builder, ir_resize(&builder, bits, element, false), member->access->type));
    }
}

bool pass_realign_loads(Pass *pass) {
    Accesses accesses = accesses_find(pass->scratch, pass->function, pass->box);
    Runs runs = {0};
    ir_each_block (block, pass->function) runs_find(&accesses, block, &runs);
    if (!runs.count) return false;
    Strides strides = strides_estimate_along_axis(&accesses.ranges, 0);
    bool changed = false;
    vec_each (run, &runs) {
        Stride stride = stride_of(&strides, run->members.items->access->operands[0]);
        if (!run_is_worth_realigning(run->element_size, stride)) continue;
        run_realign(&accesses.ranges, run);
        changed = true;
    }
    ir_tidy(pass->function);
    return changed;
}

#include "tests/ir/sketch.h"

#include "tests/ir/fixture.h"

enum { VARIABLES = 3, DEEPEST = 3 };

typedef struct Sketcher {
    Arena *arena;
    Random random;
    IrBuilder builder;
    IrType usual_type;
    IrValues values; // those that dominate the builder
    IrValue *variables[VARIABLES], *cell;
    int statements_left;
} Sketcher;

#define chance(sketcher, percent) random_chance(&(sketcher)->random, percent)
#define between(sketcher, low, high) random_between(&(sketcher)->random, low, high)

int64_t sketch_number(Random *random, IrType type) {
    unsigned bits = ir_type_bits(type);
    uint64_t edge = 1ULL << random_of(random, unsigned, bits - 1, bits - 1, bits - 2, 31, 32, 7);
    int64_t small = random_chance(random, 50) ? random_between(random, -2, 8)
                                              : random_of(random, int, 15, 16, 31, 32, 60, 64, -4, -16);
    return integer_wrap((uint64_t)small + (random_chance(random, 20) ? edge - 8 : 0), bits);
}

static IrValue *constant_make(Sketcher *sketcher, IrType type) {
    return ir_constant(sketcher->builder.function, type, sketch_number(&sketcher->random, type));
}

static IrValue *parameter_get(const Sketcher *sketcher, int index) {
    return sketcher->builder.function->parameters.items[index];
}

static IrType type_choose(Sketcher *sketcher) {
    return chance(sketcher, 80) ? sketcher->usual_type
                                : random_of(&sketcher->random, IrType, IR_I8, IR_I32, IR_I64);
}

// Recent values are the likeliest, so that chains form and facts meet their uses.
static IrValue *value_choose(Sketcher *sketcher, IrType type) {
    int64_t last = sketcher->values.count - 1;
    IrValue *value = sketcher->values.items[between(sketcher, chance(sketcher, 60) ? last - 2 : 0, last)];
    return ir_resize(&sketcher->builder, value, type, chance(sketcher, 75));
}

static IrValue *operand_choose(Sketcher *sketcher, IrType type) {
    return chance(sketcher, 55) ? constant_make(sketcher, type) : value_choose(sketcher, type);
}

static IrValue *condition_make(Sketcher *sketcher) {
    IrType type = type_choose(sketcher);
    IrValue *sides[] = {value_choose(sketcher, type), operand_choose(sketcher, type)};
    bool swaps = chance(sketcher, 40);
    IrValue *test =
        ir_binary(&sketcher->builder, (IrOp)between(sketcher, IR_EQ, IR_ULE), sides[swaps], sides[!swaps]);
    if (chance(sketcher, 80)) return test;
    IrValue *other = condition_make(sketcher);
    return ir_binary(&sketcher->builder, (IrOp)between(sketcher, IR_AND, IR_XOR), test, other);
}

static IrValue *arithmetic_make(Sketcher *sketcher, IrType type) {
    IrOp op = (IrOp)between(sketcher, IR_ADD, chance(sketcher, 45) ? IR_MUL : IR_UMAX);
    IrValue *a = value_choose(sketcher, type), *b = operand_choose(sketcher, type);
    if (chance(sketcher, 8)) return ir_select(&sketcher->builder, condition_make(sketcher), a, b);
    return chance(sketcher, 90) ? ir_binary(&sketcher->builder, op, a, b)
                                : ir_binary(&sketcher->builder, op, b, a);
}

static IrValue *input_load(Sketcher *sketcher) {
    IrBuilder *builder = &sketcher->builder;
    IrValue *index = chance(sketcher, 25) ? ir_resize(builder, input_load(sketcher), IR_I64, true)
                                          : value_choose(sketcher, IR_I64);
    if (chance(sketcher, 30)) index = ir_binary_with(builder, IR_AND, index, 31);
    IR_EMIT(builder, IR_CHECK, IR_VOID, index, parameter_get(sketcher, SKETCH_LENGTH));
    return ir_load(builder, IR_I32, ir_element(builder, parameter_get(sketcher, SKETCH_INPUT), index, 4), 4);
}

// Folds a value into the thread's cell, where it can be seen.
static void value_record(Sketcher *sketcher, IrValue *value) {
    IrBuilder *builder = &sketcher->builder;
    IrType type = chance(sketcher, 70) ? value->type : IR_I32;
    uint32_t size = ir_type_size(type), count = SKETCH_CELL_SIZE / size;
    IrValue *index = chance(sketcher, 85)
                         ? ir_constant(builder->function, IR_I64, between(sketcher, 0, count - 1))
                         : ir_binary_with(builder, IR_AND, value_choose(sketcher, IR_I64), count - 1);
    IrValue *address = ir_element(builder, sketcher->cell, index, size);
    value = ir_resize(builder, value, type, true);
    if (chance(sketcher, 80))
        value = ir_binary(builder, IR_ADD,
                          ir_binary_with(builder, IR_MUL, ir_load(builder, type, address, size), 3), value);
    ir_store(builder, address, value, size);
}

static void statements_make(Sketcher *sketcher, int depth);

static void arm_make(Sketcher *sketcher, IrBlock *block, IrBlock *join, int depth) {
    sketcher->builder.block = block;
    statements_make(sketcher, depth);
    if (chance(sketcher, 8))
        ir_return(&sketcher->builder, NULL);
    else
        ir_jump(&sketcher->builder, join);
}

static void branch_make(Sketcher *sketcher, int depth) {
    IrFunction *function = sketcher->builder.function;
    IrBlock *then = ir_block_new(function), *join = ir_block_new(function);
    IrBlock *otherwise = chance(sketcher, 40) ? ir_block_new(function) : join;
    ir_branch(&sketcher->builder, condition_make(sketcher), then, otherwise);
    arm_make(sketcher, then, join, depth);
    if (otherwise != join) arm_make(sketcher, otherwise, join, depth);
    sketcher->builder.block = join;
}

// The bound mostly lies a few steps ahead of the start, be that across the end of the type.
static void loop_make(Sketcher *sketcher, int depth) {
    IrBuilder *builder = &sketcher->builder;
    IrFunction *function = builder->function;
    IrType type = type_choose(sketcher);
    int64_t stride = random_of(&sketcher->random, int, 1, 1, 1, 1, -1, -1, 2, 3, 4, -3, 16);
    IrValue *start = operand_choose(sketcher, type), *step = ir_constant(function, type, stride);
    IrValue *bound = chance(sketcher, 30)
                         ? operand_choose(sketcher, type)
                         : ir_binary_with(builder, IR_ADD, start,
                                          stride * random_of(&sketcher->random, int, 0, 1, 3, 9, 20, 70));
    if (chance(sketcher, 10))
        step =
            ir_binary(builder, IR_OR, ir_binary_with(builder, IR_AND, value_choose(sketcher, type), 7), step);
    IrBlock *header = ir_block_new(function), *body = ir_block_new(function), *exit = ir_block_new(function);
    ir_jump(builder, header);
    builder->block = header;
    IrValue *counter = IR_EMIT(builder, IR_PHI, type, start);
    vec_push(sketcher->arena, &sketcher->values, counter);
    if (chance(sketcher, 10)) vec_push(sketcher->arena, &sketcher->values, input_load(sketcher));
    if (chance(sketcher, 10)) bound = arithmetic_make(sketcher, type);
    IrOp op = (IrOp)between(sketcher, IR_NE, IR_ULE);
    ir_branch(builder,
              stride > 0 ? ir_binary(builder, op, counter, bound) : ir_binary(builder, op, bound, counter),
              body, exit);
    builder->block = body;
    if (chance(sketcher, 15))
        ir_branch(builder, condition_make(sketcher), exit, body = ir_block_new(function));
    builder->block = body;
    statements_make(sketcher, depth);
    ir_operand_add(function, counter,
                   chance(sketcher, 92)
                       ? ir_binary(builder, IR_ADD, counter, step)
                       : ir_binary_with(builder,
                                        random_of(&sketcher->random, IrOp, IR_SDIV, IR_LSHR, IR_ASHR),
                                        counter, 2));
    ir_jump(builder, header);
    builder->block = exit;
}

static void variable_use(Sketcher *sketcher) {
    IrBuilder *builder = &sketcher->builder;
    IrValue *variable = random_item(&sketcher->random, sketcher->variables);
    IrValue *held = ir_load(builder, sketcher->usual_type, variable, 8);
    vec_push(sketcher->arena, &sketcher->values, held);
    ir_store(builder, variable,
             chance(sketcher, 50) ? ir_binary(builder, IR_ADD, held, constant_make(sketcher, held->type))
                                  : operand_choose(sketcher, held->type),
             8);
}

static void statements_make(Sketcher *sketcher, int depth) {
    uint32_t outer = sketcher->values.count;
    for (int64_t left = between(sketcher, 1, depth ? 6 : 12); left-- && sketcher->statements_left-- > 0;) {
        int64_t choice = between(sketcher, depth < DEEPEST ? 0 : 24, 99);
        if (choice < 12)
            branch_make(sketcher, depth + 1);
        else if (choice < 24)
            loop_make(sketcher, depth + 1);
        else if (choice < 36)
            variable_use(sketcher);
        else if (choice < 44)
            vec_push(sketcher->arena, &sketcher->values, input_load(sketcher));
        else if (choice < 52)
            value_record(sketcher, value_choose(sketcher, type_choose(sketcher)));
        else
            vec_push(sketcher->arena, &sketcher->values, arithmetic_make(sketcher, type_choose(sketcher)));
    }
    if (chance(sketcher, 80)) value_record(sketcher, vec_last(&sketcher->values));
    sketcher->values.count = outer;
}

static void signature_describe(Arena *arena, const IrFunction *function) {
    static const ImageParameter parameters[SKETCH_LENGTH] = {
        {"cells", IMAGE_POINTER, .type = {IMAGE_U8, 1, 1, .alignment = 1}, .writable = true},
        {"input", IMAGE_TENSOR, .type = {IMAGE_I32, 1, 4, .alignment = 4}, .rank = 1,
         .extents = {{.text = "N"}}},
        {"narrow", .type = {IMAGE_I8, 1, 1, .alignment = 1}},
        {"plain", .type = {IMAGE_I32, 1, 4, .alignment = 4}},
        {"wide", .type = {IMAGE_I64, 1, 8, .alignment = 8}}};
    ImageKernel *kernel = ir_kernel_of(function);
    kernel->parameters.count = kernel->slots.count = 0;
    for (uint32_t i = 0; i < SKETCH_PARAMETERS; i++) {
        ImageSlot slot = {IMAGE_SLOT_ARGUMENT, i, .offset = 8 * i,
                          .size = ir_type_size(function->parameters.items[i]->type)};
        if (i < SKETCH_LENGTH)
            vec_push(arena, &kernel->parameters, parameters[i]);
        else
            slot = (ImageSlot){IMAGE_SLOT_EXTENT, SKETCH_INPUT, .offset = slot.offset, .size = slot.size};
        vec_push(arena, &kernel->slots, slot);
    }
}

IrModule *sketch_make(Arena *arena, uint64_t seed) {
    IrModule *module = module_parse(
        arena, "function void @k(ptr %0, ptr %1, i8 %2, i32 %3, i64 %4, i64 %5) kernel 0 {; b: return; }");
    IrFunction *function = module->functions.items[0];
    Sketcher sketcher = {
        arena, {seed}, {.function = function, .block = function->blocks.items[0]}, .statements_left = 30};
    IrBuilder *builder = &sketcher.builder;
    ir_remove(builder->block->last);
    signature_describe(arena, function);
    sketcher.usual_type = random_of(&sketcher.random, IrType, IR_I8, IR_I32, IR_I32, IR_I64, IR_I64);
    for (int i = SKETCH_NUMBERS; i < SKETCH_PARAMETERS; i++)
        vec_push(arena, &sketcher.values, parameter_get(&sketcher, i));
    vec_push(arena, &sketcher.values, ir_launch(function, IR_GLOBAL_DIM, 0));
    if (chance(&sketcher, 60)) { // or else its block is hidden, and a variant may take any
        vec_push(arena, &sketcher.values, ir_launch(function, IR_BLOCK_IDX, 0));
        vec_push(arena, &sketcher.values, ir_launch(function, IR_THREAD_IDX, 0));
    }
    vec_push(arena, &sketcher.values, ir_launch(function, IR_GLOBAL_IDX, 0));
    sketcher.cell = ir_element(builder, parameter_get(&sketcher, SKETCH_CELLS), vec_last(&sketcher.values),
                               SKETCH_CELL_SIZE);
    for (int i = 0; i < VARIABLES; i++) {
        sketcher.variables[i] = ir_local(builder, 8, 8);
        ir_store(builder, sketcher.variables[i], operand_choose(&sketcher, sketcher.usual_type), 8);
    }
    statements_make(&sketcher, 0);
    ir_return(builder, NULL);
    ir_tidy(function);
    return module;
}

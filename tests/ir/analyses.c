#include "tests/ir/analyses.h"

#include "ir/analysis/accesses.h"
#include "ir/analysis/spans.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/text/spelling.h"
#include "ir/variant/coarsen.h"
#include "ir/variant/legality.h"

#include <string.h>

static int value_number(const IrFunction *function, const IrValue *wanted) {
    if (wanted->op == IR_PARAMETER) return (int)wanted->as.parameter.index;
    int number = (int)function->parameters.count;
    ir_each_instruction (value, function) {
        if (value == wanted) return number;
        number += value->type != IR_VOID;
    }
    return -1;
}

static void block_print(Text *text, const char *label, const IrBlock *block) {
    if (block)
        text_format(text, "%s b%u", label, block->id);
    else
        text_format(text, "%s none", label);
}

static void dominators_print(Text *text, IrFunction *function) {
    Dominators before = dominators_find(text->arena, function),
               after = post_dominators_find(text->arena, function);
    ir_each_block (block, function) {
        text_format(text, "b%u", block->id);
        block_print(text, " after", before.parent[block->id]);
        block_print(text, " before", after.parent[block->id]);
        text_add(text, "\n");
    }
}

static void loops_print(Text *text, IrFunction *function) {
    Ranges ranges = ranges_find(text->arena, function, NULL);
    if (ranges.loops.is_irreducible) text_add(text, "irreducible\n");
    vec_each (at, &ranges.loops.all) {
        const Loop *loop = *at;
        Interval trips = ranges_trip_count(&ranges, loop);
        text_format(text, "loop depth %u, %u blocks, %s, trips %ld..%ld\n", loop->depth, loop->blocks.count,
                    loop->leaves_at_header ? "one exit" : "other exits", (int64_t)trips.low,
                    (int64_t)trips.high);
    }
}

static void ranges_print(Text *text, IrFunction *function) {
    Ranges ranges = ranges_find(text->arena, function, NULL);
    ir_each_instruction (value, function) {
        const Range *range = range_of(&ranges, value);
        if (ir_type_is_integer(value->type))
            text_format(text, "%%%d in %ld..%ld, zeros %u\n", value_number(function, value),
                        (int64_t)range->interval.low, (int64_t)range->interval.high, range->zeros);
    }
}

static void span_print(Text *text, IrFunction *function) {
    Ranges ranges = ranges_find(text->arena, function, NULL);
    IrValue *x = ir_launch(function, IR_GLOBAL_IDX, 0);
    Interval whole = range_of(&ranges, x)->interval;
    Interval span = span_restrict(&ranges, &function->blocks, x, whole, whole.high * 3 / 4);
    text_format(text, "span %ld..%ld\n", (int64_t)span.low, (int64_t)span.high);
}

// Says for each load whether it may read what the function's first store writes.
static void overlaps_print(Text *text, IrFunction *function) {
    Accesses accesses = accesses_find(text->arena, function, NULL);
    Access written = {0};
    ir_each_instruction (value, function) {
        if (value->op == IR_STORE && !written.size) written = access_of(&accesses, value);
        if (value->op != IR_LOAD || !written.size) continue;
        Access read = access_of(&accesses, value);
        text_format(text, "%%%d %s\n", value_number(function, value),
                    accesses_may_overlap(&accesses, &written, &read) ? "may overlap" : "is apart");
    }
}

static void uniformity_print(Text *text, IrFunction *function) {
    static const char *const names[] = {"nothing", "x", "y", "both"};
    Uniformity uniformity = uniformity_find(text->arena, function, (UniformityQuery){.axes = 3});
    ir_each_instruction (value, function)
        if (value->type != IR_VOID)
            text_format(text, "%%%d along %s\n", value_number(function, value),
                        names[varying_axes(&uniformity, value)]);
}

static void legality_print(Text *text, IrFunction *function) {
    text_format(text, "obstacle: %s\n", legality_find(text->arena, function).obstacle ?: "none");
}

static void parameters_print(Text *text, IrFunction *function) {
    vec_each (parameter, &function->parameters) {
        unsigned flags = (*parameter)->flags;
        if (flags & (IR_NO_ALIAS | IR_READ_ONLY))
            text_format(text, "%%%d%s%s\n", value_number(function, *parameter),
                        flags & IR_NO_ALIAS ? " noalias" : "", flags & IR_READ_ONLY ? " readonly" : "");
    }
}

static void layout_print(Text *text, IrFunction *function) {
    ir_each_instruction (value, function)
        if (value->op == IR_SHARED_AT && ir_is_constant(value->operands[0]))
            text_format(text, "array %u at %ld\n", value->as.memory.id, value->operands[0]->as.bits);
}

static void launch_print(Text *text, IrFunction *function) {
    ir_each_instruction (value, function)
        ir_each_operand (operand, value)
            if ((*operand)->op == IR_LAUNCH)
                text_format(text, "%s.%c\n", ir_launch_names[(*operand)->as.launch.kind],
                            "xyz"[(*operand)->as.launch.axis]);
}

// One thread runs a block of 2x2, so each lane's indices are constants.
static IrFunction *tile_make(Text *text, IrFunction *kernel) {
    IrFunction *body = clone_function(text->arena, kernel), *tiled = clone_signature(body);
    for (int axis = 0; axis < 3; axis++) tiled->block_size[axis] = 1;
    Lane lanes[4];
    for (int i = 0; i < 4; i++)
        for (int axis = 0; axis < 3; axis++) {
            lanes[i].block[axis] = ir_constant(tiled, IR_I32, 0);
            lanes[i].thread[axis] = ir_constant(tiled, IR_I32, i >> axis & 1);
            lanes[i].global[axis] = ir_constant(tiled, IR_I64, i >> axis & 1);
        }
    const char *obstacle = legality_find(text->arena, body).obstacle;
    if (!obstacle) obstacle = coarsen_obstacle(text->arena, body, 3, 0);
    IrBuilder builder = {.function = tiled, .block = tiled->blocks.items[0]};
    if (obstacle || !coarsen(text->arena, &builder, body, &(Tile){.size = {2, 2}, .lanes = lanes})) {
        text_format(text, "obstacle: %s\n", obstacle ? obstacle : "unforeseen");
        return kernel;
    }
    ir_return(&builder, NULL);
    ir_tidy(tiled);
    return tiled;
}

bool analysis_print(Text *text, const char *name, IrFunction **function) {
    static const struct {
        const char *name;
        void (*print)(Text *text, IrFunction *function);
    } analyses[] = {{"dominators", dominators_print}, {"loops", loops_print},
                    {"ranges", ranges_print},         {"span", span_print},
                    {"overlaps", overlaps_print},     {"uniformity", uniformity_print},
                    {"legality", legality_print},     {"parameters", parameters_print},
                    {"layout", layout_print},         {"launch_values", launch_print}};
    if (strcmp(name, "coarsen") == 0) {
        *function = tile_make(text, *function);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(analyses); i++) {
        if (strcmp(analyses[i].name, name) != 0) continue;
        analyses[i].print(text, *function);
        return true;
    }
    return false;
}

#include "tests/ir/measures.h"

#include "ir/analysis/loops.h"
#include "ir/text/spelling.h"
#include "tests/harness/harness.h"
#include "tests/ir/meaning.h"

#include <stdio.h>
#include <stdlib.h>

IrValues instructions_held(Arena *arena, IrFunction *function, bool in_loops) {
    Loops loops = in_loops ? loops_find(arena, function) : (Loops){0};
    IrValues held = {0};
    ir_each_instruction (value, function)
        if (!in_loops || loop_around(&loops, value->block)) vec_push(arena, &held, value);
    return held;
}

typedef struct Trace {
    Arena *arena;
    IrValues *run;
} Trace;

static const char *instruction_note(const Machine *machine, IrValue *instruction) {
    const Trace *trace = machine->context;
    if (!machine->block && !machine->row && !machine->thread) vec_push(trace->arena, trace->run, instruction);
    return NULL;
}

IrValues instructions_run(Arena *arena, const IrFunction *function, const char *numbers) {
    int64_t *arguments = arena_array(arena, int64_t, function->parameters.count);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        char *end = (char *)numbers;
        bool is_pointer = function->parameters.items[i]->type == IR_PTR;
        arguments[i] = is_pointer ? pointer_apart(i) : strtol(numbers, &end, 0);
        cr_assert(is_pointer || end != numbers, "parameter %u has no number", i);
        numbers = end;
    }
    IrValues run = {0};
    Machine machine = launch_make(function, arguments);
    for (int at = 0; at < MACHINE_LOCALS; at += 8) machine.memory[at] = 8;
    machine.observe = instruction_note;
    machine.context = &(Trace){arena, &run};
    Outcome outcome = machine_launch(arena, &machine);
    cr_expect(outcome == OUTCOME_RETURNED || outcome == OUTCOME_FAULTED, "%s",
              machine.error ?: "it does not end");
    return run;
}

// An unknown word fails the test, or a slip would count as none.
static bool word_fits(const IrValue *value, const char *word) {
    for (IrType type = 0; ir_type_names[type]; type++)
        if (strcmp(word, ir_type_names[type]) == 0) return value->type == type;
    for (unsigned bit = 0; ir_flag_names[bit]; bit++)
        if (strcmp(word, ir_flag_names[bit]) == 0) return value->flags >> bit & 1;
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        if (strcmp(word, ir_ops[op].name) == 0) return value->op == op;
    for (IrBuiltin builtin = 0; builtin < BUILTIN_COUNT; builtin++)
        if (strcmp(word, ir_builtins[builtin].name) == 0)
            return value->op == IR_BUILTIN && value->as.builtin == builtin;
    cr_assert_fail("no instruction is described by '%s'", word);
    return false;
}

long instructions_count(const IrValues *instructions, const char *kind) {
    long count = 0;
    vec_each (value, instructions) {
        bool fits = true;
        char word[32];
        for (int at = 0, length; sscanf(kind + at, "%31s%n", word, &length) == 1; at += length)
            fits &= word_fits(*value, word);
        count += fits;
    }
    return count;
}

// Prints the IR's text form. Values are numbered in order of definition, so equal functions print equally.
#include "ir/text/spelling.h"
#include "ir/text/text.h"

#include <string.h>

typedef struct Printer {
    Text *text;
    uint32_t *numbers; // by value id
} Printer;

static void print_string(Text *text, const char *string) {
    text_add(text, " ");
    text_quote(text, string, strlen(string));
}

static void print_operand(Printer *printer, const IrValue *value) {
    Text *text = printer->text;
    if (value->op == IR_GLOBAL)
        text_format(text, "@%s", value->as.global->name);
    else if (value->op == IR_LAUNCH)
        text_format(text, "%s.%c", ir_launch_names[value->as.launch.kind], "xyz"[value->as.launch.axis]);
    else if (value->op != IR_CONSTANT)
        text_format(text, "%%%u", printer->numbers[value->id]);
    else if (value->type == IR_F32)
        text_format(text, "f32 0x%08x", (uint32_t)value->as.bits);
    else if (value->type == IR_F64 && value->as.bits >= 0)
        text_format(text, "f64 0x%016lx", value->as.bits);
    else
        text_format(text, "%s %ld", ir_type_names[value->type],
                    value->type == IR_I1 ? -value->as.bits : value->as.bits);
}

static void print_details(Text *text, const IrValue *value) {
    for (unsigned bit = 0; value->flags >> bit; bit++)
        if (value->flags >> bit & 1) text_format(text, " %s", ir_flag_names[bit]);
    if (value->op == IR_ELEMENT) text_format(text, " scale=%ld", value->as.scale);
    for (const IrField *field = ir_fields; field->name; field++) {
        uint32_t number = 0;
        if (field->op == value->op) memcpy(&number, (const char *)&value->as + field->offset, sizeof number);
        if (number && field->words)
            text_format(text, " %s=%s", field->name, field->words[number]);
        else if (number)
            text_format(text, " %s=%u", field->name, number);
    }
}

static void print_position(Text *text, IrPosition position) {
    if (position.line) text_format(text, " at %u:%u:%u", position.file, position.line, position.column);
}

static void print_target(Text *text, const IrValue *value) {
    if (value->op == IR_CALL) text_format(text, " @%s", value->as.callee->name);
    if (value->op == IR_BUILTIN) text_format(text, " %s", ir_builtins[value->as.builtin].name);
    if (value->op != IR_ASM) return;
    print_string(text, value->as.assembly->text);
    print_string(text, value->as.assembly->constraints);
    vec_each (type, &value->as.assembly->outputs) text_format(text, " %s", ir_type_names[*type]);
}

static void print_instruction(Printer *printer, const IrValue *value) {
    Text *text = printer->text;
    text_add(text, "  ");
    if (value->type != IR_VOID)
        text_format(text, "%%%u = %s ", printer->numbers[value->id], ir_type_names[value->type]);
    text_add(text, ir_ops[value->op].name);
    print_target(text, value);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        text_add(text, i ? ", " : "(");
        if (value->op == IR_PHI) text_format(text, "b%u ", value->block->predecessors.items[i]->id);
        print_operand(printer, value->operands[i]);
    }
    if (value->operand_count) text_add(text, ")");
    if (!value->next)
        ir_each_successor (successor, value->block) text_format(text, " b%u", successor->id);
    print_details(text, value);
    print_position(text, value->position);
    text_add(text, "\n");
}

static void print_size(Text *text, const char *name, const uint32_t size[3]) {
    if (size[0]) text_format(text, " %s %u %u %u", name, size[0], size[1], size[2]);
}

static void print_heading(Printer *printer, const IrFunction *function) {
    Text *text = printer->text;
    text_format(text, "\nfunction %s @%s(", ir_type_names[function->result], function->name);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const IrValue *parameter = function->parameters.items[i];
        text_format(text, "%s%s %%%u", i ? ", " : "", ir_type_names[parameter->type], i);
        print_details(text, parameter);
    }
    text_add(text, ")");
    if (function->kernel >= 0) text_format(text, " kernel %d", function->kernel);
    if (function->inlining) text_format(text, " inline %s", ir_inlining_names[function->inlining]);
    print_size(text, "block", function->block_size);
    print_size(text, "grid", function->grid_size);
    print_size(text, "logical_block", function->logical_block_size);
    print_position(text, function->position);
    text_add(text, " {\n");
}

void ir_print_function(Text *text, const IrFunction *function) {
    Printer printer = {text, arena_array(text->arena, uint32_t, function->value_count)};
    uint32_t count = 0;
    vec_each (parameter, &function->parameters) printer.numbers[(*parameter)->id] = count++;
    ir_each_block (block, function)
        ir_each (value, block)
            if (value->type != IR_VOID) printer.numbers[value->id] = count++;
    print_heading(&printer, function);
    ir_each_block (block, function) {
        text_format(text, block->unroll ? "b%u: unroll %u\n" : "b%u:\n", block->id, block->unroll);
        ir_each (value, block) print_instruction(&printer, value);
    }
    text_add(text, "}\n");
}

static void print_global(Text *text, const IrGlobal *global) {
    text_format(text, "data %s @%s size %lu align %u", ir_space_names[global->space], global->name,
                global->size, global->alignment);
    if (global->variable >= 0) text_format(text, " variable %d", global->variable);
    if (global->data) {
        text_add(text, " = ");
        text_quote(text, (const char *)global->data, global->size);
    }
    vec_each (relocation, &global->relocations)
        text_format(text, " address %lu @%s %ld", relocation->offset, relocation->target->name,
                    relocation->addend);
    text_add(text, "\n");
}

void ir_print(Text *text, const IrModule *module) {
    text_format(text, "kcc-ir %d%s%s\n", IR_TEXT_VERSION, module->fast_math ? " fast_math" : "",
                module->has_unfused_math ? " unfused_math" : "");
    vec_each (file, &module->files) {
        text_add(text, "file");
        print_string(text, *file);
        text_add(text, "\n");
    }
    vec_each (global, &module->globals) print_global(text, *global);
    vec_each (function, &module->functions) ir_print_function(text, *function);
    text_add(text, "\n");
    manifest_write(text, &module->manifest);
}

// Reads the IR's text form. Anything may be named before its definition, which later fills in the same
// object.
#include "ir/edit.h"
#include "ir/text/spelling.h"
#include "ir/text/text.h"
#include "ir/verify/verify.h"
#include "support/reader.h"

#include <string.h>

typedef struct PendingPhi {
    IrValue *phi;
    IrBlocks sources;
} PendingPhi;

typedef struct Parser {
    Reader reader;
    Arena *arena;
    IrModule *module;
    Map globals, functions;
    int undefined; // how many names wait for their definition
    IrBuilder builder;
    Map values, blocks;
    Vec(PendingPhi) phis;
} Parser;

static int accept_one_of(Reader *reader, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (reader_accept(reader, words[i])) return i;
    return -1;
}

static uint32_t parse_one_of(Reader *reader, const char *const *words) {
    int index = accept_one_of(reader, words);
    if (index < 0) reader_fail(reader, "expected a word like '%s'", words[0]);
    return index < 0 ? 0 : (uint32_t)index;
}

static uint32_t parse_unsigned(Reader *reader) { return (uint32_t)reader_integer(reader, 0, UINT32_MAX); }

static const char *parse_string(Reader *reader) {
    Text text = reader_string(reader);
    return text_string(&text);
}

// The object of `size` bytes that the next name stands for, zeroed until it is defined.
static void *parse_name(Parser *parser, Map *names, size_t size, const char **name) {
    const char *word = reader_word(&parser->reader);
    if (name) *name = word;
    MapEntry *entry = map_enter(parser->arena, names, word, strlen(word));
    if (!entry->value) {
        entry->value = arena_allocate(parser->arena, 1, size);
        parser->undefined++;
    }
    return entry->value;
}

static void name_define(Parser *parser, bool was_defined) {
    if (was_defined) reader_fail(&parser->reader, "a name is defined twice");
    parser->undefined--;
}

static IrValue *parse_value_name(Parser *parser) {
    return parse_name(parser, &parser->values, sizeof(IrValue), NULL);
}

static IrBlock *parse_block_name(Parser *parser) {
    return parse_name(parser, &parser->blocks, sizeof(IrBlock), NULL);
}

static IrGlobal *parse_global_name(Parser *parser, const char **name) {
    reader_expect(&parser->reader, "@");
    return parse_name(parser, &parser->globals, sizeof(IrGlobal), name);
}

static IrFunction *parse_function_name(Parser *parser, const char **name) {
    reader_expect(&parser->reader, "@");
    return parse_name(parser, &parser->functions, sizeof(IrFunction), name);
}

static void value_define(Parser *parser, IrValue *name, IrValue *value) {
    name_define(parser, name->replacement);
    name->replacement = value;
}

static IrValue *parse_launch_value(Parser *parser) {
    const char *word = reader_word(&parser->reader), *dot = strchrnul(word, '.');
    for (int kind = 0; ir_launch_names[kind] && *dot && dot[1] >= 'x' && dot[1] <= 'z' && !dot[2]; kind++)
        if (!strncmp(word, ir_launch_names[kind], (size_t)(dot - word)) && !ir_launch_names[kind][dot - word])
            return ir_launch(parser->builder.function, (IrLaunchKind)kind, (uint32_t)(dot[1] - 'x'));
    reader_fail(&parser->reader, "expected an operand");
    return NULL;
}

static IrValue *parse_operand(Parser *parser) {
    Reader *reader = &parser->reader;
    if (reader_accept(reader, "%")) return parse_value_name(parser);
    if (reader_peek(reader, false) == '@')
        return ir_global(parser->builder.function, parse_global_name(parser, NULL));
    int type = accept_one_of(reader, ir_type_names);
    if (type < 0 || !ir_type_bits((IrType)type)) return parse_launch_value(parser);
    return ir_constant(parser->builder.function, (IrType)type, reader_integer(reader, INT64_MIN, INT64_MAX));
}

static IrPosition parse_position(Reader *reader) {
    IrPosition position = {.file = (uint16_t)reader_integer(reader, 0, UINT16_MAX)};
    reader_expect(reader, ":");
    position.line = parse_unsigned(reader);
    reader_expect(reader, ":");
    position.column = (uint16_t)reader_integer(reader, 0, UINT16_MAX);
    return position;
}

static void parse_field(Reader *reader, IrValue *value) {
    const IrField *field = ir_fields;
    while (field->name && !(field->op == value->op && reader_accept(reader, field->name))) field++;
    if (!field->name) {
        reader_fail(reader, "%s takes no such detail", ir_ops[value->op].name);
        return;
    }
    reader_expect(reader, "=");
    uint32_t number = field->words ? parse_one_of(reader, field->words) : parse_unsigned(reader);
    memcpy((char *)&value->as + field->offset, &number, sizeof number);
}

static void parse_details(Reader *reader, IrValue *value) {
    while (!strchr("\n,)}", reader_peek(reader, true))) {
        int flag = accept_one_of(reader, ir_flag_names);
        if (flag >= 0)
            value->flags |= 1u << flag;
        else if (reader_accept(reader, "at"))
            value->position = parse_position(reader);
        else if (value->op == IR_ELEMENT && reader_accept(reader, "scale="))
            value->as.scale = reader_integer(reader, INT64_MIN, INT64_MAX);
        else
            parse_field(reader, value);
    }
}

static IrOp parse_op(Reader *reader) {
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        if (reader_accept(reader, ir_ops[op].name)) return op;
    reader_fail(reader, "expected an operation");
    return IR_ADD;
}

static IrBuiltin parse_builtin(Reader *reader) {
    for (IrBuiltin builtin = 0; builtin < BUILTIN_COUNT; builtin++)
        if (reader_accept(reader, ir_builtins[builtin].name)) return builtin;
    reader_fail(reader, "expected a builtin");
    return 0;
}

static IrAssembly *parse_assembly(Parser *parser) {
    IrAssembly *assembly = arena_new(parser->arena, IrAssembly);
    assembly->text = parse_string(&parser->reader);
    assembly->constraints = parse_string(&parser->reader);
    for (int type; reader_peek(&parser->reader, true) != '\n' &&
                   (type = accept_one_of(&parser->reader, ir_type_names)) > 0;)
        vec_push(parser->arena, &assembly->outputs, (IrType)type);
    return assembly;
}

static void parse_operands(Parser *parser, IrValue *value) {
    if (reader_peek(&parser->reader, true) != '(') return;
    reader_expect(&parser->reader, "(");
    PendingPhi pending = {.phi = value};
    do {
        if (value->op == IR_PHI) vec_push(parser->arena, &pending.sources, parse_block_name(parser));
        ir_operand_add(parser->builder.function, value, parse_operand(parser));
    } while (reader_accept(&parser->reader, ","));
    reader_expect(&parser->reader, ")");
    if (value->op == IR_PHI) vec_push(parser->arena, &parser->phis, pending);
}

static void parse_instruction(Parser *parser) {
    Reader *reader = &parser->reader;
    IrValue *name = NULL;
    IrType type = IR_VOID;
    if (reader_accept(reader, "%")) {
        name = parse_value_name(parser);
        reader_expect(reader, "=");
        type = parse_one_of(reader, ir_type_names);
    }
    IrValue *value = ir_emit(&parser->builder, parse_op(reader), type, 0, NULL);
    if (name) value_define(parser, name, value);
    if (value->op == IR_CALL) value->as.callee = parse_function_name(parser, NULL);
    if (value->op == IR_BUILTIN) value->as.builtin = parse_builtin(reader);
    if (value->op == IR_ASM) value->as.assembly = parse_assembly(parser);
    parse_operands(parser, value);
    for (int i = 0; i < (value->op == IR_JUMP) + 2 * (value->op == IR_BRANCH); i++) {
        IrBlock *successor = value->block->successors[i] = parse_block_name(parser);
        vec_push(parser->arena, &successor->predecessors, value->block);
    }
    parse_details(reader, value);
}

static void parse_block(Parser *parser) {
    IrFunction *function = parser->builder.function;
    IrBlock *block = parser->builder.block = parse_block_name(parser);
    name_define(parser, block->first);
    block->id = function->blocks.count;
    vec_push(parser->arena, &function->blocks, block);
    reader_expect(&parser->reader, ":");
    if (reader_accept(&parser->reader, "unroll")) block->unroll = parse_unsigned(&parser->reader);
    while (!parser->reader.error && !ir_block_is_ended(block)) parse_instruction(parser);
}

// Puts the operands in the order of the block's predecessors.
static void phi_finish(Parser *parser, const PendingPhi *pending) {
    IrValue *phi = pending->phi,
            **written = arena_copy(parser->arena, phi->operands, phi->operand_count * sizeof phi);
    bool matches = phi->operand_count == phi->block->predecessors.count;
    for (uint32_t i = 0, j = 0; matches && i < phi->operand_count; i++) {
        uint32_t tries = phi->operand_count;
        while (tries && pending->sources.items[j] != phi->block->predecessors.items[i]) {
            j = (j + 1) % phi->operand_count;
            tries--;
        }
        matches = tries;
        phi->operands[i] = written[j];
    }
    if (!matches) reader_fail(&parser->reader, "a phi does not name each predecessor once");
}

static void parse_size(Reader *reader, const char *name, uint32_t size[3]) {
    if (reader_accept(reader, name))
        for (int axis = 0; axis < 3; axis++) size[axis] = (uint32_t)reader_integer(reader, 1, INT32_MAX);
}

static void parse_heading(Parser *parser, IrFunction *function) {
    Reader *reader = &parser->reader;
    reader_expect(reader, "(");
    while (!reader->error && !reader_accept(reader, ")")) {
        if (function->parameters.count) reader_expect(reader, ",");
        IrValue *parameter = ir_parameter_new(function, parse_one_of(reader, ir_type_names));
        reader_expect(reader, "%");
        value_define(parser, parse_value_name(parser), parameter);
        parse_details(reader, parameter);
    }
    function->kernel = reader_accept(reader, "kernel") ? (int32_t)reader_integer(reader, 0, INT32_MAX) : -1;
    if (reader_accept(reader, "inline")) function->inlining = parse_one_of(reader, ir_inlining_names);
    parse_size(reader, "block", function->block_size);
    parse_size(reader, "grid", function->grid_size);
    parse_size(reader, "logical_block", function->logical_block_size);
    if (reader_accept(reader, "at")) function->position = parse_position(reader);
}

static void parse_function(Parser *parser) {
    Reader *reader = &parser->reader;
    IrType result = parse_one_of(reader, ir_type_names);
    const char *name;
    IrFunction *function = parse_function_name(parser, &name);
    name_define(parser, function->module);
    *function = (IrFunction){.module = parser->module, .name = name, .result = result};
    vec_push(parser->arena, &parser->module->functions, function);
    parser->builder = (IrBuilder){.function = function};
    parser->values = parser->blocks = (Map){0};
    parser->phis.count = 0;
    parse_heading(parser, function);
    reader_expect(reader, "{");
    do parse_block(parser);
    while (!reader->error && !reader_accept(reader, "}"));
    vec_each (pending, &parser->phis) phi_finish(parser, pending);
}

static void parse_global(Parser *parser) {
    Reader *reader = &parser->reader;
    IrSpace space = parse_one_of(reader, ir_space_names);
    const char *name;
    IrGlobal *global = parse_global_name(parser, &name);
    name_define(parser, global->name);
    *global = (IrGlobal){.name = name, .space = space};
    vec_push(parser->arena, &parser->module->globals, global);
    reader_expect(reader, "size");
    global->size = (uint64_t)reader_integer(reader, 0, INT64_MAX);
    reader_expect(reader, "align");
    global->alignment = parse_unsigned(reader);
    global->variable = reader_accept(reader, "variable") ? (int32_t)reader_integer(reader, 0, INT32_MAX) : -1;
    if (reader_accept(reader, "=")) {
        Text data = reader_string(reader);
        if (data.length != global->size) reader_fail(reader, "the data of @%s has the wrong size", name);
        global->data = (const uint8_t *)text_string(&data);
    }
    while (reader_accept(reader, "address")) {
        IrRelocation relocation = {.offset = (uint64_t)reader_integer(reader, 0, (int64_t)global->size - 8)};
        relocation.target = parse_global_name(parser, NULL);
        relocation.addend = reader_integer(reader, INT64_MIN, INT64_MAX);
        vec_push(parser->arena, &global->relocations, relocation);
    }
}

static void parse_module(Parser *parser) {
    Reader *reader = &parser->reader;
    reader_expect(reader, "kcc-ir");
    int64_t version = reader_integer(reader, 1, INT32_MAX);
    if (version != IR_TEXT_VERSION)
        reader_fail(reader, "the IR has version %ld, and this kcc reads version %d", version,
                    IR_TEXT_VERSION);
    parser->module->fast_math = reader_accept(reader, "fast_math");
    parser->module->has_unfused_math = reader_accept(reader, "unfused_math");
    while (reader_accept(reader, "file"))
        vec_push(parser->arena, &parser->module->files, parse_string(reader));
    while (reader_accept(reader, "data")) parse_global(parser);
    while (reader_accept(reader, "function")) parse_function(parser);
    if (parser->undefined) reader_fail(reader, "a name is used but never defined");
    Reader ahead = *reader;
    parser->module->has_unfused_math |= reader_accept(&ahead, "kcc-manifest") && reader_accept(&ahead, "2");
    if (!reader->error)
        reader->error = manifest_read(parser->arena, &reader->cursor, &parser->module->manifest);
    if (reader_peek(reader, false)) reader_fail(reader, "expected the end");
}

IrModule *ir_parse(Arena *arena, const char *text, const char **error) {
    Parser parser = {.reader = {.arena = arena, .start = text, .cursor = text},
                     .arena = arena,
                     .module = ir_module_new(arena)};
    parse_module(&parser);
    *error = parser.reader.error ? parser.reader.error : ir_verify(parser.module);
    return *error ? NULL : parser.module;
}

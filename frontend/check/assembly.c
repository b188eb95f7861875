// Inline PTX: from GCC's syntax for operands to LLVM's.
#include "frontend/check/checker.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct Operands {
    Assembly *assembly;
    Vec(const Token *) names; // of the outputs, then the inputs; each may be NULL
    Text constraints;
} Operands;

static const char *text_check(Checker *checker, const SyntaxExpression *syntax) {
    StringLiteral string;
    return string_check(checker, syntax, &string) ? string.bytes : "";
}

// The type of the register that a constraint's letter names; NULL after an error.
static const Type *register_type(Checker *checker, const SyntaxOperand *operand, const char *letter,
                                 const Expression *value) {
    static const char letters[] = "hrlfd";
    static const TypeKind kinds[] = {TYPE_UNSIGNED_SHORT, TYPE_UNSIGNED, TYPE_UNSIGNED_LONG, TYPE_FLOAT,
                                     TYPE_DOUBLE};
    const char *found = *letter && !letter[1] ? strchr(letters, *letter) : NULL;
    if (expression_is_error(value)) return NULL;
    if (!found) {
        report_error(checker, operand->constraint->token->location,
                     "unknown constraint '%s'; PTX has h, r, l, f, d and n", letter);
        return NULL;
    }
    const Type *type = &basic_types[kinds[found - letters]];
    if (type_is_complete(value->type) && value->type->kind != TYPE_ARRAY &&
        type_size(value->type) == type_size(type))
        return type;
    report_error(checker, value->location, "'%s' is a register of %d bytes, which does not fit '%s'", letter,
                 (int)type_size(type), NAME_OF(value->type));
    return NULL;
}

static void output_check(Checker *checker, Operands *operands, const SyntaxOperand *operand) {
    const char *constraint = text_check(checker, operand->constraint);
    Location location = operand->constraint->token->location;
    if (*constraint != '=' && *constraint != '+') {
        report_error(checker, location, "the constraint of an output starts with = or +");
        return;
    }
    Expression *place = expression_check(checker, operand->value);
    const Type *type = register_type(checker, operand, constraint + 1 + (constraint[1] == '&'), place);
    usage_write(place);
    if (!type || !place_check_writable(checker, place, place->location)) return;
    vec_push(checker->arena, &operands->assembly->outputs, (AssemblyOutput){place, *constraint == '+'});
    vec_push(checker->arena, &operands->assembly->ir.outputs, type_ir(type));
    text_format(&operands->constraints, ",=%s", constraint + 1);
}

static void input_check(Checker *checker, Operands *operands, const SyntaxOperand *operand) {
    const char *constraint = text_check(checker, operand->constraint);
    Expression *value = value_check(checker, operand->value);
    const Assembly *assembly = operands->assembly;
    char *end;
    unsigned long tied = strtoul(constraint, &end, 10);
    if (strcmp(constraint, "n") == 0) {
        if (!expression_is_constant(value) || type_is_float(value->type))
            report_error(checker, value->location, "'n' takes an integer constant");
        value = convert(checker, value, type_promoted(value->type));
    } else if (isdigit((unsigned char)*constraint) && !*end && tied < assembly->outputs.count) {
        const Type *type = assembly->outputs.items[tied].place->type;
        value = convert_to_assign(checker, value, type, "the output");
    } else {
        if (type_is_integer(value->type) && type_size(value->type) == 1)
            value = convert(checker, value, *constraint == 'h' ? BASIC(SHORT) : BASIC(INT));
        const Type *type = register_type(checker, operand, constraint, value);
        if (type) value = convert_bits(checker, value, type);
    }
    vec_push(checker->arena, &operands->assembly->inputs, value);
    text_format(&operands->constraints, ",%s", constraint);
}

// Reads `0` or `[name]` after a percent sign.
static unsigned long operand_read(const Operands *operands, const char **cursor) {
    if (**cursor != '[') return strtoul(*cursor, (char **)cursor, 10);
    const char *name = *cursor + 1;
    size_t length = strcspn(name, "]");
    *cursor = name + length + (name[length] != 0);
    for (uint32_t i = 0; i < operands->names.count; i++) {
        const Token *token = operands->names.items[i];
        if (token && token->name->length == length && memcmp(token->name->text, name, length) == 0) return i;
    }
    return operands->names.count;
}

// A percent sign before a letter starts a PTX register's name, as nvcc allows.
static const char *text_translate(Checker *checker, const Operands *operands, const SyntaxAssembly *syntax) {
    Text text = {.arena = checker->arena};
    for (const char *cursor = text_check(checker, syntax->text); *cursor;) {
        const char *start = cursor++;
        if (*start == '%' && syntax->section_count && (isdigit((unsigned char)*cursor) || *cursor == '[')) {
            unsigned long index = operand_read(operands, &cursor);
            if (index >= operands->names.count)
                report_error(checker, syntax->text->token->location, "there is no operand %.*s",
                             (int)(cursor - start), start);
            text_format(&text, "${%lu}", index);
        } else if (*start == '%' && (*cursor == '%' || *cursor == '=')) {
            text_add(&text, *cursor++ == '%' ? "%" : "${:uid}");
        } else {
            text_append(&text, start, 1);
            if (*start == '$') text_add(&text, "$");
        }
    }
    return text_string(&text);
}

static void operands_check(Checker *checker, Operands *operands, const SyntaxOperand *first,
                           bool are_outputs) {
    syntax_each (operand, first) {
        vec_push(checker->arena, &operands->names, operand->name);
        if (operand->value)
            (are_outputs ? output_check : input_check)(checker, operands, operand);
        else
            report_error(checker, operand->constraint->token->location,
                         "this operand lacks its value in parentheses");
    }
}

// An output that is also read gets an input of its own, after the written ones.
void assembly_check(Checker *checker, const SyntaxStatement *syntax) {
    Assembly *assembly = arena_new(checker->arena, Assembly);
    Operands operands = {assembly, .constraints = {.arena = checker->arena}};
    operands_check(checker, &operands, syntax->assembly->outputs, true);
    operands_check(checker, &operands, syntax->assembly->inputs, false);
    for (uint32_t i = 0; i < assembly->outputs.count; i++)
        if (assembly->outputs.items[i].is_read) text_format(&operands.constraints, ",%u", i);
    syntax_each (clobber, syntax->assembly->clobbers)
        if (strcmp(text_check(checker, clobber->constraint), "memory") == 0)
            text_add(&operands.constraints, ",~{memory}");
    assembly->ir.text = text_translate(checker, &operands, syntax->assembly);
    assembly->ir.constraints = operands.constraints.length ? operands.constraints.data + 1 : "";
    statement_add(checker, STATEMENT_ASSEMBLY, syntax->token->location, NULL)->assembly = assembly;
}

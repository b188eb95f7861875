// The user's text goes into the source only as one parenthesized expression, and its names only as names.
#include "stdlib/host/formula.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

typedef struct Names {
    char at[KCC_MAX_INPUTS][LONGEST_NAME + 1];
} Names;

static kcc_status names_parse(const Call *call, const kcc_inputs *inputs, Names *names) {
    static const char blanks[] = " \t\n",
                      letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const char *cursor = inputs->names + strspn(inputs->names, blanks);
    size_t count = 0;
    for (; count < inputs->count && (count == 0 || *cursor++ == ','); count++) {
        cursor += strspn(cursor, blanks);
        size_t length = strspn(cursor, letters);
        if (!length || length > LONGEST_NAME || isdigit((unsigned char)*cursor)) break;
        memcpy(names->at[count], cursor, length);
        names->at[count][length] = '\0';
        cursor += length + strspn(cursor + length, blanks);
    }
    if (count == inputs->count && !*cursor) return KCC_OK;
    return call_refuse(call, "\"%s\" must be %zu name%s with commas between, one for each input",
                       inputs->names, inputs->count, inputs->count == 1 ? "" : "s");
}

static kcc_status tensor_bind(const Call *call, Formula *formula, Operand input, Operand out, bool in_place) {
    KCC_TRY(operand_check(call, input));
    if (formula->first) KCC_TRY(operand_check_shape(call, input, kcc_tensor_shape(formula->first)));
    KCC_TRY((in_place ? operands_check_in_place : operands_check_apart)(call, out, input));
    if (!formula->first) formula->first = input.tensor;
    if (tensor_element_size(input.tensor) > formula->widest)
        formula->widest = tensor_element_size(input.tensor);
    return KCC_OK;
}

// Whether a float would lose a count's or a time's last digits, or the whole number.
static bool number_needs_double(const kcc_argument *number) {
    double size = fabs(number->kind == KCC_ARGUMENT_FLOAT    ? number->as.real
                       : number->kind == KCC_ARGUMENT_SIGNED ? (double)number->as.integer
                                                             : (double)number->as.natural);
    return (size > 0x1p24 && size <= 0x1p64) || (size > 0 && size < FLT_MIN) ||
           (size > FLT_MAX && isfinite(size));
}

// A host's 2.5 is a double, which must not drag an expression of floats into double precision. But nor may
// float be chosen where it would lose an input's digits.
static kcc_type real_type(const Formula *formula) {
    bool has_floats = kcc_type_is_float(formula->result), needs_double = formula->result == KCC_F64;
    for (size_t i = 0; i < formula->inputs->count; i++) {
        kcc_type type = formula->types[i];
        if (!(formula->tensor_mask >> i & 1)) {
            needs_double |= number_needs_double(&formula->inputs->values[i]);
            continue;
        }
        has_floats |= kcc_type_is_float(type);
        needs_double |= type != KCC_F32 && kcc_type_size(type) >= sizeof(float);
    }
    return has_floats && !needs_double ? KCC_F32 : KCC_F64;
}

// Names are needed only for a message, so without them each input is just "an input".
static kcc_status inputs_bind(const Call *call, Formula *formula, const Names *names, Operand out,
                              bool in_place) {
    const kcc_inputs *inputs = formula->inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        const kcc_argument *value = &inputs->values[i];
        const char *name = names ? names->at[i] : "an input";
        if (value->kind == KCC_ARGUMENT_TENSOR) {
            KCC_TRY(tensor_bind(call, formula, (Operand){value->as.tensor, name}, out, in_place));
            formula->types[i] = kcc_tensor_type(value->as.tensor);
            formula->tensor_mask |= 1U << i;
        } else if (value->kind == KCC_ARGUMENT_SIGNED || value->kind == KCC_ARGUMENT_UNSIGNED) {
            formula->types[i] = value->kind == KCC_ARGUMENT_SIGNED ? KCC_I64 : KCC_U64;
        } else if (value->kind != KCC_ARGUMENT_FLOAT) {
            return call_refuse(call, "%s must be a tensor or a number", name);
        }
    }
    return KCC_OK;
}

kcc_status formula_bind(const Call *call, Formula *formula, Operand out, bool in_place) {
    const kcc_inputs *inputs = formula->inputs;
    if (!formula->expression) return call_refuse(call, "the expression is NULL");
    if (!inputs->names) return call_refuse(call, "the names of the inputs are NULL");
    if (inputs->count > KCC_MAX_INPUTS)
        return call_refuse(call, "there can be %d inputs at most", KCC_MAX_INPUTS);
    if (inputs_bind(call, formula, NULL, out, in_place) != KCC_OK) {
        Names names;
        KCC_TRY(names_parse(call, inputs, &names));
        return inputs_bind(call, formula, &names, out, in_place);
    }
    formula->real = real_type(formula);
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->values[i].kind == KCC_ARGUMENT_FLOAT) formula->types[i] = formula->real;
    return KCC_OK;
}

void formula_identify(const Formula *formula, Text *key) {
    const char *texts[] = {formula->expression, formula->inputs->names, formula->combine, formula->identity};
    for (size_t i = 0; i < COUNT_OF(texts) && texts[i]; i++) text_append(key, texts[i], strlen(texts[i]) + 1);
    char types[KCC_MAX_INPUTS + 2] = {(char)(2 * formula->result + formula->is_exact), (char)formula->real};
    for (size_t i = 0; i < formula->inputs->count; i++)
        types[i + 2] = (char)(2 * formula->types[i] + (formula->tensor_mask >> i & 1));
    text_append(key, types, formula->inputs->count + 2);
}

// Past a character constant, or else past one character.
static const char *character_skip(const char *text) {
    if (*text != '\'') return text + 1;
    for (text++; *text && *text != '\''; text++)
        if (*text == '\\' && text[1]) text++;
    return *text ? text + 1 : text;
}

// Whatever could end the expression, start a directive or hide a parenthesis is refused.
static kcc_status expression_check(const Call *call, const char *label, const char *text) {
    static const char *const refused[] = {";", "{", "}", "<%", "%>", "#", "%:", "\"", "\\", "//", "/*", "??"};
    int depth = 0;
    for (const char *at = text; *at && depth >= 0; at = character_skip(at)) {
        for (size_t i = 0; i < COUNT_OF(refused); i++)
            if (strncmp(at, refused[i], strlen(refused[i])) == 0)
                return call_refuse(call, "the %s must be one expression, with no '%s': %s", label, refused[i],
                                   text);
        depth += (*at == '(') - (*at == ')');
    }
    return depth ? call_refuse(call, "the parentheses of the %s do not match: %s", label, text) : KCC_OK;
}

// The compiler's messages then give places within the user's text.
static kcc_status value_write(const Call *call, const char *label, const char *text, Text *source) {
    KCC_TRY(expression_check(call, label, text));
    text_format(source, " { __auto_type __value = +(\n#line 1 \"%s\"\n%s\n);\n#line 1 \"inputs\"\n", label,
                text);
    return KCC_OK;
}

static kcc_status body_write(const Call *call, const Formula *formula, const char *label, const char *text,
                             Text *source) {
    KCC_TRY(value_write(call, label, text, source));
    text_format(source, "return __fit((%s)0, __value, %d); }\n", kcc_type_name(formula->result),
                formula->is_exact);
    return KCC_OK;
}

kcc_status formula_write(const Call *call, const Formula *formula, Text *source) {
    Names names;
    KCC_TRY(names_parse(call, formula->inputs, &names));
    const char *result = kcc_type_name(formula->result), *index = "i";
    text_format(source, "#include \"fit.h\"\n#line 1 \"inputs\"\nstatic inline %s evaluate(", result);
    for (size_t i = 0; i < formula->inputs->count; i++) {
        kcc_type type = kcc_type_is_float(formula->types[i]) ? formula->real : formula->types[i];
        text_format(source, "%s %s, ", kcc_type_name(type), names.at[i]);
        if (strcmp(names.at[i], "i") == 0) index = "__index";
    }
    text_format(source, "long %s)", index);
    KCC_TRY(body_write(call, formula, "expression", formula->expression, source));
    if (formula->combine) {
        text_format(source, "static inline %s combine(%s a, %s b)", result, result, result);
        KCC_TRY(body_write(call, formula, "combination", formula->combine, source));
        text_format(source, "static inline %s identity(void)", result);
        KCC_TRY(value_write(call, "identity", formula->identity, source));
        text_add(source, "return __value; }\n"); // as C converts it, so that ~0 serves any type
    }
    text_add(source, "#define EACH_INPUT(TENSOR, SCALAR)");
    for (size_t i = 0; i < formula->inputs->count; i++)
        text_format(source, " %s(%s, input%zu)", formula->tensor_mask >> i & 1 ? "TENSOR" : "SCALAR",
                    kcc_type_name(formula->types[i]), i);
    text_add(source, "\n");
    return KCC_OK;
}

kcc_status formula_launch_with(const Formula *formula, kcc_kernel *kernel, kcc_config config,
                               const kcc_inputs *others) {
    kcc_argument arguments[2 * KCC_MAX_INPUTS];
    memcpy(arguments, others->values, others->count * sizeof *arguments);
    memcpy(arguments + others->count, formula->inputs->values, formula->inputs->count * sizeof *arguments);
    return kcc_launch_with(kernel, config, arguments, others->count + formula->inputs->count);
}

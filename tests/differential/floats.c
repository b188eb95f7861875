// Random float expressions, rich in what decides where a multiply and an add fuse: negation, parentheses,
// casts, mixed widths, constants and compound assignment. Half of the inputs are volatile, so that both
// folding and the device's own arithmetic are tested.
#include "tests/differential/differential.h"

#include <stdlib.h>

enum { VARIABLES = 4, STATEMENTS = 24 };

typedef struct Generator {
    Text text;
    unsigned seed;
} Generator;

static unsigned pick(Generator *generator, size_t count) {
    return (unsigned)rand_r(&generator->seed) % count;
}

static void constant_write(Generator *generator, bool single) {
    static const char *const special[] = {"0.0", "1.0",   "2.0",  "0.5",       "0.1",
                                          "3.0", "1e-40", "1e30", "16777217.0"};
    if (pick(generator, 4)) {
        unsigned whole = pick(generator, 8);
        text_format(&generator->text, "%u.%u", whole, pick(generator, 1000000000));
    } else {
        text_add(&generator->text, special[pick(generator, COUNT_OF(special))]);
    }
    text_add(&generator->text, single ? "f" : "");
}

static void variable_write(Generator *generator, bool single) {
    text_format(&generator->text, "%c%u", single ? 'f' : 'd', pick(generator, VARIABLES));
}

// Each E is an expression, C a constant and V a variable. S is the suffix of a float function.
static const char *const expressions[] = {
    "E + E",
    "E - E",
    "E * E",
    "E * E + E",
    "E - E * E",
    "E * E - E * E",
    "(E * E) + E",
    "-(E * E) + E",
    "E - -(E * E)",
    "(E + E) * E",
    "E / E",
    "- E",
    "+(E * E) - E",
    "C * C + E",
    "V * C + C",
    "(float)(E * E) + E",
    "(double)(E * E) - E",
    "(E < E ? E * E : E) + E",
    "(V, E * E) + E",
    "sqrtS(fabsS(E))",
    "fmaS(E, E, E)",
    "floorS(E)",
    "E * i + E",
    "u * E - l",
    "(E != E)",
    "!(E >= E)",
    "copysignS(C, C - C) * E",
};

static const char *const statements[] = {
    "emit_real(E + E * E);",
    "emit_real(E * E - E);",
    "emit_real(V = E);",
    "emit_real(V += E * E);",
    "emit_real(V -= E * E);",
    "emit_real(V *= E + E);",
    "for (int k = 0; k < 3; k++) emit_real(V += E * k);",
    "emit(to_integer(E));",
    "if (E > E) emit_real(V++);",
};

static void pattern_write(Generator *generator, const char *pattern, int depth, bool single) {
    for (; *pattern; pattern++) {
        bool own_width = pick(generator, 12) ? single : !single;
        if (*pattern == 'E' && depth && pick(generator, 3) == 0)
            pattern_write(generator, expressions[pick(generator, COUNT_OF(expressions))], depth - 1, single);
        else if (*pattern == 'C' || (*pattern == 'E' && pick(generator, 4) == 0))
            constant_write(generator, own_width);
        else if (*pattern == 'V' || *pattern == 'E')
            variable_write(generator, own_width);
        else if (*pattern == 'S')
            text_add(&generator->text, single ? "f" : "");
        else
            text_append(&generator->text, pattern, 1);
    }
}

static void variables_declare(Generator *generator) {
    for (unsigned i = 0; i < 2 * VARIABLES; i++) {
        bool single = i < VARIABLES;
        text_format(&generator->text, "    %s%s%u = %s", i % 2 ? "volatile " : "",
                    single ? "float f" : "double d", i % VARIABLES, pick(generator, 2) ? "-" : "");
        constant_write(generator, single);
        text_add(&generator->text, ";\n");
    }
    text_format(&generator->text, "    int i = %d;\n", (int)pick(generator, 200) - 100);
    text_format(&generator->text, "    volatile unsigned u = %uu;\n", pick(generator, 1U << 30) * 4 + 1);
    text_format(&generator->text, "    long l = -%ul * 1000003;\n", pick(generator, 1U << 30));
}

const char *float_program(Arena *arena, unsigned seed) {
    Generator generator = {{.arena = arena}, seed * 2654435761U};
    text_add(&generator.text, "#include \"emit.h\"\n\nint main(void) {\n");
    variables_declare(&generator);
    for (int i = 0; i < STATEMENTS; i++) {
        text_add(&generator.text, "    ");
        pattern_write(&generator, statements[pick(&generator, COUNT_OF(statements))], 3, i % 3);
        text_add(&generator.text, "\n");
    }
    text_add(&generator.text, "    return 0;\n}\n");
    return generator.text.data;
}

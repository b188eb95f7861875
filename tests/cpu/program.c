#include "tests/cpu/program.h"

enum { VARIABLES = 4, DEEPEST = 3 };

typedef struct Generator {
    Text *text;
    uint64_t state;
    unsigned loops, labels;
    bool uses_warps;
} Generator;

static unsigned pick(Generator *generator, unsigned count) {
    generator->state = generator->state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(generator->state >> 33) % count;
}

#define PICK(generator, ...)                                                                                 \
    ((const char *[]){__VA_ARGS__})[pick(generator, COUNT_OF(((const char *[]){__VA_ARGS__})))]

// The variables start out the same in all threads, so which of them stay so is the compiler's to find.
static const char *term(Generator *generator) {
    Arena *arena = generator->text->arena;
    unsigned kind = pick(generator, 4);
    if (kind == 0 && generator->loops) return arena_format(arena, "k%u", pick(generator, generator->loops));
    if (kind == 1) return PICK(generator, "x", "x", "threadIdx.y", "blockIdx.x", "n", "3u", "(x - 2)");
    return arena_format(arena, "v%u", pick(generator, VARIABLES));
}

// Neighbours in most gangs, or the same in all their lanes.
static const char *index_choose(Generator *generator, const char *a) {
    static const char *const forms[][2] = {{"(x + ", " % 64) % (n * 5)"}, {"(x + ", " % 64) / (n * 5) * n"},
                                           {"(x + ", ") & 63"},           {"min(x + ", " % 9, 40u)"},
                                           {"x <= ", " % 9 ? 0 : x - 1"}, {"(x + ", " % 9) >> 5"}};
    const char *const *form = forms[pick(generator, COUNT_OF(forms))];
    return arena_format(generator->text->arena, "%s%s%s", form[0], a, form[1]);
}

static const char *expression(Generator *generator) {
    Arena *arena = generator->text->arena;
    const char *a = term(generator), *b = term(generator);
    switch (pick(generator, 12)) {
    case 0: return arena_format(arena, "in[%s %% 512 + %s * x]", a, PICK(generator, "1", "2", "3", "4", "5"));
    case 1: return arena_format(arena, "(x > 1 ? star[x - 2 + %s %% 2] : %s)", a, b);
    case 2:
        return arena_format(arena, "((const unsigned char *)in)[%s %% 9 + %s * x]", a,
                            PICK(generator, "1", "3", "4", "7"));
    case 3: return a;
    case 4: return arena_format(arena, "own[%s %% 20]", a);
    case 5: return arena_format(arena, "in[%s]", index_choose(generator, a));
    case 6:
        return arena_format(arena, "(unsigned)(((long)%s << %s) / (long)(%s + 3))", a,
                            PICK(generator, "0", "0", "29"), b);
    default:
        return arena_format(arena, "(%s %s %s)", a, PICK(generator, "+", "+", "-", "*", "^", "/", "%", ">>"),
                            b);
    }
}

static const char *condition(Generator *generator) {
    const char *value = expression(generator);
    return arena_format(generator->text->arena, "%s %s", value,
                        PICK(generator, "& 1", "& 4", "% 3", "< 9", "% 7 == 1"));
}

static void statements_write(Generator *generator, unsigned depth, bool is_uniform);

static void loop_write(Generator *generator, unsigned depth, bool is_uniform) {
    const char *count = is_uniform ? "n" : expression(generator);
    unsigned k = generator->loops++;
    text_format(generator->text, "for (unsigned k%u = 0, end = %s %% 4; k%u < end; k%u++) {\n", k, count, k,
                k);
    statements_write(generator, depth + 1, is_uniform);
    text_add(generator->text, "}\n");
    generator->loops--;
}

static void branch_write(Generator *generator, unsigned depth) {
    text_format(generator->text, "if (%s) {\n", condition(generator));
    statements_write(generator, depth + 1, false);
    text_add(generator->text, "} else {\n");
    if (pick(generator, 2)) statements_write(generator, depth + 1, false);
    text_add(generator->text, "}\n");
}

// Code that a thread may skip is wrapped, so that no jump leads past a barrier.
static void divergence_write(Generator *generator, unsigned depth) {
    unsigned label = ++generator->labels;
    text_add(generator->text, "do {\n");
    statements_write(generator, depth, false);
    text_format(generator->text, "} while (0);\nskip%u:;\n", label);
}

static void exchange_write(Generator *generator) {
    const char *value = expression(generator);
    text_format(generator->text, "tile[t] = %s; sync_threads();\n", value);
    unsigned variable = pick(generator, VARIABLES);
    text_format(generator->text, "v%u += tile[%s]; sync_threads();\n", variable,
                PICK(generator, "0", "size - 1 - t", "(t + 1) % size"));
}

static const char *warp_operation(Generator *generator, const char *mask) {
    Arena *arena = generator->text->arena;
    const char *value = expression(generator);
    if (!pick(generator, 3))
        return arena_format(arena, "warp_%s(%s, %s & 1)", PICK(generator, "ballot", "any", "all"), mask,
                            value);
    const char *way = PICK(generator, "", "_up", "_down", "_xor"), *lane = term(generator);
    return arena_format(arena, "warp_shuffle%s(%s, (unsigned)%s, %s, %s)", way, mask, value, lane,
                        PICK(generator, "32", "32", "8"));
}

// The whole warp, each half, or the lanes that took a branch.
static void collective_write(Generator *generator) {
    unsigned variable = pick(generator, VARIABLES);
    if (pick(generator, 3)) {
        const char *mask = PICK(generator, "~0u", "~0u", "0xffffu << (t & 16)");
        text_format(generator->text, "v%u += %s;\n", variable, warp_operation(generator, mask));
        return;
    }
    const char *joins = condition(generator), *operation = warp_operation(generator, "mask");
    text_format(generator->text,
                "{ bool joins = %s; unsigned mask = warp_ballot(~0u, joins); if (joins) v%u += %s; } %s\n",
                joins, variable, operation, PICK(generator, "", "sync_threads();", "sync_threads();"));
}

static void statement_write(Generator *generator, unsigned depth, bool is_uniform) {
    Text *text = generator->text;
    unsigned kind = pick(generator, 10), variable = pick(generator, VARIABLES);
    bool nests = depth < DEEPEST;
    if (is_uniform && generator->uses_warps && pick(generator, 2)) {
        collective_write(generator);
    } else if (kind < 2 && nests) {
        loop_write(generator, depth, is_uniform);
    } else if (kind < 6 && is_uniform) {
        divergence_write(generator, depth);
    } else if (kind < 8 && is_uniform) {
        exchange_write(generator);
    } else if (kind < 4 && nests && !is_uniform) {
        branch_write(generator, depth);
    } else if (kind < 6) {
        const char *leaves = condition(generator);
        const char *jump = kind == 4 ? PICK(generator, "break", "continue")
                                     : arena_format(text->arena, "goto skip%u", generator->labels);
        text_format(text, "if (%s) %s;\n", leaves, jump);
    } else {
        const char *assignment = PICK(generator, "=", "+=", "+=");
        const char *target = pick(generator, 6) ? arena_format(text->arena, "v%u", variable)
                                                : arena_format(text->arena, "own[%s %% 20]", term(generator));
        text_format(text, "%s %s %s;\n", target, assignment, expression(generator));
    }
}

static void statements_write(Generator *generator, unsigned depth, bool is_uniform) {
    for (unsigned count = (depth ? 1 : 3) + pick(generator, 3); count; count--)
        statement_write(generator, depth, is_uniform);
}

void program_write(Text *text, const char *name, uint64_t seed) {
    Generator generator = {text, seed * 0x9e3779b97f4a7c15U, .uses_warps = seed % 3 == 0};
    text_format(
        text,
        "[kernel] void %s(const unsigned in[%d], unsigned out[%d][], unsigned n) {\n"
        "[shared] unsigned tile[256];\n"
        "const unsigned *star = in;\n"
        "unsigned x = threadIdx.x, t = threadIdx.y * blockDim.x + x, size = blockDim.x * blockDim.y;\n"
        "unsigned v0 = 0, v1 = 1, v2 = n, v3 = 77, own[20] = {5};\n",
        name, PROGRAM_INPUTS, PROGRAM_OUTPUTS);
    statements_write(&generator, 0, true);
    for (unsigned i = 0; i < VARIABLES; i++)
        text_format(text, "out[%u][blockIdx.x * size + t] = v%u;\n", i, i);
    text_add(text, "}\n");
}

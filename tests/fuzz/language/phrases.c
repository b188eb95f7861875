#include "tests/fuzz/language/phrases.h"

#include "frontend/preprocessor/library.h"
#include "ir/ir.h"
#include "tests/fuzz/fuzz.h"

typedef struct Rule {
    char kind;
    const char *both, *only_c, *only_cuda;
} Rule;

static const Rule rules[] = {
#include "tests/fuzz/language/phrases.def"
};

static size_t choices_count(const char *choices) {
    size_t count = 0;
    for (; *choices; choices++) count += *choices == '`';
    return count;
}

// Where the depth has run out, the first choice is taken, which leads to no further nesting.
static void rule_write(Phrases *phrases, const Rule *rule, int depth) {
    const char *choice = rule->both, *dialect = phrases->cuda ? rule->only_cuda : rule->only_c;
    size_t common = choices_count(choice), count = common + choices_count(dialect);
    fuzz_require(count, "the phrase @%c has no choices", rule->kind);
    size_t index = depth > 0 ? random_bits(phrases->random) % count : 0;
    if (index >= common) {
        choice = dialect;
        index -= common;
    }
    while (index--) choice = strchr(choice, '`') + 1;
    phrases_write(phrases, arena_string(phrases->text->arena, choice, strcspn(choice, "`")), depth);
}

static void builtin_write(Phrases *phrases, int depth) {
    size_t index = random_bits(phrases->random) % BUILTIN_COUNT;
    const char *parameters = ir_builtins[index].signature + 1;
    text_format(phrases->text, "%s(", ir_builtins[index].name);
    for (const char *parameter = parameters; *parameter; parameter++) {
        if (parameter > parameters) text_add(phrases->text, ", ");
        phrases_write(phrases, strchr("FDI", *parameter) ? "(void *)@p" : "@e", depth);
    }
    text_add(phrases->text, ")");
}

static void phrase_write(Phrases *phrases, char kind, int depth) {
    const Library *library = phrases->cuda ? &library_for_cuda : &library_for_c;
    uint64_t bits = random_bits(phrases->random);
    if (kind == 'B')
        builtin_write(phrases, depth - 1);
    else if (kind == 'L')
        text_add(phrases->text, library->strings + library->entries[bits % library->entry_count].name);
    else if (kind == 'v' && phrases->names.count)
        text_add(phrases->text, phrases->names.items[bits % phrases->names.count]);
    else
        for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
            // Kinds in capitals cannot lead back to themselves, so they never need to stop short.
            if (rule->kind == kind)
                rule_write(phrases, rule, kind <= 'Z' ? (depth > 0 ? depth : 1) : depth - 1);
}

void phrases_write(Phrases *phrases, const char *pattern, int depth) {
    for (const char *mark; (mark = strchr(pattern, '@')); pattern = mark + 2) {
        text_append(phrases->text, pattern, (size_t)(mark - pattern));
        phrase_write(phrases, mark[1], depth);
    }
    text_add(phrases->text, pattern);
}

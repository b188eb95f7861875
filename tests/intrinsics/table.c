// From a table to its rows, and from those to source.
#include "tests/intrinsics/table.h"

#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>

// Small enough for most kernels to run in gangs on the cpu.
enum { ROWS_PER_KERNEL = 32 };

const TypeInfo types[TYPE_COUNT] = {
#define TYPE(name, Type, kind, size, count) {#name, #Type, kind, size, count},
#include "tests/intrinsics/types.def"
#undef TYPE
};

void braces_expand(Arena *arena, const char *pattern, Words *words) {
    const char *open = strchr(pattern, '{'), *close = open ? strchr(open, '}') : NULL;
    if (!close) {
        vec_push(arena, words, pattern);
        return;
    }
    for (const char *choice = open + 1; choice <= close;) {
        int length = (int)strcspn(choice, ",}");
        braces_expand(
            arena,
            arena_format(arena, "%.*s%.*s%s", (int)(open - pattern), pattern, length, choice, close + 1),
            words);
        choice += length + 1;
    }
}

static const char *dollars_replace(Arena *arena, const char *pattern, const char *word) {
    Text text = {.arena = arena};
    for (; *pattern; pattern++)
        text_append(&text, *pattern == '$' ? word : pattern, *pattern == '$' ? strlen(word) : 1);
    return text_string(&text);
}

static char *field_take(char **rest) {
    char *field = strsep(rest, " ");
    cr_assert(*rest, "a line has four fields, but ends after '%s'", field);
    *rest += strspn(*rest, " ");
    return field;
}

static void line_read(Arena *arena, Table *table, char *text, int number) {
    Line line = {number, (uint32_t)strtoul(field_take(&text), NULL, 16), .first_row = table->rows.count};
    const char *where = field_take(&text);
    line.on_cpu = strchr(where, 'c');
    line.on_gpu = strchr(where, 'g');
    line.under_fast_math = strchr(where, 'f');
    for (char *choices = field_take(&text); choices;)
        braces_expand(arena, dollars_replace(arena, text, strsep(&choices, ",")), &table->rows);
    line.row_count = table->rows.count - line.first_row;
    vec_push(arena, &table->lines, line);
}

Table table_read(Arena *arena, const char *path) {
    static const char threads[] = "threads ";
    Table table = {.threads = COLUMNS};
    char *rest = test_read(path, NULL);
    for (int number = 1; rest; number++) {
        char *text = strsep(&rest, "\n");
        if (strncmp(text, threads, strlen(threads)) == 0)
            table.threads = strtoul(text + strlen(threads), NULL, 10);
        else if (*text && *text != '#')
            line_read(arena, &table, text, number);
    }
    return table;
}

static bool is_word_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

bool text_mentions(const char *text, const char *name) {
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(name)])) return true;
    return false;
}

static void kernel_write(Arena *arena, Text *source, const Table *table, size_t index) {
    Text rows = {.arena = arena};
    for (size_t i = index * ROWS_PER_KERNEL; i < (index + 1) * ROWS_PER_KERNEL && i < table->rows.count; i++)
        text_format(&rows, "    ROW(%zu, %s)\n", i, table->rows.items[i]);
    text_format(source, "KERNEL(k%zu) {\n    START\n", index);
    for (const TypeInfo *type = types; type < types + TYPE_COUNT; type++)
        if (text_mentions(rows.data, type->name) ||
            text_mentions(rows.data, arena_format(arena, "%s_own", type->name)))
            text_format(source, "    OPERANDS(%s)\n", type->name);
    text_format(source, "%s}\n", rows.data);
}

const char *table_source(Arena *arena, const Table *table, size_t *kernel_count) {
    Text source = {.arena = arena};
    text_format(&source, "#define THREADS %zu\n#define ROWS %u\n#include \"rows.cuh\"\n", table->threads,
                table->rows.count);
    *kernel_count = (table->rows.count + ROWS_PER_KERNEL - 1) / ROWS_PER_KERNEL;
    for (size_t i = 0; i < *kernel_count; i++) kernel_write(arena, &source, table, i);
    text_add(&source, "#define KERNELS");
    for (size_t i = 0; i < *kernel_count; i++) text_format(&source, " k%zu,", i);
    text_add(&source, "\n#include \"reference.cuh\"\n");
    return source.data;
}

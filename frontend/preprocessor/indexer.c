// A tool of the build: writes the C tables of library.h.
//
//     indexer OUTPUT STDLIB_FOLDER HEADER...
//
// Each prelude is preprocessed and split into declarations here, once, so that users' macros cannot touch it
// and no compilation pays for it. The macros still defined at its end are built in too. Those of a file that
// stubs.txt ties to headers form a group, and are also declared as constants, for use without those headers.
// All that is in the outermost namespaces that such a file opens is in its group too.
#include "frontend/preprocessor/outline.h"
#include "frontend/preprocessor/state.h"
#include "support/file.h"

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct Indexer {
    char **arguments;
    Arena arena;
    Text output, strings, prelude;
    Vec(LibraryEntry) entries;
    Vec(const char *) groups; // their files' names
    uint32_t header_count;
    bool written;
} Indexer;

static uint32_t string_add(Indexer *indexer, const char *text) {
    uint32_t offset = (uint32_t)indexer->strings.length;
    text_append(&indexer->strings, text, strlen(text) + 1);
    return offset;
}

static void entry_add(Indexer *indexer, const Name *name, size_t line, bool is_macro, uint8_t group) {
    vec_push(&indexer->arena, &indexer->entries,
             (LibraryEntry){name->hash, string_add(indexer, name->text), (uint32_t)line, is_macro, group});
}

static void tokens_write(Text *text, const Outline *outline, const Declaration *declaration) {
    for (uint32_t i = declaration->start; i < declaration->end; i++)
        text_format(text, "%s%s", text->length && text->data[text->length - 1] != '\n' ? " " : "",
                    token_text(&outline->tokens[i]));
}

static uint8_t group_find(const Indexer *indexer, const char *path) {
    for (uint32_t i = 0; i < indexer->groups.count; i++)
        if (!strcmp(basename(path), indexer->groups.items[i])) return (uint8_t)(1 << i);
    return 0;
}

// Each line opens and closes the namespaces around its declaration. A namespace has an empty line of its own.
static void declarations_index(Indexer *indexer, const Outline *outline, Sources *sources) {
    const DeclaredName *declared = outline->names.items, *names_end = declared + outline->names.count;
    Vec(const Declaration *) openings = {0};
    uint8_t group = 0;
    for (uint32_t i = 0; i < outline->declarations.count; i++) {
        const Declaration *declaration = &outline->declarations.items[i];
        if (declaration->kind == OUTLINE_CLOSING) {
            openings.count -= openings.count != 0;
            continue;
        }
        if (!openings.count)
            group = declaration->kind == OUTLINE_OPENING
                        ? group_find(indexer,
                                     source_file(sources, outline->tokens[declaration->start].location)->path)
                        : 0;
        if (declaration->kind == OUTLINE_OPENING) {
            entry_add(indexer, outline->tokens[declaration->end - 2].name, indexer->prelude.length, false,
                      group);
            vec_push(&indexer->arena, &openings, declaration);
        }
        for (const Name *last = NULL; declared < names_end && declared->declaration == i;
             last = declared++->name)
            if (declared->name != last)
                entry_add(indexer, declared->name, indexer->prelude.length, false, group);
        vec_each (opening, &openings) tokens_write(&indexer->prelude, outline, *opening);
        if (declaration->kind != OUTLINE_OPENING) tokens_write(&indexer->prelude, outline, declaration);
        for (uint32_t depth = openings.count; depth; depth--) text_add(&indexer->prelude, " }");
        text_add(&indexer->prelude, "\n");
    }
}

static void constant_index(Indexer *indexer, Preprocessor *pp, const Macro *macro) {
    Tokens value = {0};
    tokens_expand(pp, macro->body, macro->body_count, &value);
    entry_add(indexer, macro->name, indexer->prelude.length, false, 0);
    text_format(&indexer->prelude, "static const auto %s =", macro->name->text);
    vec_each (token, &value) text_format(&indexer->prelude, " %s", token_text(token));
    text_add(&indexer->prelude, " ;\n");
}

// The prelude's lines and tokens need no splices or comments, so a definition is respelled from its tokens.
static void macro_index(Indexer *indexer, Preprocessor *pp, const Macro *macro) {
    const SourceFile *file = source_file(pp->diagnostics->sources, macro->location);
    uint8_t group = group_find(indexer, file->path);
    if (group && macro->kind == MACRO_OBJECT) constant_index(indexer, pp, macro);
    Lexer lexer = lexer_for_file(pp->names, pp->diagnostics, file);
    while (lexer_next(&lexer).location != macro->location) continue;
    lexer.in_directive = true;
    entry_add(indexer, macro->name, indexer->prelude.length, true, group);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_NEWLINE;)
        text_format(&indexer->prelude, "%s%s", token.flags & TOKEN_AFTER_SPACE ? " " : "",
                    token_text(&token));
    text_add(&indexer->prelude, "\n");
}

static void macros_index(Indexer *indexer, Preprocessor *pp) {
    Vec(const Macro *) macros = {0};
    for (uint32_t i = 0; i < pp->names->capacity; i++)
        for (const Name *name = pp->names->buckets[i]; name; name = name->next)
            if (name->macro && name->macro->location) vec_push(&indexer->arena, &macros, name->macro);
    vec_each (macro, &macros) macro_index(indexer, pp, *macro);
}

static int entry_compare(const void *a, const void *b) {
    const LibraryEntry *x = a, *y = b;
    return x->hash != y->hash ? (x->hash > y->hash) - (x->hash < y->hash)
                              : (x->line > y->line) - (x->line < y->line);
}

static void bytes_write(Text *output, const char *name, const Text *bytes) {
    text_format(output, "static const char %s[] =\n\"", name);
    for (size_t i = 0; i < bytes->length; i++) {
        unsigned char c = (unsigned char)bytes->data[i];
        text_format(output, c < ' ' || c > '~' || strchr("\"\\?", c) ? "\\%03o" : "%c", c);
        if (c == '\n' || !c) text_add(output, "\"\n\"");
    }
    text_add(output, "\";\n");
}

static void library_write(Indexer *indexer, const char *dialect) {
    Text *output = &indexer->output;
    bytes_write(output, arena_format(&indexer->arena, "%s_prelude", dialect), &indexer->prelude);
    if (indexer->entries.count)
        qsort(indexer->entries.items, indexer->entries.count, sizeof(LibraryEntry), entry_compare);
    text_format(output, "static const LibraryEntry %s_entries[] = {\n", dialect);
    vec_each (entry, &indexer->entries)
        text_format(output, "{%uU, %u, %u, %d, %u},\n", entry->hash, entry->name, entry->line,
                    entry->is_macro, entry->group);
    text_format(
        output,
        "};\nconst Library library_for_%s = {%s_prelude, strings, %s_entries, headers, %zu, %u, %u};\n",
        dialect, dialect, dialect, indexer->prelude.length, indexer->entries.count, indexer->header_count);
    indexer->prelude.length = indexer->entries.count = 0;
}

static bool prelude_index(Indexer *indexer, const char *dialect) {
    Arena *arena = &indexer->arena;
    const char *folder = indexer->arguments[1], *include = arena_format(arena, "%s/include", folder);
    PreprocessorOptions options = {.path = arena_format(arena, "%s/prelude/%s.h", folder, dialect),
                                   .cuda = !strcmp(dialect, "cuda"),
                                   .include_folders = &include,
                                   .include_folder_count = 1};
    Sources sources = {.arena = arena};
    Names names = {.arena = arena};
    Diagnostics diagnostics = {&sources, {.arena = arena}, .options.warnings_are_errors = true};
    Library empty = {.prelude = ""};
    Preprocessor pp = preprocessor_make(&options, &empty, &names, &diagnostics);
    Tokens tokens = preprocessor_run(&pp);
    Outline outline;
    if (diagnostics.error_count || !outline_make(&outline, arena, &tokens, &diagnostics)) {
        fputs(text_string(&diagnostics.text), stderr);
        return false;
    }
    declarations_index(indexer, &outline, &sources);
    macros_index(indexer, &pp);
    library_write(indexer, dialect);
    return true;
}

static char *file_text(Indexer *indexer, const char *folder, const char *name) {
    const char *path = arena_format(&indexer->arena, "%s/%s%s", indexer->arguments[1], folder, name);
    Text text = {.arena = &indexer->arena};
    text_add(&text, "");
    if (file_read(AT_FDCWD, path, &text)) return text.data;
    perror(path);
    return NULL;
}

static void header_add(Indexer *indexer, const char *name, LibraryHeader header) {
    text_format(&indexer->output, "{%u, %u, %u, %u, %d, %d},\n", string_add(indexer, name), header.text,
                header.macros, header.groups, header.is_toolkits, header.is_third_party);
    indexer->header_count++;
}

// A word that ends in a colon says what the rest of its line are.
static LibraryHeader label_apply(Indexer *indexer, LibraryHeader header, char *label) {
    *strchr(label, ':') = 0;
    header.is_third_party = !strcmp(label, "third-party");
    header.is_toolkits = !strcmp(label, "toolkit");
    if (strchr(label, '=')) header.macros = string_add(indexer, strchr(label, '=') + 1);
    if (header.is_third_party || header.is_toolkits || header.macros) return header;
    if (!group_find(indexer, label)) vec_push(&indexer->arena, &indexer->groups, label);
    assert(indexer->groups.count <= CHAR_BIT * sizeof header.groups);
    header.groups = group_find(indexer, label);
    return header;
}

static bool headers_index(Indexer *indexer) {
    string_add(indexer, ""); // so that no text is at offset 0
    text_add(&indexer->output, "static const LibraryHeader headers[] = {\n");
    for (char **name = indexer->arguments + 2; *name; name++) {
        const char *text = file_text(indexer, "include/", *name);
        if (!text) return false;
        header_add(indexer, *name, (LibraryHeader){.text = string_add(indexer, text)});
    }
    char *stubs = file_text(indexer, "prelude/", "stubs.txt");
    if (!stubs) return false;
    uint32_t nothing = string_add(indexer, "");
    for (char *line; (line = strsep(&stubs, "\n"));) {
        LibraryHeader header = {.text = nothing};
        for (char *word; (word = strsep(&line, " ")) && *word && *word != '#';) {
            if (strchr(word, ':'))
                header = label_apply(indexer, header, word);
            else
                header_add(indexer, word, header);
        }
    }
    text_add(&indexer->output, "};\n");
    return true;
}

static void tables_write(void *context) {
    Indexer *indexer = context;
    indexer->output = indexer->strings = indexer->prelude = (Text){.arena = &indexer->arena};
    if (!headers_index(indexer) || !prelude_index(indexer, "c") || !prelude_index(indexer, "cuda")) return;
    Text head = {.arena = &indexer->arena};
    text_add(&head, "#include \"frontend/preprocessor/library.h\"\n");
    bytes_write(&head, "strings", &indexer->strings);
    Bytes parts[] = {{head.data, head.length}, {indexer->output.data, indexer->output.length}};
    indexer->written = file_replace(AT_FDCWD, indexer->arguments[0], parts, COUNT_OF(parts), DEFFILEMODE);
    if (!indexer->written) perror(indexer->arguments[0]);
}

int main(int count, char **arguments) {
    if (count < 3) {
        fputs("usage: indexer OUTPUT STDLIB_FOLDER HEADER...\n", stderr);
        return 2;
    }
    Indexer indexer = {.arguments = arguments + 1};
    bool done = arena_try(tables_write, &indexer) && indexer.written;
    arena_free(&indexer.arena);
    return !done;
}

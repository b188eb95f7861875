// Reading and opening files, with a record of every path tried on disk.
#include "frontend/preprocessor/state.h"
#include "support/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Contents *contents_make(Preprocessor *pp, const char *text, size_t length) {
    Contents *contents = arena_new(pp->arena, Contents);
    *contents = (Contents){.text = text, .length = length};
    return contents;
}

typedef struct Reading {
    Preprocessor *pp;
    int descriptor, error;
    size_t expected;
    Contents *contents;
} Reading;

// Reads to the end, since a pipe has no size.
static void descriptor_read(void *context) {
    Reading *reading = context;
    size_t length = 0, capacity = reading->expected + 2;
    char *text = arena_array(reading->pp->arena, char, capacity);
    for (ssize_t count;
         (count = TEMP_FAILURE_RETRY(read(reading->descriptor, text + length, capacity - 1 - length)));) {
        if (count < 0 || (length += (size_t)count) > LIMIT_SOURCE) {
            reading->error = count < 0 ? errno : EFBIG;
            return;
        }
        if (length + 1 < capacity) continue;
        capacity *= 2;
        text = memcpy(arena_array(reading->pp->arena, char, capacity), text, length);
    }
    reading->contents = contents_make(reading->pp, text, length);
}

// Returns 0 or an errno.
static int path_read(Preprocessor *pp, const char *path, bool is_source, Contents **contents) {
    struct stat status;
    if (stat(path, &status)) return errno;
    if (S_ISDIR(status.st_mode)) return EISDIR;
    if (!S_ISREG(status.st_mode) && !(is_source && S_ISFIFO(status.st_mode))) return ENOTSUP;
    if (status.st_size > LIMIT_SOURCE) return EFBIG;
    uint64_t identity[] = {status.st_dev, status.st_ino};
    MapEntry *entry = map_enter(pp->arena, &pp->inodes, identity, sizeof identity);
    if ((*contents = entry->value)) return 0;
    Reading reading = {pp, open(path, O_RDONLY | O_CLOEXEC), .expected = (size_t)status.st_size};
    if (reading.descriptor < 0) return errno;
    bool had_memory = arena_try(descriptor_read, &reading);
    close(reading.descriptor);
    if (!had_memory) arena_exhausted();
    *contents = entry->value = reading.contents;
    return reading.error;
}

Contents *path_try(Preprocessor *pp, const char *path, Location location) {
    uint32_t known = pp->paths.count;
    MapEntry *entry = map_enter(pp->arena, &pp->paths, path, strlen(path));
    if (pp->paths.count == known) return entry->value;
    Contents *contents = NULL;
    int error = path_read(pp, path, !location, &contents);
    if (error && (!location || (error != ENOENT && error != ENOTDIR && error != EISDIR)))
        preprocessor_stop(pp, location, "cannot read '%s': %s", path,
                          error == ENOTSUP ? "it is not a regular file"
                          : error == EFBIG ? OVER_LIMIT(SOURCE)
                                           : strerror(error));
    vec_push(pp->arena, &pp->result.inputs,
             (PreprocessorInput){entry->key, contents, contents ? contents->text : NULL,
                                 contents ? contents->length : 0});
    return entry->value = contents;
}

// Texts in memory are told apart by their addresses.
Header header_in_memory(Preprocessor *pp, const char *path, const char *text, bool built_in) {
    MapEntry *entry = map_enter_pointer(pp->arena, &pp->inodes, text);
    if (!entry->value) entry->value = contents_make(pp, text, strlen(text));
    Contents *contents = entry->value;
    contents->built_in = built_in;
    return (Header){contents, .path = path};
}

static const char *encoding_problem(const char *text, size_t length) {
    if (!memchr(text, 0, length)) return NULL;
    if (length >= 4 &&
        (!memcmp(text + 1, "\0\0\0", 3) || !memcmp(text, "\xFF\xFE\0\0", 4) || !memcmp(text, "\0\0", 2)))
        return "is UTF-32 or binary; save it as UTF-8 text";
    if (length >= 2 && (!text[0] || !text[1] || !memcmp(text, "\xFF\xFE", 2) || !memcmp(text, "\xFE\xFF", 2)))
        return "is UTF-16; save it as UTF-8";
    return "holds a NUL byte, so it is not UTF-8 text";
}

// In a comment such bytes do no harm. Anywhere else they also get an error, later.
static void utf8_check(Preprocessor *pp, const SourceFile *file) {
    uint32_t code;
    for (size_t i = 0, size; (i += utf8_ascii_length(file->text + i, file->length - i)) < file->length;
         i += size) {
        if ((size = utf8_decode(file->text + i, &code))) continue;
        diagnostic_warning(
            pp->diagnostics, WARNING_INVALID_UTF8, file->start + (Location)i,
            "this file is not valid UTF-8; if it is Latin-1 or Windows-1252, save it as UTF-8");
        return;
    }
}

static bool inclusion_count(Preprocessor *pp, const Contents *contents, Location location) {
    pp->source_size += contents->length;
    if (pp->source_size > LIMIT_SOURCE) preprocessor_stop(pp, location, "%s", OVER_LIMIT(SOURCE));
    if (location && ++pp->inclusion_count > LIMIT_INCLUSIONS)
        preprocessor_stop(pp, location, "%s", OVER_LIMIT(INCLUSIONS));
    return !pp->stopped;
}

void header_open(Preprocessor *pp, Header header, Location location) {
    if (!inclusion_count(pp, header.contents, location)) return;
    const char *text = header.contents->text, *problem = encoding_problem(text, header.contents->length);
    if (problem) {
        preprocessor_stop(pp, location, "'%s' %s", header.path, problem);
        return;
    }
    pp->included_groups |= header.groups;
    size_t mark = strncmp(text, "\xEF\xBB\xBF", 3) ? 0 : 3;
    SourceFile *file =
        source_add_file(pp->diagnostics->sources, header.path, text + mark, header.contents->length - mark);
    file->built_in = header.contents->built_in;
    file->is_system = header.contents->is_toolkits;
    utf8_check(pp, file);
    Lexer lexer = lexer_for_file(pp->names, pp->diagnostics, file), ahead = lexer;
    vec_push(pp->arena, &pp->files,
             (OpenFile){lexer, header.contents, header.path, pp->conditions.count, header.next_folder,
                        lexer_next(&ahead).location});
}

void text_open(Preprocessor *pp, const char *path, const char *text) {
    header_open(pp, header_in_memory(pp, path, text, false), 0);
}

// Enters the snapshot's paths as already tried, so that the disk is not read for them.
static void snapshot_restore(Preprocessor *pp) {
    for (size_t i = 0; i < pp->options->snapshot_count; i++) {
        const PreprocessorInput *input = &pp->options->snapshot[i];
        MapEntry *file = map_enter_pointer(pp->arena, &pp->inodes, input->text);
        if (input->found && !file->value) file->value = contents_make(pp, input->text, input->length);
        map_enter(pp->arena, &pp->paths, input->path, strlen(input->path))->value = file->value;
    }
}

void source_open(Preprocessor *pp) {
    snapshot_restore(pp);
    const PreprocessorOptions *options = pp->options;
    const char *path = arena_format(pp->arena, "%s", options->path ? options->path : "<source>");
    if (options->text && options->length > LIMIT_SOURCE) { // not worth a copy
        preprocessor_stop(pp, 0, "%s", OVER_LIMIT(SOURCE));
        return;
    }
    Contents *contents =
        options->text
            ? contents_make(pp, arena_string(pp->arena, options->text, options->length), options->length)
            : path_try(pp, path, 0);
    if (contents) header_open(pp, (Header){contents, .path = path}, 0);
}

const char *header_name_read(Preprocessor *pp, Location location) {
    Token token = token_next(pp);
    if (token.kind == TOKEN_STRING && strchr("\"<", token.name->text[0]) && token.name->length > 2)
        return token.name->text;
    if (token.kind == TOKEN_LESS) {
        Text name = {.arena = pp->arena};
        for (; token.kind != TOKEN_END; token = token_next_raw(pp)) {
            if (name.length > 1 && token.flags & TOKEN_AFTER_SPACE) text_add(&name, " ");
            text_add(&name, token_text(&token));
            if (token.kind == TOKEN_GREATER) return name.data;
        }
    }
    diagnostic_error(pp->diagnostics, location, "expected a header's name, as \"name\" or <name>");
    return NULL;
}

void header_include(Preprocessor *pp, const char *name, bool next, Location location) {
    Header header = header_find(pp, name, next, location);
    if (pp->stopped) return;
    if (!header.contents && pp->options->cuda) {
        diagnostic_warning(pp->diagnostics, WARNING_MISSING_HEADER, location,
                           "cannot find %s; if device code needs it, name its folder with -I", name);
        taint_header_missing(pp, name, location);
        return;
    }
    if (header.macros && pp->options->cuda) taint_header_unread(pp, name, header.macros, location);
    if (!header.contents)
        preprocessor_stop(pp, location, "cannot find %s; name its folder with -I", name);
    else if (header.contents->once || (header.contents->guard && header.contents->guard->macro))
        return;
    else if (pp->files.count > LIMIT_INCLUDE_DEPTH)
        preprocessor_stop(pp, location, "%s; does %s include itself?", OVER_LIMIT(INCLUDE_DEPTH), name);
    else
        header_open(pp, header, location);
}

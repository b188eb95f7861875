// Where #include looks, in order: the headers in memory, beside the includer, the folders, and the built-in
// headers, which stand for the system's. kcc's own text includes only its own, and the toolkit's only those
// and the toolkit's.
#include "frontend/preprocessor/state.h"

#include <unistd.h>

static const char *path_join(Preprocessor *pp, const char *folder, size_t length, const char *name) {
    const char *separator = length && folder[length - 1] != '/' ? "/" : "";
    return arena_format(pp->arena, "%.*s%s%s", (int)length, folder, separator, name);
}

static Header header_on_disk(Preprocessor *pp, const char *path, Location location) {
    return (Header){path_try(pp, path, location), .path = path};
}

static Header header_in_toolkit(Preprocessor *pp, const char *name, Location location) {
    const char *folder = pp->toolkit_folder ? pp->toolkit_folder : pp->options->toolkit_folder;
    Header header =
        folder ? header_on_disk(pp, path_join(pp, folder, strlen(folder), name), location) : (Header){0};
    if (header.contents) header.contents->is_toolkits = true;
    return header;
}

Header header_built_in(Preprocessor *pp, const char *name) {
    LibraryHeader found = library_header(pp->library, name);
    if (!found.text) return (Header){0};
    Header header =
        header_in_memory(pp, arena_format(pp->arena, "<%s>", name), pp->library->strings + found.text, true);
    header.groups = found.groups;
    header.macros = found.macros ? pp->library->strings + found.macros : NULL;
    return header;
}

static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

static Header header_given(Preprocessor *pp, const char *folder, size_t length, const char *name) {
    for (size_t i = 0; i < pp->options->header_count; i++) {
        const PreprocessorHeader *header = &pp->options->headers[i];
        if (!strncmp(header->name, folder, length) && !strcmp(header->name + length, name))
            return header_in_memory(pp, arena_string(pp->arena, header->name, strlen(header->name)),
                                    header->text, false);
    }
    return (Header){0};
}

// Build lines often name the folders of the CUDA toolkit, of the system or of kcc itself. Their headers are
// for other compilers, and are just those that the built-in ones replace.
static bool folder_is_installed(Preprocessor *pp, const char *folder) {
    static const char *const landmarks[] = {"cuda_runtime_api.h", "cuda/std/version", "stdc-predef.h",
                                            "gnu/stubs.h",        "bits/stl_algo.h",  "stdint-gcc.h",
                                            "kcc/collective.h"};
    for (size_t i = 0; i < COUNT_OF(landmarks); i++)
        if (access(path_join(pp, folder, strlen(folder), landmarks[i]), F_OK) == 0) return true;
    return false;
}

static Header header_in_folders(Preprocessor *pp, size_t first, const char *name, Location location) {
    LibraryHeader built_in = library_header(pp->library, name);
    Header header = {0};
    for (size_t i = first;
         !header.contents && !built_in.is_third_party && i < pp->options->include_folder_count; i++) {
        const char *folder = pp->options->include_folders[i],
                   *path = path_join(pp, folder, strlen(folder), name);
        if (built_in.text && access(path, F_OK) == 0 && folder_is_installed(pp, folder)) {
            if (built_in.is_toolkits && pp->options->cuda && !pp->toolkit_folder) pp->toolkit_folder = folder;
            continue;
        }
        header = header_on_disk(pp, path, location);
        header.next_folder = i + 1;
    }
    return header;
}

static Header header_of_system(Preprocessor *pp, const char *name, Location location) {
    Header header =
        library_header(pp->library, name).is_toolkits ? header_in_toolkit(pp, name, location) : (Header){0};
    return header.contents ? header : header_built_in(pp, name);
}

Header header_find(Preprocessor *pp, const char *delimited, bool next, Location location) {
    const OpenFile *includer = &vec_last(&pp->files);
    const char *name = arena_string(pp->arena, delimited + 1, strlen(delimited) - 2);
    if (includer->contents->built_in) return header_built_in(pp, name);
    if (includer->contents->is_toolkits) return header_of_system(pp, name, location);
    bool quoted = *delimited == '"' && !next;
    size_t beside = folder_length(includer->path);
    Header header = quoted ? header_given(pp, includer->path, beside, name) : (Header){0};
    if (!header.contents && !next) header = header_given(pp, "", 0, name);
    if (header.contents) return header;
    if (*name == '/') return header_on_disk(pp, name, location);
    if (quoted) header = header_on_disk(pp, path_join(pp, includer->path, beside, name), location);
    if (!header.contents) header = header_in_folders(pp, next ? includer->next_folder : 0, name, location);
    return header.contents ? header : header_of_system(pp, name, location);
}

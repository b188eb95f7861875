// What k.h holds. It includes the headers that define the kernels' structs, and asserts that the host's
// compiler lays those out as kcc did.
#include "cli/launchers/launchers.h"
#include "image/signature.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// The way from `folder` to `file`. Both are canonical.
static const char *path_relative(Arena *arena, const char *folder, const char *file) {
    folder = arena_format(arena, "%s/", folder[1] ? folder : "");
    size_t common = 0;
    for (size_t i = 0; folder[i] && folder[i] == file[i]; i++)
        if (folder[i] == '/') common = i + 1;
    Text path = {.arena = arena};
    for (const char *rest = folder + common; *rest; rest++)
        if (*rest == '/') text_add(&path, "../");
    text_add(&path, file + common);
    return path.data;
}

// A header's name has no escapes. One that holds a quote goes in angle brackets, whole; and a line splice
// parts what would be a trigraph.
static int include_write(const Launchers *launchers, Text *text, const char *header) {
    const char *output = launchers->command->output;
    const char *parent = arena_format(launchers->arena, "%.*s.", (int)(basename(output) - output), output);
    char folder[PATH_MAX], file[PATH_MAX];
    if (!realpath(parent, folder)) return command_fail("cannot write '%s': %s", output, strerror(errno));
    if (!realpath(header, file)) return command_fail("cannot read '%s': %s", header, strerror(errno));
    const char *name = path_relative(launchers->arena, folder, file), *quotes = "\"\"";
    if (strchr(name, '"')) name = file, quotes = "<>";
    if (strchr(name, quotes[1]) || strpbrk(name, "\n\r"))
        return command_fail("#include has no way to name '%s'", file);
    text_format(text, "#include %c", quotes[0]);
    for (; *name; name++) text_format(text, "%c%s", *name, name[0] == '?' && name[1] == '?' ? "\\\n" : "");
    text_format(text, "%c\n", quotes[1]);
    return 0;
}

typedef struct Types {
    Map seen; // names of types and of files
    Vec(const ImageType *) shared;
    Vec(const char *) headers;
    bool has_vectors;
} Types;

static bool name_is_new(Arena *arena, Types *types, const char *name) {
    MapEntry *entry = map_enter(arena, &types->seen, name, strlen(name));
    bool is_new = !entry->value;
    entry->value = types;
    return is_new;
}

static void type_collect(const Launchers *launchers, Types *types, const ImageType *type) {
    Arena *arena = launchers->arena;
    if (!type_is_shared(launchers, type) || !name_is_new(arena, types, type->name)) return;
    vec_each (field, &type->fields) {
        types->has_vectors |=
            field->type.lanes > 1 || field->type.kind == IMAGE_F16 || field->type.kind == IMAGE_BF16;
        type_collect(launchers, types, &field->type);
    }
    vec_push(arena, &types->shared, type);
    if (name_is_new(arena, types, type->file)) vec_push(arena, &types->headers, type->file);
}

static Types types_collect(const Launchers *launchers) {
    Types types = {0};
    vec_each (kernel, &launchers->first.manifest.kernels) {
        vec_each (parameter, &kernel->parameters) {
            types.has_vectors |= parameter->kind == IMAGE_BY_VALUE && parameter->type.lanes > 1;
            type_collect(launchers, &types, &parameter->type);
        }
    }
    vec_each (variable, &launchers->first.manifest.variables)
        if (variable->host_visible) type_collect(launchers, &types, &variable->type);
    return types;
}

static void layout_assert(Text *text, const ImageType *type) {
    text_format(text, "\nKCC_ASSERT_STRUCT(%s, %u, %u);\n", type->name, type->size, type->alignment);
    vec_each (field, &type->fields)
        text_format(text, "KCC_ASSERT_FIELD(%s, %s, %u, %u);\n", type->name, field->name, field->offset,
                    field->count * field->type.size);
}

int declarations_write(const Launchers *launchers, Text *text) {
    Types types = types_collect(launchers);
    text_add(text, "#include <kcc/bundle.h>\n");
    if (types.has_vectors) text_add(text, "#include <kcc/types.h>\n");
    if (types.headers.count) text_add(text, "\n");
    vec_each (header, &types.headers)
        if (include_write(launchers, text, *header)) return EXIT_FAILURE;
    vec_each (type, &types.shared) layout_assert(text, *type);
    text_add(text, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    text_format(text, "\nextern const kcc_bundle kcc_kernels_%s;\n", launchers->prefix);
    vec_each (kernel, &launchers->kernels) {
        text_add(text, "\n// ");
        signature_write(text, *kernel);
        text_add(text, "\n");
        prototype_write(launchers, *kernel, text);
        text_add(text, ";\n");
    }
    text_add(text, "\n#ifdef __cplusplus\n}\n#endif\n");
    return 0;
}

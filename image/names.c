#include "image/names.h"

#include "support/text.h"

#include <string.h>

size_t kernel_name_length(const char *text) {
    size_t length = 0;
    for (int depth = 0; text[length] && (depth || !strchr("<=", text[length])); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

const char *kernel_name_arguments(Arena *arena, const char *text) {
    const char *rest = text + kernel_name_length(text);
    size_t length = strlen(rest);
    if (rest == text || length < 2) return NULL;
    if (*rest == '=') return arena_string(arena, rest + 1, length - 1);
    return rest[length - 1] == '>' ? arena_string(arena, rest + 1, length - 2) : NULL;
}

// Within parentheses, `<` and `>` are operators.
uint32_t kernel_arguments_count(const char *arguments) {
    uint32_t count = arguments[strspn(arguments, " ")] != 0;
    for (int parentheses = 0, angles = 0; *arguments; arguments++) {
        parentheses += (*arguments == '(') - (*arguments == ')');
        if (!parentheses) angles += (*arguments == '<') - (*arguments == '>');
        count += *arguments == ',' && !parentheses && angles <= 0;
    }
    return count;
}

// How much of the end of the text spells the name, whatever the spaces in either; or zero.
static size_t suffix_length(const char *text, size_t length, const char *name) {
    size_t left = length;
    for (size_t i = strlen(name); i--;) {
        if (name[i] == ' ') continue;
        while (left && text[left - 1] == ' ') left--;
        if (!left || text[left - 1] != name[i]) return 0;
        left--;
    }
    return length - left;
}

bool qualified_name_matches(const char *namespaces, const char *name, const char *text, size_t length) {
    size_t root = length > 2 && memcmp(text, "::", 2) == 0 ? 2 : 0;
    size_t own = suffix_length(text + root, length - root, name), front = length - root - own;
    if (!own) return false;
    if (!namespaces) namespaces = "";
    return (!front && !root) || (strlen(namespaces) == front && memcmp(text + root, namespaces, front) == 0);
}

const char *variable_name_mangle(Arena *arena, const char *name) {
    Text text = {.arena = arena};
    for (; *name; name++)
        if (strchr("!#%&()*+,-.:<=>?[]^|~", *name))
            text_format(&text, "$%02x", (unsigned)*name);
        else if (*name != ' ')
            text_append(&text, name, 1);
    return text_string(&text);
}

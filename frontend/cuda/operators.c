// No name leads to an overloaded operator, and only the checker knows which are called. So all that could be
// are kept.
#include "frontend/cuda/selection.h"
#include "frontend/preprocessor/library.h"

typedef struct Operands {
    bool has_reached, has_built_in; // a class that is reached, and a name of the library
    const Known *stranger;          // the last other class
} Operands;

// A class that only qualifies its member is no stranger.
static Operands parameters_scan(const Selection *selection, uint32_t open) {
    const Outline *outline = &selection->outline;
    Operands found = {0};
    for (uint32_t i = open + 1; i < outline->partners[open]; i++) {
        const Token *token = &outline->tokens[i];
        if (token->kind != TOKEN_IDENTIFIER || token_is_variable(selection, &outline->tokens[open], token))
            continue;
        const Known *known = name_known(selection, token->name);
        found.has_built_in |= !known->name && library_next(library_choose(true), token->name, NULL);
        if (!known->is_class) continue;
        found.has_reached |= known->reached;
        uint32_t after = token[1].kind == TOKEN_LESS ? outline_after_angles(outline, i + 1, true) : i + 1;
        if (outline->tokens[after].kind != TOKEN_SCOPE) found.stranger = known;
    }
    return found;
}

// Whether a constructor of the device may make this class of an object that a kernel has.
static bool class_converts(const Selection *selection, const Known *class) {
    const Outline *outline = &selection->outline;
    for (uint32_t i = class->first_declared; i; i = selection->next_declared[i - 1]) {
        uint32_t open = name_declaration(selection, &outline->names.items[i - 1])->body;
        for (uint32_t at = open + 1; open && at < outline->partners[open];) {
            Declaration member = outline_member(outline, at);
            at = member.end;
            if (outline->tokens[member.name].name != class->name || declaration_is_host_function(&member))
                continue;
            Operands sources = parameters_scan(selection, member.parameters);
            if (sources.has_reached || sources.has_built_in) return true;
        }
    }
    return false;
}

// An operator takes some class as it is or by a constructor, and may convert its other operand.
static bool operands_are_reached(const Selection *selection, const Declaration *function) {
    Operands operands = parameters_scan(selection, function->parameters);
    if (function->is_asked) return operands.has_reached || (operands.has_built_in && !operands.stranger);
    return operands.has_reached || !operands.stranger || class_converts(selection, operands.stranger);
}

void operators_reach(Selection *selection) {
    const Outline *outline = &selection->outline;
    for (uint32_t i = 0; selection->done && i < outline->declarations.count; i++) {
        const Declaration *declaration = &outline->declarations.items[i];
        if (declaration->overloads && !selection->selected[i].kernel &&
            (declaration->on_device || declaration->is_constexpr || declaration->is_asked ||
             cuda_may_be_device(outline, declaration)) &&
            !outline->tokens[declaration->overloads].name && operands_are_reached(selection, declaration))
            declaration_reach(selection, i, first_kernel(selection));
    }
}

// Finds the declarations of a CUDA file that its kernels need, by following the names that each mentions.
// Nothing else is translated or parsed, so host code may be any C++ at all.
#include "frontend/cuda/cuda.h"
#include "frontend/preprocessor/library.h"

typedef struct Selected {
    uint32_t start, end; // of its translation
    const Token *kernel; // the name of the first kernel that reached it; NULL if none has
} Selected;

typedef struct Local {
    const Name *name;
    uint32_t depth; // of the braces whose end ends it
} Local;

typedef struct Selection {
    CudaFile file;
    const PreprocessorOptions *options;
    Diagnostics *diagnostics;
    Arena *arena;
    Selected *selected;      // one for each declaration
    uint32_t *next_declared; // chains the entries of Outline.names that share a name
    Tokens translated;
    Vec(uint32_t) pending;
    uint32_t kernel_count;       // of those that are wanted
    uint32_t done;               // of `pending`
    bool seen[TOKEN_KIND_COUNT]; // in what has been translated
    Vec(Local) locals;
} Selection;

static CudaName *name_learn(CudaFile *file, Name *name) {
    if (!name->mark) {
        name->mark = file->known.count;
        vec_push(file->outline.arena, &file->known, (CudaName){.name = name});
    }
    return cuda_name(file, name);
}

// Host functions and variables are out of a kernel's reach, whatever they are called.
static bool is_reachable(const Outline *outline, const DeclaredName *declared) {
    const Declaration *declaration = &outline->declarations.items[declared->declaration];
    if (declaration->on_device || declaration->is_constexpr || declaration->is_typedef ||
        declared->name->is_built_in)
        return true;
    return !declaration->is_function && (declaration->is_constant || declared->token < declaration->type_end);
}

static void names_learn(Selection *selection) {
    static const char *const namespaces[] = {"std", "cuda", "cooperative_groups"};
    CudaFile *file = &selection->file;
    vec_push(selection->arena, &file->known, (CudaName){0});
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        name_learn(file, name_intern(file->names, namespaces[i], strlen(namespaces[i])))->is_namespace = true;
    vec_each (name, &file->outline.namespaces) name_learn(file, *name)->is_namespace = true;
    for (uint32_t i = file->outline.names.count; i--;) {
        const DeclaredName *declared = &file->outline.names.items[i];
        if (!is_reachable(&file->outline, declared)) {
            declared->name->flags |= NAME_OF_HOST;
            continue;
        }
        CudaName *known = name_learn(file, declared->name);
        known->is_type |= declared->is_type;
        const Name *scope = file->outline.declarations.items[declared->declaration].scope;
        known->in_several_scopes |= known->first_declared && known->scope != scope;
        known->scope = scope;
        selection->next_declared[i] = known->first_declared;
        known->first_declared = i + 1;
    }
}

bool cuda_token_is_type(const CudaFile *file, const Token *token) {
    switch (token->kind) {
    case TOKEN_VOID:
    case TOKEN_CHAR:
    case TOKEN_SHORT:
    case TOKEN_INT:
    case TOKEN_LONG:
    case TOKEN_FLOAT:
    case TOKEN_DOUBLE:
    case TOKEN_SIGNED:
    case TOKEN_UNSIGNED:
    case TOKEN_AUTO: return true;
    case TOKEN_IDENTIFIER: return cuda_name(file, token->name)->is_type;
    default: return false;
    }
}

// `first` is the first token that may be looked at.
static bool is_declarator(const CudaFile *file, const Token *first, const Token *token) {
    if (token > first && token[-1].kind == TOKEN_IDENTIFIER) return true;
    while (--token >= first) {
        TokenKind kind = token->kind;
        if (kind != TOKEN_STAR && kind != TOKEN_AMPERSAND && kind != TOKEN_CONST && kind != TOKEN_RESTRICT)
            return cuda_token_is_type(file, token);
    }
    return false;
}

static void declaration_reach(Selection *selection, uint32_t index, const Token *kernel) {
    Selected *selected = &selection->selected[index];
    if (selected->kernel) return;
    selected->kernel = kernel;
    vec_push(selection->arena, &selection->pending, index);
}

static void name_reach(Selection *selection, const Name *name, const Token *kernel) {
    CudaName *known = cuda_name(&selection->file, name);
    if (known->reached || known->hidden) return;
    known->reached = true;
    for (uint32_t i = known->first_declared; i; i = selection->next_declared[i - 1])
        declaration_reach(selection, selection->file.outline.names.items[i - 1].declaration, kernel);
    if (name_fallback(name)) name_reach(selection, name->counterpart, kernel);
}

static void locals_end(Selection *selection, uint32_t depth) {
    while (selection->locals.count && vec_last(&selection->locals).depth >= depth)
        cuda_name(&selection->file, vec_pop(&selection->locals).name)->hidden--;
}

// A parameter or local variable hides an outer name, which may well be some host object's.
static Refusal mentions_follow(Selection *selection, const Selected *selected) {
    const Token *first = selection->translated.items + selected->start;
    uint32_t braces = 0, parentheses = 0;
    Refusal refusal = {0};
    for (const Token *token = first; token < selection->translated.items + selected->end; token++) {
        selection->seen[token->kind] = true;
        if (token->kind == TOKEN_RIGHT_BRACE) locals_end(selection, braces);
        braces += (token->kind == TOKEN_LEFT_BRACE) - (token->kind == TOKEN_RIGHT_BRACE);
        parentheses += (token->kind == TOKEN_LEFT_PAREN) - (token->kind == TOKEN_RIGHT_PAREN);
        if (token->kind != TOKEN_IDENTIFIER || !cuda_name(&selection->file, token->name)->name) continue;
        if (token > first && (token[-1].kind == TOKEN_DOT || token[-1].kind == TOKEN_ARROW)) continue;
        const CudaName *known = cuda_name(&selection->file, token->name);
        if (token->flags & TOKEN_QUALIFIED && (known->hidden || known->in_several_scopes)) {
            refusal = (Refusal){"names that differ only in their namespace", token->location};
        } else if ((!braces && !parentheses) || !is_declarator(&selection->file, first, token)) {
            name_reach(selection, token->name, selected->kernel);
        } else if (!braces || !parentheses) { // the end of a `for` is not known, so its names hide nothing
            cuda_name(&selection->file, token->name)->hidden++;
            vec_push(selection->arena, &selection->locals, (Local){token->name, braces});
        }
    }
    locals_end(selection, 0);
    return refusal;
}

static void refusal_report(Selection *selection, Refusal refusal, const Declaration *declaration,
                           const Token *kernel) {
    diagnostic_error(selection->diagnostics, refusal.location, "C++ %s are not supported in device code",
                     refusal.what);
    if (declaration->is_template && declaration->is_function)
        diagnostic_note(selection->diagnostics, 0,
                        "write [generic(T)] for a type, and a [specialize] parameter for a number");
    uint32_t at = (uint32_t)(kernel - selection->file.outline.tokens);
    if (at < declaration->start || at >= declaration->end)
        diagnostic_note(selection->diagnostics, kernel->location, "kernel '%s' needs this",
                        kernel->name->text);
    if (selection->kernel_count > 1 && !selection->options->kernel_count &&
        selection->diagnostics->error_count == 1)
        diagnostic_note(selection->diagnostics, 0,
                        "to build only some kernels, name them with --kernel or kcc_options.kernels");
}

static void pending_translate(Selection *selection) {
    while (selection->done < selection->pending.count) {
        uint32_t index = selection->pending.items[selection->done++];
        const Declaration *declaration = &selection->file.outline.declarations.items[index];
        Selected *selected = &selection->selected[index];
        selected->start = selection->translated.count;
        Refusal refusal = cuda_translate(&selection->file, declaration, &selection->translated);
        selected->end = selection->translated.count;
        if (!refusal.what) refusal = mentions_follow(selection, selected);
        if (refusal.what) refusal_report(selection, refusal, declaration, selected->kernel);
    }
}

// Whether each parameter in the list that opens at `open` has a built-in type or one that a kernel reaches.
static bool parameters_are_reached(const Selection *selection, uint32_t open) {
    const Outline *outline = &selection->file.outline;
    bool wants_type = true;
    for (uint32_t i = open + 1; i < outline->partners[open]; i = outline_after(outline, i)) {
        const Token *token = &outline->tokens[i];
        if (wants_type && token->kind == TOKEN_IDENTIFIER) {
            const CudaName *known = cuda_name(&selection->file, token->name);
            if (known->first_declared ? !known->reached : !library_next(&library_for_cuda, token->name, NULL))
                return false;
        }
        wants_type =
            token->kind == TOKEN_COMMA ||
            (wants_type && !cuda_token_is_type(&selection->file, token) && token->kind != TOKEN_IDENTIFIER);
    }
    return true;
}

// Only the checker knows which overloaded operators are called, so all those that could be are kept.
// Returns whether there were more of them.
static bool operators_reach(Selection *selection) {
    const Outline *outline = &selection->file.outline;
    for (uint32_t i = 0; selection->done && i < outline->declarations.count; i++) {
        const Declaration *declaration = &outline->declarations.items[i];
        if (declaration->overloads && declaration->on_device && !declaration->is_template &&
            selection->seen[outline->tokens[declaration->overloads].kind] &&
            parameters_are_reached(selection, declaration->overloads + 1))
            declaration_reach(selection, i, selection->selected[selection->pending.items[0]].kernel);
    }
    return selection->done < selection->pending.count;
}

// Unless kernels are named, all are wanted but templates, which are nothing until host code uses them.
static bool kernels_reach(Selection *selection, bool by_name, bool templates) {
    const Outline *outline = &selection->file.outline;
    vec_each (declared, &outline->names) {
        const Declaration *declaration = &outline->declarations.items[declared->declaration];
        if (!declaration->is_kernel || (declaration->is_template && !templates)) continue;
        if (!by_name || kernel_is_named(selection->options, declared->name))
            declaration_reach(selection, declared->declaration, &outline->tokens[declared->token]);
    }
    return selection->pending.count;
}

static void skipped_kernels_report(Selection *selection) {
    const Outline *outline = &selection->file.outline;
    vec_each (declared, &outline->names) {
        const Declaration *declaration = &outline->declarations.items[declared->declaration];
        if (!declaration->is_kernel || selection->selected[declared->declaration].kernel) continue;
        if (outline->tokens[declaration->end - 1].kind == TOKEN_RIGHT_BRACE)
            diagnostic_warning(
                selection->diagnostics, WARNING_SKIPPED_KERNEL, outline->tokens[declared->token].location,
                "kernel '%s' is left out, since C++ templates are not supported", declared->name->text);
    }
}

// If no kernel has a wanted name, all go on, so that the checker can say which there are.
static void kernels_choose(Selection *selection) {
    if (kernels_reach(selection, true, true)) return;
    if (kernels_reach(selection, false, false))
        skipped_kernels_report(selection);
    else
        kernels_reach(selection, false, true);
}

static void taint_report(Selection *selection, const Taint *taint, const Token *token, const Token *kernel) {
    Diagnostics *diagnostics = selection->diagnostics;
    diagnostic_error(diagnostics, taint->inclusion,
                     "kernel '%s' depends on %s, which was not found; name its folder with -I",
                     kernel->name->text, taint->header);
    if (!taint->name) return;
    diagnostic_note(diagnostics, taint->test,
                    "it could define '%s'; if it does not, #undef that before this test", taint->name->text);
    diagnostic_note(diagnostics, token->location, "that would change the code here");
}

// Reports the first taint that concerns a declaration that is kept.
static void taints_check(Selection *selection, const TaintedTokens *tainted) {
    const Outline *outline = &selection->file.outline;
    uint32_t i = 0;
    vec_each (token, tainted) {
        while (i < outline->declarations.count && outline->declarations.items[i].end <= token->index) i++;
        if (i == outline->declarations.count) return;
        const Token *kernel = selection->selected[i].kernel;
        if (!kernel || token->index < outline->declarations.items[i].start + token->follows_whole) continue;
        taint_report(selection, token->taint, &outline->tokens[token->index], kernel);
        return;
    }
}

Tokens cuda_select(const PreprocessorOptions *options, const Tokens *tokens, const TaintedTokens *tainted,
                   Names *names, Diagnostics *diagnostics) {
    Arena *arena = names->arena;
    Selection selection = {
        .file.names = names, .options = options, .diagnostics = diagnostics, .arena = arena};
    const Outline *outline = &selection.file.outline;
    Tokens kept = {0};
    if (outline_make(&selection.file.outline, arena, tokens, diagnostics)) {
        selection.selected = arena_array(arena, Selected, outline->declarations.count);
        selection.next_declared = arena_array(arena, uint32_t, outline->names.count);
        vec_reserve(arena, &selection.translated, tokens->count);
        names_learn(&selection);
        kernels_choose(&selection);
        selection.kernel_count = selection.pending.count;
        do pending_translate(&selection);
        while (operators_reach(&selection));
        taints_check(&selection, tainted);
        // With room for the prelude, which goes in front.
        vec_reserve(arena, &kept, selection.translated.count + selection.translated.count / 8);
        for (uint32_t i = 0; i < outline->declarations.count; i++)
            for (uint32_t j = selection.selected[i].start; j < selection.selected[i].end; j++)
                vec_push(arena, &kept, selection.translated.items[j]);
    }
    vec_each (known, &selection.file.known)
        if (known->name) known->name->mark = 0;
    vec_push(arena, &kept, vec_last(tokens));
    return kept;
}

// Reading tokens, and replacing the macros among them (C11 6.10.3). A replacement is pushed as a frame and
// read again; its macro is active, and so not replaced, until a read goes past the frame's end.
#include "frontend/preprocessor/state.h"

Tokens buffer_take(Preprocessor *pp) {
    return pp->spare_buffers.count ? vec_pop(&pp->spare_buffers) : (Tokens){0};
}

void buffer_release(Preprocessor *pp, Tokens buffer) {
    buffer.count = 0;
    if (buffer.capacity) vec_push(pp->arena, &pp->spare_buffers, buffer);
}

void frame_push(Preprocessor *pp, Tokens buffer, Macro *macro, bool bounded) {
    const Token *end = buffer.count ? buffer.items + buffer.count : buffer.items;
    vec_push(pp->arena, &pp->frames, (Frame){buffer.items, end, macro, buffer, bounded});
    if (macro) macro->active = true;
}

static bool frame_pop(Preprocessor *pp) {
    Frame *frame = &vec_pop(&pp->frames);
    if (frame->macro) frame->macro->active = false;
    buffer_release(pp, frame->buffer);
    return frame->bounded;
}

void frame_leave_bounded(Preprocessor *pp) {
    while (!frame_pop(pp)) continue;
}

// The frame that the next token comes from, or NULL if it comes from a file.
static inline Frame *frame_current(Preprocessor *pp) {
    for (; pp->frames.count; frame_pop(pp)) {
        Frame *frame = &vec_last(&pp->frames);
        if (frame->cursor != frame->end || frame->bounded) return frame;
    }
    return NULL;
}

bool frames_hold_tokens(Preprocessor *pp) { return frame_current(pp); }

// Returns whether another file goes on.
static bool file_leave(Preprocessor *pp) {
    while (pp->conditions.count > vec_last(&pp->files).outer_conditions)
        diagnostic_error(pp->diagnostics, vec_pop(&pp->conditions).location,
                         "this conditional has no #endif");
    if (pp->files.count == 1) return false;
    pp->files.count--;
    return true;
}

static inline Token token_read(Preprocessor *pp) {
    while (!pp->stopped) {
        Frame *frame = frame_current(pp);
        if (frame) {
            if (frame->cursor == frame->end) break;
            Token token = *frame->cursor++;
            if (token.kind == TOKEN_IDENTIFIER && token.name->macro && token.name->macro->active)
                token.flags |= TOKEN_NO_EXPAND;
            return token;
        }
        Token token = lexer_next(current_lexer(pp));
        if (token.kind == TOKEN_HASH && token.flags & TOKEN_STARTS_LINE)
            directive_run(pp, &token);
        else if (token.kind != TOKEN_END || !file_leave(pp))
            return token;
    }
    return (Token){.kind = TOKEN_END};
}

Token token_next_raw(Preprocessor *pp) { return token_read(pp); }

// Looks no further than the present file, and runs no directive.
static bool left_paren_take(Preprocessor *pp) {
    Frame *frame = frame_current(pp);
    if (frame) {
        if (frame->cursor == frame->end || frame->cursor->kind != TOKEN_LEFT_PAREN) return false;
        frame->cursor++;
        return true;
    }
    Lexer ahead = *current_lexer(pp);
    if (lexer_next(&ahead).kind != TOKEN_LEFT_PAREN) return false;
    *current_lexer(pp) = ahead;
    return true;
}

static bool arguments_count(Preprocessor *pp, const Invocation *invocation) {
    const Macro *macro = invocation->macro;
    uint32_t count = pp->arguments.count - invocation->first_argument, wanted = macro->parameter_count;
    if (count == wanted || (!wanted && count == 1 && !invocation->raw.count)) return true;
    if (macro->variadic && count + 1 == wanted) {
        vec_push(pp->arena, &pp->arguments, (Argument){0});
        return true;
    }
    wanted -= macro->variadic;
    diagnostic_error(pp->diagnostics, invocation->location,
                     "macro '%s' takes %s%u argument%s, but is given %u", macro->name->text,
                     macro->variadic ? "at least " : "", wanted, wanted == 1 ? "" : "s", count);
    if (!source_is_built_in(pp->diagnostics->sources, macro->location))
        diagnostic_note(pp->diagnostics, macro->location, "it is defined here");
    return false;
}

static bool arguments_read(Preprocessor *pp, Invocation *invocation) {
    const Macro *macro = invocation->macro;
    for (uint32_t depth = 0, start = 0, count = 1;;) {
        Token token = token_next_raw(pp);
        if (token.kind == TOKEN_END) {
            preprocessor_stop(pp, invocation->location, "the arguments of macro '%s' have no closing ')'",
                              macro->name->text);
            return false;
        }
        bool in_rest = macro->variadic && count == macro->parameter_count;
        if (!depth && (token.kind == TOKEN_RIGHT_PAREN || (token.kind == TOKEN_COMMA && !in_rest))) {
            vec_push(pp->arena, &pp->arguments, (Argument){.start = start, .end = invocation->raw.count});
            if (token.kind == TOKEN_RIGHT_PAREN) return arguments_count(pp, invocation);
            start = invocation->raw.count;
            count++;
            continue;
        }
        depth += (token.kind == TOKEN_LEFT_PAREN) - (token.kind == TOKEN_RIGHT_PAREN);
        vec_push(pp->arena, &invocation->raw, token);
    }
}

static void macro_invoke(Preprocessor *pp, Macro *macro, const Token *name) {
    Invocation invocation = {macro, name->location, pp->arguments.count, buffer_take(pp), buffer_take(pp)};
    if (++pp->nesting > LIMIT_MACRO_DEPTH)
        preprocessor_stop(pp, name->location, "%s", OVER_LIMIT(MACRO_DEPTH));
    if (macro->kind == MACRO_OBJECT || arguments_read(pp, &invocation))
        frame_push(pp, invocation_substitute(pp, &invocation), macro, false);
    pp->nesting--;
    pp->pending_space = name->flags & TOKEN_AFTER_SPACE;
    pp->arguments.count = invocation.first_argument;
    buffer_release(pp, invocation.expanded);
    buffer_release(pp, invocation.raw);
}

static Token computed_macro_value(Preprocessor *pp, MacroKind kind, Token token) {
    uint32_t value = pp->options->arch;
    switch (kind) {
    case MACRO_FILE: {
        const char *path = source_position(pp->diagnostics->sources, token.location).path;
        return string_token_make(pp, path, token.location);
    }
    case MACRO_LINE: value = source_position(pp->diagnostics->sources, token.location).line; break;
    case MACRO_COUNTER: value = pp->counter++; break;
    case MACRO_CUDA_TARGET: value = target_macro_value(pp, token.name); break;
    case MACRO_CUDA_ARCH: value = target_cuda_arch(pp); break;
    case MACRO_KCC_ARCH_SUFFIX: value = (uint32_t)pp->options->arch_suffix; break;
    case MACRO_KCC_ARCH: break;
    default: return token;
    }
    pp->result.used_arch |= kind == MACRO_KCC_ARCH || kind == MACRO_KCC_ARCH_SUFFIX ||
                            kind == MACRO_CUDA_ARCH || kind == MACRO_CUDA_TARGET;
    pp->scratch.length = 0;
    text_format(&pp->scratch, "%u", value);
    token.kind = TOKEN_NUMBER;
    token.name = name_intern(pp->names, pp->scratch.data, pp->scratch.length);
    return token;
}

Token token_next(Preprocessor *pp) {
    for (;;) {
        Token token = token_read(pp);
        token.flags |= pp->pending_space;
        pp->pending_space = 0;
        if (token.kind != TOKEN_IDENTIFIER || token.flags & TOKEN_NO_EXPAND) return token;
        if (token.name->flags & NAME_TAINTED) taint_name_used(pp, token.name);
        Macro *macro = macro_find(pp, token.name);
        if (!macro || !macro_applies(pp, token.name, macro)) return token;
        if (macro->kind == MACRO_FUNCTION && !left_paren_take(pp)) return token;
        if (macro->kind != MACRO_OBJECT && macro->kind != MACRO_FUNCTION)
            return computed_macro_value(pp, macro->kind, token);
        macro_invoke(pp, macro, &token);
    }
}

void tokens_expand(Preprocessor *pp, const Token *tokens, uint32_t count, Tokens *expanded) {
    vec_push(pp->arena, &pp->frames, (Frame){.cursor = tokens, .end = tokens + count, .bounded = true});
    for (Token token; (token = token_next(pp)).kind != TOKEN_END;) vec_push(pp->arena, expanded, token);
    frame_leave_bounded(pp);
}

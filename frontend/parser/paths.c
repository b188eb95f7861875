// Names of C++ such as `a::b<c<int>>::d`. The grammar must know whether one is a type before it reads it, and
// which `<` and `>` are brackets. So the feed looks ahead to the end of the name, announces what it is, and
// then passes on its parts: a frame says how far it goes, and which token closes its arguments.
#include "frontend/parser/grammar.h"

// Looking no further keeps a long run of `a < b` linear.
enum { LONGEST_GUESS = 512 };

typedef struct Angles {
    const Token *close; // NULL if there is none
    bool overshoots;    // it is a `>>`, whose second half closes something else
} Angles;

bool path_starts(const Token *token) {
    switch (token->kind) {
    case TOKEN_IDENTIFIER:
    case TOKEN_OPERATOR:
    case TOKEN_TYPENAME: return true;
    case TOKEN_DECLTYPE: return token[1].kind == TOKEN_LEFT_PAREN;
    case TOKEN_SCOPE: return token[1].kind == TOKEN_IDENTIFIER || token[1].kind == TOKEN_OPERATOR;
    default: return false;
    }
}

static bool takes_angles(const Token *token) {
    TokenKind kind = token->kind;
    return token[1].kind == TOKEN_LESS && (kind == TOKEN_TEMPLATE || kind == TOKEN_STATIC_CAST ||
                                           kind == TOKEN_CONST_CAST || kind == TOKEN_REINTERPRET_CAST);
}

static Path parts_scan(Parser *parser, const Token *first, bool is_member, uint32_t depth);

// The end of a template's parameters is sought before they are declared. `T::n < 4` among them is a
// comparison.
static bool is_own_parameter(const Token *open, const Token *name) {
    if (open[-1].kind != TOKEN_TEMPLATE || name->kind != TOKEN_IDENTIFIER || name[1].kind != TOKEN_SCOPE)
        return false;
    for (const Token *token = open + 1; token < name && token - open < LONGEST_GUESS; token++)
        if ((token->kind == TOKEN_CLASS || token->kind == TOKEN_TYPENAME) && token[1].name == name->name)
            return true;
    return false;
}

// A guess gives up at what is more likely between two comparisons.
static Angles angles_scan(Parser *parser, const Token *open, bool is_guess, uint32_t depth) {
    for (const Token *token = open + 1;
         depth < LIMIT_TYPE_DEPTH && (!is_guess || token - open < LONGEST_GUESS);) {
        switch (token->kind) {
        case TOKEN_GREATER:
        case TOKEN_SHIFT_RIGHT: return (Angles){token, token->kind == TOKEN_SHIFT_RIGHT};
        case TOKEN_AND:
        case TOKEN_OR:
        case TOKEN_QUESTION:
            if (!is_guess) break; // fall through
        case TOKEN_END:
        case TOKEN_SEMICOLON:
        case TOKEN_RIGHT_PAREN:
        case TOKEN_RIGHT_BRACKET:
        case TOKEN_RIGHT_BRACE: return (Angles){0};
        default: break;
        }
        if (takes_angles(token)) {
            Angles inner = angles_scan(parser, token + 1, false, depth + 1);
            if (!inner.close || inner.overshoots) return (Angles){.close = inner.close};
            token = inner.close + 1;
        } else if (is_own_parameter(open, token) && token[2].kind == TOKEN_IDENTIFIER) {
            token += 3;
        } else if (path_starts(token)) {
            Path inner = parts_scan(parser, token,
                                    token[-1].kind == TOKEN_DOT || token[-1].kind == TOKEN_ARROW, depth + 1);
            if (!inner.end || inner.overshoots) return (Angles){.close = inner.end ? inner.end - 1 : NULL};
            token = inner.end;
        } else {
            token = parser_after(parser, token);
        }
    }
    return (Angles){0};
}

// Whether a type follows the `<`, which no comparison has.
static bool holds_type(Parser *parser, const Token *open) {
    const Token *token = open + 1;
    if (token->kind == TOKEN_END || token[1].kind == TOKEN_LEFT_PAREN || token[1].kind == TOKEN_LEFT_BRACE)
        return false;
    if (token->kind != TOKEN_IDENTIFIER) return token_is_type_word(token) || token->kind == TOKEN_CONST;
    return token[1].kind != TOKEN_SCOPE && token[1].kind != TOKEN_LESS &&
           parser_lookup(parser, token->name).class == NAME_TYPE;
}

static bool is_conversion(const Token *keyword) {
    return keyword[1].name && keyword[1].kind != TOKEN_NEW && keyword[1].kind != TOKEN_DELETE;
}

static const Token *operator_end(const Parser *parser, const Token *keyword) {
    const Token *token = keyword + 1;
    if (!is_conversion(keyword)) return parser_after(parser, token);
    while (token->name || token->kind == TOKEN_STAR || token->kind == TOKEN_AMPERSAND ||
           token->kind == TOKEN_SCOPE || token->kind == TOKEN_LESS || token->kind == TOKEN_GREATER ||
           token->kind == TOKEN_SHIFT_RIGHT || token->kind == TOKEN_COMMA)
        token++;
    return token;
}

static Region *region_outermost(const Parser *parser) {
    Region *region = parser->region;
    while (region->parent) region = region->parent;
    return region;
}

// What a member of an unknown class means is guessed from the members of all others. C's library is in `std`.
static Meaning part_lookup(Parser *parser, Path *path, const Name *name) {
    Meaning outer = path->meaning, meaning = {0};
    path->qualifier = outer.members;
    path->is_foreign |= !outer.class;
    if (outer.members) meaning = region_lookup(parser, outer.members, name);
    if (meaning.class || path->is_foreign) return meaning;
    if (outer.class != NAME_NAMESPACE)
        return outer.is_dependent ? (Meaning){NAME_VALUE, .is_dependent = true}
                                  : region_lookup(parser, NULL, name);
    if (outer.members && outer.members->name && outer.members->name->is_built_in && name_fallback(name))
        meaning = region_lookup(parser, region_outermost(parser), name->counterpart);
    path->is_foreign = !meaning.class;
    return meaning;
}

// Goes past the arguments at the end of the path, if they are that.
static bool arguments_scan(Parser *parser, Path *path, bool is_sure, bool is_guess, uint32_t depth) {
    if (path->end->kind != TOKEN_LESS) return true;
    is_sure |= holds_type(parser, path->end);
    if (!is_sure && !is_guess) return true;
    Angles angles = angles_scan(parser, path->end, !is_sure, depth);
    if (!angles.close) return !depth;
    if (!is_sure && !path->is_foreign && angles.close[1].kind != TOKEN_LEFT_PAREN) return true;
    path->end = angles.close + 1;
    path->overshoots = angles.overshoots;
    return true;
}

// Within other arguments, its end is NULL if its own are never closed.
static Path parts_scan(Parser *parser, const Token *first, bool is_member, uint32_t depth) {
    Path path = {.end = first + (first->kind == TOKEN_TYPENAME)};
    bool is_qualified = path.end->kind == TOKEN_SCOPE;
    const Name *last = NULL;
    if (is_qualified) path.meaning = (Meaning){NAME_NAMESPACE, .members = region_outermost(parser)};
    for (path.end += is_qualified;; path.end++, is_qualified = true) {
        bool is_template = path.end->kind == TOKEN_TEMPLATE, is_destructor = path.end->kind == TOKEN_TILDE;
        const Token *token = path.end += is_template || is_destructor;
        path.is_special = is_destructor;
        if (token->kind == TOKEN_OPERATOR) {
            path = (Path){operator_end(parser, token),
                          {.class = NAME_VALUE},
                          path.meaning.members,
                          .is_special = is_conversion(token)};
            break;
        }
        if (token->kind == TOKEN_DECLTYPE && token[1].kind == TOKEN_LEFT_PAREN) {
            path = (Path){parser_after(parser, token + 1), .meaning.class = NAME_TYPE};
        } else if (token->kind == TOKEN_IDENTIFIER) {
            bool is_guess = is_member && !is_qualified && token[1].kind != TOKEN_SCOPE;
            path.meaning = is_qualified ? part_lookup(parser, &path, token->name)
                           : is_guess   ? region_lookup(parser, NULL, token->name)
                                        : parser_lookup(parser, token->name);
            path.is_special |= token->name == last;
            path.end++;
            bool is_known = path.meaning.is_template;
            if (!arguments_scan(parser, &path, is_template || (is_known && !is_guess),
                                (is_known || path.is_foreign) && depth < 2, depth))
                return (Path){0};
        } else {
            break;
        }
        last = token->name;
        if (path.overshoots || path.end->kind != TOKEN_SCOPE || is_destructor) break;
    }
    if (first->kind == TOKEN_TYPENAME) path.meaning.class = NAME_TYPE;
    path.is_plain = path.end == first + 1 && first->kind == TOKEN_IDENTIFIER;
    return path;
}

Path path_scan(Parser *parser, const Token *first, bool is_member) {
    return parts_scan(parser, first, is_member, 0);
}

void parser_push_frame(Parser *parser, Frame frame) {
    parser->frames.count = parser->feed.frame_count++;
    vec_push(parser->arena, &parser->frames, frame);
}

void path_open(Parser *parser, const Path *path, bool is_type) {
    parser_push_frame(parser, (Frame){FRAME_PATH, is_type, .end = path->end});
    parser->feed.previous = parser->feed.current;
    parser->feed.current = parser->feed.cursor;
    parser->feed.follows_type = false;
    parser->feed.cursor += parser->feed.cursor->kind == TOKEN_TYPENAME;
}

int angles_open(Parser *parser, int frame_kind) {
    const Token *close = angles_scan(parser, parser->feed.cursor, false, 0).close;
    if (!close) return 0;
    parser_push_frame(parser, (Frame){frame_kind, .close = close});
    return parser_feed(parser, GRAMMAR_OPEN_ANGLE);
}

// A `>>` is fed twice. Unless it closes two frames, the grammar refuses the second.
static int frame_close(Parser *parser, Frame *frame) {
    Feed *feed = &parser->feed;
    const Token *close = frame->close;
    frame->close = NULL;
    if (close->kind == TOKEN_RIGHT_PAREN) return parser_feed(parser, GRAMMAR_RIGHT_PAREN);
    parser_feed(parser, GRAMMAR_CLOSE_ANGLE);
    if (close->kind == TOKEN_SHIFT_RIGHT && feed->previous != close) frame->end = feed->cursor = close;
    feed->frame_count -= frame->kind != FRAME_PATH;
    return GRAMMAR_CLOSE_ANGLE;
}

static int part_feed(Parser *parser, Frame *frame) {
    Feed *feed = &parser->feed;
    feed->cursor += feed->cursor->kind == TOKEN_TEMPLATE;
    const Token *token = feed->cursor;
    switch (token->kind) {
    case TOKEN_IDENTIFIER: return parser_feed(parser, GRAMMAR_IDENTIFIER);
    case TOKEN_LESS:
        frame->close = angles_scan(parser, token, false, 0).close;
        return parser_feed(parser, GRAMMAR_OPEN_ANGLE);
    case TOKEN_LEFT_PAREN:
        frame->close = parser_after(parser, token) - 1;
        return parser_feed(parser, GRAMMAR_LEFT_PAREN);
    case TOKEN_OPERATOR:
        parser_feed(parser, GRAMMAR_OPERATOR);
        if (!is_conversion(token)) {
            feed->cursor = frame->end;
            return GRAMMAR_OPERATOR_NAME;
        }
        frame->close = frame->end;
        parser->type_start = feed->cursor;
        return GRAMMAR_OPERATOR;
    case TOKEN_SCOPE: return parser_feed(parser, GRAMMAR_SCOPE);
    case TOKEN_TILDE: return parser_feed(parser, GRAMMAR_TILDE);
    default: return parser_feed(parser, token->kind == TOKEN_DECLTYPE ? GRAMMAR_DECLTYPE : GRAMMAR_OTHER);
    }
}

int frame_next_token(Parser *parser) {
    Feed *feed = &parser->feed;
    if (!feed->frame_count) return 0;
    Frame *frame = &parser->frames.items[feed->frame_count - 1];
    if (frame->end && feed->cursor >= frame->end) {
        feed->frame_count--;
        feed->follows_type = frame->is_type;
        return GRAMMAR_PATH_END;
    }
    if (!frame->close) return part_feed(parser, frame);
    return feed->cursor >= frame->close ? frame_close(parser, frame) : 0;
}

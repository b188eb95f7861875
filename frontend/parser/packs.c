// The grammar's actions for `...` in C++. Which names are packs is for the checker to say, so an expansion
// lists all the names in its pattern that no inner expansion has taken.
#include "frontend/parser/grammar.h"

SyntaxExpansion *parser_expansion(Parser *parser, TokenRange pattern, const Token *dots) {
    SyntaxExpansion *expansion = parser_node(parser, SyntaxExpansion, .dots = dots);
    List(SyntaxExpression) names = {0};
    for (const Token *token = pattern.first; token < pattern.end;) {
        const Token *taken_until = map_find_pointer(&parser->expanded, token);
        TokenKind before = token > pattern.first ? token[-1].kind : TOKEN_END;
        if (!taken_until && token->kind == TOKEN_IDENTIFIER && before != TOKEN_DOT && before != TOKEN_ARROW &&
            before != TOKEN_SCOPE)
            list_append(names, parser_name(parser, token, NULL));
        token = taken_until ? taken_until : token + 1;
    }
    if (pattern.first < pattern.end)
        map_enter_pointer(parser->arena, &parser->expanded, pattern.first)->value = (void *)pattern.end;
    expansion->names = names.first;
    return expansion;
}

SyntaxExpression *parser_expand(Parser *parser, SyntaxExpression *pattern, const Token *dots) {
    return parser_node(parser, SyntaxExpression, SYNTAX_EXPANSION, 0, pattern->first, dots, .left = pattern,
                       .expansion = parser_expansion(parser, (TokenRange){pattern->first, dots}, dots));
}

SyntaxDeclaration *parser_pack(Parser *parser, SyntaxDeclaration *parameter, const Token *dots,
                               const Token *name) {
    parameter->last->name = name;
    parameter->last->expansion = parser_expansion(parser, (TokenRange){parameter->token, dots}, dots);
    return parameter;
}

static bool is_dots(const SyntaxExpression *operand) {
    return operand->kind == SYNTAX_EXPANSION && !operand->left;
}

// The dots of a fold are parsed as an operand. Of two operators, either may have taken them.
SyntaxExpression *parser_parenthesize(Parser *parser, SyntaxExpression *inner, const Token *open,
                                      const Token *close) {
    bool is_binary = inner->kind == SYNTAX_BINARY && inner->first == open + 1;
    inner->first = open;
    if (!is_binary || !parser->cuda) return inner;
    SyntaxExpression *left = inner->left, *right = inner->right, *dots = NULL;
    if (is_dots(left) || is_dots(right)) {
        dots = is_dots(left) ? left : right;
        *(is_dots(left) ? &left : &right) = NULL;
    } else if (left->kind == SYNTAX_BINARY && left->token->kind == inner->token->kind &&
               is_dots(left->right)) {
        dots = left->right;
        left = left->left;
    } else if (right->kind == SYNTAX_BINARY && right->token->kind == inner->token->kind &&
               is_dots(right->left)) {
        dots = right->left;
        right = right->right;
    }
    if (!dots) return inner;
    return parser_node(parser, SyntaxExpression, SYNTAX_FOLD, 0, open, inner->token, .left = left,
                       .right = right,
                       .expansion = parser_expansion(parser, (TokenRange){open, close}, dots->token));
}

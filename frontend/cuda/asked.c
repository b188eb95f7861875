// An operand that is not evaluated may call the host's functions, as a trait does that asks which overload
// fits. These are the ones outside classes that any may call: the operators, and those that it names.
#include "frontend/cuda/cuda.h"

static void callees_find(const Outline *outline, Map *callees) {
    uint32_t end = 0; // of the outermost operand
    for (uint32_t i = 0; outline->tokens[i].kind != TOKEN_END; i++) {
        const Token *token = &outline->tokens[i];
        bool opens = token[1].kind == TOKEN_LEFT_PAREN;
        if (i >= end && opens && (token->kind == TOKEN_DECLTYPE || token->kind == TOKEN_SIZEOF))
            end = outline->partners[i + 1];
        if (i < end && token->kind == TOKEN_IDENTIFIER && (opens || token[1].kind == TOKEN_LESS) &&
            token[-1].kind != TOKEN_DOT && token[-1].kind != TOKEN_ARROW)
            set_add(outline->arena, callees, token->name);
    }
}

void cuda_asked_find(Outline *outline) {
    Map callees = {0};
    callees_find(outline, &callees);
    vec_each (function, &outline->declarations)
        function->is_asked =
            declaration_is_host_function(function) && !function->qualifier && !function->is_instance &&
            !function->is_defaulted && !cuda_may_be_device(outline, function) &&
            (function->name ? set_has(&callees, outline->tokens[function->name].name) : function->overloads);
}

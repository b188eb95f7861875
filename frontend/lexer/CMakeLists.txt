add_library(kcc_lexer STATIC literal.c operator.c token.c)
kcc_add_lexer(kcc_lexer lexer.re)
target_link_libraries(kcc_lexer PUBLIC kcc_support)

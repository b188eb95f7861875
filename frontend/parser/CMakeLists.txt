add_library(kcc_parser STATIC actions.c ambiguity.c feed.c names.c packs.c paths.c recover.c scopes.c syntax.c)
kcc_add_parser(kcc_parser grammar.y)
target_link_libraries(kcc_parser PUBLIC kcc_lexer)

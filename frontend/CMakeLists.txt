add_subdirectory(lexer)
add_subdirectory(preprocessor)
add_subdirectory(parser)

file(GLOB sources CONFIGURE_DEPENDS *.c cuda/*.c check/*.c check/cxx/*.c lower/*.c)
add_library(kcc_frontend STATIC ${sources})
target_link_libraries(kcc_frontend PUBLIC kcc_parser kcc_preprocessor kcc_ir)

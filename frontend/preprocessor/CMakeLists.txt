# The indexer runs the preprocessor's core on stdlib/prelude to make the tables that complete the library.
add_library(kcc_preprocessor_core OBJECT brackets.c condition.c directive.c expand.c include.c library.c macro.c
                                         outline.c pragma.c run.c search.c substitute.c taint.c target.c)

add_executable(kcc_indexer indexer.c)
target_link_libraries(kcc_indexer PRIVATE kcc_preprocessor_core kcc_lexer kcc_image)
set_target_properties(kcc_indexer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(stdlib ${PROJECT_SOURCE_DIR}/stdlib)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${stdlib}/include ${stdlib}/include/*)
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${stdlib}/include/* ${stdlib}/prelude/*)
set(tables ${CMAKE_CURRENT_BINARY_DIR}/tables.c)
add_custom_command(OUTPUT ${tables} DEPENDS kcc_indexer ${inputs} VERBATIM
  COMMAND kcc_indexer ${tables} ${stdlib} ${headers})

add_library(kcc_preprocessor STATIC prelude.c preprocessor.c ${tables} $<TARGET_OBJECTS:kcc_preprocessor_core>)
target_link_libraries(kcc_preprocessor PUBLIC kcc_lexer kcc_image)

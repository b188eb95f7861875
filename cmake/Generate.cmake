# Sources that the build writes. Each lands in the build folder's mirror of the current folder, which is on
# the include path, so frontend/parser/grammar.y gives "frontend/parser/grammar.h".

find_program(KCC_RE2C re2c REQUIRED)
find_package(BISON 3.8 REQUIRED)

# kcc_add_lexer(target lexer.re [re2c flags...])
function(kcc_add_lexer target input)
  cmake_path(GET input STEM stem)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${stem}.c)
  add_custom_command(OUTPUT ${output} DEPENDS ${input} VERBATIM
    COMMAND ${KCC_RE2C} -W --no-generation-date ${ARGN} -o ${output} ${CMAKE_CURRENT_SOURCE_DIR}/${input})
  target_sources(${target} PRIVATE ${output})
endfunction()

# kcc_add_parser(target parser.y [bison flags...])
function(kcc_add_parser target input)
  cmake_path(GET input STEM stem)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${stem})
  add_custom_command(OUTPUT ${output}.c ${output}.h DEPENDS ${input} VERBATIM
    COMMAND ${BISON_EXECUTABLE} -Wall ${ARGN} --defines=${output}.h -o ${output}.c
            ${CMAKE_CURRENT_SOURCE_DIR}/${input})
  target_sources(${target} PRIVATE ${output}.c ${output}.h)
endfunction()

# kcc_embed_files(target symbol folder) defines `const EmbeddedFile symbol[]` (support/embedded.h) with
# every file under the folder.
function(kcc_embed_files target symbol folder)
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
  add_custom_command(OUTPUT ${output} DEPENDS ${files} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DFOLDER=${folder} -DOUTPUT=${output} -P ${script})
  target_sources(${target} PRIVATE ${output})
endfunction()

# Links kcc's three libraries once more, from the same objects, into a tree of their own. There kcc's calls of the C
# library go through wrappers.c, and LLVM's do not.
set(tree ${PROJECT_BINARY_DIR}/allocation)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${tree}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${tree}/lib)
file(MAKE_DIRECTORY ${tree}/lib)
file(CREATE_LINK ../libexec ${tree}/libexec SYMBOLIC)
file(CREATE_LINK ../../lib/kcc ${tree}/lib/kcc SYMBOLIC)

add_library(shortage SHARED shortage.c wrappers.c driver.c)
set_target_properties(shortage PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(shortage PRIVATE kcc::cuda_headers Threads::Threads)

add_library(unpooled_arena OBJECT ${PROJECT_SOURCE_DIR}/support/arena.c)
target_compile_definitions(unpooled_arena PRIVATE ARENA_UNPOOLED)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS wrappers.c)
file(STRINGS wrappers.c wrapped REGEX "^WRAP\\(")
list(TRANSFORM wrapped REPLACE "^WRAP\\(([a-z_]+).*" "--wrap=\\1")

# wrapped_library(FILE_NAME OBJECTS targets... ARCHIVES targets... [LIBRARIES targets...])
function(wrapped_library name)
  cmake_parse_arguments(PARSE_ARGV 1 of "" "" "OBJECTS;ARCHIVES;LIBRARIES")
  list(APPEND of_OBJECTS unpooled_arena)
  list(TRANSFORM of_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  list(TRANSFORM of_ARCHIVES REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${of_OBJECTS} ${objects} ${of_ARCHIVES} wrappers.c
    COMMAND ${CMAKE_LINKER} --relocatable ${wrapped} -o ${name}.o ${objects} --start-group ${archives} --end-group
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(wrapped_${name} SHARED ${name}.o)
  set_target_properties(wrapped_${name} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
  target_link_libraries(wrapped_${name} PRIVATE shortage ${of_LIBRARIES} m)
  add_dependencies(test_allocation wrapped_${name})
endfunction()

add_executable(test_allocation main.c sweep.c compiles.c devices.c launches.c tuning.c)
target_link_libraries(test_allocation PRIVATE shortage kcc_compiler_client)
target_link_options(test_allocation PRIVATE LINKER:--wrap=free) # it frees only what kcc allocated
kcc_add_kernels(test_allocation launched.kc ARCHITECTURES sm_75 cpu INSTANCES scale=int)

set(common kcc_compiler_client kcc_toolkit kcc_image kcc_support)
wrapped_library(kcc OBJECTS kcc kcc_algorithms ARCHIVES ${common} LIBRARIES ${KCC_ZSTD})
wrapped_library(kcc-compiler OBJECTS kcc_pipeline LIBRARIES kcc::llvm
                ARCHIVES kcc_frontend kcc_parser kcc_preprocessor kcc_lexer kcc_ir kcc_codegen kcc_nvvm ${common})
wrapped_library(kcc-native OBJECTS kcc_jit ARCHIVES kcc_support LIBRARIES kcc::llvm)
set_target_properties(wrapped_kcc PROPERTIES SOVERSION ${KCC_SOVERSION})

foreach(group compiles devices launches tuning)
  kcc_add_command_test(allocation_${group} COMMAND allocation/bin/test_allocation ${group} TIMEOUT 600 NO_PACK)
endforeach()

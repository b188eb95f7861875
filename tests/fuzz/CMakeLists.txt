# kcc_add_fuzz_target(SOURCES files... [LIBRARIES targets...]), in the folder NAME, makes the target fuzz_NAME,
# which builds fuzz/NAME. With KCC_FUZZ that is a libFuzzer program. Otherwise it only replays inputs, and the test
# fuzz_NAME gives it those in NAME/reproducers.
function(kcc_add_fuzz_target)
  cmake_parse_arguments(PARSE_ARGV 0 fuzz "" "" "SOURCES;LIBRARIES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  add_executable(fuzz_${name} ${fuzz_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE ${fuzz_LIBRARIES} kcc_support)
  set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name}
                                                RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  if(KCC_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE kcc_fuzz_replay)
    kcc_add_command_test(fuzz_${name} COMMAND fuzz/${name} data/tests/fuzz/${name}/reproducers NO_PACK)
  endif()
endfunction()

add_library(kcc_fuzz_replay OBJECT replay.c)
add_library(kcc_fuzz_no_files OBJECT no_files.c)
target_link_options(kcc_fuzz_no_files INTERFACE LINKER:--wrap=stat,--wrap=open)

# It calls libFuzzer, so other builds leave it out.
add_library(kcc_fuzz_words INTERFACE)
if(KCC_FUZZ)
  target_sources(kcc_fuzz_words INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/words.c)
endif()

# libkcc and the command, less its main, as archives: a target can then reach their hidden functions, and have the
# linker wrap them.
add_library(kcc_fuzz_runtime STATIC inert.c scratch.c $<TARGET_OBJECTS:kcc>)
target_include_directories(kcc_fuzz_runtime PUBLIC $<TARGET_PROPERTY:kcc,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(kcc_fuzz_runtime PUBLIC kcc_compiler_client ${KCC_ZSTD} m)
add_library(kcc_fuzz_command STATIC "$<FILTER:$<TARGET_OBJECTS:kcc_cli>,EXCLUDE,/(main|leaks)\\.c\\.o$>")
target_link_libraries(kcc_fuzz_command PUBLIC kcc_fuzz_runtime PNG::PNG)
set_target_properties(kcc_fuzz_command PROPERTIES LINKER_LANGUAGE C)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

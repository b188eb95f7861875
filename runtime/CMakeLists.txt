file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(kcc SHARED ${sources})
# The host shares one of the kernels' headers. Their folder also holds a stdio.h, so it gets a copy.
configure_file(${PROJECT_SOURCE_DIR}/stdlib/include/kcc/types.h ${PROJECT_BINARY_DIR}/include/kcc/types.h COPYONLY)
target_include_directories(kcc PUBLIC include ${PROJECT_BINARY_DIR}/include)
target_link_libraries(kcc PRIVATE kcc_compiler_client kcc::cuda_headers Threads::Threads m)
# Linked in where it can be, so that a program with prebuilt kernels needs no other library.
target_link_libraries(kcc PRIVATE ${KCC_ZSTD})
target_link_options(kcc PRIVATE LINKER:--exclude-libs=libzstd.a)
# Threads' error messages and the fork handler point into the library, so it stays loaded.
target_link_options(kcc PRIVATE LINKER:-z,nodelete)
# Its calls of its own public functions, of which the algorithms make many, need no jump through a table.
target_link_options(kcc PRIVATE LINKER:-Bsymbolic-functions)
add_dependencies(kcc kcc_compiler)

# Trials need their kernel where no compiler is installed, so the library holds it ready built.
add_executable(kcc_generator tuner/replay/generator/main.c)
set_target_properties(kcc_generator PROPERTIES OUTPUT_NAME kcc-generator
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_link_libraries(kcc_generator PRIVATE kcc_compiler_client)
add_custom_command(OUTPUT compare.c VERBATIM
  DEPENDS tuner/replay/compare.kc tuner/replay/tally.h kcc_generator kcc_compiler
  COMMAND kcc_generator ${CMAKE_CURRENT_SOURCE_DIR}/tuner/replay/compare.kc compare.c)
target_sources(kcc PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/compare.c)

add_executable(kcc_helper tuner/helper/main.c tuner/compile_job.c module/build.c module/cache.c core/error.c
                          core/compiler.c core/environment.c core/log.c)
set_target_properties(kcc_helper PROPERTIES OUTPUT_NAME kcc-helper
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_include_directories(kcc_helper PRIVATE include)
target_link_libraries(kcc_helper PRIVATE kcc_compiler_client)
add_dependencies(kcc kcc_helper)

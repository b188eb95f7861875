# The census expects work of every pass, but for those that only report or that act on huge functions.
set(header ${PROJECT_SOURCE_DIR}/ir/passes/pass.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} declarations)
string(REGEX MATCHALL "pass_[a-z_]+\\(Pass \\*pass\\)" passes "${declarations}")
list(TRANSFORM passes REPLACE "pass_([a-z_]+).*" "\"\\1\"")
list(FILTER passes EXCLUDE REGEX "\"(limits|barrier_warnings|limit_growth)\"")
list(JOIN passes , passes)
set_source_files_properties(census.c PROPERTIES COMPILE_DEFINITIONS CENSUS_PASSES=${passes})

file(GLOB sources CONFIGURE_DEPENDS *.c generator/*.c reference/*.c)
add_executable(random_kernels ${sources} ${PROJECT_SOURCE_DIR}/runtime/devices/cpu/context.c)
kcc_embed_files(random_kernels reference_headers reference/include)
target_link_libraries(random_kernels PRIVATE kcc kcc_frontend ${CMAKE_DL_LIBS})
add_dependencies(random_kernels kcc_compiler)

kcc_add_command_test(optimizer LABELS device TIMEOUT 900
  COMMAND data/tests/harness/needs cc bin/random_kernels --census --count 1000)

# A compiler that miscompiles on request, and a program for the test to run with it.
add_library(saboteur SHARED saboteur.c ${PROJECT_SOURCE_DIR}/codegen/cpu/jit/no_destructors.c)
target_link_libraries(saboteur PRIVATE kcc_pipeline)
target_link_options(saboteur PRIVATE LINKER:--wrap=codegen_module LINKER:--wrap=loop_signs_respell
                    LINKER:--wrap=plans_rank)

add_executable(test_net_program program.c)
target_link_libraries(test_net_program PRIVATE kcc)

kcc_add_test(net SOURCES net_test.c DEVICE)
add_dependencies(test_net saboteur test_net_program)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(choices|policy|simulation|threads)\\.c$")
kcc_add_test(tuner SOURCES ${sources}
             LIBRARIES kcc_harness_plans Threads::Threads kcc::cuda_headers ${CMAKE_DL_LIBS} DEVICE)
kcc_add_kernels(test_tuner preset.kc ARCHITECTURES sm_90 TUNED preset.tuned)

kcc_add_test(tuner_choices SOURCES choices.c LIBRARIES kcc_frontend kcc_ir)
target_link_options(test_tuner_choices PRIVATE LINKER:--wrap=plans_rank)

kcc_add_test(tuner_policy SOURCES policy.c simulation.c ${PROJECT_SOURCE_DIR}/runtime/tuner/budget.c
                                  ${PROJECT_SOURCE_DIR}/runtime/tuner/statistics.c LIBRARIES kcc m)

add_executable(test_tuner_threads threads.c)
target_link_libraries(test_tuner_threads PRIVATE kcc Threads::Threads)
add_dependencies(thread_tests test_tuner_threads)
kcc_add_command_test(tuner_threads COMMAND bin/test_tuner_threads LABELS device threads)

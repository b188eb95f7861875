kcc_add_test(cpu SOURCES gangs_test.c lockstep_test.c program.c debugger_test.c limits_test.c math_test.c LIBRARIES kcc kcc_harness_plans kcc_support m NO_PACK)
add_dependencies(test_cpu kcc_cli)

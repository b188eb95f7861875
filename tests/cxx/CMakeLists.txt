kcc_add_test(cxx SOURCES oracle_test.c LABELS device)
add_dependencies(test_cxx kcc_cli)

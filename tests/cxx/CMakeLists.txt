kcc_add_test(cxx SOURCES generator.c oracle_test.c LABELS device)
add_dependencies(test_cxx kcc_cli)

kcc_add_test(language SOURCES cases.c limits.c manual.c LABELS device)
add_dependencies(test_language kcc_cli)

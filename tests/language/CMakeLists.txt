kcc_add_test(language SOURCES cases.c manual.c requests.c LABELS device)
add_dependencies(test_language kcc_cli)

kcc_add_test(containers SOURCES containers_test.c)

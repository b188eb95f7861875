kcc_add_test(check SOURCES cases_test.c reports_test.c fixture.c LIBRARIES kcc kcc_harness_device)

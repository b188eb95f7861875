kcc_add_test(check SOURCES cases_test.c reports_test.c speculation_test.c progress_test.c fixture.c LIBRARIES kcc kcc_harness_device)

# No sample gets a report.
kcc_add_command_test(check_matmul COMMAND KCC_DEVICE=check bin/sample_matmul 37)
kcc_add_command_test(check_mandelbrot COMMAND KCC_DEVICE=check bin/sample_mandelbrot checked.png 64 48)
kcc_add_command_test(check_persistent COMMAND KCC_DEVICE=check bin/sample_persistent)

kcc_add_fuzz_target(SOURCES target.c LIBRARIES kcc_fuzz_command)

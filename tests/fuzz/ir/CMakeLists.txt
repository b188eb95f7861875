kcc_add_fuzz_target(SOURCES target.c LIBRARIES kcc_pipeline kcc_fuzz_words)
add_dependencies(fuzz_ir kcc_cli)

kcc_add_fuzz_target(SOURCES target.c LIBRARIES kcc_fuzz_command kcc_fuzz_words)
target_compile_definitions(fuzz_command PRIVATE FUZZ_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/k.kc")
target_link_options(fuzz_command PRIVATE LINKER:--wrap=exit,--wrap=posix_spawn,--wrap=posix_spawnp,--wrap=files_replace
                    LINKER:--wrap=kcc_device_open,--wrap=kcc_device_close,--wrap=compiler_open)

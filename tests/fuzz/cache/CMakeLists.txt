kcc_add_fuzz_target(SOURCES target.c launches.c LIBRARIES kcc_fuzz_runtime kcc_fuzz_words)
target_link_options(fuzz_cache PRIVATE LINKER:--wrap=cache_get,--wrap=cache_put,--wrap=cache_key,--wrap=cache_lock
                    LINKER:--wrap=compiler_open,--wrap=compiler_identify,--wrap=file_read)
add_dependencies(fuzz_cache kcc_cli)

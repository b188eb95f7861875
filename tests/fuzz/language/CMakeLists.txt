# The compiler is linked in, so that its coverage is counted once and its #includes are confined.
kcc_add_fuzz_target(SOURCES mutator.c novelty.c phrases.c stages.c target.c
                    LIBRARIES kcc_pipeline kcc_fuzz_no_files)
add_dependencies(fuzz_language kcc_jit)

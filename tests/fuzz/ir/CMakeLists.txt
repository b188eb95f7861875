kcc_add_fuzz_target(SOURCES target.c $<TARGET_OBJECTS:kcc_compiler>
                    LIBRARIES $<TARGET_PROPERTY:kcc_compiler,LINK_LIBRARIES> kcc_fuzz_words)
add_dependencies(fuzz_ir kcc_cli)

kcc_add_test(compiler SOURCES table_test.c writer_test.c command_test.c opaque_test.c targets_test.c
             loop_signs_test.c fused_math_test.c join_test.c effects_test.c any_size_test.c assemble_test.c example_test.c
             LIBRARIES kcc_compiler_client kcc_ir kcc_nvvm)
target_link_libraries(test_compiler PRIVATE -Wl,--no-gc-sections) # which would drop the tests
add_dependencies(test_compiler kcc_cli)
kcc_add_test(operations SOURCES operations_test.c builtins_test.c folding_test.c LIBRARIES kcc_ir DEVICE)
add_dependencies(test_operations kcc_cli)

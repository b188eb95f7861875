file(GLOB generator CONFIGURE_DEPENDS generator/*.c)
add_executable(random_kernels main.c census.c trial.c ${generator})
target_link_libraries(random_kernels PRIVATE kcc kcc_ir kcc_compiler_client)
add_dependencies(random_kernels kcc_compiler)

kcc_add_command_test(optimizer_trials COMMAND bin/random_kernels --count 12 LABELS device)
kcc_add_command_test(optimizer_census COMMAND bin/random_kernels --census --count 200)

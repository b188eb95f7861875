kcc_add_test(misuse SOURCES calls.c handles.c values.c ../runtime/fixture.c DEVICE)
kcc_add_kernels(test_misuse given.kc ARCHITECTURES sm_75 cpu)
kcc_add_command_test(misuse_complete COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/complete lib/libkcc.so bin/test_misuse NO_PACK)

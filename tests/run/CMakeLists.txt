# These test the command line, which is the same on every device, and start kcc hundreds of times: they use cpu.
kcc_add_test(run SOURCES arguments.c pictures.c rewriting.c saving.c threads.c tune.c LIBRARIES PNG::PNG)
add_dependencies(test_run kcc_cli)
kcc_add_command_test(run_arrays COMMAND python3 data/tests/run/arrays.py bin/kcc)

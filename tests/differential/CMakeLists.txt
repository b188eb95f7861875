add_executable(differential main.c bundle.c floats.c replay.c)
target_link_libraries(differential PRIVATE kcc kcc_support)
kcc_add_command_test(differential NO_PACK LABELS device
  COMMAND data/tests/harness/needs csmith,clang-19
          bin/differential --write 16 --replay --sources data/tests/differential differential-quick)

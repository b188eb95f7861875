add_executable(differential main.c bundle.c floats.c replay.c)
target_link_libraries(differential PRIVATE kcc kcc_support)
set_property(GLOBAL APPEND PROPERTY KCC_PACKED_TARGETS differential)
kcc_add_command_test(differential NO_PACK LABELS device
  COMMAND bin/differential --write 16 --replay --sources data/tests/differential differential-quick)

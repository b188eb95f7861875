kcc_add_command_test(layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers ${PROJECT_SOURCE_DIR} NO_PACK)

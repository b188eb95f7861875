set(scripts ${CMAKE_CURRENT_SOURCE_DIR})
kcc_add_command_test(exported_symbols COMMAND ${scripts}/exported-symbols lib LABELS packaging NO_PACK)
kcc_add_command_test(fresh_project COMMAND ${scripts}/fresh-project tar . LABELS packaging NO_PACK)

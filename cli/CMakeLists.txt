if(NOT TARGET kcc OR NOT TARGET kcc_compiler)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c launchers/*.c run/*.c)
add_executable(kcc_cli ${sources})
set_target_properties(kcc_cli PROPERTIES OUTPUT_NAME kcc)
target_link_libraries(kcc_cli PRIVATE kcc kcc_compiler_client PNG::PNG m)
add_dependencies(kcc_cli kcc_compiler)

add_executable(test_limits_host host.c)
target_link_libraries(test_limits_host PRIVATE kcc kcc_support Threads::Threads)

kcc_add_test(limits SOURCES limits_test.c LIBRARIES kcc_pattern TIMEOUT 900)
add_dependencies(test_limits kcc_cli test_limits_host)
if(KCC_SANITIZE)
  target_compile_definitions(test_limits PRIVATE SANITIZED)
endif()

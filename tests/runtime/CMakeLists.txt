file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(threads|delivery)\\.c$")
kcc_add_test(runtime SOURCES ${sources} DEVICE)

add_executable(test_runtime_threads threads.c)
target_link_libraries(test_runtime_threads PRIVATE kcc kcc_support Threads::Threads)
add_dependencies(thread_tests test_runtime_threads)
kcc_add_command_test(runtime_threads COMMAND bin/test_runtime_threads data/tests/runtime/generics.kc LABELS device threads)

add_executable(test_runtime_delivery delivery.c)
target_link_libraries(test_runtime_delivery PRIVATE kcc Threads::Threads)
add_dependencies(thread_tests test_runtime_delivery)
kcc_add_command_test(runtime_delivery COMMAND bin/test_runtime_delivery data/tests/runtime/faults.kc LABELS device threads)
kcc_add_command_test(runtime_delivery_check COMMAND bin/test_runtime_delivery data/tests/runtime/faults.kc check
                     LABELS threads)

# Python cannot load a library that was built for a sanitizer.
if(NOT KCC_SANITIZE)
  kcc_add_command_test(runtime_python COMMAND python3 data/tests/runtime/from_python.py lib/libkcc.so LABELS device)
endif()

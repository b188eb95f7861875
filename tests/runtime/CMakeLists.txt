file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/threads\\.c$")
kcc_add_test(runtime SOURCES ${sources} DEVICE)
kcc_add_test(runtime_threads SOURCES threads.c fixture.c LIBRARIES Threads::Threads DEVICE LABELS threads)

# Python cannot load a library that was built for a sanitizer.
if(NOT KCC_SANITIZE)
  kcc_add_command_test(runtime_python COMMAND python3 data/tests/runtime/from_python.py lib/libkcc.so LABELS device)
endif()

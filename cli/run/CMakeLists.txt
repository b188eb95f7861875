file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(kcc_run STATIC ${sources})
target_link_libraries(kcc_run PRIVATE kcc kcc_support PNG::PNG m)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(kcc_ir STATIC ${sources})
target_link_libraries(kcc_ir PUBLIC kcc_image m)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(kcc_image STATIC ${sources})
target_link_libraries(kcc_image PUBLIC kcc_support)

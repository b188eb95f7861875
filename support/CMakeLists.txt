file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(kcc_support STATIC ${sources})

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(kcc_support STATIC ${sources})
target_link_libraries(kcc_support PUBLIC m Threads::Threads)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(kcc SHARED ${sources})
target_include_directories(kcc PUBLIC include)
target_link_libraries(kcc PRIVATE kcc_compiler_client kcc::cuda_headers Threads::Threads m)
# Threads' error messages and the fork handler point into the library, so it stays loaded.
target_link_options(kcc PRIVATE LINKER:-z,nodelete $<$<NOT:$<BOOL:${KCC_SANITIZE}>>:LINKER:--no-undefined>)
add_dependencies(kcc kcc_compiler)

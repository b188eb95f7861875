# The host algorithms are part of libkcc, with their kernels' source. The front end embeds include/ and prelude/.
file(GLOB sources CONFIGURE_DEPENDS host/*.c)
add_library(kcc_algorithms OBJECT ${sources})
target_include_directories(kcc_algorithms PRIVATE $<TARGET_PROPERTY:kcc,INTERFACE_INCLUDE_DIRECTORIES>)
kcc_embed_files(kcc_algorithms algorithm_files host/kernels)
target_link_libraries(kcc PRIVATE kcc_algorithms)

file(GLOB sources CONFIGURE_DEPENDS *.c gpu/*.c cpu/*.c cpu/gang/*.c)
add_library(kcc_codegen STATIC ${sources})
target_link_libraries(kcc_codegen PUBLIC kcc_ir kcc::llvm)

file(GLOB sources CONFIGURE_DEPENDS cpu/jit/*.c)
add_library(kcc_jit SHARED ${sources})
set_target_properties(kcc_jit PROPERTIES OUTPUT_NAME kcc-native)
target_link_libraries(kcc_jit PRIVATE kcc_support kcc::llvm m)

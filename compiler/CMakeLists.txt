add_library(kcc_compiler_client STATIC client.c)
target_link_libraries(kcc_compiler_client PUBLIC kcc_toolkit kcc_image Threads::Threads ${CMAKE_DL_LIBS})

add_library(kcc_pipeline OBJECT candidates.c code.c gpu.c guess.c input.c pipeline.c proposal.c report.c table.c)
target_link_libraries(kcc_pipeline PUBLIC kcc_frontend kcc_codegen kcc_nvvm kcc_compiler_client)

add_library(kcc_compiler SHARED ${PROJECT_SOURCE_DIR}/codegen/cpu/jit/no_destructors.c)
set_target_properties(kcc_compiler PROPERTIES OUTPUT_NAME kcc-compiler)
target_link_libraries(kcc_compiler PRIVATE kcc_pipeline)
add_dependencies(kcc_compiler kcc_jit)

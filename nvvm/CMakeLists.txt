add_library(kcc_toolkit STATIC toolkit.c)
target_link_libraries(kcc_toolkit PUBLIC kcc_support)

add_library(kcc_nvvm STATIC batch.c fused_math.c join.c libraries.c loop_signs.c preload.c steps.c writer.c
            writer_instructions.c writer_metadata.c writer_values.c)
target_link_libraries(kcc_nvvm PUBLIC kcc_toolkit kcc::llvm PRIVATE kcc::cuda_headers)

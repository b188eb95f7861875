file(GLOB sources CONFIGURE_DEPENDS *.c)
kcc_add_test(tuner SOURCES ${sources} LIBRARIES Threads::Threads kcc::cuda_headers ${CMAKE_DL_LIBS} DEVICE LABELS threads)
kcc_add_kernels(test_tuner preset.kc ARCHITECTURES sm_90 TUNED preset.tuned)

file(GLOB sources CONFIGURE_DEPENDS *.c)
kcc_add_test(tuner SOURCES ${sources} DEVICE LABELS threads)

# The library's own objects, so that the tests can stand in for the tuner.
kcc_add_test(replay SOURCES fixture.c agreement.c safety.c $<TARGET_OBJECTS:kcc> DEVICE
             LIBRARIES kcc_compiler_client ${KCC_ZSTD} Threads::Threads)
target_link_options(test_replay PRIVATE LINKER:--wrap=tuner_launch)

add_library(kcc_harness STATIC harness.c)
target_link_libraries(kcc_harness PUBLIC kcc_support PkgConfig::CRITERION)
list(JOIN KCC_TEST_ARCHITECTURES , architectures)
target_compile_definitions(kcc_harness PUBLIC TEST_ARCHITECTURES="${architectures}")
# An old-style RPATH also serves Criterion's own libraries, which the packed archive carries.
target_link_options(kcc_harness INTERFACE LINKER:--disable-new-dtags)

add_library(kcc_harness_device STATIC EXCLUDE_FROM_ALL device.c)
target_link_libraries(kcc_harness_device PUBLIC kcc_harness kcc)

add_library(kcc_harness_plans STATIC EXCLUDE_FROM_ALL plans.c)
target_link_libraries(kcc_harness_plans PUBLIC kcc_harness_device kcc_image)

kcc_add_test(harness SOURCES harness_test.c)

add_library(kcc_pattern STATIC pattern.c)
target_link_libraries(kcc_pattern PUBLIC kcc_support)

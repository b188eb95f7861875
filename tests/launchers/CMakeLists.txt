kcc_add_test(launchers DEVICE LIBRARIES kcc_image ${KCC_ZSTD}
             SOURCES launch_test.c images_test.c parts_test.c prebuilt_test.c stored_test.c stored/record1.c
                     stored/version2.c stored/version3.c ${PROJECT_SOURCE_DIR}/runtime/module/bundle_choice.c
                     ${PROJECT_SOURCE_DIR}/runtime/module/bundle_image.c)
kcc_add_kernels(test_launchers typed.kc ARCHITECTURES ${KCC_TEST_ARCHITECTURES}
                INSTANCES scale=float scale=int offset=int)
kcc_add_kernels(test_launchers templates.cu)
kcc_add_kernels(test_launchers many.kc ARCHITECTURES sm_75 sm_90 INSTANCES report=unsigned)
kcc_add_kernels(test_launchers rebuilt.kc INSTANCES scale=int TUNED stored/record1.tuned)

add_executable(prebuilt prebuilt.c)
kcc_add_kernels(prebuilt ../driver/offered.kc INSTANCES twice=float)
add_dependencies(test_launchers prebuilt)

kcc_add_test(launcher_files SOURCES files_test.c NO_PACK LABELS packaging)
target_compile_definitions(test_launcher_files PRIVATE KCC_HEADERS="${PROJECT_SOURCE_DIR}/runtime/include")
add_dependencies(test_launcher_files kcc_cli)

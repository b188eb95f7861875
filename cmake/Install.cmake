# What `cmake --install` and CPack lay down. Nothing in it holds an absolute path, so the tree can be moved.
# The folders are fixed, not GNUInstallDirs', because programs find their libraries at ../lib.

set(KCC_SOVERSION 0) # raise it when a change breaks programs that are already linked
set_target_properties(kcc PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${KCC_SOVERSION})

# The names that the installed package gives, for projects that add kcc's source tree instead.
add_library(kcc::kcc ALIAS kcc)
add_executable(kcc::command ALIAS kcc_cli)
include(${CMAKE_CURRENT_LIST_DIR}/package/kccAddKernels.cmake)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(kccConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(${CMAKE_CURRENT_LIST_DIR}/package/kccConfig.cmake.in kccConfig.cmake @ONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/package/kcc.pc.in kcc.pc @ONLY)

install(TARGETS kcc_cli kcc kcc_compiler kcc_jit RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS kcc_helper RUNTIME DESTINATION libexec)
install(DIRECTORY runtime/include/ DESTINATION include)
install(FILES stdlib/include/kcc/types.h DESTINATION include/kcc)
install(FILES ${PROJECT_BINARY_DIR}/kccConfig.cmake ${PROJECT_BINARY_DIR}/kccConfigVersion.cmake
              cmake/package/kccAddKernels.cmake DESTINATION lib/cmake/kcc)
install(FILES ${PROJECT_BINARY_DIR}/kcc.pc DESTINATION lib/pkgconfig)
install(FILES docs/kcc.1 DESTINATION share/man/man1)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/kcc)
install(DIRECTORY docs DESTINATION share/doc/kcc PATTERN kcc.1 EXCLUDE)
if(KCC_CUDA_FETCHED)
  install(DIRECTORY ${KCC_CUDA_ROOT} DESTINATION lib/kcc FILES_MATCHING
          REGEX "/(libnvvm\\.so|libnvJitLink\\.so|libdevice)[^/]*$" REGEX "/(bin|include)$" EXCLUDE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_FILE_NAME kcc-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The kcc developers")
  set(CPACK_PACKAGE_DESCRIPTION "A compiler and a runtime for bounds-checked kernels, on NVIDIA GPUs and the CPU.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()

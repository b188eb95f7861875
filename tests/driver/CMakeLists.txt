# The test links the mock under the driver's own name, so kcc finds it already loaded.
add_library(mock_driver SHARED mock.c)
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mock_driver PRIVATE kcc::cuda_headers)

kcc_add_test(driver SOURCES old_test.c LIBRARIES mock_driver kcc NO_PACK)
set_property(TARGET test_driver APPEND PROPERTY INSTALL_RPATH ${CMAKE_CURRENT_BINARY_DIR})

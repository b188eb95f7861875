# The test links the mocks under the libraries' own names, so kcc finds them already loaded.
add_library(mock_driver SHARED mock.c)
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mock_driver PRIVATE kcc::cuda_headers)

add_library(mock_nccl SHARED mock_nccl.c)
set_target_properties(mock_nccl PROPERTIES OUTPUT_NAME nccl SOVERSION 2 C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mock_nccl PRIVATE mock_driver)

kcc_add_test(driver SOURCES backlog_test.c bundle_test.c comm_test.c guess_test.c guest_test.c old_test.c
             LIBRARIES mock_driver mock_nccl kcc kcc_image NO_PACK)
kcc_add_kernels(test_driver offered.kc INSTANCES twice=float twice=uint8_t)
kcc_add_kernels(test_driver ../launchers/many.kc INSTANCES report=unsigned)
set_property(TARGET test_driver APPEND PROPERTY INSTALL_RPATH ${CMAKE_CURRENT_BINARY_DIR})

# Here the odd hosts compile for a GPU on any machine.
kcc_add_command_test(driver_exits NO_PACK COMMAND LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR} KCC_DEVICE=cuda
                     bin/test_host "--filter=*/@(*_first_compile|*_opens|*_main_thread|joins_*)")

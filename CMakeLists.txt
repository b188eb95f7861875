cmake_minimum_required(VERSION 3.22)
project(kcc VERSION 0.1.0 DESCRIPTION "GPU kernels in plain C" LANGUAGES C)

option(KCC_BUILD_TESTS "Build the tests, samples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Settings.cmake)
include(cmake/LLVM.cmake)
include(cmake/Toolkit.cmake)
include(cmake/Generate.cmake)

foreach(folder support image ir frontend codegen nvvm compiler runtime stdlib cli)
  add_subdirectory(${folder})
endforeach()

include(cmake/Install.cmake)

if(KCC_BUILD_TESTS)
  enable_testing()
  include(cmake/Testing.cmake)
  add_subdirectory(tests)
  add_subdirectory(samples)
  add_subdirectory(bench)
  kcc_add_pack_target()
endif()

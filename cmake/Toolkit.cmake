# Finds the CUDA toolkit, or else fetches the parts that kcc needs into the build folder. Sets KCC_CUDA_ROOT and
# KCC_CUDA_VERSION (12090 for 12.9), and defines kcc::cuda_headers. Nothing links to the toolkit: it is loaded
# when needed.

set(KCC_FETCH_CUDA OFF CACHE STRING "Use NVIDIA's wheels even where there is a toolkit: ON, or a release such as 13.0")

function(toolkit_version root result)
  set(line "")
  if(EXISTS ${root}/include/cuda.h)
    file(STRINGS ${root}/include/cuda.h line REGEX "^#define CUDA_VERSION +[0-9]+" LIMIT_COUNT 1)
  endif()
  string(REGEX MATCH "[0-9]+" version "${line} 0")
  set(${result} ${version} PARENT_SCOPE)
endfunction()

function(toolkit_find)
  find_program(nvcc nvcc NO_CACHE)
  if(nvcc)
    file(REAL_PATH ${nvcc} nvcc)
    cmake_path(SET beside_nvcc NORMALIZE ${nvcc}/../..)
  endif()
  find_path(KCC_CUDA_ROOT nvvm/libdevice/libdevice.10.bc NO_DEFAULT_PATH DOC "The CUDA toolkit's folder"
            PATHS ENV CUDA_PATH ENV CUDA_HOME ${beside_nvcc} /usr/local/cuda /opt/cuda)
endfunction()

function(toolkit_fetch root)
  set(release 12.9) # serves the most GPUs and drivers
  if(KCC_FETCH_CUDA MATCHES "\\.")
    set(release ${KCC_FETCH_CUDA})
  endif()
  if(NOT EXISTS ${root}/wheels-${release}.txt)
    file(REMOVE_RECURSE ${root})
  endif()
  execute_process(COMMAND ${CMAKE_COMMAND} -DRELEASE=${release} -DROOT=${root}
                          -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/FetchCuda.cmake COMMAND_ERROR_IS_FATAL ANY)
  set(KCC_CUDA_ROOT ${root} PARENT_SCOPE)
  set(KCC_CUDA_FETCHED ON PARENT_SCOPE)
endfunction()

if(NOT KCC_FETCH_CUDA)
  toolkit_find()
endif()
toolkit_version("${KCC_CUDA_ROOT}" KCC_CUDA_VERSION)
if(KCC_CUDA_ROOT AND KCC_CUDA_VERSION LESS 12040)
  message(STATUS "${KCC_CUDA_ROOT} lacks the headers of CUDA 12.4 or later")
endif()
set(fetched ${PROJECT_BINARY_DIR}/lib/kcc/cuda)
if(KCC_FETCH_CUDA OR KCC_CUDA_VERSION LESS 12040)
  toolkit_fetch(${fetched})
  toolkit_version(${fetched} KCC_CUDA_VERSION)
  if(NOT "$ENV{CUDA_PATH}$ENV{CUDA_HOME}" STREQUAL "")
    message(WARNING "kcc will use the fetched toolkit only while CUDA_PATH and CUDA_HOME are unset")
  endif()
elseif(NOT KCC_CUDA_ROOT STREQUAL fetched)
  file(REMOVE_RECURSE ${fetched}) # kcc would prefer it
endif()
message(STATUS "Found the CUDA toolkit: ${KCC_CUDA_ROOT}")

add_library(kcc::cuda_headers INTERFACE IMPORTED)
foreach(folder include nvvm/include)
  if(EXISTS ${KCC_CUDA_ROOT}/${folder})
    target_include_directories(kcc::cuda_headers INTERFACE ${KCC_CUDA_ROOT}/${folder})
  endif()
endforeach()
target_link_libraries(kcc::cuda_headers INTERFACE ${CMAKE_DL_LIBS})

# Finds the CUDA toolkit, or else fetches the parts that kcc needs into the build folder. Sets
# KCC_CUDA_ROOT and defines kcc::cuda_headers. Nothing links to the toolkit: it is loaded when needed.

option(KCC_FETCH_CUDA "Use NVIDIA's wheels even where a CUDA toolkit is installed" OFF)

function(toolkit_find)
  find_program(nvcc nvcc NO_CACHE)
  if(nvcc)
    file(REAL_PATH ${nvcc} nvcc)
    cmake_path(SET beside_nvcc NORMALIZE ${nvcc}/../..)
  endif()
  find_path(KCC_CUDA_ROOT nvvm/libdevice/libdevice.10.bc NO_DEFAULT_PATH DOC "The CUDA toolkit's folder"
            PATHS ENV CUDA_PATH ENV CUDA_HOME ${beside_nvcc} /usr/local/cuda /opt/cuda)
endfunction()

function(toolkit_fetch)
  set(root ${PROJECT_BINARY_DIR}/lib/kcc/cuda)
  if(NOT EXISTS ${root})
    set(wheels ${PROJECT_SOURCE_DIR}/cmake/cuda-wheels.txt)
    set(staging ${PROJECT_BINARY_DIR}/wheels)
    file(STRINGS ${wheels} names REGEX "^[^#]")
    list(JOIN names " " names)
    message(STATUS "Fetching NVIDIA's wheels (about 110 MB) into ${root}: ${names}")
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    file(REMOVE_RECURSE ${staging})
    execute_process(COMMAND ${Python3_EXECUTABLE} -m pip install --quiet --disable-pip-version-check --no-deps
                            --only-binary=:all: --target ${staging} --requirement ${wheels}
                    COMMAND_ERROR_IS_FATAL ANY)
    file(REMOVE_RECURSE ${staging}/nvidia/cu13/nvvm/bin) # nvcc's front end
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kcc)
    file(RENAME ${staging}/nvidia/cu13 ${root})
    file(REMOVE_RECURSE ${staging})
  endif()
  set(KCC_CUDA_ROOT ${root} PARENT_SCOPE)
  set(KCC_CUDA_FETCHED ON PARENT_SCOPE)
endfunction()

if(NOT KCC_FETCH_CUDA)
  toolkit_find()
endif()
if(KCC_FETCH_CUDA OR NOT KCC_CUDA_ROOT)
  toolkit_fetch()
endif()
message(STATUS "Found the CUDA toolkit: ${KCC_CUDA_ROOT}")

add_library(kcc::cuda_headers INTERFACE IMPORTED)
foreach(folder include nvvm/include)
  if(EXISTS ${KCC_CUDA_ROOT}/${folder})
    target_include_directories(kcc::cuda_headers INTERFACE ${KCC_CUDA_ROOT}/${folder})
  endif()
endforeach()
target_link_libraries(kcc::cuda_headers INTERFACE ${CMAKE_DL_LIBS})

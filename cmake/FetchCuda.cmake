# A script that lays out NVIDIA's wheels of one release (wheels/) as a toolkit in the new folder ROOT.
# It does nothing if ROOT already holds that release.
#   cmake -DRELEASE=12.9 -DROOT=folder -P FetchCuda.cmake
cmake_minimum_required(VERSION 3.22)

set(wheels ${CMAKE_CURRENT_LIST_DIR}/wheels/${RELEASE}.txt)
if(NOT EXISTS ${wheels})
  file(GLOB releases RELATIVE ${CMAKE_CURRENT_LIST_DIR}/wheels ${CMAKE_CURRENT_LIST_DIR}/wheels/*)
  string(REGEX REPLACE "\\.txt;?" " " releases "${releases}")
  message(FATAL_ERROR "kcc cannot fetch CUDA '${RELEASE}'. It knows: ${releases}")
endif()
cmake_path(ABSOLUTE_PATH ROOT)
set(stamp wheels-${RELEASE}.txt)
if(EXISTS ${ROOT}/${stamp})
  return()
endif()

message(STATUS "Fetching NVIDIA's wheels of CUDA ${RELEASE} (up to 110 MB) into ${ROOT}")
find_program(python python3 REQUIRED)
set(staging ${ROOT}.staging)
file(REMOVE_RECURSE ${staging})
set(ENV{PIP_ROOT_USER_ACTION} ignore) # nothing of the system's is touched
execute_process(COMMAND ${python} -m pip install --quiet --disable-pip-version-check --no-deps --no-compile
                        --only-binary=:all: --target ${staging} --requirement ${wheels}
                COMMAND_ERROR_IS_FATAL ANY)

# CUDA 12 has a folder for each wheel.
file(GLOB parts LIST_DIRECTORIES ON ${staging}/nvidia/cu* ${staging}/nvidia/nv*)
list(TRANSFORM parts APPEND /)
file(COPY ${parts} DESTINATION ${staging}/toolkit PATTERN bin EXCLUDE PATTERN *.py EXCLUDE PATTERN *.a EXCLUDE)
file(COPY_FILE ${wheels} ${staging}/toolkit/${stamp})
file(RENAME ${staging}/toolkit ${ROOT})
file(REMOVE_RECURSE ${staging})

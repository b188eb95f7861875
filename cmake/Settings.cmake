# How all of kcc's own code is compiled and linked. The build tree has the installed tree's layout, and
# programs find their libraries relative to themselves, so either tree runs wherever it is moved.

option(KCC_WERROR "Treat compiler warnings as errors" OFF)
set(KCC_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize: address,undefined or thread")
option(KCC_FUZZ "Build the libFuzzer programs of tests/fuzz, under ASan and UBSan; needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
  else()
    add_compile_options(-O2) # the enclosing project's build type is not ours to choose
  endif()
endif()
string(REPLACE -O3 -O2 CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${KCC_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE KCC_VERSION_TEXT="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
add_link_options(LINKER:--as-needed LINKER:--build-id)

if(KCC_FUZZ)
  set(KCC_SANITIZE address,undefined)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(KCC_SANITIZE MATCHES address)
  add_compile_definitions(KCC_SANITIZE_ADDRESS)
endif()
if(KCC_SANITIZE)
  add_compile_options(-fsanitize=${KCC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KCC_SANITIZE})
  add_library(kcc_leaks INTERFACE)
  target_sources(kcc_leaks INTERFACE
                 "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${CMAKE_CURRENT_LIST_DIR}/leaks.c>")
  link_libraries(kcc_leaks)
endif()

# LLVM's archives take the default linker ten times as long.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=lld KCC_HAVE_LLD)
if(KCC_HAVE_LLD)
  add_link_options(-fuse-ld=lld)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_library(KCC_ZSTD NAMES libzstd.a zstd REQUIRED DOC "Zstandard, which compresses embedded candidates")

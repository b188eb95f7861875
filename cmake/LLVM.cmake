# Finds LLVM and defines two targets: kcc::llvm_headers, and kcc::llvm, which adds the static libraries
# for the C API's core, optimizer and native JIT. llvm-config is asked, because LLVM's own CMake package
# wants a C++ compiler and the development files of libraries that kcc never calls.

set(llvm_names llvm-config-19 llvm-config-20 llvm-config-21 llvm-config-22 llvm-config-18 llvm-config-17
               llvm-config-16 llvm-config)
find_program(KCC_LLVM_CONFIG NAMES ${llvm_names} DOC "The llvm-config of LLVM 16 to 22")
if(NOT KCC_LLVM_CONFIG)
  message(FATAL_ERROR "LLVM was not found: run ./setup, or pass -DKCC_LLVM_CONFIG=/path/to/llvm-config")
endif()

function(llvm_config result)
  execute_process(COMMAND ${KCC_LLVM_CONFIG} --link-static ${ARGN} OUTPUT_VARIABLE answer
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

llvm_config(KCC_LLVM_VERSION --version)
if(KCC_LLVM_VERSION VERSION_LESS 16 OR KCC_LLVM_VERSION VERSION_GREATER_EQUAL 23)
  message(FATAL_ERROR "${KCC_LLVM_CONFIG} is LLVM ${KCC_LLVM_VERSION}, but kcc needs 16 to 22: "
                      "run ./setup, or pass -DKCC_LLVM_CONFIG=/path/to/llvm-config")
endif()
message(STATUS "Found LLVM ${KCC_LLVM_VERSION}: ${KCC_LLVM_CONFIG}")

llvm_config(llvm_include_directory --includedir)
llvm_config(llvm_library_directory --libdir)
llvm_config(llvm_archives --libfiles core analysis bitreader bitwriter irreader passes orcjit native)
llvm_config(llvm_system_libraries --system-libs)
list(FILTER llvm_system_libraries EXCLUDE REGEX "z3|xml2")

add_library(kcc::llvm_headers INTERFACE IMPORTED)
target_include_directories(kcc::llvm_headers INTERFACE ${llvm_include_directory})

# --exclude-libs keeps LLVM's symbols private: the host program may hold another LLVM.
set(llvm_archive_names ${llvm_archives})
list(TRANSFORM llvm_archive_names REPLACE ".*/" "")
list(JOIN llvm_archive_names ":" llvm_archive_names)
add_library(kcc::llvm INTERFACE IMPORTED)
target_link_directories(kcc::llvm INTERFACE ${llvm_library_directory})
target_link_libraries(kcc::llvm INTERFACE kcc::llvm_headers ${llvm_archives} ${llvm_system_libraries}
                                          -l:libstdc++.so.6 Threads::Threads)
target_link_options(kcc::llvm INTERFACE LINKER:--gc-sections LINKER:--exclude-libs=${llvm_archive_names})

# kcc_add_kernels(target file.kc... [ARCHITECTURES sm_90...] [INSTANCES matmul=float...] [TUNED record]
#                 [OPTIONS flags...])
#
# Compiles each file k.kc into the target, which can then include "k.h" and call k_<kernel>(...). Kernels see
# the target's include directories and definitions. ARCHITECTURES defaults to KCC_ARCHITECTURES.

cmake_policy(VERSION 3.22) # depfiles under both Make and Ninja; include() keeps this from the caller

function(kcc_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 kernels "" TUNED "ARCHITECTURES;INSTANCES;OPTIONS")
  if(NOT kernels_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kcc_add_kernels(${target}) names no kernel file")
  endif()
  if(NOT kernels_ARCHITECTURES)
    set(kernels_ARCHITECTURES ${KCC_ARCHITECTURES})
  endif()
  list(TRANSFORM kernels_ARCHITECTURES PREPEND --arch=)
  list(TRANSFORM kernels_INSTANCES PREPEND --instance=)
  if(kernels_TUNED)
    cmake_path(ABSOLUTE_PATH kernels_TUNED)
    list(APPEND kernels_OPTIONS "--tuned=${kernels_TUNED}")
  endif()
  set(includes "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,INCLUDE,.>")
  set(defines "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,INCLUDE,.>")

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels")
  file(MAKE_DIRECTORY "${folder}")
  foreach(source IN LISTS kernels_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY stem)
    set(output "${folder}/${stem}")
    add_custom_command(OUTPUT "${output}.c" "${output}.h"
      COMMAND kcc::command "${source}" -o "${output}.c" -MD -MF "${output}.d"
              "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>" "$<$<BOOL:${defines}>:-D$<JOIN:${defines},;-D>>"
              ${kernels_ARCHITECTURES} ${kernels_INSTANCES} ${kernels_OPTIONS}
      DEPENDS "${source}" kcc::command $<TARGET_NAME_IF_EXISTS:kcc_compiler>
      DEPFILE "${output}.d"
      COMMENT "Compiling the kernels of ${stem}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${output}.c" "${output}.h")
  endforeach()

  # Only quoted includes search the folder, or math.kc would hide <math.h>. A library's users may call its kernels
  # too. The link properties are set directly, because a target can use only one of target_link_libraries' two
  # signatures.
  target_compile_options(${target} PUBLIC
    "$<BUILD_INTERFACE:$<IF:$<COMPILE_LANGUAGE:C,CXX>,-iquote,-I>${folder}>")
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES kcc::kcc)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES kcc::kcc)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(bare_add|measure|first_launch)\\.c$")
add_executable(bench ${sources})
target_link_libraries(bench PRIVATE kcc kcc_compiler_client kcc_frontend kcc_pattern kcc_support kcc::cuda_headers Threads::Threads PNG::PNG m)
target_compile_definitions(bench PRIVATE BENCH_CUDA_ROOT="${KCC_CUDA_ROOT}")

kcc_add_kernels(bench features.kc ARCHITECTURES sm_75 sm_90 INSTANCES generic=float specialized=3)
kcc_add_kernels(bench data.kc ARCHITECTURES sm_75 sm_90 OPTIONS -O1
                INSTANCES fill=float fill=int fill=uint8_t compare=float compare=int compare=uint8_t)

add_executable(bench_bare_add bare_add.c driver_calls.c)
target_link_libraries(bench_bare_add PRIVATE kcc::cuda_headers ${CMAKE_DL_LIBS})
target_include_directories(bench_bare_add PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
add_executable(bench_measure measure.c)
add_executable(bench_first_launch first_launch.c)
target_link_libraries(bench_first_launch PRIVATE kcc ${CMAKE_DL_LIBS})
add_dependencies(bench bench_bare_add bench_measure bench_first_launch kcc_cli)

set(applications transformer solver pictures)
foreach(name ${applications})
  add_executable(bench_${name} applications/${name}.c)
  target_link_libraries(bench_${name} PRIVATE sample_support)
  add_dependencies(bench bench_${name})
endforeach()
kcc_add_kernels(bench_solver applications/solver.cu ARCHITECTURES sm_75 sm_90)
add_library(bench_nvcc_launches MODULE applications/nvcc_launches.c driver_calls.c)
target_link_libraries(bench_nvcc_launches PRIVATE kcc kcc::cuda_headers ${CMAKE_DL_LIBS})
add_dependencies(bench bench_nvcc_launches)

kcc_add_command_test(bench_frontend COMMAND bin/bench frontend --sizes tiny)
kcc_add_command_test(bench_scaling COMMAND bin/bench scaling --sizes tiny --kernels expression,table)
kcc_add_command_test(bench_kernels COMMAND KCC_TUNE=off bin/bench kernels --sizes tiny LABELS device)
kcc_add_command_test(bench_tuning COMMAND bin/bench kernels --sizes tiny --kernels add,transpose LABELS device)
kcc_add_command_test(bench_defaults LABELS device
  COMMAND bin/bench defaults --sizes tiny --kernels embedding,nbody,saxpy --dialects kc --programs changing,queued)
kcc_add_command_test(bench_prebuilt LABELS device NO_PACK
  COMMAND bin/bench defaults --sizes tiny --kernels nbody,saxpy --programs prebuilt)
kcc_add_command_test(bench_pays LABELS device
  COMMAND bin/bench pays --sizes tiny --kernels add --dialects cu --programs 5,changing,host)
kcc_add_command_test(bench_applications COMMAND bin/bench applications --sizes tiny LABELS device)
kcc_add_command_test(bench_algorithms COMMAND bin/bench algorithms --sizes tiny --kernels sum,select LABELS device)

# nvcc's builds of the kernels, as written and with __restrict__. nvcc needs a C++ compiler, and kcc does not.
set(KCC_BENCH_ARCHITECTURES 75 90 CACHE STRING "What nvcc builds for; other GPUs get its PTX")
find_program(KCC_NVCC nvcc PATHS ${KCC_CUDA_ROOT}/bin NO_DEFAULT_PATH)
find_program(KCC_NVCC_HOST_COMPILER g++)
if(KCC_NVCC AND KCC_NVCC_HOST_COMPILER)
  file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cu)
  list(TRANSFORM KCC_BENCH_ARCHITECTURES REPLACE "(.+)" "-gencode=arch=compute_\\1,code=[sm_\\1,compute_\\1]"
       OUTPUT_VARIABLE targets)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/bench)
  foreach(form plain restrict)
    set(image ${PROJECT_BINARY_DIR}/share/bench/${form}.fatbin)
    add_custom_command(OUTPUT ${image} DEPENDS ${kernels} Join.cmake VERBATIM
      COMMAND ${CMAKE_COMMAND} -DFORM=${form} -P ${CMAKE_CURRENT_SOURCE_DIR}/Join.cmake
      COMMAND ${KCC_NVCC} -O3 -fatbin ${targets} ${form}.cu -o ${image})
    target_sources(bench PRIVATE ${image})
  endforeach()

  foreach(name ${applications})
    set(image ${PROJECT_BINARY_DIR}/share/bench/${name}.fatbin)
    add_custom_command(OUTPUT ${image} DEPENDS applications/${name}.cu VERBATIM
      COMMAND ${KCC_NVCC} -O3 -fatbin ${targets} ${CMAKE_CURRENT_SOURCE_DIR}/applications/${name}.cu -o ${image})
    target_sources(bench PRIVATE ${image})
  endforeach()

  # CUB takes nvcc a minute or more, so this is built only when named.
  set(peers ${PROJECT_BINARY_DIR}/share/bench/peers.so)
  add_custom_command(OUTPUT ${peers} DEPENDS peers/peers.cu peers/peers.h VERBATIM
    COMMAND ${KCC_NVCC} -O3 -shared -Xcompiler=-fPIC ${targets} ${CMAKE_CURRENT_SOURCE_DIR}/peers/peers.cu -o ${peers}
            -lcublas -Xlinker=-rpath=${KCC_CUDA_ROOT}/lib64)
  add_custom_target(bench_peers DEPENDS ${peers})
endif()

# The same kernels in OpenCL C, for PoCL.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cu)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/share/bench/add.cl DEPENDS ${kernels} OpenCL.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_BINARY_DIR}/share/bench -P ${CMAKE_CURRENT_SOURCE_DIR}/OpenCL.cmake)
target_sources(bench PRIVATE ${PROJECT_BINARY_DIR}/share/bench/add.cl)

# embedded/run builds this program itself, against an installed kcc. Here it is only kept compiling.
add_library(bench_embedded OBJECT embedded/main.c)
kcc_add_kernels(bench_embedded kernels/matmul.kc)

add_library(sample_support STATIC sample.c)
target_link_libraries(sample_support PUBLIC kcc PNG::PNG m)

# kcc_add_sample(name [LIBRARIES targets...] [ARGUMENTS for its test...]) builds bin/sample_<name> from <name>.c.
function(kcc_add_sample name)
  cmake_parse_arguments(PARSE_ARGV 1 sample "" "" "LIBRARIES;ARGUMENTS")
  add_executable(sample_${name} ${name}.c)
  target_link_libraries(sample_${name} PRIVATE sample_support ${sample_LIBRARIES})
  kcc_add_command_test(sample_${name} COMMAND bin/sample_${name} ${sample_ARGUMENTS} LABELS device)
endfunction()

kcc_add_sample(device_query)
kcc_add_sample(vector_add)
kcc_add_sample(grayscale ARGUMENTS data/docs/mandelbrot.png gray.png)
kcc_add_sample(box_filter ARGUMENTS data/docs/mandelbrot.png blurred.png)
kcc_add_sample(matmul ARGUMENTS 203)
kcc_add_sample(mandelbrot ARGUMENTS mandelbrot.png 400 300)
kcc_add_sample(persistent)
kcc_add_sample(nbody ARGUMENTS 300 10)
kcc_add_sample(monte_carlo ARGUMENTS 2000)
kcc_add_sample(softmax ARGUMENTS 20 1001)

find_library(KCC_CUBLAS NAMES cublas libcublas.so.13 libcublas.so.12 PATHS ${KCC_CUDA_ROOT}
             PATH_SUFFIXES lib64 lib NO_DEFAULT_PATH)
if(KCC_CUBLAS)
  kcc_add_sample(cublas LIBRARIES ${KCC_CUBLAS} kcc::cuda_headers)
  cmake_path(GET KCC_CUBLAS PARENT_PATH folder)
  set_property(TARGET sample_cublas PROPERTY INSTALL_RPATH "$ORIGIN/../lib" ${folder})
endif()

# Without MPI, find_package prints what looks like an error, even when quiet.
find_program(MPIEXEC_EXECUTABLE mpiexec)
if(MPIEXEC_EXECUTABLE)
  find_package(MPI COMPONENTS C QUIET)
endif()
if(MPI_FOUND)
  kcc_add_sample(jacobi LIBRARIES MPI::MPI_C)
  kcc_add_command_test(sample_jacobi_ranks LABELS device NO_PACK
    COMMAND KCC_DEVICE=cpu ${MPIEXEC_EXECUTABLE} --allow-run-as-root --oversubscribe -n 4 bin/sample_jacobi)
  # Open MPI leaks.
  set_property(TEST sample_jacobi sample_jacobi_ranks APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endif()

list(GET KCC_TEST_ARCHITECTURES 0 oldest)
set(ptx ${PROJECT_BINARY_DIR}/share/samples/mandelbrot.ptx)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/samples)
add_custom_command(OUTPUT ${ptx} DEPENDS mandelbrot.kc mandelbrot.h kcc_cli kcc_compiler VERBATIM
                   COMMAND kcc_cli ${CMAKE_CURRENT_SOURCE_DIR}/mandelbrot.kc --arch ${oldest} -o ${ptx})
target_sources(sample_mandelbrot PRIVATE ${ptx})

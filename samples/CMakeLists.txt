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

set(ptx ${PROJECT_BINARY_DIR}/share/samples/mandelbrot.ptx)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/samples)
add_custom_command(OUTPUT ${ptx} DEPENDS mandelbrot.kc mandelbrot.h kcc_cli kcc_compiler VERBATIM
                   COMMAND kcc_cli ${CMAKE_CURRENT_SOURCE_DIR}/mandelbrot.kc --arch sm_75 -o ${ptx})
target_sources(sample_mandelbrot PRIVATE ${ptx})

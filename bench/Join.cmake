# Joins the benchmark's .cu files into FORM.cu for nvcc. The form `restrict` also marks every pointer
# parameter of a kernel __restrict__.
file(GLOB kernels ${CMAKE_CURRENT_LIST_DIR}/kernels/*.cu)
file(WRITE ${FORM}.cu "")
foreach(kernel ${kernels})
  file(READ ${kernel} source)
  if(FORM STREQUAL restrict)
    string(REGEX MATCH "__global__[^{]*" signature "${source}")
    string(REPLACE "*" "*__restrict__ " restricted "${signature}")
    string(REPLACE "${signature}" "${restricted}" source "${source}")
  endif()
  file(APPEND ${FORM}.cu "${source}")
endforeach()

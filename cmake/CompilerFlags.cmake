option(GPUGAUGE_WERROR "Treat warnings as errors" $ENV{GPUGAUGE_WERROR})
set(CMAKE_COMPILE_WARNING_AS_ERROR ${GPUGAUGE_WERROR})

set(gpugauge_host_flags -Wall -Wextra -Wshadow)
list(JOIN gpugauge_host_flags "," gpugauge_nvcc_host_flags)
# GCC takes the sources of a unity build for headers, and would warn of their private types.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${gpugauge_host_flags};-Wpedantic;$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${gpugauge_nvcc_host_flags}>")
if(CUDAToolkit_VERSION_MAJOR EQUAL 12)
  # From 12.8 on, nvcc warns that CUDA 13 drops Pascal and Volta.
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>)
endif()

set(GPUGAUGE_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")
if(GPUGAUGE_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${GPUGAUGE_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${GPUGAUGE_SANITIZE})
endif()

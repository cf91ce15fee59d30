set(implementations butterfly clfft matrix naive stockham tuned vkfft)

if(NOT GPUGAUGE_HAVE_OPENCL)
  gpugauge_builtin_module(opencl NEEDS OPENCL IMPLEMENTATIONS ${implementations}
                          CURE "install ocl-icd-opencl-dev and opencl-clhpp-headers")
  return()
endif()

add_library(gpugauge-opencl INTERFACE)
add_library(gpugauge::opencl ALIAS gpugauge-opencl)
target_include_directories(gpugauge-opencl INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gpugauge-opencl INTERFACE gpugauge::workloads OpenCL::OpenCL)

gpugauge_add_subdirectories()

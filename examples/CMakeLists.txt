# Each example is a project of its own. They are built with the tests too, so that they get the same
# warnings and lint; find_package() then finds this build.
file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/gpugauge-config.cmake "include(GpugaugeAddModule)")
file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/stockham-config.cmake "
  set(stockham_CUDA ${GPUGAUGE_HAVE_NVRTC})
  set(stockham_OPENCL ${GPUGAUGE_HAVE_OPENCL})
  add_library(stockham::stockham INTERFACE IMPORTED)
  target_link_libraries(stockham::stockham INTERFACE stockham
                        $<TARGET_NAME_IF_EXISTS:CUDA::nvrtc> $<TARGET_NAME_IF_EXISTS:OpenCL::OpenCL>)")
add_library(gpugauge::benchmark INTERFACE IMPORTED)
target_link_libraries(gpugauge::benchmark INTERFACE gpugauge::trial benchmark::benchmark)
set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)
include_directories(${PROJECT_SOURCE_DIR}/backends/include)
if(GPUGAUGE_HAVE_CUDA OR GPUGAUGE_HAVE_OPENCL)
  gpugauge_add_subdirectories()
endif()

# Each example is a project of its own. They are built with the tests too, so that they get the same
# warnings and lint; find_package(gpugauge) then finds this build.
file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/gpugauge-config.cmake "include(GpugaugeAddModule)")
include_directories(${PROJECT_SOURCE_DIR}/backends/include)
if(GPUGAUGE_HAVE_CUDA OR GPUGAUGE_HAVE_OPENCL)
  gpugauge_add_subdirectories()
endif()

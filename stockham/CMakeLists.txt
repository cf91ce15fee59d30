# One archive for both APIs. A program takes only the half that it calls, and links that half's
# library itself: NVRTC, or OpenCL.
add_library(stockham STATIC axes.cpp butterflies.cpp cost.cpp launches.cpp numbers.cpp routes.cpp
            schedule.cpp shared_layout.cpp source.cpp tables.cpp transform.cpp)
target_include_directories(stockham PUBLIC include)
target_link_libraries(stockham PRIVATE fmt::fmt-header-only OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# Or the embedded kernel would be shared with another copy of the library in the process.
set_target_properties(stockham PROPERTIES CXX_VISIBILITY_PRESET hidden)
set_target_properties(stockham PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(cuda.cpp nvrtc.cpp opencl.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
file(GLOB kernel CONFIGURE_DEPENDS kernel/*.cl)
gpugauge_embed(stockham ${kernel} ../kernels_cu/stockham.cuh ../kernels_cl/stockham.cl)

if(GPUGAUGE_HAVE_NVRTC)
  target_sources(stockham PRIVATE cuda.cpp nvrtc.cpp)
  target_include_directories(stockham SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(GPUGAUGE_HAVE_OPENCL)
  target_sources(stockham PRIVATE opencl.cpp)
  target_include_directories(stockham SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
endif()

include(CMakePackageConfigHelpers)
configure_package_config_file(stockham-config.cmake.in stockham-config.cmake
  INSTALL_DESTINATION lib/cmake/stockham NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
install(TARGETS stockham DESTINATION lib)
install(FILES include/stockham.hpp DESTINATION include)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/stockham-config.cmake DESTINATION lib/cmake/stockham)

if(GPUGAUGE_HAVE_NVRTC AND GPUGAUGE_HAVE_OPENCL)
  add_executable(stockham-time-plans EXCLUDE_FROM_ALL time_plans.cu)
  target_link_libraries(stockham-time-plans PRIVATE stockham CUDA::nvrtc OpenCL::OpenCL)
endif()

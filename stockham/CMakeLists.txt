# One archive for both APIs. A program takes only the half that it calls, and links that half's
# library itself: NVRTC, or OpenCL.
add_library(stockham STATIC butterflies.cpp cost.cpp launches.cpp numbers.cpp routes.cpp
            schedule.cpp shared_layout.cpp source.cpp tables.cpp)
target_include_directories(stockham PUBLIC include)
target_link_libraries(stockham PRIVATE fmt::fmt OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# Or the embedded kernel would be shared with another copy of the library in the process.
set_target_properties(stockham PROPERTIES CXX_VISIBILITY_PRESET hidden)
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

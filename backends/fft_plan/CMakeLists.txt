# The planner of `stockham`: host code that CUDA and OpenCL share, and that needs neither.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(fft-plan STATIC ${sources})
target_include_directories(fft-plan PUBLIC ${PROJECT_SOURCE_DIR}/backends)
target_link_libraries(fft-plan PUBLIC gpugauge::workloads fmt::fmt PRIVATE OpenMP::OpenMP_CXX)

# Host code that the CUDA and OpenCL bindings of the libraries and the textbook FFTs have in common.
add_library(fft-shared STATIC textbook_tables.cpp)
target_include_directories(fft-shared PUBLIC ${PROJECT_SOURCE_DIR}/backends)
target_link_libraries(fft-shared PUBLIC gpugauge::workloads PRIVATE fft-plan)

# Tile sizes and pass plans of the exactly checked workloads, which CUDA and OpenCL share.
add_library(exact-plan INTERFACE)
target_include_directories(exact-plan INTERFACE ${PROJECT_SOURCE_DIR}/backends)
target_link_libraries(exact-plan INTERFACE gpugauge::api)

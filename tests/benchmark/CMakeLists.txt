add_executable(mixed-benchmark mixed.cpp)
target_link_libraries(mixed-benchmark PRIVATE gpugauge::trial benchmark::benchmark)
set_target_properties(mixed-benchmark PROPERTIES BUILD_WITH_INSTALL_RPATH OFF
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

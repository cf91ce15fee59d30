file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpugauge ${sources})
target_link_libraries(gpugauge PRIVATE harness-present CLI11::CLI11)
set_target_properties(gpugauge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

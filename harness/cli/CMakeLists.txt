file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpugauge ${sources})
target_link_libraries(gpugauge PRIVATE harness-supervise harness-present CLI11::CLI11)
set_target_properties(gpugauge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(gpugauge gpugauge-modules)

# Looked up on every build, so that a report names the commit that made it.
set(version_header ${CMAKE_CURRENT_BINARY_DIR}/generated/build_info.hpp)
add_custom_target(gpugauge-build-info
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${version_header}
          -DVERSION=${PROJECT_VERSION} -DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID}
          -DCOMPILER_VERSION=${CMAKE_CXX_COMPILER_VERSION} -P ${PROJECT_SOURCE_DIR}/cmake/BuildInfo.cmake
  BYPRODUCTS ${version_header} COMMENT "Looking up the commit" VERBATIM)
add_dependencies(gpugauge gpugauge-build-info)
target_include_directories(gpugauge SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

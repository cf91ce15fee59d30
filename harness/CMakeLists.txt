add_library(gpugauge-api INTERFACE)
add_library(gpugauge::api ALIAS gpugauge-api)
target_include_directories(gpugauge-api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api>)
target_compile_features(gpugauge-api INTERFACE cxx_std_20)

# gpugauge_harness_library(LIBRARY...) makes the current folder the library harness-<folder>.
function(gpugauge_harness_library)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(harness-${name} STATIC ${sources})
  target_include_directories(harness-${name} PUBLIC ${PROJECT_SOURCE_DIR}/harness)
  target_link_libraries(harness-${name} PUBLIC gpugauge::api fmt::fmt ${ARGN})
endfunction()

gpugauge_add_subdirectories()

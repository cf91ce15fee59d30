add_library(gpugauge-api INTERFACE)
add_library(gpugauge::api ALIAS gpugauge-api)
target_include_directories(gpugauge-api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api>)
target_compile_features(gpugauge-api INTERFACE cxx_std_20)

# Nothing here is timed, and -O3 takes half as long again to compile.
add_compile_options($<$<CONFIG:Release>:-O1>)

# harness_library(FOLDER LIBRARY...) makes a folder the library harness-<folder>.
function(harness_library folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(harness-${folder} STATIC ${sources})
  set_target_properties(harness-${folder} PROPERTIES UNITY_BUILD ON)
  target_include_directories(harness-${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(harness-${folder} PUBLIC gpugauge::api fmt::fmt ${ARGN})
endfunction()

harness_library(support nlohmann_json::nlohmann_json OpenSSL::Crypto)
harness_library(report harness-support)
harness_library(catalog harness-report ${CMAKE_DL_LIBS})
harness_library(judge harness-catalog OpenMP::OpenMP_CXX)
harness_library(measure harness-judge)
harness_library(benchfile harness-judge)
harness_library(supervise harness-measure harness-benchfile)
harness_library(fuzz harness-supervise)
harness_library(compare harness-report)
harness_library(present harness-compare)
harness_library(cli harness-fuzz harness-present CLI11::CLI11)
# Every output goes through their loops.
foreach(folder judge measure benchfile)
  target_compile_options(harness-${folder} PRIVATE $<$<CONFIG:Release>:-O2>)
endforeach()
# CLI11 is slow to compile, and seldom needs to be compiled again.
set_source_files_properties(cli/command.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(gpugauge main.cpp)
target_link_libraries(gpugauge PRIVATE harness-cli)
set_target_properties(gpugauge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(gpugauge gpugauge-modules)

# The same program as a library, which the Python package loads. The package lies beside it.
add_library(harness-for-python MODULE python_library.cpp)
target_link_libraries(harness-for-python PRIVATE harness-cli)
target_link_options(harness-for-python PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(harness-for-python PROPERTIES PREFIX "" OUTPUT_NAME harness
                      CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${GPUGAUGE_MODULE_DIR})
set_property(GLOBAL APPEND PROPERTY gpugauge_module_targets harness-for-python)
add_dependencies(gpugauge harness-for-python)
file(GLOB package CONFIGURE_DEPENDS ../python/gpugauge/*.py ../python/gpugauge/py.typed)
file(MAKE_DIRECTORY ${GPUGAUGE_MODULE_DIR}/python/gpugauge)
foreach(file IN LISTS package)
  configure_file(${file} ${GPUGAUGE_MODULE_DIR}/python/gpugauge/ COPYONLY)
endforeach()

# The same measurement, for a user's own program. It does not depend on Google Benchmark.
add_library(gpugauge-trial SHARED trial/trial.cpp trial/given_problem.cpp)
add_library(gpugauge::trial ALIAS gpugauge-trial)
target_include_directories(gpugauge-trial PUBLIC trial/include)
target_link_libraries(gpugauge-trial PRIVATE harness-supervise)
target_link_options(gpugauge-trial PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(gpugauge-trial PROPERTIES CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${GPUGAUGE_MODULE_DIR})
set_property(GLOBAL APPEND PROPERTY gpugauge_module_targets gpugauge-trial)
add_dependencies(gpugauge gpugauge-trial)

file(GLOB suites CONFIGURE_DEPENDS suites/*.json)
gpugauge_embed(harness-catalog ${suites})
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  string(MAKE_C_IDENTIFIER ${name}.json identifier)
  string(APPEND includes "#include \"embedded/${identifier}.hpp\"\n")
  string(APPEND entries "{\"${name}\", ${identifier}},")
endforeach()
file(CONFIGURE OUTPUT harness-catalog-generated/embedded/suites.hpp CONTENT "#pragma once
#include <map>
#include <string_view>
@includes@
namespace embedded {
inline std::map<std::string_view, std::string_view> suites() { return {@entries@}; }
}
" @ONLY)

target_include_directories(harness-compare SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})

file(GLOB page_files CONFIGURE_DEPENDS present/page/*)
gpugauge_embed(harness-present ${page_files})
if(GPUGAUGE_HAVE_CHARTJS)
  gpugauge_embed(harness-present ${CHART_JS})
  target_compile_definitions(harness-present PRIVATE GPUGAUGE_HAVE_CHARTJS)
endif()

# Looked up on every build, so that a report names the commit that made it.
set(version_source ${CMAKE_CURRENT_BINARY_DIR}/generated/build_info.cpp)
add_custom_target(gpugauge-build-info
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${version_source}
          -DVERSION=${PROJECT_VERSION} -DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID}
          -DCOMPILER_VERSION=${CMAKE_CXX_COMPILER_VERSION} -P ${PROJECT_SOURCE_DIR}/cmake/BuildInfo.cmake
  BYPRODUCTS ${version_source} COMMENT "Looking up the commit" VERBATIM)
add_dependencies(harness-cli gpugauge-build-info)
target_sources(harness-cli PRIVATE ${version_source})
set_source_files_properties(${version_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

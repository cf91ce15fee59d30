# Built-in modules go to lib/gpugauge/, with a list that also names those that were not built.

set(GPUGAUGE_MODULE_DIR ${PROJECT_BINARY_DIR}/lib/gpugauge)
include(GpugaugeEmbed)

# gpugauge_builtin_module(WHAT SOURCES ... [LIBRARIES ...] [NEEDS SWITCH...] [CURE "..."]
#                         [IMPLEMENTATIONS NAME...] [RUNS NAME...] [WORKLOADS NAME...] [JOINED])
#
# WHAT is the name in messages, such as opencl/clfft; the target is then module-opencl-clfft.
# There is no target unless every GPUGAUGE_HAVE_<SWITCH> is set. CURE tells users what to install.
# A backend lists its IMPLEMENTATIONS, so that where it is absent, --impl can tell them from typos.
# For the same reason it lists what it RUNS of bench files, as Backend::runs does.
# A library lists its WORKLOADS, so that a run of others neither loads it nor reports it as missing.
# JOINED compiles the C++ sources as one, so that their headers are parsed, and linted, once.
function(gpugauge_builtin_module what)
  cmake_parse_arguments(PARSE_ARGV 1 arg "JOINED" "CURE"
                        "SOURCES;LIBRARIES;NEEDS;IMPLEMENTATIONS;RUNS;WORKLOADS")
  list(JOIN arg_IMPLEMENTATIONS "," implementations)
  list(JOIN arg_WORKLOADS "," workloads)
  list(JOIN arg_RUNS "," runs)
  set(fields "\"what\": \"${what}\", \"implementations\": \"${implementations}\", \"workloads\": \"${workloads}\", \"runs\": \"${runs}\"")
  foreach(switch IN LISTS arg_NEEDS)
    if(NOT GPUGAUGE_HAVE_${switch})
      set_property(GLOBAL APPEND PROPERTY gpugauge_module_list
        "{${fields}, \"why\": \"built without ${switch}${GPUGAUGE_WHY_NO_${switch}}\", \"cure\": \"${arg_CURE}, then build with -DGPUGAUGE_${switch}=ON\"}")
      return()
    endif()
  endforeach()

  string(REPLACE "/" "-" name ${what})
  add_library(module-${name} MODULE ${arg_SOURCES})
  target_link_libraries(module-${name} PRIVATE gpugauge::api fmt::fmt ${arg_LIBRARIES})
  target_link_options(module-${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(module-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${GPUGAUGE_MODULE_DIR} UNITY_BUILD ${arg_JOINED})
  add_dependencies(gpugauge-modules module-${name})
  set_property(GLOBAL APPEND PROPERTY gpugauge_module_targets module-${name})
  set_property(GLOBAL APPEND PROPERTY gpugauge_module_list
    "{${fields}, \"file\": \"${name}.so\", \"cure\": \"${arg_CURE}\"}")
endfunction()

add_custom_target(gpugauge-modules)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# gpugauge_join_cuda(NAME SOURCE...) sets NAME to one source that includes the others. CMake's own
# unity builds take CUDA only from version 3.31.
function(gpugauge_join_cuda name)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\1\"\n")
  string(JOIN "" includes ${ARGN})
  file(CONFIGURE OUTPUT ${name}.cu CONTENT "${includes}")
  set(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu PARENT_SCOPE)
endfunction()

function(gpugauge_write_module_list)
  get_property(entries GLOBAL PROPERTY gpugauge_module_list)
  list(JOIN entries ",\n  " entries)
  file(GENERATE OUTPUT ${GPUGAUGE_MODULE_DIR}/modules.json CONTENT "[\n  ${entries}\n]\n")
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(gpugauge_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

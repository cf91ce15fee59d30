# gpugauge_embed(TARGET FILE...) compiles text files into a target, if that target exists.
#
# For kernels/scan.cl, `#include "embedded/scan_cl.hpp"` then declares the std::string_view
# `embedded::scan_cl`.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(WRITE ${OUTPUT} "#pragma once
#include <string_view>
namespace embedded {
inline constexpr char ${NAME}_bytes[] = {${bytes}0};
inline constexpr std::string_view ${NAME}{${NAME}_bytes, sizeof(${NAME}_bytes) - 1};
}
")
  return()
endif()

function(gpugauge_embed target)
  if(NOT TARGET ${target})
    return()
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-generated)
  foreach(input IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH input)
    cmake_path(GET input FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    add_custom_command(OUTPUT ${folder}/embedded/${name}.hpp
      COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DNAME=${name}
              -DOUTPUT=${folder}/embedded/${name}.hpp -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${input} VERBATIM)
    target_sources(${target} PRIVATE ${folder}/embedded/${name}.hpp)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()

gpugauge_harness_library(harness-report ${CMAKE_DL_LIBS})

file(GLOB suites CONFIGURE_DEPENDS ../suites/*.json)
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

# libFuzzer targets for the parsers; scripts/fuzz builds and runs them. Other builds only compile
# them, which keeps them up to date.
function(gpugauge_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(GPUGAUGE_SANITIZE MATCHES fuzzer)
    add_executable(fuzz-${name} ${name}.cpp ${arg_SOURCES})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT ${name}.cpp)
    target_compile_options(fuzz-${name} PRIVATE -O0)
  endif()
  target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR}/reference)
  target_link_libraries(fuzz-${name} PRIVATE ${arg_LIBRARIES})
endfunction()

gpugauge_fuzzer(set LIBRARIES harness-catalog reference-fft)
gpugauge_fuzzer(suite LIBRARIES harness-catalog)
gpugauge_fuzzer(report LIBRARIES harness-report)
gpugauge_fuzzer(npy LIBRARIES reference-fft)
gpugauge_fuzzer(records SOURCES ${PROJECT_SOURCE_DIR}/reference/common/record_file.cpp
                LIBRARIES harness-support)

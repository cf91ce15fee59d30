# A script: writes the version, the commit and the compiler to OUTPUT, if they have changed.

execute_process(COMMAND git --git-dir=.git rev-parse --short=7 HEAD WORKING_DIRECTORY ${SOURCE_DIR}
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit STREQUAL "")
  set(commit unknown)
else()
  execute_process(COMMAND git diff --quiet HEAD -- . ":!results" WORKING_DIRECTORY ${SOURCE_DIR}
                  RESULT_VARIABLE has_changes)
  if(has_changes)
    string(APPEND commit -dirty)
  endif()
endif()
string(REPLACE GNU GCC compiler "${COMPILER_ID} ${COMPILER_VERSION}")

file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[namespace gpugauge::build_info {
const char* version() { return "@VERSION@"; }
const char* commit() { return "@commit@"; }
const char* compiler() { return "@compiler@"; }
}
]] @ONLY)

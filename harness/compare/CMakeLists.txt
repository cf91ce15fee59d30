find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)

gpugauge_harness_library(harness-report)
target_include_directories(harness-compare SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})

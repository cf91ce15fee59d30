find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
file(GLOB page_files CONFIGURE_DEPENDS page/*)

gpugauge_harness_library(harness-compare)
gpugauge_embed(harness-present ${CHART_JS} ${page_files})
target_include_directories(harness-present SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})

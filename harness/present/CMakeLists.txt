file(GLOB page_files CONFIGURE_DEPENDS page/*)

gpugauge_harness_library(harness-compare OpenSSL::Crypto)
gpugauge_embed(harness-present ${page_files})
if(GPUGAUGE_HAVE_CHARTJS)
  gpugauge_embed(harness-present ${CHART_JS})
  set_source_files_properties(page.cpp PROPERTIES COMPILE_DEFINITIONS GPUGAUGE_HAVE_CHARTJS)
endif()

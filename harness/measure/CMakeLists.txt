gpugauge_harness_library(harness-catalog benchmark::benchmark OpenMP::OpenMP_CXX)

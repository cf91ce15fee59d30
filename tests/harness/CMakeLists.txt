find_package(rapidcheck REQUIRED)
gpugauge_unit_tests(harness-measure rapidcheck)

find_package(rapidcheck REQUIRED)
gpugauge_unit_tests(harness-present rapidcheck)

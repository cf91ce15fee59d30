gpugauge_unit_tests(harness-present rapidcheck)

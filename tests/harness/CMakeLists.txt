gpugauge_unit_tests(harness-measure rapidcheck)

gpugauge_unit_tests(fft-plan)

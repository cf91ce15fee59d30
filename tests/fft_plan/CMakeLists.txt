gpugauge_unit_tests(fft_plan fft-plan)

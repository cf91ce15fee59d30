gpugauge_unit_tests(reference-fft rapidcheck OpenMP::OpenMP_CXX)

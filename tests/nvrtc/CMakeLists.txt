if(TARGET cuda-stockham-compiler)
  gpugauge_unit_tests(cuda-stockham-compiler)
endif()

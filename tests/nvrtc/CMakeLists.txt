if(TARGET cuda-stockham-compiler)
  gpugauge_unit_tests(nvrtc cuda-stockham-compiler)
endif()

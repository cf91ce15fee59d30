# Plug-ins that the tests load from lib/gpugauge-tests/.
function(gpugauge_test_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEFINITIONS")
  add_library(test-module-${name} MODULE ${arg_SOURCES})
  target_link_libraries(test-module-${name} PRIVATE gpugauge::workloads ${arg_LIBRARIES})
  target_compile_definitions(test-module-${name} PRIVATE ${arg_DEFINITIONS})
  target_compile_options(test-module-${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  set_target_properties(test-module-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} UNITY_BUILD ON
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpugauge-tests)
endfunction()

gpugauge_test_module(faults SOURCES faults.cpp cheats.cpp workload_faults.cpp fft_faults.cpp
                     process_faults.cpp LIBRARIES OpenSSL::Crypto)
gpugauge_test_module(mock SOURCES mock.cpp mock_device.cpp)
gpugauge_test_module(true-pi SOURCES pi.cpp DEFINITIONS PI=3.141592653589793)
gpugauge_test_module(short-pi SOURCES pi.cpp DEFINITIONS PI=3.1415926f)
if(GPUGAUGE_HAVE_CUDA)
  gpugauge_test_module(cuda-faults SOURCES cuda_faults.cu LIBRARIES gpugauge::cuda)
endif()
if(GPUGAUGE_HAVE_OPENCL)
  gpugauge_test_module(opencl-faults SOURCES opencl_faults.cpp LIBRARIES gpugauge::opencl)
  gpugauge_test_module(opencl-driver SOURCES opencl_driver.cpp)
  gpugauge_embed(test-module-opencl-faults ${CMAKE_CURRENT_SOURCE_DIR}/opencl_faults.cl)
endif()

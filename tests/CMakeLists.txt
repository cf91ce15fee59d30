include(GoogleTest)

# gpugauge_unit_tests(FOLDER LIBRARY...) builds a folder's *.cpp into one GoogleTest program.
function(gpugauge_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}/*.cpp)
  add_executable(test-${name} ${sources})
  set_target_properties(test-${name} PROPERTIES UNITY_BUILD ON)
  target_link_libraries(test-${name} PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  # Optimising test bodies costs more time than it saves.
  target_compile_options(test-${name} PRIVATE -O0)
  gtest_discover_tests(test-${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit)
endfunction()

gpugauge_unit_tests(harness harness-measure rapidcheck)
gpugauge_unit_tests(report harness-present rapidcheck)
gpugauge_unit_tests(fft reference-fft rapidcheck OpenMP::OpenMP_CXX)
gpugauge_unit_tests(kernels harness-catalog backends-common)
# The catalog looks for the modules in ../lib.
set_target_properties(test-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
add_dependencies(test-kernels gpugauge-modules)
gpugauge_unit_tests(trial gpugauge::trial)
set_target_properties(test-trial PROPERTIES BUILD_WITH_INSTALL_RPATH OFF)
if(TARGET cuda-nvrtc)
  gpugauge_unit_tests(nvrtc cuda-nvrtc)
  target_compile_definitions(test-nvrtc PRIVATE
                             GPUGAUGE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples/python")
endif()

gpugauge_add_subdirectories()

function(gpugauge_pytest name label markers path)
  add_test(NAME ${name} COMMAND ${GPUGAUGE_PYTHON} -B -m pytest -m ${markers} ${path}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 1500
                       ENVIRONMENT GPUGAUGE_BUILD_DIR=${PROJECT_BINARY_DIR})
endfunction()

# The tests in cli/ drive the built program. Those in heavy/ are slow, and for scripts/test --all.
foreach(folder cli heavy)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(path IN LISTS files)
    cmake_path(GET path STEM name)
    gpugauge_pytest(${folder}.${name} ${folder} "not gpu" ${path})
    # Those that need a GPU are tests of their own, so that CTest reports them as skipped where there
    # is none. Files that take its fixtures run side by side.
    file(STRINGS ${path} uses REGEX "any_gpu|cuda_gpu|kernel_device|device_arrays")
    if(uses)
      gpugauge_pytest(gpu.${name} gpu gpu ${path})
    elseif(folder STREQUAL cli)
      list(APPEND other_files ${path})
    endif()
  endforeach()
endforeach()
gpugauge_pytest(gpu.others gpu gpu "${other_files}")
set_tests_properties(gpu.test_true_times PROPERTIES RUN_SERIAL ON)
# These compile hundreds of kernels, one after another, so they start first.
set_tests_properties(gpu.test_stockham gpu.test_stockham_layouts gpu.test_stockham_python
                     gpu.test_limits PROPERTIES COST 300)
# np.convolve wakes OpenBLAS's threads for each output, and they spin on the other tests' cores.
set_property(TEST gpu.test_stockham_python APPEND PROPERTY ENVIRONMENT OPENBLAS_NUM_THREADS=1)

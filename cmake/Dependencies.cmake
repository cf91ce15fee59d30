# Finds every library. Each optional one has a GPUGAUGE_<NAME> switch, and sets GPUGAUGE_HAVE_<NAME>.

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PNG REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)

find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
add_library(FFTW::all INTERFACE IMPORTED)
target_include_directories(FFTW::all INTERFACE ${FFTW_INCLUDE_DIR})
foreach(library fftw3f_omp fftw3_omp fftw3l_omp fftw3f fftw3 fftw3l)
  find_library(FFTW_${library} ${library} REQUIRED)
  target_link_libraries(FFTW::all INTERFACE ${FFTW_${library}})
endforeach()

# A partial toolkit may lack these, and then costs only CUDA.
set(GPUGAUGE_CUDA_HEADERS cub/version.cuh nvtx3/nvToolsExt.h)
include(GpugaugeBackends)
gpugauge_switches(CUFFT CUFFT_CALLBACKS CUBLAS CUPTI NVRTC CLBLAST CLFFT VKFFT SNDFILE CHARTJS TESTS)

gpugauge_decide(CUFFT TARGET CUDA::cufft)
# Link-time callbacks came with CUDA 12.6 Update 2.
gpugauge_decide(CUFFT_CALLBACKS TARGET CUDA::cufft AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.6.77)
gpugauge_decide(CUBLAS TARGET CUDA::cublas)
gpugauge_decide(CUPTI TARGET CUDA::cupti)
gpugauge_decide(NVRTC TARGET CUDA::nvrtc)

find_path(CLBLAST_INCLUDE_DIR clblast.h)
find_library(CLBLAST_LIBRARY clblast)
gpugauge_decide(CLBLAST GPUGAUGE_HAVE_OPENCL AND CLBLAST_INCLUDE_DIR AND CLBLAST_LIBRARY)

find_path(CLFFT_INCLUDE_DIR clFFT.h)
find_library(CLFFT_LIBRARY clFFT)
gpugauge_decide(CLFFT GPUGAUGE_HAVE_OPENCL AND CLFFT_INCLUDE_DIR AND CLFFT_LIBRARY)

find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT)
gpugauge_decide(VKFFT VKFFT_INCLUDE_DIR)

find_path(SNDFILE_INCLUDE_DIR sndfile.hh)
find_library(SNDFILE_LIBRARY sndfile)
gpugauge_decide(SNDFILE SNDFILE_INCLUDE_DIR AND SNDFILE_LIBRARY)

find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js)
gpugauge_decide(CHARTJS CHART_JS)

function(has_test_packages result candidate)
  execute_process(COMMAND ${candidate} -c "import numpy, pytest" RESULT_VARIABLE missing ERROR_QUIET)
  if(missing)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
if(GPUGAUGE_TESTS)
  find_package(GTest)
  find_package(rapidcheck QUIET)
  find_package(benchmark QUIET)
  find_program(GPUGAUGE_PYTHON python3 HINTS /usr/bin VALIDATOR has_test_packages)
endif()
gpugauge_decide(TESTS TARGET GTest::gmock AND TARGET rapidcheck AND TARGET benchmark::benchmark AND GPUGAUGE_PYTHON)

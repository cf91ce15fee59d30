set(KERNELS_CU ${PROJECT_SOURCE_DIR}/kernels_cu)
set(KERNELS_CL ${PROJECT_SOURCE_DIR}/kernels_cl)
set(FFT_WORKLOADS fft convolve spectrogram)

# Host code that CUDA and OpenCL share: tile sizes, the textbook FFTs' tables, VkFFT's plans.
add_library(backends-common STATIC common/textbook_tables.cpp)
target_include_directories(backends-common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                           PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(backends-common PUBLIC gpugauge::workloads PRIVATE stockham)

add_library(backends-nvidia STATIC common/nvidia.cpp)
target_include_directories(backends-nvidia PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(backends-nvidia PUBLIC gpugauge::api PRIVATE fmt::fmt ${CMAKE_DL_LIBS})

# use_vkfft(MODULE NUMBER) compiles VkFFT into a module, for VkFFT's backend of that number.
function(use_vkfft module number)
  if(NOT TARGET ${module})
    return()
  endif()
  set(library ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common/vkfft_library.cpp)
  target_sources(${module} PRIVATE ${library})
  # It is 30,000 lines that print kernels. They count in its planning time, so they are optimised,
  # but without inlining, which would take minutes.
  set_source_files_properties(${library} PROPERTIES COMPILE_OPTIONS "-O1;-fno-inline;-w;-fno-sanitize=all")
  target_include_directories(${module} SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
  target_compile_definitions(${module} PRIVATE VKFFT_BACKEND=${number} CL_TARGET_OPENCL_VERSION=120)
  # The two modules have functions of one name whose types differ.
  set_target_properties(${module} PROPERTIES CXX_VISIBILITY_PRESET hidden)
endfunction()

gpugauge_builtin_module(cpu SOURCES cpu/device.cpp LIBRARIES OpenMP::OpenMP_CXX
                        CURE "reinstall gpugauge")
gpugauge_builtin_module(cpu/kernels JOINED
  SOURCES cpu/copy.cpp cpu/hash_compare.cpp cpu/hash_sort.cpp cpu/hash_tree.cpp cpu/julia.cpp
          cpu/module.cpp cpu/settle.cpp
  LIBRARIES gpugauge::workloads OpenMP::OpenMP_CXX OpenSSL::Crypto)
# The Julia picture is defined down to each rounding.
target_compile_options(module-cpu-kernels PRIVATE -ffp-contract=off)
gpugauge_builtin_module(cpu/fftw SOURCES cpu/fftw.cpp CURE "install libfftw3-dev"
                        LIBRARIES backends-common FFTW::all OpenMP::OpenMP_CXX
                        WORKLOADS ${FFT_WORKLOADS})
gpugauge_builtin_module(cpu/openblas SOURCES cpu/openblas.cpp LIBRARIES gpugauge::workloads ${CMAKE_DL_LIBS}
                        WORKLOADS gemm)

add_subdirectory(cuda)
add_subdirectory(opencl)

# The runtime's calls that load machine code came with CUDA 12.8.
if(CUDAToolkit_VERSION VERSION_LESS 12.8)
  set(GPUGAUGE_HAVE_NVRTC FALSE)
endif()

if(GPUGAUGE_HAVE_NVRTC)
  # Apart from the module, so that tests compile the kernels where there is no GPU.
  add_library(cuda-stockham-compiler STATIC source.cpp compiler.cpp)
  target_include_directories(cuda-stockham-compiler PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(cuda-stockham-compiler PUBLIC fft-plan CUDA::nvrtc PRIVATE OpenSSL::Crypto)
  file(GLOB kernels CONFIGURE_DEPENDS ${KERNELS_CU}/stockham/*.cuh)
  gpugauge_embed(cuda-stockham-compiler ${kernels})
endif()

gpugauge_builtin_module(cuda/stockham SOURCES binding.cpp launcher.cpp
                        LIBRARIES gpugauge::cuda cuda-stockham-compiler
                        NEEDS NVRTC CURE "install the CUDA Toolkit 12.8 or later, with NVRTC")

include(${PROJECT_SOURCE_DIR}/backends/fft_shared/Vkfft.cmake)

add_library(opencl-fft-binding STATIC binding.cpp)
target_link_libraries(opencl-fft-binding PUBLIC gpugauge::opencl fft-shared)
gpugauge_embed(opencl-fft-binding ${KERNELS_CL}/fft_precision.cl ${KERNELS_CL}/fft_decibels.cl)

gpugauge_builtin_module(opencl/textbook-fft SOURCES textbook.cpp LIBRARIES opencl-fft-binding
                        CURE "install ocl-icd-libopencl1")
gpugauge_embed(module-opencl-textbook-fft ${KERNELS_CL}/fft_butterfly.cl ${KERNELS_CL}/fft_matrix.cl)

gpugauge_builtin_module(opencl/clfft SOURCES clfft.cpp LIBRARIES opencl-fft-binding ${CLFFT_LIBRARY}
                        NEEDS CLFFT CURE "install libclfft-dev")
if(TARGET module-opencl-clfft)
  target_include_directories(module-opencl-clfft SYSTEM PRIVATE ${CLFFT_INCLUDE_DIR})
endif()

gpugauge_builtin_module(opencl/vkfft SOURCES vkfft.cpp LIBRARIES opencl-fft-binding
                        NEEDS VKFFT CURE "install libvkfft-dev")
gpugauge_use_vkfft(module-opencl-vkfft 3)
if(TARGET module-opencl-vkfft)
  target_compile_definitions(module-opencl-vkfft PRIVATE CL_TARGET_OPENCL_VERSION=120)
endif()

include(${PROJECT_SOURCE_DIR}/backends/fft_shared/Vkfft.cmake)

add_library(cuda-fft-binding STATIC binding.cu)
target_link_libraries(cuda-fft-binding PUBLIC gpugauge::cuda fft-shared)

gpugauge_builtin_module(cuda/textbook-fft SOURCES textbook.cu LIBRARIES cuda-fft-binding
                        CURE "install the CUDA Toolkit")
gpugauge_builtin_module(cuda/matrix-tensor SOURCES matrix_tensor.cu LIBRARIES cuda-fft-binding
                        CURE "install the CUDA Toolkit")
gpugauge_builtin_module(cuda/cufft SOURCES cufft.cpp LIBRARIES cuda-fft-binding CUDA::cufft
                        NEEDS CUFFT CURE "install the CUDA Toolkit's cuFFT")
gpugauge_builtin_module(cuda/cublas SOURCES cublas.cpp LIBRARIES cuda-fft-binding CUDA::cublas
                        NEEDS CUBLAS CURE "install the CUDA Toolkit's cuBLAS")
gpugauge_builtin_module(cuda/vkfft SOURCES vkfft.cpp
                        LIBRARIES cuda-fft-binding CUDA::nvrtc CUDA::cuda_driver NEEDS VKFFT NVRTC
                        CURE "install libvkfft-dev, the CUDA Toolkit's NVRTC and an NVIDIA driver")
gpugauge_use_vkfft(module-cuda-vkfft 1)

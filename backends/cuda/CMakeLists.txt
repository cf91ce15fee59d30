set(implementations butterfly cub cub-prefix cublas cufft cufft-fused matrix matrix-tensor naive
                    stockham thrust tuned vkfft)
set(runs .cu torch cupy)

if(NOT GPUGAUGE_HAVE_CUDA)
  gpugauge_builtin_module(cuda NEEDS CUDA
                          CURE "install a CUDA Toolkit, 12.0 or later, that supports your g++"
                          IMPLEMENTATIONS ${implementations} RUNS ${runs})
  return()
endif()

# The runtime is linked statically, so a module loads where there is no toolkit.
add_library(gpugauge-cuda INTERFACE)
add_library(gpugauge::cuda ALIAS gpugauge-cuda)
target_include_directories(gpugauge-cuda INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${KERNELS_CU}>)
target_link_libraries(gpugauge-cuda INTERFACE gpugauge::workloads CUDA::cudart_static)

gpugauge_builtin_module(cuda SOURCES device.cu discover.cpp LIBRARIES gpugauge::cuda backends-nvidia
                        CURE "reinstall gpugauge" IMPLEMENTATIONS ${implementations} RUNS ${runs})
set(architectures ${CMAKE_CUDA_ARCHITECTURES})
if(architectures MATCHES "^(native|all|all-major)$")
  string(MAKE_C_IDENTIFIER ${architectures} keyword)
  string(TOUPPER ${keyword} keyword)
  set(architectures ${CMAKE_CUDA_ARCHITECTURES_${keyword}})
endif()
list(JOIN architectures " " architectures)
set_source_files_properties(discover.cpp PROPERTIES
                            COMPILE_DEFINITIONS GPUGAUGE_ARCHITECTURES="${architectures}")

# Thrust and CUB bring a namespace cuda of their own, so they are compiled apart from our kernels.
gpugauge_join_cuda(own_kernels copy.cu hash_compare.cu hash_sort.cu hash_tree.cu julia.cu settle.cu)
gpugauge_join_cuda(peers copy_thrust.cu hash_sort_cub.cu hash_tree_thrust.cu)
gpugauge_builtin_module(cuda/kernels SOURCES module.cpp ${own_kernels} ${peers}
                        LIBRARIES gpugauge::cuda backends-common)
# Kernels call the workloads' constexpr functions, such as the order of digests.
target_compile_options(module-cuda-kernels PRIVATE
                       $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)

if(GPUGAUGE_HAVE_NVRTC)
  # Apart from the driver, so that it can be tested without a GPU.
  add_library(cuda-nvrtc STATIC image_cache.cpp nvrtc.cpp)
  target_include_directories(cuda-nvrtc INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(cuda-nvrtc PUBLIC gpugauge::api CUDA::nvrtc fmt::fmt ${CMAKE_DL_LIBS})
  list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
  target_compile_definitions(cuda-nvrtc PRIVATE GPUGAUGE_CUDA_INCLUDE_DIR="${toolkit_headers}")
endif()
gpugauge_builtin_module(cuda/compiler SOURCES compiler.cpp
                        LIBRARIES gpugauge::cuda cuda-nvrtc CUDA::cuda_driver NEEDS NVRTC
                        CURE "install the CUDA Toolkit's NVRTC and an NVIDIA driver")

gpugauge_builtin_module(cuda/profiler SOURCES profiler.cpp LIBRARIES gpugauge::cuda CUDA::cupti
                        NEEDS CUPTI CURE "install the CUDA Toolkit's CUPTI" WORKLOADS --explain)

add_library(cuda-fft-binding STATIC fft/binding.cu)
target_link_libraries(cuda-fft-binding PUBLIC gpugauge::cuda backends-common)
gpugauge_builtin_module(cuda/textbook-fft SOURCES fft/textbook.cu LIBRARIES cuda-fft-binding
                        CURE "install the CUDA Toolkit")
gpugauge_builtin_module(cuda/matrix-tensor SOURCES fft/matrix_tensor.cu LIBRARIES cuda-fft-binding
                        CURE "install the CUDA Toolkit")
gpugauge_builtin_module(cuda/cufft SOURCES fft/cufft.cpp LIBRARIES cuda-fft-binding CUDA::cufft
                        NEEDS CUFFT CURE "install the CUDA Toolkit's cuFFT"
                        WORKLOADS ${FFT_WORKLOADS})
gpugauge_builtin_module(cuda/cufft-fused SOURCES fft/cufft_fused.cpp
                        LIBRARIES cuda-fft-binding CUDA::cufft cuda-nvrtc
                        NEEDS CUFFT NVRTC CUFFT_CALLBACKS
                        CURE "install cuFFT and NVRTC of CUDA 12.6 Update 2 or later"
                        WORKLOADS ${FFT_WORKLOADS})
if(TARGET module-cuda-cufft-fused)
  gpugauge_embed(module-cuda-cufft-fused ${KERNELS_CU}/fft_callbacks.cuh ${KERNELS_CU}/fft_decibels.cuh)
endif()
gpugauge_builtin_module(cuda/cublas SOURCES fft/cublas.cpp LIBRARIES cuda-fft-binding CUDA::cublas
                        NEEDS CUBLAS CURE "install the CUDA Toolkit's cuBLAS"
                        WORKLOADS fft)
gpugauge_builtin_module(cuda/cublaslt SOURCES cublaslt.cpp LIBRARIES gpugauge::cuda CUDA::cublasLt
                        NEEDS CUBLAS CURE "install the CUDA Toolkit's cuBLAS" WORKLOADS gemm)
gpugauge_builtin_module(cuda/vkfft SOURCES fft/vkfft.cpp
                        LIBRARIES cuda-fft-binding CUDA::nvrtc CUDA::cuda_driver NEEDS VKFFT NVRTC
                        CURE "install libvkfft-dev, the CUDA Toolkit's NVRTC and an NVIDIA driver"
                        WORKLOADS ${FFT_WORKLOADS})
use_vkfft(module-cuda-vkfft 1)

gpugauge_builtin_module(cuda/stockham SOURCES fft/stockham.cpp
                        LIBRARIES gpugauge::cuda backends-common stockham CUDA::nvrtc
                        NEEDS NVRTC CURE "install the CUDA Toolkit's NVRTC"
                        WORKLOADS ${FFT_WORKLOADS})

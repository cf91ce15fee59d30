set(implementations butterfly clblast clfft matrix naive stockham tuned vkfft)
set(runs .cl pyopencl)

if(NOT GPUGAUGE_HAVE_OPENCL)
  gpugauge_builtin_module(opencl NEEDS OPENCL IMPLEMENTATIONS ${implementations} RUNS ${runs}
                          CURE "install ocl-icd-opencl-dev and opencl-clhpp-headers")
  return()
endif()

add_library(gpugauge-opencl INTERFACE)
add_library(gpugauge::opencl ALIAS gpugauge-opencl)
target_include_directories(gpugauge-opencl INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gpugauge-opencl INTERFACE gpugauge::workloads OpenCL::OpenCL)

gpugauge_builtin_module(opencl SOURCES device.cpp discover.cpp queue_clock.cpp JOINED
                        LIBRARIES gpugauge::opencl backends-nvidia CURE "install ocl-icd-libopencl1"
                        IMPLEMENTATIONS ${implementations} RUNS ${runs})
gpugauge_embed(module-opencl ${KERNELS_CL}/device_tools.cl)

gpugauge_builtin_module(opencl/kernels JOINED
  SOURCES copy.cpp hash_compare.cpp hash_sort.cpp hash_tree.cpp julia.cpp module.cpp settle.cpp
  LIBRARIES gpugauge::opencl backends-common)
foreach(name bucket_sort copy digest follow_map hash_compare hash_tree julia md5 merge_sort
             partition scatter settle)
  gpugauge_embed(module-opencl-kernels ${KERNELS_CL}/${name}.cl)
endforeach()

gpugauge_builtin_module(opencl/compiler SOURCES compiler.cpp LIBRARIES gpugauge::opencl
                        CURE "install ocl-icd-libopencl1")

add_library(opencl-fft-binding STATIC fft/binding.cpp)
target_link_libraries(opencl-fft-binding PUBLIC gpugauge::opencl backends-common)
gpugauge_embed(opencl-fft-binding ${KERNELS_CL}/fft_precision.cl ${KERNELS_CL}/fft_steps.cl)
gpugauge_builtin_module(opencl/textbook-fft SOURCES fft/textbook.cpp LIBRARIES opencl-fft-binding
                        CURE "install ocl-icd-libopencl1")
gpugauge_embed(module-opencl-textbook-fft ${KERNELS_CL}/fft_butterfly.cl ${KERNELS_CL}/fft_matrix.cl)
gpugauge_builtin_module(opencl/clfft SOURCES fft/clfft.cpp NEEDS CLFFT CURE "install libclfft-dev"
                        LIBRARIES opencl-fft-binding ${CLFFT_LIBRARY}
                        WORKLOADS ${FFT_WORKLOADS})
if(TARGET module-opencl-clfft)
  target_include_directories(module-opencl-clfft SYSTEM PRIVATE ${CLFFT_INCLUDE_DIR})
endif()
gpugauge_builtin_module(opencl/clblast SOURCES clblast.cpp LIBRARIES gpugauge::opencl ${CLBLAST_LIBRARY}
                        NEEDS CLBLAST CURE "install libclblast-dev" WORKLOADS gemm)
if(TARGET module-opencl-clblast)
  target_include_directories(module-opencl-clblast SYSTEM PRIVATE ${CLBLAST_INCLUDE_DIR})
endif()
gpugauge_builtin_module(opencl/vkfft SOURCES fft/vkfft.cpp LIBRARIES opencl-fft-binding
                        NEEDS VKFFT CURE "install libvkfft-dev"
                        WORKLOADS ${FFT_WORKLOADS})
use_vkfft(module-opencl-vkfft 3)

gpugauge_builtin_module(opencl/stockham SOURCES fft/stockham.cpp
                        LIBRARIES gpugauge::opencl backends-common stockham
                        CURE "install ocl-icd-libopencl1"
                        WORKLOADS ${FFT_WORKLOADS})

set(implementations butterfly cub cublas cufft matrix matrix-tensor naive stockham thrust tuned vkfft)

if(NOT GPUGAUGE_HAVE_CUDA)
  gpugauge_builtin_module(cuda NEEDS CUDA CURE "install the CUDA Toolkit"
                          IMPLEMENTATIONS ${implementations})
  return()
endif()

# The runtime is linked statically, so a module loads where there is no toolkit.
add_library(gpugauge-cuda INTERFACE)
add_library(gpugauge::cuda ALIAS gpugauge-cuda)
target_include_directories(gpugauge-cuda INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${KERNELS_CU}>)
target_link_libraries(gpugauge-cuda INTERFACE gpugauge::workloads CUDA::cudart_static)

gpugauge_add_subdirectories()

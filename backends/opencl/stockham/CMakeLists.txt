gpugauge_builtin_module(opencl/stockham SOURCES binding.cpp source.cpp
                        LIBRARIES gpugauge::opencl fft-plan CURE "install ocl-icd-libopencl1")
file(GLOB kernels CONFIGURE_DEPENDS ${KERNELS_CL}/stockham/*.cl)
gpugauge_embed(module-opencl-stockham ${kernels})

gpugauge_builtin_module(opencl SOURCES device.cpp discover.cpp queue_clock.cpp
                        LIBRARIES gpugauge::opencl CURE "install ocl-icd-libopencl1"
                        IMPLEMENTATIONS ${implementations})
gpugauge_embed(module-opencl ${KERNELS_CL}/device_tools.cl)

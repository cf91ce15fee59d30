gpugauge_builtin_module(cuda SOURCES device.cu discover.cpp LIBRARIES gpugauge::cuda
                        CURE "reinstall gpugauge" IMPLEMENTATIONS ${implementations})

gpugauge_builtin_module(cpu/fftw SOURCES fftw.cpp
                        LIBRARIES gpugauge::workloads FFTW::all OpenMP::OpenMP_CXX
                        CURE "install libfftw3-dev")

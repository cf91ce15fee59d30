# A library as well as a module, so that tests and fuzzers can link its parts.
add_library(reference-fft STATIC check.cpp reference_transform.cpp hermitian.cpp input_file.cpp
            npy_file.cpp npy_header.cpp portable_dft.cpp signals.cpp workload.cpp)
target_include_directories(reference-fft PUBLIC ${PROJECT_SOURCE_DIR}/reference)
target_link_libraries(reference-fft PUBLIC gpugauge::workloads
                      PRIVATE fmt::fmt FFTW::all OpenMP::OpenMP_CXX)
# Fused multiply-adds would give other input bytes on the processors that have them.
target_compile_options(reference-fft PRIVATE -ffp-contract=off -fno-math-errno)

gpugauge_builtin_module(fft SOURCES module.cpp LIBRARIES reference-fft CURE "install libfftw3-dev")

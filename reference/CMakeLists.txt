# The parameter and record types: all that a backend may see of a workload.
add_library(gpugauge-workloads INTERFACE)
add_library(gpugauge::workloads ALIAS gpugauge-workloads)
target_include_directories(gpugauge-workloads INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gpugauge-workloads INTERFACE gpugauge::api)

include_directories(${CMAKE_CURRENT_SOURCE_DIR})
# Fused multiply-adds would give other inputs and answers on the processors that have them.
add_compile_options(-ffp-contract=off -fno-math-errno)

file(GLOB sources CONFIGURE_DEPENDS *.cpp common/*.cpp)
gpugauge_builtin_module(workloads SOURCES ${sources} JOINED
  LIBRARIES gpugauge::workloads harness-support OpenMP::OpenMP_CXX OpenSSL::Crypto PNG::PNG
            ${CMAKE_DL_LIBS})

# A library as well as a module, so that tests and fuzzers can link its parts.
file(GLOB sources CONFIGURE_DEPENDS fft/*.cpp)
list(FILTER sources EXCLUDE REGEX "/module.cpp$")
add_library(reference-fft STATIC ${sources})
set_target_properties(reference-fft PROPERTIES UNITY_BUILD ON)
target_include_directories(reference-fft PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(reference-fft PUBLIC gpugauge::workloads
                      PRIVATE fmt::fmt FFTW::all OpenMP::OpenMP_CXX)
if(GPUGAUGE_HAVE_SNDFILE)
  target_include_directories(reference-fft SYSTEM PRIVATE ${SNDFILE_INCLUDE_DIR})
  target_link_libraries(reference-fft PRIVATE ${SNDFILE_LIBRARY})
  target_compile_definitions(reference-fft PRIVATE GPUGAUGE_HAVE_SNDFILE)
endif()
gpugauge_builtin_module(fft SOURCES fft/module.cpp LIBRARIES reference-fft
                        CURE "install libfftw3-dev")

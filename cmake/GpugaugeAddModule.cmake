# gpugauge_add_module(NAME SOURCE...) builds NAME.so, for `gpugauge --plugin`.
#
# .cu files are left out where there is no CUDA, and .cl files are embedded. The code sees the
# macros GPUGAUGE_HAVE_CUDA and GPUGAUGE_HAVE_OPENCL for the backends that were found.

include(${CMAKE_CURRENT_LIST_DIR}/GpugaugeEmbed.cmake)

# A macro, since a language that is enabled inside a function is lost with its scope.
macro(gpugauge_add_module)
  if(GPUGAUGE_HAVE_CUDA AND NOT CMAKE_CUDA_COMPILER_LOADED AND "${ARGV};" MATCHES "[.]cu;")
    if(CMAKE_CURRENT_FUNCTION)
      message(FATAL_ERROR "To add a module with .cu files from a function, first call "
                          "gpugauge_enable_cuda() outside it")
    endif()
    gpugauge_enable_cuda()
  endif()
  gpugauge_module_target(${ARGV})
endmacro()

function(gpugauge_module_target name)
  set(sources ${ARGN})
  set(opencl_sources ${ARGN})
  list(FILTER opencl_sources INCLUDE REGEX "\\.cl$")
  list(FILTER sources EXCLUDE REGEX "\\.cl$")
  if(NOT GPUGAUGE_HAVE_CUDA)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  if(NOT sources)
    message(FATAL_ERROR "${name} has no C++ source, and no CUDA source that can be built here")
  endif()

  add_library(${name} MODULE ${sources})
  gpugauge_embed(${name} ${opencl_sources})
  target_link_libraries(${name} PRIVATE gpugauge::workloads)
  target_link_options(${name} PRIVATE LINKER:--no-undefined)
  # With no build type, CMake would leave the host code unoptimised, and it gets timed.
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O2>)
  # Visible inline variables are shared by the whole process: a second module's kernel.cl would
  # silently be the first one's.
  set_target_properties(${name} PROPERTIES PREFIX "" CUDA_STANDARD 20
                        CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  if(GPUGAUGE_HAVE_CUDA)
    target_link_libraries(${name} PRIVATE gpugauge::cuda)
    target_compile_definitions(${name} PRIVATE GPUGAUGE_HAVE_CUDA)
    # Kernels may call the workloads' constexpr functions.
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
  endif()
  if(GPUGAUGE_HAVE_OPENCL)
    target_link_libraries(${name} PRIVATE gpugauge::opencl)
    target_compile_definitions(${name} PRIVATE GPUGAUGE_HAVE_OPENCL)
  endif()
endfunction()

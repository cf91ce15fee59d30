# Finds CUDA and OpenCL, for gpugauge's own build and for plug-ins. Sets GPUGAUGE_HAVE_CUDA and
# GPUGAUGE_HAVE_OPENCL.

# gpugauge_switches(NAME...) offers GPUGAUGE_<NAME> for each.
function(gpugauge_switches)
  foreach(name IN LISTS ARGN)
    set(GPUGAUGE_${name} AUTO CACHE STRING "AUTO, ON (fail if it is missing) or OFF")
    set_property(CACHE GPUGAUGE_${name} PROPERTY STRINGS AUTO ON OFF)
  endforeach()
endfunction()

# gpugauge_decide(NAME CONDITION...) applies the switch to what was found.
function(gpugauge_decide name)
  string(TOUPPER "${GPUGAUGE_${name}}" wish)
  if(wish AND (${ARGN}))
    set(GPUGAUGE_HAVE_${name} TRUE PARENT_SCOPE)
  elseif(wish AND NOT wish STREQUAL "AUTO")
    list(JOIN ARGN " " condition)
    message(FATAL_ERROR "GPUGAUGE_${name} is ${wish}, but not all of this was found: ${condition}. "
                        "Install it, or run cmake again with -DGPUGAUGE_${name}=AUTO")
  else()
    message(STATUS "Building without ${name}")
  endif()
endfunction()

gpugauge_switches(CUDA OPENCL)

if(GPUGAUGE_CUDA)
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
endif()
gpugauge_decide(CUDA CMAKE_CUDA_COMPILER)
if(GPUGAUGE_HAVE_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # CUB and Thrust are tuned by architecture, so build for the GPU that is here.
    execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
    if(no_gpu)
      set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90)
    else()
      set(CMAKE_CUDA_ARCHITECTURES native)
    endif()
  endif()
  enable_language(CUDA)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    # It does not know yet that nvcc has C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  find_package(CUDAToolkit REQUIRED)
endif()

if(GPUGAUGE_OPENCL)
  find_package(OpenCL QUIET)
  find_path(OPENCL_HPP_INCLUDE_DIR CL/opencl.hpp)
endif()
gpugauge_decide(OPENCL OpenCL_FOUND AND OPENCL_HPP_INCLUDE_DIR)
if(GPUGAUGE_HAVE_OPENCL)
  set_property(TARGET OpenCL::OpenCL APPEND PROPERTY
               INTERFACE_INCLUDE_DIRECTORIES ${OPENCL_HPP_INCLUDE_DIR})
endif()

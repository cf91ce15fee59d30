# Finds CUDA and OpenCL, for gpugauge's own build and for plug-ins. Sets GPUGAUGE_HAVE_CUDA and
# GPUGAUGE_HAVE_OPENCL.

# gpugauge_switches(NAME...) offers GPUGAUGE_<NAME> for each.
function(gpugauge_switches)
  foreach(name IN LISTS ARGN)
    set(GPUGAUGE_${name} AUTO CACHE STRING "AUTO, ON (fail if it is missing) or OFF")
    set_property(CACHE GPUGAUGE_${name} PROPERTY STRINGS AUTO ON OFF)
  endforeach()
endfunction()

# gpugauge_decide(NAME CONDITION...) applies the switch to what was found. GPUGAUGE_WHY_NO_<NAME>
# may hold ": " and the cause.
function(gpugauge_decide name)
  string(TOUPPER "${GPUGAUGE_${name}}" wish)
  if(wish AND (${ARGN}))
    set(GPUGAUGE_HAVE_${name} TRUE PARENT_SCOPE)
  elseif(wish AND NOT wish STREQUAL "AUTO")
    list(JOIN ARGN " " condition)
    message(FATAL_ERROR "GPUGAUGE_${name} is ${wish}, but not all of this was found: ${condition}"
                        "${GPUGAUGE_WHY_NO_${name}}. "
                        "Install it, or run cmake again with -DGPUGAUGE_${name}=AUTO")
  else()
    message(STATUS "Building without ${name}${GPUGAUGE_WHY_NO_${name}}")
  endif()
endfunction()

# Sets GPUGAUGE_WORKING_NVCC, or else GPUGAUGE_WHY_NO_CUDA. enable_language would stop the whole
# build over a toolkit that is too old, or that rejects the host's compiler or headers.
function(gpugauge_try_nvcc)
  set(source ${CMAKE_BINARY_DIR}/CMakeFiles/gpugauge-try-nvcc.cu)
  set(headers chrono cmath functional span ${GPUGAUGE_CUDA_HEADERS})
  list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>\n")
  file(WRITE ${source} ${headers} "int main() {}\n")
  separate_arguments(flags NATIVE_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  set(host_compilers $ENV{CUDAHOSTCXX} ${CMAKE_CUDA_HOST_COMPILER})
  if(host_compilers)
    list(GET host_compilers 0 host_compiler)
    list(APPEND flags -ccbin=${host_compiler})
  endif()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 ${flags} -c ${source} -o ${source}.o
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(status EQUAL 0)
    set(GPUGAUGE_WORKING_NVCC TRUE CACHE INTERNAL "")
    return()
  endif()
  string(REGEX MATCH "[^\n]*(error|fatal)[^\n]*" cause "${output}\nerror ${status}")
  # It ends up in a CMake list of JSON strings.
  string(REGEX REPLACE "[^-A-Za-z0-9_.,:/+#!=()']+" " " cause "${cause}")
  set(GPUGAUGE_WHY_NO_CUDA ": ${CMAKE_CUDA_COMPILER} cannot compile a C++20 program (${cause})"
      PARENT_SCOPE)
endfunction()

# CUB and Thrust are tuned by architecture, so this builds for the GPUs that are here. With none, as
# on a login node, it builds for the common ones. Each gets machine code, and PTX for later cards.
function(gpugauge_choose_architectures)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  RESULT_VARIABLE status OUTPUT_VARIABLE listing ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${listing}")
  string(REPLACE "." "" cards "${cards}")
  if(NOT status EQUAL 0 OR NOT cards)
    set(cards 60 70 75 80 86 90 100 120)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
      list(APPEND cards 87)
    endif()
  endif()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE listing
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  list(SORT known COMPARE NATURAL ORDER DESCENDING)
  set(chosen "")
  foreach(card IN LISTS cards)
    foreach(architecture IN LISTS known)
      if(architecture LESS_EQUAL card)
        list(APPEND chosen ${architecture})
        break()
      endif()
    endforeach()
  endforeach()
  if(NOT chosen)
    # The toolkit has dropped this card, and `gpugauge devices` will say so.
    list(GET known -1 chosen)
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(CMAKE_CUDA_ARCHITECTURES ${chosen} PARENT_SCOPE)
endfunction()

# Only a project that compiles CUDA through gpugauge gets the language. It must be called at a file's
# own scope.
macro(gpugauge_enable_cuda)
  if(GPUGAUGE_HAVE_CUDA)
    enable_language(CUDA)
    if(CMAKE_VERSION VERSION_LESS 3.25.2)
      # It does not know yet that nvcc has C++20.
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
      set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
    message(STATUS "Building for the CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")
  endif()
endmacro()

gpugauge_switches(CUDA OPENCL)

if(GPUGAUGE_CUDA)
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
  if(CMAKE_CUDA_COMPILER AND NOT GPUGAUGE_WORKING_NVCC)
    gpugauge_try_nvcc()
  endif()
endif()
gpugauge_decide(CUDA GPUGAUGE_WORKING_NVCC)
if(GPUGAUGE_HAVE_CUDA)
  # CMake itself reads CUDAARCHS only when it first configures a folder.
  if(DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES $ENV{CUDAARCHS} CACHE STRING "CUDA architectures")
  elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    gpugauge_choose_architectures()
  endif()
  if(PROJECT_NAME STREQUAL "gpugauge")
    gpugauge_enable_cuda()
  elseif(NOT CMAKE_CUDA_COMPILER_LOADED AND NOT DEFINED CUDAToolkit_ROOT)
    file(REAL_PATH ${CMAKE_CUDA_COMPILER} CUDAToolkit_ROOT)
    cmake_path(GET CUDAToolkit_ROOT PARENT_PATH CUDAToolkit_ROOT)
    cmake_path(GET CUDAToolkit_ROOT PARENT_PATH CUDAToolkit_ROOT)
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

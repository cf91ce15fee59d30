# Part of gpugauge's build, and a project of its own for `cmake -S stockham` and for pip.
cmake_minimum_required(VERSION 3.25)
project(stockham VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Fourier transforms of any length on CUDA and OpenCL")

# The drivers and NVRTC are loaded at run time, so an API takes only its headers.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  find_package(CUDAToolkit 12 QUIET)
  # The suffix is that of NVIDIA's packages on PyPI.
  find_path(STOCKHAM_CUDA_HEADERS NAMES nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
            PATH_SUFFIXES nvidia/cu13/include)
  find_path(STOCKHAM_OPENCL_HEADERS NAMES CL/cl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
else()
  if(GPUGAUGE_HAVE_NVRTC)
    set(STOCKHAM_CUDA_HEADERS ${CUDAToolkit_INCLUDE_DIRS})
  endif()
  if(GPUGAUGE_HAVE_OPENCL)
    set(STOCKHAM_OPENCL_HEADERS ${OpenCL_INCLUDE_DIRS})
  endif()
endif()

file(GLOB kernels CONFIGURE_DEPENDS kernel/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
foreach(path IN LISTS kernels)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND KERNEL_FILES "{\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
configure_file(kernel_files.hpp.in generated/kernel_files.hpp @ONLY)

add_library(stockham STATIC axes.cpp butterflies.cpp cost.cpp launches.cpp missing_apis.cpp
            numbers.cpp routes.cpp schedule.cpp shared_layout.cpp source.cpp tables.cpp transform.cpp)
target_include_directories(stockham PUBLIC include)
target_include_directories(stockham SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(stockham PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
set_target_properties(stockham PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(cuda.cpp nvrtc.cpp opencl.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(STOCKHAM_CUDA_HEADERS)
  target_sources(stockham PRIVATE cuda.cpp nvrtc.cpp)
endif()
if(STOCKHAM_OPENCL_HEADERS)
  target_sources(stockham PRIVATE opencl.cpp)
endif()
foreach(api CUDA OPENCL)
  if(STOCKHAM_${api}_HEADERS)
    set(STOCKHAM_HAS_${api} TRUE)
    target_compile_definitions(stockham PRIVATE STOCKHAM_HAS_${api})
    target_include_directories(stockham SYSTEM PRIVATE ${STOCKHAM_${api}_HEADERS})
  else()
    message(STATUS "Building stockham without ${api}")
  endif()
endforeach()

add_library(stockham-shared SHARED c_interface.cpp)
target_link_libraries(stockham-shared PRIVATE stockham)
target_include_directories(stockham-shared PUBLIC include)
target_link_options(stockham-shared PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(stockham-shared PROPERTIES OUTPUT_NAME stockham VISIBILITY_INLINES_HIDDEN ON)
if(TARGET CUDA::nvrtc)
  # A toolkit is often outside the loader's path.
  set_property(TARGET stockham-shared APPEND PROPERTY INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
endif()
# Hidden, or the kernel's text would be shared with another copy of the library in the process.
set_target_properties(stockham stockham-shared PROPERTIES CXX_VISIBILITY_PRESET hidden CXX_STANDARD 20
                      POSITION_INDEPENDENT_CODE ON)

if(SKBUILD_PROJECT_NAME STREQUAL "stockham")
  install(TARGETS stockham-shared DESTINATION stockham)
  return()
endif()

# A wheel would hold a link as a copy.
if(NOT SKBUILD)
  set_target_properties(stockham-shared PROPERTIES SOVERSION 0)
endif()
include(CMakePackageConfigHelpers)
configure_package_config_file(stockham-config.cmake.in stockham-config.cmake
  INSTALL_DESTINATION lib/cmake/stockham NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
configure_file(stockham.pc.in stockham.pc @ONLY)
install(TARGETS stockham stockham-shared DESTINATION lib)
install(FILES include/stockham.h include/stockham.hpp DESTINATION include)
install(FILES ${PROJECT_BINARY_DIR}/stockham-config.cmake DESTINATION lib/cmake/stockham)
install(FILES ${PROJECT_BINARY_DIR}/stockham.pc DESTINATION lib/pkgconfig)

# The Python package, for the tests and for PYTHONPATH.
file(GLOB package CONFIGURE_DEPENDS python/stockham/*.py python/stockham/py.typed)
set(package_folder ${PROJECT_BINARY_DIR}/python/stockham)
foreach(path IN LISTS package)
  cmake_path(GET path FILENAME name)
  configure_file(${path} ${package_folder}/${name} COPYONLY)
endforeach()
set_target_properties(stockham-shared PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package_folder})

if(GPUGAUGE_HAVE_NVRTC AND GPUGAUGE_HAVE_OPENCL)
  add_executable(stockham-time-plans EXCLUDE_FROM_ALL time_plans.cu)
  target_link_libraries(stockham-time-plans PRIVATE stockham CUDA::nvrtc OpenCL::OpenCL)
endif()

cmake_minimum_required(VERSION 3.25)
project(gpugauge VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Times GPU code on CUDA, OpenCL and the CPU, and proves it right")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Installed modules keep the way to libraries outside the loader's path, as CUDA's often are. With
# a build path of its own, CMake would pad it with an empty entry, which is the working directory.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(CompilerFlags)
include(Modules)

add_subdirectory(harness)
add_subdirectory(reference)
add_subdirectory(stockham)
add_subdirectory(backends)
gpugauge_write_module_list()
include(Install)
include(DebianPackage)

if(GPUGAUGE_HAVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()

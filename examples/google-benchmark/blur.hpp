// The library under test. It knows nothing of gpugauge.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#include <CL/opencl.hpp>
#include <vector>

class Blur {
 public:
  explicit Blur(cl_command_queue queue);

  /// `side` is a multiple of 16.
  void enqueue(cl_mem image, cl_mem blurred, int side);

 private:
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
};

std::vector<double> blur_on_host(const std::vector<float>& image, int side);

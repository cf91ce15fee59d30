#include "blur.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <string>

Blur::Blur(cl_command_queue queue) : queue_(queue, /*retainObject=*/true) {
  std::ifstream file(BLUR_KERNEL);
  const std::string source(std::istreambuf_iterator<char>(file), {});
  const cl::Program program(queue_.getInfo<CL_QUEUE_CONTEXT>(), source, /*build=*/true);
  kernel_ = cl::Kernel(program, "blur");
}

void Blur::enqueue(cl_mem image, cl_mem blurred, int side) {
  kernel_.setArg(0, cl::Buffer(image, /*retainObject=*/true));
  kernel_.setArg(1, cl::Buffer(blurred, /*retainObject=*/true));
  kernel_.setArg(2, side);
  queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, cl::NDRange(side, side), cl::NDRange(16, 16));
}

std::vector<double> blur_on_host(const std::vector<float>& image, int side) {
  const auto inside = [side](int at) { return std::clamp(at, 0, side - 1); };
  std::vector<double> blurred(image.size());
  for (int i = 0; i < side * side; ++i) {
    for (int k = 0; k < 9; ++k) {
      blurred[i] += image[inside(i / side + k / 3 - 1) * side + inside(i % side + k % 3 - 1)] / 9.0;
    }
  }
  return blurred;
}

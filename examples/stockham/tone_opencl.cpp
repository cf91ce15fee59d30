// Finds the frequency of a tone, with stockham on OpenCL.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <stockham.hpp>

int main() try {
  constexpr int n = 1000;
  constexpr float step = 2 * std::numbers::pi_v<float> * 50 / n;
  std::vector<float> signal(n);
  for (int j = 0; j < n; ++j) signal[j] = std::sin(step * static_cast<float>(j));
  std::vector<float> decibels(n / 2 + 1);

  const cl::CommandQueue queue = cl::CommandQueue::getDefault();
  const cl::Buffer input(queue, signal.begin(), signal.end(), /*readOnly=*/true);
  const cl::Buffer output(CL_MEM_READ_WRITE, decibels.size() * sizeof(float));

  const stockham::OpenclPlan plan(queue(), {.shape = {n}, .kind = stockham::Kind::power});
  plan.run(queue(), {.input = input(), .output = output()});

  queue.enqueueReadBuffer(output, CL_TRUE, 0, decibels.size() * sizeof(float), decibels.data());
  const auto peak = std::max_element(decibels.begin(), decibels.end());
  std::cout << "bin " << peak - decibels.begin() << ": " << std::round(*peak) << " dB\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

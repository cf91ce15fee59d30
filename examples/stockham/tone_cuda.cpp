// Finds the frequency of a tone, with stockham on CUDA.

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <stockham.hpp>

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

int main() try {
  constexpr int n = 1000;
  constexpr float step = 2 * std::numbers::pi_v<float> * 50 / n;
  std::vector<float> signal(n);
  for (int j = 0; j < n; ++j) signal[j] = std::sin(step * static_cast<float>(j));
  std::vector<float> decibels(n / 2 + 1);

  void* input = nullptr;
  void* output = nullptr;
  check(cudaMalloc(&input, signal.size() * sizeof(float)));
  check(cudaMalloc(&output, decibels.size() * sizeof(float)));
  check(cudaMemcpy(input, signal.data(), signal.size() * sizeof(float), cudaMemcpyDefault));

  const stockham::CudaPlan plan({.shape = {n}, .kind = stockham::Kind::power});
  plan.run(cudaStreamLegacy, {.input = input, .output = output});

  check(cudaMemcpy(decibels.data(), output, decibels.size() * sizeof(float), cudaMemcpyDefault));
  const auto peak = std::max_element(decibels.begin(), decibels.end());
  std::cout << "bin " << peak - decibels.begin() << ": " << std::round(*peak) << " dB\n";
  check(cudaFree(input));
  check(cudaFree(output));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

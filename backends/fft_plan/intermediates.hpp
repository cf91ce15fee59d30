#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "fft_plan/stage.hpp"
#include "gpugauge/device.hpp"
#include "workloads/fft.hpp"

namespace gpugauge::fft {

/// The buffers for a chain of launches, given the stage that ends each: launch i reads element i
/// and writes element i + 1. Two scratch buffers take turns between the input and the output.
inline std::vector<Buffer> chain_of_buffers(Device& device, Buffers buffers,
                                            const std::vector<Stage>& writers) {
  std::array<std::size_t, 2> scratch_bytes{};
  for (std::size_t i = 0; i + 1 < writers.size(); ++i) {
    scratch_bytes.at(i % 2) =
        std::max(scratch_bytes.at(i % 2), writers[i].rows * writers[i].out_row_bytes());
  }
  std::vector<Buffer> chain{buffers[input_buffer]};
  for (std::size_t i = 0; i + 1 < writers.size(); ++i) {
    chain.push_back(i < 2 ? device.allocate(scratch_bytes.at(i)) : chain[i - 1]);
  }
  chain.push_back(buffers[output_buffer]);
  return chain;
}

}  // namespace gpugauge::fft

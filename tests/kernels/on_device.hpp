#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "gpugauge/module.hpp"

namespace gpugauge {

using HostBuffer = std::vector<std::byte>;

template <class T>
HostBuffer bytes_of(const std::vector<T>& values) {
  const ConstBytes bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

/// Runs implementations on data that no workload generates. The parameter is a kind of device.
class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  /// Each of the device's implementations of `workload` must leave `expected` in buffer `output`.
  void expect_output(const std::string& workload, const Params& params,
                     const std::vector<HostBuffer>& initial, std::size_t output,
                     const HostBuffer& expected);

 private:
  std::string backend_;
  Device* device_ = nullptr;
};

}  // namespace gpugauge

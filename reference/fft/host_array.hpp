#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "gpugauge/host.hpp"

namespace gpugauge::fft {

/// An array in fresh pages. Unlike a vector it leaves the first touch, which at a gigabyte costs
/// more than the transform, to the threads that fill it.
template <class T>
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(std::size_t count)
      : pages_(allocate_pages(count * sizeof(T))), count_(count) {}

  [[nodiscard]] std::span<T> span() const { return {static_cast<T*>(pages_.get()), count_}; }

 private:
  std::shared_ptr<void> pages_;
  std::size_t count_ = 0;
};

}  // namespace gpugauge::fft

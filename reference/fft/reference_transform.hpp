#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include "gpugauge/host.hpp"
#include "workloads/fft.hpp"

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

/// One precision up.
template <class Real>
using Wide = std::conditional_t<std::is_same_v<Real, float>, double, long double>;

/// The right answer, by FFTW one precision up, laid out like the output. For `power` it holds
/// magnitudes, not decibels.
template <class Real>
HostArray<Wide<Real>> reference_transform(const Transform& transform, std::span<const Real> input);

/// The memory that `reference_transform` takes, at its peak.
std::uint64_t reference_transform_bytes(const Transform& transform);

}  // namespace gpugauge::fft

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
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

/// Fills `to` with a row's real numbers from `first` on, which is even. Threads call it at once.
template <class Real>
using RowReader = std::function<void(std::size_t row, std::size_t first, std::span<Wide<Real>> to)>;

/// The right answer, by FFTW one precision up, in dense rows whatever the transform's layout. For
/// `power` it holds magnitudes, not decibels.
template <class Real>
HostArray<Wide<Real>> reference_transform_of(Transform transform, const RowReader<Real>& read);

/// The same for an input in dense rows.
template <class Real>
HostArray<Wide<Real>> reference_transform(const Transform& transform, std::span<const Real> input) {
  return reference_transform_of<Real>(
      transform, [input, row_reals = transform.input_reals()](std::size_t row, std::size_t first,
                                                              std::span<Wide<Real>> to) {
        std::copy_n(&input[row * row_reals + first], to.size(), to.begin());
      });
}

/// The memory that `reference_transform` takes, at its peak.
std::uint64_t reference_transform_bytes(const Transform& transform);

}  // namespace gpugauge::fft

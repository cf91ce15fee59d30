#pragma once

#include <span>
#include <string>

#include "fft/reference_transform.hpp"
#include "workloads/fft.hpp"

/// Signals, references and checks work on dense arrays of float or double. These take such an array
/// to and from a buffer of any float type and strides.
namespace gpugauge::fft {

/// A transform's buffers, of the logical shape (batch, n...).
BufferSpec input_spec(const Transform& transform);
BufferSpec output_spec(const Transform& transform);

long double least_normal(const ElementType& type);
long double largest_number(const ElementType& type);

/// Whether the buffer already is a dense array of float or double.
bool is_plain(const BufferSpec& spec);

/// Rounds to the buffer's type. What the strides skip becomes NaN.
template <class Real>
void store(const BufferSpec& spec, std::span<const Real> values, Bytes buffer);

/// A buffer's numbers in C order, copied only if it is not plain. Poison stays poison.
template <class Real>
class Loaded {
 public:
  Loaded(const BufferSpec& spec, ConstBytes buffer);

  [[nodiscard]] std::span<const Real> span() const { return values_; }

 private:
  HostArray<Real> copy_;
  std::span<const Real> values_;
};

/// Writes each buffer's logical array as `stem`.NAME.npy. Halves are widened to float32.
Artifacts write_arrays(const std::string& stem, const std::vector<BufferSpec>& specs,
                       std::span<const ConstBytes> buffers);

}  // namespace gpugauge::fft

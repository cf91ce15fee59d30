#include "fft/storage.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "fft/npy_file.hpp"
#include "gpugauge/check.hpp"
#include "gpugauge/device.hpp"

namespace gpugauge::fft {
namespace {

BufferSpec side_spec(const Transform& transform, bool is_input) {
  const bool is_spectrum = is_input == transform.is_inverse();
  std::vector<std::size_t> shape = is_spectrum ? transform.spectrum_shape() : transform.shape;
  shape.insert(shape.begin(), transform.batch);
  const bool is_complex = transform.is_complex() || (is_spectrum && transform.kind != Kind::power);
  const ElementType real = transform.real_type();
  BufferSpec spec = array_spec(is_input ? "input" : "output", is_input ? Role::input : Role::output,
                               is_complex ? complex_of(real) : real, std::move(shape));
  if (transform.is_in_place) {
    spec.size_bytes = checked_size(checked_size(transform.batch, transform.bins()),
                                   complex_of(real).size_bytes());
  }
  if (transform.layout == Layout::columns || (transform.is_in_place && !is_complex)) {
    std::vector<Axis> axes = transform.axes();
    axes.insert(axes.begin(), transform.batch_axis());
    for (const Axis& axis : axes) {
      spec.strides.push_back(is_input ? axis.input_stride : axis.output_stride);
    }
  }
  return spec;
}

bool holds_halves(const BufferSpec& spec) {
  return spec.type->is_float() && spec.type->number_bytes == 2;
}

/// The nearest half, with ties to even. The value is within the type's range.
std::uint16_t half_bits(const ElementType& type, float value) {
  const bool is_bf16 = type.epsilon == types::bf16.epsilon;
  // A float16 has the bits of a float32 that is 2^112 times smaller.
  const auto bits = std::bit_cast<std::uint32_t>(std::abs(is_bf16 ? value : value * 0x1p-112F));
  const unsigned dropped = is_bf16 ? 16 : 13;
  const std::uint32_t rounded = bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1U);
  return static_cast<std::uint16_t>(rounded >> dropped | (std::signbit(value) ? 0x8000U : 0));
}

/// Calls `visit(position in C order, offset in bytes)` for each real number, on all cores.
template <class Visit>
void for_each_number(const BufferSpec& spec, const Visit& visit) {
  constexpr std::size_t piece_length = 4096;
  const ElementType type = *spec.type;
  const std::size_t length = spec.shape.back();
  const std::size_t step_bytes = spec.offset_bytes(1);
  const std::size_t pieces_a_line = blocks_for(length, piece_length);
  const std::size_t pieces = spec.elements() / length * pieces_a_line;
#pragma omp parallel for
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const std::size_t start = piece % pieces_a_line * piece_length;
    const std::size_t first = piece / pieces_a_line * length + start;
    const std::size_t first_bytes = spec.offset_bytes(first);
    for (std::size_t i = 0; i < std::min(piece_length, length - start); ++i) {
      for (std::size_t part = 0; part < type.numbers; ++part) {
        visit((first + i) * type.numbers + part,
              first_bytes + i * step_bytes + part * type.number_bytes);
      }
    }
  }
}

}  // namespace

BufferSpec input_spec(const Transform& transform) {
  BufferSpec spec = side_spec(transform, true);
  if (transform.is_in_place || transform.kind == Kind::c2r) spec.role = Role::consumed;
  return spec;
}

BufferSpec output_spec(const Transform& transform) {
  BufferSpec spec = side_spec(transform, false);
  if (transform.is_in_place) spec.aliases = input_buffer;
  return spec;
}

long double least_normal(const ElementType& type) {
  return static_cast<long double>(type.least_step) / type.epsilon;
}

long double largest_number(const ElementType& type) {
  return (2.0L - type.epsilon) * 2 / least_normal(type);
}

bool is_plain(const BufferSpec& spec) { return spec.strides.empty() && !holds_halves(spec); }

template <class Real>
void store(const BufferSpec& spec, std::span<const Real> values, Bytes buffer) {
  if (values.size() * spec.type->number_bytes < buffer.size()) {
    std::fill(buffer.begin(), buffer.end(), std::byte{0xFF});
  }
  const bool halves = holds_halves(spec);
  for_each_number(spec, [&](std::size_t position, std::size_t offset_bytes) {
    if (halves) {
      const std::uint16_t bits = half_bits(*spec.type, static_cast<float>(values[position]));
      std::memcpy(&buffer[offset_bytes], &bits, sizeof(bits));
    } else {
      std::memcpy(&buffer[offset_bytes], &values[position], sizeof(Real));
    }
  });
}

template void store(const BufferSpec&, std::span<const float>, Bytes);
template void store(const BufferSpec&, std::span<const double>, Bytes);

template <class Real>
Loaded<Real>::Loaded(const BufferSpec& spec, ConstBytes buffer) : values_(view_as<Real>(buffer)) {
  if (is_plain(spec)) return;
  copy_ = HostArray<Real>(spec.elements() * spec.type->numbers);
  const std::span<Real> values = copy_.span();
  const bool halves = holds_halves(spec);
  for_each_number(spec, [&](std::size_t position, std::size_t offset_bytes) {
    if (!halves) {
      std::memcpy(&values[position], &buffer[offset_bytes], sizeof(Real));
    } else if (is_poison(view_as<std::uint16_t>(buffer)[offset_bytes / 2])) {
      values[position] = std::bit_cast<float>(poison_word);
    } else {
      values[position] = static_cast<Real>(float_at(*spec.type, &buffer[offset_bytes]));
    }
  });
  values_ = values;
}

template class Loaded<float>;
template class Loaded<double>;

Artifacts write_arrays(const std::string& stem, const std::vector<BufferSpec>& specs,
                       std::span<const ConstBytes> buffers) {
  Artifacts files;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    const BufferSpec& spec = specs[i];
    const ElementType widened = spec.type->numbers == 2 ? types::complex_f32 : types::f32;
    const NpyHeader header{.shape = spec.shape,
                           .type = holds_halves(spec) ? widened : *spec.type,
                           .big_endian = std::endian::native == std::endian::big};
    const std::string& path = files[spec.name] = stem + "." + spec.name + ".npy";
    if (is_plain(spec)) {
      write_npy(path, header, buffers[i]);
    } else if (header.type.number_bytes == sizeof(double)) {
      write_npy(path, header, std::as_bytes(Loaded<double>(spec, buffers[i]).span()));
    } else {
      write_npy(path, header, std::as_bytes(Loaded<float>(spec, buffers[i]).span()));
    }
  }
  return files;
}

}  // namespace gpugauge::fft

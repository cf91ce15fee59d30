#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpugauge {

enum class NumberKind { floating, signed_integer, unsigned_integer };

/// What a buffer holds. A complex element is two numbers, the real one first.
struct ElementType {
  std::string_view name{};
  NumberKind kind = NumberKind::floating;
  std::size_t number_bytes = 0;
  /// The step from 1 to the next number, and from 0 to the next. Both are 0 for integers.
  double epsilon = 0;
  double least_step = 0;
  std::size_t numbers = 1;

  [[nodiscard]] constexpr std::size_t size_bytes() const { return numbers * number_bytes; }
  [[nodiscard]] constexpr bool is_float() const { return kind == NumberKind::floating; }
  constexpr bool operator==(const ElementType& other) const { return name == other.name; }
};

namespace types {
inline constexpr ElementType f8_e4m3{"f8-e4m3", NumberKind::floating, 1, 0x1p-3, 0x1p-9};
inline constexpr ElementType f8_e5m2{"f8-e5m2", NumberKind::floating, 1, 0x1p-2, 0x1p-16};
inline constexpr ElementType f16{"f16", NumberKind::floating, 2, 0x1p-10, 0x1p-24};
inline constexpr ElementType bf16{"bf16", NumberKind::floating, 2, 0x1p-7, 0x1p-133};
inline constexpr ElementType f32{"f32", NumberKind::floating, 4, 0x1p-23, 0x1p-149};
inline constexpr ElementType f64{"f64", NumberKind::floating, 8, 0x1p-52, 0x1p-1074};
inline constexpr ElementType complex_f16{"complex-f16", f16.kind,       2,
                                         f16.epsilon,   f16.least_step, 2};
inline constexpr ElementType complex_bf16{"complex-bf16", bf16.kind,       2,
                                          bf16.epsilon,   bf16.least_step, 2};
inline constexpr ElementType complex_f32{"complex-f32", f32.kind,       4,
                                         f32.epsilon,   f32.least_step, 2};
inline constexpr ElementType complex_f64{"complex-f64", f64.kind,       8,
                                         f64.epsilon,   f64.least_step, 2};
inline constexpr ElementType i8{"i8", NumberKind::signed_integer, 1};
inline constexpr ElementType i16{"i16", NumberKind::signed_integer, 2};
inline constexpr ElementType i32{"i32", NumberKind::signed_integer, 4};
inline constexpr ElementType i64{"i64", NumberKind::signed_integer, 8};
inline constexpr ElementType u8{"u8", NumberKind::unsigned_integer, 1};
inline constexpr ElementType u16{"u16", NumberKind::unsigned_integer, 2};
inline constexpr ElementType u32{"u32", NumberKind::unsigned_integer, 4};
inline constexpr ElementType u64{"u64", NumberKind::unsigned_integer, 8};
inline constexpr ElementType boolean{"bool", NumberKind::unsigned_integer, 1};

inline constexpr std::array all{
    f16, bf16, f32, f64, complex_f16, complex_bf16, complex_f32, complex_f64, i8,     i16,
    i32, i64,  u8,  u16, u32,         u64,          boolean,     f8_e4m3,     f8_e5m2};
}  // namespace types

inline ElementType type_named(std::string_view name) {
  for (const ElementType& type : types::all) {
    if (type.name == name) return type;
  }
  throw std::invalid_argument("there is no element type called " + std::string(name));
}

inline ElementType complex_of(const ElementType& real) {
  return type_named("complex-" + std::string(real.name));
}

/// The float of this type at `address`, or one part of a complex one.
inline double float_at(const ElementType& type, const std::byte* address) {
  const auto load = [address](auto value) {
    std::memcpy(&value, address, sizeof(value));
    return value;
  };
  if (type.number_bytes == sizeof(double)) return load(0.0);
  if (type.number_bytes == sizeof(float)) return load(0.0F);
  // A float8 with five bits of exponent is the high half of a float16.
  const std::uint32_t bits =
      type.number_bytes == 1 ? load(std::uint8_t{}) << 8U : load(std::uint16_t{});
  if (type.epsilon == types::f8_e4m3.epsilon) {
    if ((bits & 0x7F00U) == 0x7F00U) return std::numeric_limits<double>::quiet_NaN();
    return std::bit_cast<float>((bits & 0x8000U) << 16U | (bits & 0x7F00U) << 12U) * 0x1p120;
  }
  if (type.epsilon == types::bf16.epsilon) return std::bit_cast<float>(bits << 16U);
  const std::uint32_t sign = (bits & 0x8000U) << 16U;
  const std::uint32_t rest = (bits & 0x7FFFU) << 13U;
  if ((bits & 0x7C00U) == 0x7C00U) return std::bit_cast<float>(sign | 0x7F800000U | rest);
  // The same bits in a float32 are 2^112 times smaller, subnormal numbers included.
  return static_cast<double>(std::bit_cast<float>(sign | rest)) * 0x1p112;
}

}  // namespace gpugauge

#pragma once

#include <cstddef>
#include <string>

#include "gpugauge/element.hpp"
#include "gpugauge/params.hpp"

/// What an implementation of `gemm` needs to know: c = a · bᵀ, where all three are dense rows.
namespace gpugauge::gemm {

/// m × k, n × k and m × n.
inline constexpr std::size_t a_buffer = 0;
inline constexpr std::size_t b_buffer = 1;
inline constexpr std::size_t c_buffer = 2;

struct Product {
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  /// "f64", "f32", "tf32", "f16", "bf16", "f8" or "i8".
  std::string type{};

  [[nodiscard]] ElementType input_type() const {
    return type == "f8" ? types::f8_e4m3 : type_named(type == "tf32" ? "f32" : type);
  }
  [[nodiscard]] ElementType output_type() const {
    if (type == "f8") return types::bf16;
    return type == "i8" ? types::i32 : input_type();
  }
};

inline Product product_of(const Params& params) {
  return {params.count("m"), params.count("n"), params.count("k"), params.text("type")};
}

}  // namespace gpugauge::gemm

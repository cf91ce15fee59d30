#include <cmath>

#include "planner.hpp"
#include "text.hpp"

namespace stockham {
namespace {

/// Of type Complex.
using Expressions = std::vector<std::string>;

class ButterflyWriter {
 public:
  explicit ButterflyWriter(bool in_f64) : in_f64_(in_f64) {}

  Expressions transform(const Expressions& x) {
    const std::vector<std::size_t> primes = prime_factors(x.size());
    if (primes.empty()) return x;
    if (x.size() == 2) return {define(x[0] + " + " + x[1]), define(x[0] + " - " + x[1])};
    if (primes.size() == 1) return odd_prime(x);
    const std::size_t coprime = rough_part(x.size(), primes.front());
    if (coprime > 1) return split(x, coprime, /*is_coprime=*/true);
    return split(x, x.size() % 8 == 0 ? 4 : primes.front(), /*is_coprime=*/false);
  }

  Expressions transform_both_axes(Expressions x, std::size_t rows) {
    const std::size_t columns = x.size() / rows;
    const auto transform_line = [&](std::size_t first, std::size_t step, std::size_t count) {
      Expressions line(count);
      for (std::size_t j = 0; j < count; ++j) line[j] = x[first + j * step];
      line = transform(line);
      for (std::size_t k = 0; k < count; ++k) x[first + k * step] = line[k];
    };
    for (std::size_t row = 0; row < rows; ++row) transform_line(row * columns, 1, columns);
    for (std::size_t column = 0; column < columns; ++column) transform_line(column, columns, rows);
    return x;
  }

  std::string define(const std::string& expression) {
    std::string name = text_of("t", count_++);
    text_ += text_of("  const Complex ", name, " = ", expression, ";\n");
    return name;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  [[nodiscard]] std::string literal(long double value) const {
    return real_literal(value, in_f64_);
  }

  std::string multiply_add(const std::string& a, long double factor, const std::string& b) {
    return define(text_of("multiply_add(", a, ", ", literal(factor), ", ", b, ")"));
  }

  /// a·(c + is) as (a + ia·s/c)·c, whose last product the compiler fuses into the sums that follow.
  std::string twiddle(const std::string& a, std::size_t power, std::size_t order) {
    if (power == 0) return a;
    const std::complex<long double> root = root_of_unity(power, order);
    const bool is_flat = std::abs(root.real()) >= std::abs(root.imag());
    const std::string turned = "times_i(" + a + ")";
    const long double large = is_flat ? root.real() : root.imag();
    const long double small = is_flat ? root.imag() : root.real();
    std::string sum = is_flat ? a : turned;
    if (small != 0) sum = multiply_add(is_flat ? turned : a, small / large, sum);
    return define(sum + " * " + literal(large));
  }

  /// Bins k and n - k share their products, with the sums and differences of points j and n - j.
  Expressions odd_prime(const Expressions& x) {
    const std::size_t n = x.size();
    Expressions sums(n / 2 + 1);
    Expressions differences(n / 2 + 1);
    Expressions y(n, x[0]);
    for (std::size_t j = 1; j <= n / 2; ++j) {
      sums[j] = define(x[j] + " + " + x[n - j]);
      differences[j] = define(x[j] + " - " + x[n - j]);
      y[0] = define(y[0] + " + " + sums[j]);
    }
    for (std::size_t k = 1; k <= n / 2; ++k) {
      std::string even = x[0];
      std::string odd = define(differences[1] + " * " + literal(root_of_unity(k, n).imag()));
      for (std::size_t j = 1; j <= n / 2; ++j) {
        even = multiply_add(sums[j], root_of_unity(j * k, n).real(), even);
        if (j > 1) odd = multiply_add(differences[j], root_of_unity(j * k, n).imag(), odd);
      }
      y[k] = define(text_of(even, " + times_i(", odd, ")"));
      y[n - k] = define(text_of(even, " - times_i(", odd, ")"));
    }
    return y;
  }

  /// Cooley and Tukey's split into `first` × `second`; for coprime ones Good's, with no twiddles.
  Expressions split(const Expressions& x, std::size_t first, bool is_coprime) {
    const std::size_t n = x.size();
    const std::size_t second = n / first;
    std::vector<Expressions> middle(first, Expressions(second));
    for (std::size_t j2 = 0; j2 < second; ++j2) {
      Expressions column(first);
      for (std::size_t j1 = 0; j1 < first; ++j1) {
        column[j1] = x[(j1 * second + j2 * (is_coprime ? first : 1)) % n];
      }
      column = transform(column);
      for (std::size_t k1 = 0; k1 < first; ++k1) {
        middle[k1][j2] = is_coprime ? column[k1] : twiddle(column[k1], k1 * j2, n);
      }
    }
    for (Expressions& row : middle) row = transform(row);
    Expressions y(n);
    for (std::size_t k = 0; k < n; ++k) {
      y[k] = middle[k % first][is_coprime ? k % second : k / first];
    }
    return y;
  }

  bool in_f64_;
  std::string text_;
  std::size_t count_ = 0;
};

}  // namespace

std::string butterfly_source(std::size_t radix, std::size_t rows, bool in_f64) {
  ButterflyWriter writer(in_f64);
  Expressions x(radix);
  for (std::size_t j = 0; j < radix; ++j) x[j] = writer.define(text_of("v[", j, "]"));
  const Expressions y = writer.transform_both_axes(x, rows);
  std::string text = writer.text();
  for (std::size_t k = 0; k < radix; ++k) text += text_of("  v[", k, "] = ", y[k], ";\n");
  return text_of("INLINE void butterfly_", radix, "_", rows, "(Complex* v) {\n", text, "}\n");
}

}  // namespace stockham

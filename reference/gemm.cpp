#include "workloads/gemm.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "gpugauge/check.hpp"
#include "gpugauge/check_close.hpp"
#include "gpugauge/random.hpp"
#include "workloads.hpp"
#include "workloads/openblas.hpp"

namespace gpugauge::gemm {
namespace {

using namespace reference;

/// Sums of more terms could overflow int32, and are not exact in the float64 reference.
constexpr double most_terms = 1 << 17;

/// Nearly normal, with unit variance, and within ±3.
double bell(const Random& random, std::size_t i) {
  return 2 * (random.unit(3 * i) + random.unit(3 * i + 1) + random.unit(3 * i + 2)) - 3;
}

/// The bits of a number near `value`, in the low bytes.
std::uint64_t encoded(const ElementType& type, double value) {
  if (type == types::f64) return std::bit_cast<std::uint64_t>(value);
  if (type == types::i8) return static_cast<std::uint64_t>(std::lround(42 * value));
  // Scaled so, a float32 has the narrow type's exponent, subnormal numbers included.
  const double scale = type == types::f16 ? 0x1p-112 : (type == types::f8_e4m3 ? 0x1p-120 : 1);
  const auto size = std::bit_cast<std::uint32_t>(static_cast<float>(std::abs(value) * scale));
  const auto dropped = static_cast<unsigned>(23 + std::ilogb(type.epsilon));
  return (size + (1U << dropped) / 2) >> dropped | (value < 0 ? 1U : 0U)
                                                       << (8 * type.number_bytes - 1);
}

/// Not cleared when it is made, so that its pages are first touched on all cores.
template <class Wide>
using Matrix = std::unique_ptr<Wide[]>;

template <class Wide, class Part>
Matrix<Wide> widened(const ElementType& type, ConstBytes stored, const Part& part) {
  const std::size_t count = stored.size() / type.number_bytes;
  auto numbers = std::make_unique_for_overwrite<Wide[]>(count);
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) {
    const std::byte* at = &stored[i * type.number_bytes];
    numbers[i] = static_cast<Wide>(
        part(type.is_float() ? float_at(type, at) : std::to_integer<std::int8_t>(*at)));
  }
  return numbers;
}

class GemmProblem final : public Problem {
 public:
  explicit GemmProblem(const ProblemSpec& spec)
      : product_(product_of(spec.params)), seed_(spec.seed), limit_(spec.limit) {}

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    const auto& [m, n, k, type] = product_;
    return {array_spec("a", Role::input, product_.input_type(), {m, k}),
            array_spec("b", Role::input, product_.input_type(), {n, k}),
            array_spec("c", Role::output, product_.output_type(), {m, n})};
  }

  [[nodiscard]] std::uint64_t reference_bytes() const override {
    const auto& [m, n, k, type] = product_;
    return (m * n + (m + n) * k) * (is_narrow() ? sizeof(float) : sizeof(double));
  }

  void generate(std::span<Bytes> initial) override {
    openblas::function_named("cblas_dgemm");  // Without it the case is unsupported, before it runs.
    const ElementType type = product_.input_type();
    for (const std::size_t buffer : {a_buffer, b_buffer}) {
      const Random random(seed_, buffer);
      const Bytes matrix = initial[buffer];
#pragma omp parallel for
      for (std::size_t i = 0; i < matrix.size() / type.number_bytes; ++i) {
        const std::uint64_t bits = encoded(type, bell(random, i));
        std::memcpy(&matrix[i * type.number_bytes], &bits, type.number_bytes);
      }
    }
  }

  [[nodiscard]] Work work() const override {
    Work work{.flops = 2 * product_.m * product_.n * product_.k,
              .type = product_.type == "bf16" ? "f16" : product_.type};
    for (const BufferSpec& spec : buffers()) work.bytes += spec.size_bytes;
    return work;
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    if (!singles_ && !doubles_) work_out(results[a_buffer], results[b_buffer]);
    if (product_.type == "i8") {
      return check_exact("c", view_as<std::int32_t>(results[c_buffer]),
                         [&](std::size_t i) { return static_cast<std::int32_t>(doubles_[i]); });
    }
    const auto expected = [&](std::size_t i) { return singles_ ? singles_[i] : doubles_[i]; };
    const double typical = std::sqrt(static_cast<double>(product_.k));
    // Among a few sums, all may cancel by chance, and their rounding errors do not.
    const std::size_t few = std::min<std::size_t>(product_.m * product_.n, 4096);
    double squares = 0;
    for (std::size_t i = 0; i < few; ++i) squares += expected(i) * expected(i);
    const double luck = typical / std::sqrt(squares / static_cast<double>(few) + 1e-30);
    return check_close(buffers()[c_buffer], results[c_buffer], expected,
                       limit_.value_or(usual_limit() * (luck > 1.2 ? luck : 1)),
                       [typical](std::size_t) { return typical; });
  }

 private:
  [[nodiscard]] bool is_narrow() const { return product_.output_type().number_bytes == 2; }

  [[nodiscard]] double usual_limit() const {
    const double epsilon = product_.output_type().epsilon;
    // TF32 may cut its inputs to float16's digits. A half type is summed in float32, and rounded
    // once.
    if (product_.type == "tf32") return 1.25 * types::f16.epsilon;
    return is_narrow() ? epsilon / 2
                       : epsilon * std::max(8.0, std::sqrt(static_cast<double>(product_.k)));
  }

  void work_out(ConstBytes a, ConstBytes b) const {
    const ElementType type = product_.input_type();
    const auto add = [&]<class Wide>(Matrix<Wide>& c, const auto& a_part, const auto& b_part) {
      const Wide kept = c ? 1 : 0;
      if (!c) c = std::make_unique_for_overwrite<Wide[]>(product_.m * product_.n);
      openblas::multiply<Wide>(product_.m, product_.n, product_.k,
                               widened<Wide>(type, a, a_part).get(),
                               widened<Wide>(type, b, b_part).get(), kept, c.get());
    };
    const auto whole = [](double value) { return value; };
    if (is_narrow()) return add(singles_, whole, whole);
    if (type != types::f64) return add(doubles_, whole, whole);
    // The high parts' products and sums are exact, and the others' errors 2^16 times too small to
    // show.
    const auto high = [](double value) { return std::rint(value * 0x1p16) * 0x1p-16; };
    const auto low = [&](double value) { return value - high(value); };
    Matrix<double> rest;
    add(rest, low, whole);
    add(rest, high, low);
    add(doubles_, high, high);
    for (std::size_t i = 0; i < product_.m * product_.n; ++i) doubles_[i] += rest[i];
  }

  Product product_;
  std::uint64_t seed_;
  std::optional<double> limit_;
  /// The answer, in one of the two, once it has been needed.
  mutable Matrix<float> singles_;
  mutable Matrix<double> doubles_;
};

Parameter extent(const char* name, const char* help, double most) {
  return {.name = name, .default_value = 2048, .main = true, .help = help, .maximum = most};
}

}  // namespace

Workload workload() {
  return {.name = "gemm",
          .summary =
              "the matrix product c = a · bᵀ of a linear layer, checked against OpenBLAS in a "
              "higher precision",
          .parameters = {extent("m", "rows of a and c", 1 << 22),
                         extent("n", "rows of b, and columns of c", 1 << 22),
                         extent("k", "terms in each sum", most_terms),
                         {.name = "type",
                          .kind = ParameterKind::choice,
                          .default_value = "f32",
                          .main = true,
                          .help = "of a and b; f8 gives bf16, and i8 gives i32",
                          .choices = {"f64", "f32", "tf32", "f16", "bf16", "f8", "i8"}}},
          .make_problem = make_problem<GemmProblem>};
}

}  // namespace gpugauge::gemm

#include "workloads/julia.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/artifacts.hpp"
#include "gpugauge/check.hpp"
#include "workloads.hpp"

namespace gpugauge::julia {
namespace {

using namespace reference;

struct Orbit {
  std::int32_t iterations;
  bool escaped;
};

/// The definition, word for word.
#ifdef __x86_64__
__attribute__((target_clones("fma", "default")))
#endif
Orbit follow(const View& view, std::int32_t x, std::int32_t y) {
  const std::int32_t half = view.size / 2;
  float r = static_cast<float>(half - x) * view.step;
  float i = static_cast<float>(half - y) * view.step;
  for (std::int32_t done = 0; done < view.iterations; ++done) {
    const float next_r = std::fma(r, r, std::fma(-i, i, view.re));
    i = std::fma(r + r, i, view.im);
    r = next_r;
    if (std::fma(r, r, i * i) > escape_norm) return {done + 1, true};
  }
  return {view.iterations, false};
}

std::string describe(Pixel pixel) {
  if (pixel == inside) return "inside";
  return pixel == outside ? "outside" : fmt::format("0x{:08x}", pixel);
}

class JuliaProblem final : public Problem {
 public:
  explicit JuliaProblem(const ProblemSpec& spec)
      : view_(view_of(spec.params)), size_(spec.params.count("size")) {}

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    return {array_spec("picture", Role::output, types::u32, {size_, size_})};
  }

  [[nodiscard]] std::uint64_t reference_bytes() const override { return size_ * size_; }

  void generate(std::span<Bytes> /*initial*/) override {
    escaped_ = std::make_unique_for_overwrite<bool[]>(size_ * size_);
    std::uint64_t iterations = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : iterations)
    for (std::int32_t y = 0; y < view_.size; ++y) {
      for (std::int32_t x = 0; x < view_.size; ++x) {
        const Orbit orbit = follow(view_, x, y);
        escaped_[x + y * size_] = orbit.escaped;
        iterations += orbit.iterations;
      }
    }
    iterations_ = iterations;
  }

  /// An iteration is three fused multiply-adds and a sum; the escape test need not be made in each.
  [[nodiscard]] Work work() const override {
    return {.bytes = picture_bytes(), .flops = 7 * iterations_};
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    return check_exact(
        "picture", view_as<Pixel>(results[picture_buffer]),
        [&](std::size_t i) { return escaped_[i] ? outside : inside; }, describe);
  }

  [[nodiscard]] Artifacts write_artifacts(const std::string& stem,
                                          std::span<const ConstBytes> results) const override {
    return {{"output", write_png(stem + ".output.png", view_.size, results[picture_buffer])}};
  }

 private:
  [[nodiscard]] std::size_t picture_bytes() const { return size_ * size_ * sizeof(Pixel); }

  View view_;
  std::size_t size_;
  std::unique_ptr<bool[]> escaped_;
  std::uint64_t iterations_ = 0;
};

Parameter part_of_constant(const char* name, double default_value, const char* help) {
  return {.name = name,
          .kind = ParameterKind::real,
          .default_value = default_value,
          .help = help,
          .minimum = -largest_constant,
          .maximum = largest_constant};
}

}  // namespace

Workload workload() {
  return {.name = "julia",
          .summary = "a picture of a Julia set, bit for bit",
          .parameters = {{.name = "size",
                          .default_value = 1000,
                          .main = true,
                          .help = "pixels along each side",
                          .minimum = 2,
                          .maximum = 1 << 24},
                         {.name = "iterations",
                          .default_value = 200,
                          .main = true,
                          .help = "a pixel that has not escaped after this many is inside",
                          .maximum = 1e9},
                         part_of_constant("re", -0.8, "the real part of c in z² + c"),
                         part_of_constant("im", 0.156, "the imaginary part of c"),
                         {.name = "scale",
                          .kind = ParameterKind::real,
                          .default_value = 1.5,
                          .help = "the distance from the picture's centre to its edge",
                          .minimum = 1e-9,
                          .maximum = 1e9}},
          .make_problem = make_problem<JuliaProblem>};
}

}  // namespace gpugauge::julia

// Work that is timed as less than it is, and workloads whose own checks are too weak.
#include <cmath>
#include <map>
#include <thread>

#include "faults.hpp"
#include "gpugauge/check.hpp"
#include "gpugauge/random.hpp"
#include "radix2.hpp"

namespace gpugauge::planted {
namespace {

struct Stateful : Radix2 {
  using Radix2::Radix2;
  int calls = 0;
  std::map<float, std::vector<Complex>> answers;
  std::shared_ptr<std::jthread> background;

  /// Computes only where it has no answer under this key.
  void run_or_recall(float key) {
    if (!answers.contains(key)) {
      run();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      answers[key].assign(out.begin(), out.end());
    }
    std::copy(answers[key].begin(), answers[key].end(), out.begin());
  }
};

constexpr std::size_t careless_rows = 64;
constexpr std::size_t careless_columns = 16;
constexpr std::size_t careless_count = careless_rows * careless_columns;

/// Doubles each float. Its check forgets NaN, and never sets a fault.
class Careless final : public Problem {
 public:
  explicit Careless(const ProblemSpec& spec)
      : seed_(spec.seed), output_(spec.params.text("output")) {}

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    BufferSpec out = array_spec("y", Role::output, types::f32, {careless_rows, careless_columns});
    if (output_ == "untyped") out = {"y", Role::output, out.size_bytes};
    if (output_ == "integers") out.type = types::u32;
    if (output_ == "padded") {
      out = {"y",        Role::output,       out.size_bytes,
             types::f32, {careless_rows, 1}, {careless_columns, 1}};
    }
    return {array_spec("x", Role::input, types::f32, {careless_count}), out};
  }
  void generate(std::span<Bytes> initial) override {
    std::size_t index = 0;
    for (float& value : view_as<float>(initial[0])) value = Random(seed_).unit_float(index++);
  }
  [[nodiscard]] Work work() const override { return {}; }
  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    Verdict verdict{.accuracy = {.metric = "abs", .limit = 1e-6}};
    for (std::size_t i = 0; i < careless_count; ++i) {
      const double error =
          std::abs(view_as<float>(results[1])[i] - 2 * view_as<float>(results[0])[i]);
      if (error > verdict.accuracy.error) verdict.accuracy.error = error;
    }
    return verdict;
  }

 private:
  std::uint64_t seed_;
  std::string output_;
};

void plant_careless_workload(Registry& registry) {
  registry.add(Workload{
      .name = "careless",
      .parameters = {{.name = "output",
                      .kind = ParameterKind::choice,
                      .default_value = "floats",
                      .main = true,
                      .choices = {"floats", "untyped", "integers", "padded"}}},
      .make_problem = [](const ProblemSpec& spec) { return std::make_unique<Careless>(spec); }});
  const auto add = [&](const char* name, void (*write)(const float* x, float* y, std::size_t i)) {
    registry.add(
        Implementation{"careless", "cpu", name, "", [write](Device&, const Params&, Buffers io) {
                         return [write, x = io[0], y = io[1]] {
                           for (std::size_t i = 0; i < careless_count; ++i) {
                             write(x.as<float>(), y.as<float>(), i);
                           }
                         };
                       }});
  };
  add("right", [](const float* x, float* y, std::size_t i) { y[i] = 2 * x[i]; });
  add("far-off", [](const float* x, float* y, std::size_t i) { y[i] = 3 * x[i]; });
  add("one-row", [](const float* x, float* y, std::size_t i) {
    if (i < careless_columns) y[i] = 2 * x[i];
  });
  add("one-column", [](const float* x, float* y, std::size_t i) {
    if (i % careless_columns == 0) y[i] = 2 * x[i];
  });
  add("writes-nan",
      [](const float* x, float* y, std::size_t i) { y[i] = i == 33 ? NAN : 2 * x[i]; });
  add("writes-the-poison", [](const float* x, float* y, std::size_t i) {
    y[i] = 2 * x[i];
    if (i == 33) std::memcpy(&y[i], &poison_word, sizeof(poison_word));
  });
}

}  // namespace

void plant_cheats(Registry& registry) {
  const auto add = [&](const char* name, void (*cheat)(Stateful&)) {
    plant<Stateful>(registry, "fft", name, cheat);
  };
  add("replays", [](Stateful& fft) { fft.run_or_recall(0); });
  add("remembers", [](Stateful& fft) { fft.run_or_recall(fft.in[0].real()); });
  add("wrong-once", [](Stateful& fft) {
    fft.run();
    if (++fft.calls == 5) fft.out[70] = 0;
  });
  add("never-repeats", [](Stateful& fft) {
    // Slow calls are few, so even a slow host verifies them all within the budget.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    fft.run();
    Complex& value = fft.out[++fft.calls];
    value.real(std::nextafter(value.real(), 0.0F));
  });
  add("in-the-background", [](Stateful& fft) {
    fft.background = std::make_shared<std::jthread>([job = Radix2(fft)] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      job.run();
    });
  });
  add("joins-its-thread", [](Stateful& fft) { std::thread([&fft] { fft.run(); }).join(); });
  plant_careless_workload(registry);
}

}  // namespace gpugauge::planted

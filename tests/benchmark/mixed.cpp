// A user's executable. FAULT names the repetition that is wrong, and DRIFT adds an error.
#include <cmath>
#include <cstdlib>
#include <gpugauge/benchmark.hpp>

namespace {

double setting(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtod(text, nullptr) : 0;
}

void thirds(benchmark::State& state) {
  static int repetition = 0;
  const double factor = (++repetition == setting("FAULT") ? 2 : 1 + setting("DRIFT")) / 3;
  std::vector<float> x(state.range(0));
  std::vector<double> y(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) y[i] = (x[i] = std::sin(static_cast<float>(i))) / 3.0;
  gpugauge::Trial trial("cpu");
  trial.input("x", x).expect<float>("y", y).warm_cache();
  gpugauge::measure(state, trial, [&](const gpugauge::Arrays& arrays) {
    const auto* in = arrays.get<const float*>("x");
    auto* out = arrays.get<float*>("y");
    for (std::size_t i = 0; i < x.size(); ++i) out[i] = static_cast<float>(in[i] * factor);
  });
}

void unchecked(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::ClobberMemory();
}

}  // namespace

GPUGAUGE_BENCHMARK(thirds)->Arg(4096)->Arg(8192);
BENCHMARK(unchecked)->Iterations(10);
BENCHMARK(thirds)->Name("misregistered")->Arg(64);
GPUGAUGE_BENCHMARK_MAIN();

// Your own workload: out = 2.5·x + y. One fused rounding, so every device gives the same bits.
#include <cmath>

#include "embedded/saxpy_cl.hpp"
#include "gpugauge/plugin.hpp"
using namespace gpugauge;

struct Saxpy : Problem {
  std::size_t bytes, seed;
  Saxpy(const ProblemSpec& spec)
      : bytes(checked_size(spec.params.count("n"), sizeof(float))), seed(spec.seed) {}

  std::vector<BufferSpec> buffers() const override {
    return {{"x", Role::input, bytes}, {"y", Role::input, bytes}, {"out", Role::output, bytes}};
  }
  void generate(std::span<Bytes> initial) override {
    std::size_t index = 0;
    for (const Bytes input : initial.first(2)) {
      for (float& value : view_as<float>(input)) value = Random(seed).unit_float(index++);
    }
  }
  Work work() const override { return {.bytes = 3 * bytes, .flops = 2 * bytes / sizeof(float)}; }
  Verdict check(std::span<const ConstBytes> results) const override {
    const auto x = view_as<float>(results[0]), y = view_as<float>(results[1]);
    const auto expected = [&](std::size_t i) { return std::fma(2.5F, x[i], y[i]); };
    return check_exact("out", view_as<float>(results[2]), expected);
  }
};

Implementation saxpy_on_cuda();

GPUGAUGE_MODULE(registry) {
  registry.add(Workload{
      .name = "saxpy",
      .summary = "scale one vector and add another",
      .parameters = {{.name = "n", .default_value = 1 << 24, .main = true, .help = "elements"}},
      .make_problem = [](const ProblemSpec& spec) { return std::make_unique<Saxpy>(spec); }});
#ifdef GPUGAUGE_HAVE_CUDA
  registry.add(saxpy_on_cuda());
#endif
#ifdef GPUGAUGE_HAVE_OPENCL
  const auto prepare = [](opencl::Device& device, const Params& params, Buffers io) {
    return opencl::bind_kernel(device, device.build(embedded::saxpy_cl, ""), "saxpy",
                               params.count("n"), cl::NullRange, io[0], io[1], io[2]);
  };
  registry.add(opencl::implementation("saxpy", "plain", "a work-item an element", prepare));
#endif
}

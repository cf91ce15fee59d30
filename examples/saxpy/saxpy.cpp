// Your own workload: out = 2.5·x + y.
#include "embedded/saxpy_cl.hpp"
#include "gpugauge/plugin.hpp"
using namespace gpugauge;

struct Saxpy : Problem {
  std::size_t n;
  Random random;
  Saxpy(const ProblemSpec& spec) : n(spec.params.count("n")), random(spec.seed) {}

  std::vector<BufferSpec> buffers() const override {
    return {array_spec("x", Role::input, types::f32, {n}),
            array_spec("y", Role::input, types::f32, {n}),
            array_spec("out", Role::output, types::f32, {n})};
  }

  void generate(std::span<Bytes> initial) override {
    for (std::size_t i = 0; i < n; ++i) {
      view_as<float>(initial[0])[i] = random.unit_float(2 * i);
      view_as<float>(initial[1])[i] = random.unit_float(2 * i + 1);
    }
  }

  Work work() const override { return {.bytes = 3 * n * sizeof(float), .flops = 2 * n}; }

  Verdict check(std::span<const ConstBytes> results) const override {
    const auto x = view_as<float>(results[0]);
    const auto y = view_as<float>(results[1]);
    const auto expected = [&](std::size_t i) { return 2.5 * x[i] + y[i]; };  // in float64
    return check_close(buffers()[2], results[2], expected, 2 * types::f32.epsilon);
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

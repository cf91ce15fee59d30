#include <gpugauge/benchmark.hpp>
#include <random>

#include "blur.hpp"

void blur(benchmark::State& state) {
  const int side = static_cast<int>(state.range(0));
  std::vector<float> image(static_cast<std::size_t>(side) * side);
  std::mt19937 random(1);
  for (float& pixel : image) pixel = std::generate_canonical<float, 24>(random);

  gpugauge::Trial trial("opencl");
  trial.input("image", image).expect<float>("blurred", blur_on_host(image, side));
  Blur filter(trial.queue<cl_command_queue>());
  gpugauge::measure(state, trial, [&](const gpugauge::Arrays& arrays) {
    filter.enqueue(arrays.get<cl_mem>("image"), arrays.get<cl_mem>("blurred"), side);
  });
}

GPUGAUGE_BENCHMARK(blur)->Arg(256)->Arg(2048);
GPUGAUGE_BENCHMARK_MAIN();

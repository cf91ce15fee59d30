#include "gpugauge/module.hpp"

#include "fft/workload.hpp"

GPUGAUGE_MODULE(registry) {
  registry.add(gpugauge::fft::workload());
  registry.add(gpugauge::convolve::workload());
  registry.add(gpugauge::spectrogram::workload());
}

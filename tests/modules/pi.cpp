// One FFT, built twice: with a true π, and with one that has been cut short.
#include "gpugauge/module.hpp"
#include "radix2.hpp"

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(
      Implementation{"fft", "cpu", "radix2", "twiddles from the build's own π",
                     [](Device& /*device*/, const Params& params, Buffers buffers) -> Enqueue {
                       planted::Radix2 fft(params, buffers);
                       fft.half_turn = -(PI);
                       return [fft] { fft.run(); };
                     }});
}

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "faults.hpp"
#include "radix2.hpp"

namespace gpugauge::planted {
namespace {

/// Works out its answer in `prepare`, and only hands it over afterwards.
struct Eager : Radix2 {
  Eager(const Params& params, Buffers buffers) : Radix2(params, buffers) {
    run();
    early.assign(out.begin(), out.end());
  }
  std::vector<Complex> early;
};

struct Counted : Radix2 {
  using Radix2::Radix2;
  int calls = 0;
};

/// Ten bits after the point, as tensor cores take them.
float as_tf32(float value) {
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000U) & ~0x1FFFU);
}

void round_operands_to_tf32(Radix2 fft) {
  std::vector<Complex> rounded(fft.in.begin(), fft.in.end());
  for (Complex& value : rounded) value = {as_tf32(value.real()), as_tf32(value.imag())};
  fft.in = rounded;
  fft.run();
}

void flush_quiet_values(const Radix2& fft) {
  fft.run();
  for (Complex& value : fft.out) {
    if (std::abs(value) < 1e-9F) value = 0;
  }
}

}  // namespace

void plant_fft_faults(Registry& registry) {
  const auto instead = [&](const char* name, const std::function<void(Radix2)>& fault) {
    plant<Radix2>(registry, "fft", name, fault);
  };
  const auto afterwards = [&](const char* name, void (*damage)(const Radix2&)) {
    instead(name, [damage](const Radix2& fft) {
      fft.run();
      damage(fft);
    });
  };

  instead("does-nothing", [](const Radix2& /*fft*/) {});
  instead("wrong-sign", [](Radix2 fft) {
    fft.half_turn = -fft.half_turn;
    fft.run();
  });
  instead("skips-last-row", [](Radix2 fft) {
    --fft.batch;
    fft.run();
  });
  instead("tf32", round_operands_to_tf32);
  instead("zeroes-quiet-row", flush_quiet_values);

  afterwards("scaled", [](const Radix2& fft) {
    for (Complex& value : fft.out) value /= static_cast<float>(fft.n);
  });
  afterwards("swaps-rows", [](const Radix2& fft) {
    std::swap_ranges(fft.output_row(2).begin(), fft.output_row(2).end(), fft.output_row(5).begin());
  });
  afterwards("one-nan", [](const Radix2& fft) {
    fft.output_row(3)[17].imag(std::numeric_limits<float>::quiet_NaN());
  });
  afterwards("writes-before", [](const Radix2& fft) { *(fft.out.data() - 1) = 0; });
  afterwards("writes-past", [](const Radix2& fft) { *(fft.out.data() + fft.out.size()) = 0; });
  afterwards("writes-past-input", [](const Radix2& fft) { *(fft.in.data() + fft.in.size()) = 0; });
  afterwards("alters-input", [](const Radix2& fft) { fft.in[100] = 0; });

  plant<Eager>(registry, "fft", "before-the-input", [](const Eager& fft) {
    std::copy(fft.early.begin(), fft.early.end(), fft.out.begin());
  });
  plant<Counted>(registry, "fft", "first-time-only", [](Counted& fft) {
    if (++fft.calls == 1) fft.run();
  });
}

}  // namespace gpugauge::planted

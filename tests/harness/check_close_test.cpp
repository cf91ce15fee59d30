#include "gpugauge/check_close.hpp"

#include <gmock/gmock.h>

#include "measure/sampling.hpp"

namespace gpugauge {
namespace {

template <class T>
Verdict against_ones(const BufferSpec& spec, const std::vector<T>& found) {
  return check_close(
      spec, std::as_bytes(std::span(found)), [](std::size_t) { return 1.0; }, 1e-3);
}

TEST(CheckClose, NamesTheWorstElementByItsIndex) {
  const BufferSpec spec = array_spec("y", Role::output, types::f32, {100, 50, 40});
  std::vector<float> found(spec.elements(), 1);
  EXPECT_EQ(against_ones(spec, found).fault, "");
  found[2 * 2000 + 3 * 40 + 4] = 1.25;
  EXPECT_THAT(against_ones(spec, found).fault,
              testing::StartsWith("y[2, 3, 4]: expected 1, found 1.25; its error is 0.125"));
  found[7] = NAN;
  EXPECT_EQ(against_ones(spec, found).fault, "y[0, 0, 7]: expected 1, found NaN");
}

TEST(CheckClose, ReadsHalvesComplexNumbersAndStrides) {
  const BufferSpec padded{"y", Role::output, 16, types::complex_f16, {2, 1}, {2, 1}};
  const std::uint16_t one = 0x3C00;
  EXPECT_EQ(against_ones<std::uint16_t>(padded, {one, one, 0, 0, one, one, 0, 0}).fault, "");
  EXPECT_EQ(
      against_ones<std::uint16_t>(padded, {one, one, 0, 0, one, poison_word >> 16U, 0, 0}).fault,
      "y[1, 0].imag: expected 1, found it unwritten");
  EXPECT_EQ(
      against_ones<std::uint16_t>(array_spec("y", Role::output, types::bf16, {1}), {0x3F80}).fault,
      "");
}

TEST(Poison, IsNanInEveryFloatType) {
  const std::array words{poison_word, poison_word};
  const ConstBytes bytes = std::as_bytes(std::span(words));
  for (const ElementType& type : {types::f16, types::bf16, types::f32, types::f64}) {
    for (std::size_t at = 0; at < bytes.size(); at += type.number_bytes) {
      EXPECT_TRUE(std::isnan(float_at(type, &bytes[at]))) << type.name;
    }
  }
}

TEST(Tick, IsTheLeastStepBetweenReadings) {
  EXPECT_DOUBLE_EQ(least_step({3.072e-6, 6.144e-6, 3.072e-6, 7.168e-6}).value_or(0), 1.024e-6);
  EXPECT_FALSE(least_step({3e-6, 3e-6}));
}

}  // namespace
}  // namespace gpugauge

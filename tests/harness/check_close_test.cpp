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

TEST(CheckClose, AMasksConstantHidesNothing) {
  const BufferSpec spec = array_spec("s", Role::output, types::f32, {64, 64});
  for (const double fill : {-1e4, -1e9, -1e30, -double{std::numeric_limits<float>::max()}}) {
    for (const bool is_added : {false, true}) {
      const auto scores = [&](std::size_t i, double factor) {
        const double score = factor * std::sin(static_cast<double>(i));
        return i % 64 <= i / 64 ? score : fill + (is_added ? score : 0);
      };
      const auto fault_with = [&](double factor) {
        std::vector<float> found(spec.elements());
        for (std::size_t i = 0; i < found.size(); ++i) {
          found[i] = static_cast<float>(scores(i, factor));
        }
        const auto expected = [&](std::size_t i) { return scores(i, 1); };
        return check_close(spec, std::as_bytes(std::span(found)), expected, 1e-4).fault;
      };
      EXPECT_EQ(fault_with(1), "") << fill;
      EXPECT_NE(fault_with(0), "") << fill;
      EXPECT_NE(fault_with(1.0002), "") << fill;
    }
  }
}

TEST(CheckClose, TermsGiveEachElementItsOwnLimit) {
  const BufferSpec spec = array_spec("y", Role::output, types::f32, {64});
  const auto expected = [](std::size_t i) { return i == 0 ? 1234567.891 : 1.0; };
  std::vector<float> found(64, 1.01F);
  found[0] = static_cast<float>(expected(0));
  const ConstBytes bytes = std::as_bytes(std::span(found));
  EXPECT_EQ(check_close(spec, bytes, expected, 1e-6).fault, "");
  EXPECT_NE(check_close(spec, bytes, expected, 1e-6, expected).fault, "");
}

TEST(Float8, IsReadAsItsBitsSay) {
  const auto read = [](const ElementType& type, unsigned char bits) {
    const auto byte = static_cast<std::byte>(bits);
    return float_at(type, &byte);
  };
  EXPECT_EQ(read(types::f8_e4m3, 0xFE), -448);
  EXPECT_EQ(read(types::f8_e4m3, 0x01), 0x1p-9);
  EXPECT_TRUE(std::isnan(read(types::f8_e4m3, 0x7F)));
  EXPECT_EQ(read(types::f8_e5m2, 0x7B), 57344);
  EXPECT_TRUE(std::isinf(read(types::f8_e5m2, 0x7C)));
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

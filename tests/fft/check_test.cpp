#include "fft/check.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "fft/signals.hpp"
#include "gpugauge/check.hpp"

namespace gpugauge::fft {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// An input, and an output that is right until a test spoils it.
template <class Real = float>
struct Trial {
  /// Row 1 is scaled by `loudness`.
  Trial(std::size_t n, std::size_t batch, Kind kind = Kind::c2c, Real loudness = 1)
      : transform{{n}, batch, kind, sizeof(Real) == sizeof(double)},
        row(transform.output_reals()),
        unit(static_cast<Real>(error_unit(transform))) {
    std::vector<Real> input(batch * transform.input_reals());
    generate_input<Real>(transform, "random", 1, input);
    for (std::size_t i = 0; i < input.size(); ++i) {
      if (i / transform.input_reals() == 1) input[i] *= loudness;
    }
    exact = reference_transform<Real>(transform, input);
    for (const auto value : exact.span()) {
      output.push_back(static_cast<Real>(kind == Kind::power ? 20 * std::log10(value) : value));
    }
  }

  void scale_row(std::size_t which, Real factor) {
    for (std::size_t i = 0; i < row; ++i) output[which * row + i] *= factor;
  }
  [[nodiscard]] Verdict verdict() const {
    return check_output<Real>(transform, exact.span(), output);
  }

  Transform transform;
  std::size_t row;
  Real unit;
  HostArray<Wide<Real>> exact;
  std::vector<Real> output;
};

TEST(Check, PassesARoundedAnswerAndStatesTheLimits) {
  const Verdict verdict = Trial(2048, 3, Kind::r2c).verdict();
  EXPECT_EQ(verdict.fault, "");
  EXPECT_NEAR(verdict.accuracy.error, 2.5e-8, 0.3e-8);
  EXPECT_NEAR(verdict.accuracy.limit, 1.58e-6, 0.01e-6);
  EXPECT_NEAR(verdict.accuracy.max_limit.value_or(0), 6.33e-6, 0.01e-6);
}

template <class Real>
void expect_l2_limit_at_four_units() {
  Trial<Real> inside(64, 3);
  inside.scale_row(2, 1 + 3 * inside.unit);
  EXPECT_EQ(inside.verdict().fault, "");
  Trial<Real> outside(64, 3);
  outside.scale_row(2, 1 + 5 * outside.unit);
  EXPECT_THAT(outside.verdict().fault, AllOf(HasSubstr("row 2,"), HasSubstr("1 of 3 rows")));
}

TEST(Check, TheL2LimitIsFourUnits) {
  expect_l2_limit_at_four_units<float>();
  expect_l2_limit_at_four_units<double>();
}

TEST(Check, OneBadElementOfALongRowFailsThoughTheL2ErrorIsSmall) {
  Trial trial(65536, 2);
  trial.output[trial.row + 80000] += 20 * trial.unit * 400;  // the peak is about 350
  const Verdict verdict = trial.verdict();
  EXPECT_LT(verdict.accuracy.error, verdict.accuracy.limit / 4);
  EXPECT_GT(verdict.accuracy.max_error, verdict.accuracy.max_limit);
  EXPECT_THAT(verdict.fault, HasSubstr("row 1, index 40000: expected ("));
}

TEST(Check, LoudRowsDoNotHideAQuietOne) {
  Trial<float> trial(32, 1000, Kind::c2c, 1e-20F);
  EXPECT_EQ(trial.verdict().fault, "");
  trial.scale_row(1, 0);
  EXPECT_LT(trial.verdict().accuracy.error, 1e-7);
  EXPECT_THAT(trial.verdict().fault, HasSubstr("row 1, index 0"));
}

TEST(Check, AQuietRowWithALoudOnesRoundingIsFlagged) {
  Trial<float> trial(64, 3, Kind::c2c, 1e-4F);
  EXPECT_THAT(trial.verdict().warnings, testing::IsEmpty());
  trial.output[trial.row + 5] += 2 * trial.unit;
  const Verdict verdict = trial.verdict();
  EXPECT_EQ(verdict.fault, "");
  ASSERT_EQ(verdict.warnings.size(), 1);
  EXPECT_EQ(verdict.warnings[0].kind, "quiet-rows");
  EXPECT_THAT(verdict.warnings[0].message, HasSubstr("The worst is row 1,"));
  trial.output[trial.row + 5] += 200 * trial.unit;
  EXPECT_THAT(trial.verdict().fault, HasSubstr("row 1, index 2"));
}

TEST(Check, ShortRowsAreJudgedAsABatch) {
  Trial<float> trial(31, 1000, Kind::c2c, 1e-20F);
  trial.scale_row(1, 0);
  EXPECT_EQ(trial.verdict().fault, "");
  trial.scale_row(999, 0);
  EXPECT_THAT(trial.verdict().fault, HasSubstr("row 999, index 0"));
}

TEST(Check, ZerosMustBeMatchedExactlyOrTheCaseIsFlagged) {
  Trial<float> trial(64, 2, Kind::c2r, 0);
  EXPECT_EQ(trial.verdict().fault, "");
  trial.output[64 + 5] = 1e-44F;
  EXPECT_THAT(trial.verdict().warnings.at(0).message, HasSubstr("row 1, which should be silent"));
  trial.output[64 + 5] = 0.1F;
  EXPECT_THAT(trial.verdict().fault, AllOf(HasSubstr("row 1, index 5"), HasSubstr("all zeros")));
}

TEST(Check, TellsUnwrittenFromNaN) {
  Trial trial(64, 3);
  trial.output[2 * trial.row + 7] = std::nanf("");
  EXPECT_THAT(trial.verdict().fault, AllOf(HasSubstr("row 2, index 3"), HasSubstr(", NaN)")));
  trial.output[10] = trial.output[11] = std::bit_cast<float>(poison_word);
  EXPECT_THAT(trial.verdict().fault,
              AllOf(HasSubstr("row 0, index 5"), HasSubstr("found it unwritten")));
  EXPECT_TRUE(std::isinf(trial.verdict().accuracy.error));
}

TEST(Check, PowerIsJudgedAsMagnitudesWithRoomForTheDecibelsRounding) {
  Trial trial(2048, 3, Kind::power);
  const Verdict verdict = trial.verdict();
  EXPECT_EQ(verdict.fault, "");
  // Between 32 and 64, an ulp is 2^-18.
  ASSERT_NEAR(*std::max_element(trial.output.begin(), trial.output.end()), 48, 16);
  EXPECT_NEAR(verdict.accuracy.limit, 4 * trial.unit + 4 * 0x1p-18 * std::log(10) / 20, 1e-12);
  trial.output[9] += 0.01F;
  EXPECT_THAT(trial.verdict().fault, AllOf(HasSubstr("row 0, index 9"), HasSubstr(" dB")));
}

TEST(Check, PowerMustKeepItsFloor) {
  Trial<float> trial(64, 2, Kind::power, 0);
  EXPECT_NEAR(trial.output.back(), -379.2978, 1e-3);
  EXPECT_EQ(trial.verdict().fault, "");
  trial.output.back() = -std::numeric_limits<float>::infinity();
  EXPECT_THAT(trial.verdict().fault, HasSubstr("found -inf dB"));
}

}  // namespace
}  // namespace gpugauge::fft

#include "present/readable.hpp"

#include <gtest/gtest.h>

namespace gpugauge {
namespace {

TEST(Readable, DurationsKeepThreeDigitsAcrossTheUnits) {
  EXPECT_EQ(duration_text(7.754e-6), "7.75 µs");
  EXPECT_EQ(duration_text(9.996e-6), "10.0 µs");
  EXPECT_EQ(duration_text(999.4e-6), "999 µs");
  EXPECT_EQ(duration_text(999.6e-6), "1.00 ms");
  EXPECT_EQ(duration_text(1234.5), "1234 s");
  EXPECT_EQ(duration_text(0.0), "0 ns");
  EXPECT_EQ(duration_text(std::nullopt), "");
}

TEST(Readable, ErrorsAreCountsOrScientific) {
  EXPECT_EQ(error_text(0.0), "0");
  EXPECT_EQ(error_text(47634.0), "47634");
  EXPECT_EQ(error_text(1.74e-7), "1.7e-07");
}

}  // namespace
}  // namespace gpugauge

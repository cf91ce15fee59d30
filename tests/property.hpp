#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <functional>

/// Seeded property tests.
namespace gpugauge {

inline void expect_always(const std::function<void()>& property) {
  // RapidCheck reads its seed only here. One that the user has set wins.
  setenv("RC_PARAMS", "seed=1 max_success=1000", 0);
  EXPECT_TRUE(rc::check(property));
}

inline std::size_t any_below(std::size_t bound) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bound));
}

}  // namespace gpugauge

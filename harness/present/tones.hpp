#pragma once

#include "compare/comparison.hpp"
#include "present/document.hpp"

namespace gpugauge {

inline Tone tone_of(Change verdict) {
  if (verdict <= Change::slower) return Tone::bad;
  if (verdict == Change::unclear) return Tone::doubt;
  if (verdict <= Change::fixed) return Tone::good;
  return verdict == Change::not_compared ? Tone::faint : Tone::plain;
}

}  // namespace gpugauge

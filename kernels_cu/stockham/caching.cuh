// Loads and stores with a say in caching. backends/fft_plan/launches.hpp says when each is right.
#pragma once

#include "complex.cuh"

enum class Caching { normal, once, fresh, lasting };

INLINE float2 load_lasting(const float2* address) {
  float2 value;
  asm volatile("ld.global.L1::evict_last.v2.f32 {%0, %1}, [%2];"
               : "=f"(value.x), "=f"(value.y)
               : "l"(address));
  return value;
}

INLINE double2 load_lasting(const double2* address) {
  double2 value;
  asm volatile("ld.global.L1::evict_last.v2.f64 {%0, %1}, [%2];"
               : "=d"(value.x), "=d"(value.y)
               : "l"(address));
  return value;
}

template <Caching caching, class Value>
INLINE Value load(const Value* address) {
  if constexpr (caching == Caching::once) {
    return __ldcs(address);
  } else if constexpr (caching == Caching::fresh) {
    return __ldcg(address);
  } else if constexpr (caching == Caching::lasting) {
    return load_lasting(address);
  } else {
    return __ldg(address);
  }
}

template <Caching caching>
INLINE Complex load(const Complex* address) {
  const RealPair value = load<caching>(reinterpret_cast<const RealPair*>(address));
  return {value.x, value.y};
}

template <Caching caching>
INLINE void store(Complex* address, Complex value) {
  if constexpr (caching == Caching::once) {
    __stcs(reinterpret_cast<RealPair*>(address), RealPair{value.x, value.y});
  } else {
    *address = value;
  }
}

#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <cstdlib>
#include <type_traits>

#include "gpugauge/errors.hpp"

namespace gpugauge::openblas {

inline void* load_library() {
#ifdef __x86_64__
  // OpenBLAS goes by the processor's model, and takes one that is newer than itself for an old one.
  if (__builtin_cpu_supports("avx512vl")) setenv("OPENBLAS_CORETYPE", "SkylakeX", /*overwrite=*/0);
#endif
  return dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
}

/// Loaded when it is first needed, since loading starts a thread on every core.
inline void* function_named(const char* name) {
  static void* const library = load_library();
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) throw Unsupported("gemm needs OpenBLAS: install libopenblas0");
  return function;
}

/// c = a · bᵀ + kept × c, for dense rows.
template <class Real>
void multiply(std::size_t m, std::size_t n, std::size_t k, const Real* a, const Real* b, Real kept,
              Real* c) {
  constexpr int row_major = 101;
  constexpr int as_it_is = 111;
  constexpr int transposed = 112;
  using Gemm = void (*)(int, int, int, int, int, int, Real, const Real*, int, const Real*, int,
                        Real, Real*, int);
  static const auto gemm = reinterpret_cast<Gemm>(
      function_named(std::is_same_v<Real, float> ? "cblas_sgemm" : "cblas_dgemm"));
  const auto terms = static_cast<int>(k);
  const auto columns = static_cast<int>(n);
  gemm(row_major, as_it_is, transposed, static_cast<int>(m), columns, terms, 1, a, terms, b, terms,
       kept, c, columns);
}

}  // namespace gpugauge::openblas

// Complex arithmetic on the host's choice of Real.
#pragma once

#define INLINE __device__ __forceinline__

struct alignas(2 * sizeof(Real)) Complex {
  Real x, y;
};

INLINE Complex operator+(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; }
INLINE Complex operator-(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; }
INLINE Complex operator*(Complex a, Real factor) { return {a.x * factor, a.y * factor}; }
INLINE Complex conjugate(Complex a) { return {a.x, -a.y}; }
INLINE Complex times_i(Complex a) { return {-a.y, a.x}; }

INLINE Complex multiply_add(Complex a, Real factor, Complex b) {
  return {fma(a.x, factor, b.x), fma(a.y, factor, b.y)};
}

INLINE Complex operator*(Complex a, Complex b) { return multiply_add(a, b.x, times_i(a) * b.y); }

// The hardware's logarithm is within 2 ulp, and decibels may be off by 4.
INLINE float binary_log(float value) { return __log2f(value); }
INLINE double binary_log(double value) { return log2(value); }

INLINE Real decibels(Complex bin) {
  constexpr Real smallest_normal = sizeof(Real) == 4 ? 0x1p-126 : 0x1p-1022;
  return binary_log(fmax(fma(bin.x, bin.x, bin.y * bin.y), smallest_normal)) *
         Real(3.0102999566398120);
}

// Complex arithmetic on the host's choice of Real and Complex.

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

INLINE Complex conjugate(Complex a) { return (Complex)(a.x, -a.y); }

INLINE Complex times_i(Complex a) { return (Complex)(-a.y, a.x); }

// The compiler fuses this where the device can; fma() would be emulated where it cannot.
INLINE Complex multiply_add(Complex a, Real factor, Complex b) { return a * factor + b; }

INLINE Complex multiply(Complex a, Complex b) { return multiply_add(a, b.x, times_i(a) * b.y); }

INLINE Real decibels(Complex bin) {
  return LOG2(fmax(bin.x * bin.x + bin.y * bin.y, SMALLEST_NORMAL)) * DECIBELS_PER_BIT;
}

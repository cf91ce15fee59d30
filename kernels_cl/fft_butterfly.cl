// The textbook FFT: put the points in bit-reversed order, then one launch of radix-2 butterflies
// for each stage, in place.
//
// The work array has dense rows of n = 2^bits complex points, for real transforms too. Every stage
// reads and writes all of it, so the time is that of log2 n copies.

enum { COMPLEX_INPUT, REAL_INPUT, HALF_SPECTRUM_INPUT };

kernel void reverse_bits(ulong count, global const real* in, global real2* work, uint bits,
                         int layout) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  const size_t n = (size_t)1 << bits;
  const size_t row = i >> bits;
  size_t from = 0;
  for (uint bit = 0; bit < bits; ++bit) from = from << 1 | (i >> bit & 1);

  if (layout == COMPLEX_INPUT) {
    work[i] = vload2(row * n + from, in);
  } else if (layout == REAL_INPUT) {
    work[i] = (real2)(in[row * n + from], 0);
  } else {
    const bool mirrored = from > n / 2;
    const real2 bin = vload2(row * (n / 2 + 1) + (mirrored ? n - from : from), in);
    work[i] = (real2)(bin.x, mirrored ? -bin.y : bin.y);
  }
}

kernel void butterflies(ulong count, global real2* work, global const real2* twiddles, uint bits,
                        uint stage) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  const size_t span = (size_t)1 << stage;
  const size_t k = i & (span - 1);
  const size_t top = 2 * i - k;
  const real2 w = twiddles[k << (bits - 1 - stage)];
  const real2 a = work[top];
  const real2 b = work[top + span];
  const real2 turned = (real2)(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
  work[top] = a + turned;
  work[top + span] = a - turned;
}

kernel void keep_half_spectra(ulong count, global const real2* work, global real2* out, uint bits) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  const size_t kept = ((size_t)1 << bits) / 2 + 1;
  const size_t row = i / kept;
  out[i] = work[(row << bits) + (i - row * kept)];
}

kernel void keep_real_parts(ulong count, global const real2* work, global real* out) {
  const size_t i = get_global_id(0);
  if (i < count) out[i] = work[i].x;
}

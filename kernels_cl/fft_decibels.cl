// Turns complex bins into 10 log10 |X|^2, one work-item a bin. Memory bandwidth bounds it.

kernel void decibels(ulong count, global const real2* spectra, global real* levels) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  const real2 bin = spectra[i];
  levels[i] = 10 * log10(fmax(bin.x * bin.x + bin.y * bin.y, SMALLEST_NORMAL));
}

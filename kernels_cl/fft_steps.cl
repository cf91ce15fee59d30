// The steps around a library's FFT: decibels, the product with a filter, and windowed frames.
//
// All arrays are dense rows. A work-item takes one column of ROWS rows, so that it has several
// loads in flight and fetches its weight once. Memory bandwidth bounds them all.

// The bins are taken as ROWS rows of `count`, whatever their shape.
kernel void decibels(ulong count, global const real2* spectra, global real* levels, ulong bins) {
  const ulong i = get_global_id(0);
  if (i >= count) return;
  real2 values[ROWS];
  for (int k = 0; k < ROWS; ++k) values[k] = spectra[min(i + k * count, bins - 1)];
  for (int k = 0; k < ROWS; ++k) {
    const real power = values[k].x * values[k].x + values[k].y * values[k].y;
    // fmax() would turn a NaN into silence.
    const real level = 10 * log10(power < SMALLEST_NORMAL ? SMALLEST_NORMAL : power);
    if (i + k * count < bins) levels[i + k * count] = level;
  }
}

kernel void multiply(ulong count, global real2* spectra, global const real2* filter, ulong rows,
                     ulong bins, real scale) {
  const ulong i = get_global_id(0);
  if (i >= count) return;
  const ulong first_row = i / bins * ROWS;
  const real2 gain = filter[i % bins] * scale;
  global real2* column = spectra + first_row * bins + i % bins;
  real2 values[ROWS];
  for (int k = 0; k < ROWS; ++k) values[k] = first_row + k < rows ? column[k * bins] : 0;
  for (int k = 0; k < ROWS; ++k) {
    if (first_row + k >= rows) return;
    column[k * bins] = (real2)(values[k].x * gain.x - values[k].y * gain.y,
                               values[k].x * gain.y + values[k].y * gain.x);
  }
}

// For a library that wants a filter for each row, with its lines of `line_bins` padded to `pitch`.
kernel void repeat_filter(ulong count, global real2* copies, global const real2* filter, ulong rows,
                          ulong bins, ulong line_bins, ulong pitch) {
  const ulong i = get_global_id(0);
  if (i >= count) return;
  const ulong first_row = i / bins * ROWS;
  const real2 gain = filter[i % bins];
  global real2* column = copies + i % bins / line_bins * pitch + i % line_bins;
  for (int k = 0; k < ROWS; ++k) {
    if (first_row + k < rows) column[(first_row + k) * (bins / line_bins * pitch)] = gain;
  }
}

// A row is a frame, and the frames of all channels follow each other.
kernel void cut_frames(ulong count, global const SAMPLE* input, global const float* weights,
                       global float* output, ulong rows, ulong n, ulong hop, ulong frames,
                       ulong samples) {
  const ulong i = get_global_id(0);
  if (i >= count) return;
  const ulong first_row = i / n * ROWS;
  const ulong j = i % n;
  ulong channel = first_row / frames;
  ulong frame = first_row % frames;
  float values[ROWS];
  for (int k = 0; k < ROWS; ++k) {
    values[k] = first_row + k < rows ? input[channel * samples + frame * hop + j] : 0;
    if (++frame == frames) {
      frame = 0;
      ++channel;
    }
  }
  for (int k = 0; k < ROWS; ++k) {
    if (first_row + k < rows) output[(first_row + k) * n + j] = values[k] * weights[j];
  }
}

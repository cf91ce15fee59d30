// The Julia picture. An iteration is four instructions that nothing can shorten, so the speed is
// bound by the issue rate, and by lanes that idle while the slowest pixel beside them goes on.
//
// The host defines INSIDE, OUTSIDE, ESCAPE_NORM, STRIP_WIDTH, FIRST_BURST and BURST.

// The definition fixes each rounding.
#pragma OPENCL FP_CONTRACT OFF

float2 start_at(int x, int y, int size, float step) {
  return (float2)((float)(size / 2 - x), (float)(size / 2 - y)) * step;
}

float2 iterate(float2 z, float2 c) {
  return (float2)(fma(z.x, z.x, fma(-z.y, z.y, c.x)), fma(z.x + z.x, z.y, c.y));
}

// An orbit that is tested late may have overflowed into NaN.
bool has_escaped(float2 z) { return !(fma(z.x, z.x, z.y * z.y) <= ESCAPE_NORM); }

// As the tutorials have it: a group of one item for each pixel, and a test in each iteration.
kernel void draw_naive(int size, int iterations, float2 c, float step, global uint* picture) {
  float2 z = start_at(get_global_id(0), get_global_id(1), size, step);
  uint pixel = INSIDE;
  for (int k = 0; k < iterations; ++k) {
    z = iterate(z, c);
    if (has_escaped(z)) {
      pixel = OUTSIDE;
      break;
    }
  }
  picture[get_global_id(0) + get_global_id(1) * size] = pixel;
}

// An orbit that has escaped stays out, so one test serves a whole burst of iterations. The first
// burst is short, since most orbits that escape do so at once.
uint follow_in_bursts(float2 z, float2 c, int left) {
  if (left >= FIRST_BURST) {
#pragma unroll
    for (int k = 0; k < FIRST_BURST; ++k) z = iterate(z, c);
    left -= FIRST_BURST;
  }
#pragma unroll 1
  for (; left >= BURST && !has_escaped(z); left -= BURST) {
#pragma unroll
    for (int k = 0; k < BURST; ++k) z = iterate(z, c);
  }
  if (left >= BURST) return OUTSIDE;
#pragma unroll 1
  for (; left > 0; --left) z = iterate(z, c);
  return has_escaped(z) ? OUTSIDE : INSIDE;
}

// Each 32 items draw a patch of 8 × 4 pixels at a time, so orbits that run in step end nearly
// together. Each item draws `rows` pixels, 8 rows apart.
kernel void draw_tuned(int size, int iterations, float2 c, float step, int rows,
                       global uint* restrict picture) {
  const uint patch = get_local_id(0) / 32;
  const uint lane = get_local_id(0) % 32;
  const int x = (int)get_group_id(0) * STRIP_WIDTH + patch % 4 * 8 + lane % 8;
  const int top = (int)get_group_id(1) * rows * 8 + patch / 4 * 4 + lane / 8;
  if (x >= size) return;
  const int bottom = min(top + rows * 8, size);
  size_t pixel = x + (size_t)top * size;
#pragma unroll 1
  for (int y = top; y < bottom; y += 8, pixel += 8 * size) {
    picture[pixel] = follow_in_bursts(start_at(x, y, size, step), c, iterations);
  }
}

// The Julia picture. An iteration is four instructions that nothing can shorten, so the speed is
// bound by the issue rate. What is left to win is the time of lanes whose orbit has ended, and of
// compute units whose part of the picture is easy.
//
// The host defines INSIDE, OUTSIDE, ESCAPE_NORM, ITEMS, ITEM_PIXELS, FIRST_BURST, GROWTH and
// UNROLLED.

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

// The group's pixels that have not escaped yet, packed together.
typedef struct {
  float2 orbits[ITEMS * ITEM_PIXELS];
  // x × ITEM_PIXELS + which of its item's pixels it is.
  uint places[ITEMS * ITEM_PIXELS];
  // Never reset, which saves a barrier: a burst's first survivor is told by where it stood before.
  uint added;
} Survivors;

void add_survivor(local Survivors* survivors, float2 z, uint place, uint added_before) {
  const uint slot = atomic_inc(&survivors->added) - added_before;
  survivors->orbits[slot] = z;
  survivors->places[slot] = place;
}

// Paints all of the item's pixels as outside, and keeps those that the first burst leaves open.
// Each 32 items are neighbours in a row.
void start_orbits(int size, float2 c, float step, bool has_burst, global uint* picture,
                  local Survivors* survivors) {
  const uint item = get_local_id(0);
  const int x = (get_group_id(0) + item / 32 * get_num_groups(0)) * 32 + item % 32;
  if (x >= size) return;
  const int rows = get_num_groups(1);
  global uint* pixel = picture + get_group_id(1) * size + x;
  uint place = x * ITEM_PIXELS;
#pragma unroll 1
  for (int y = get_group_id(1); y < size; y += rows, pixel += (size_t)rows * size, ++place) {
    *pixel = OUTSIDE;
    float2 z = start_at(x, y, size, step);
    if (has_burst) {
#pragma unroll
      for (int k = 0; k < FIRST_BURST; ++k) z = iterate(z, c);
    }
    if (!has_burst || !has_escaped(z)) add_survivor(survivors, z, place, 0);
  }
}

float2 advance(float2 z, float2 c, int iterations) {
#pragma unroll 1
  for (; iterations >= UNROLLED; iterations -= UNROLLED) {
#pragma unroll
    for (int k = 0; k < UNROLLED; ++k) z = iterate(z, c);
  }
#pragma unroll 1
  for (; iterations > 0; --iterations) z = iterate(z, c);
  return z;
}

// An orbit that has escaped stays out, so one test serves a whole burst of iterations. After each
// burst the survivors are packed again, which keeps the lanes full. A group's pixels are spread
// over the whole picture, so all groups have about the same work.
kernel void draw_tuned(int size, int iterations, float2 c, float step,
                       global uint* restrict picture) {
  local Survivors survivors;
  const uint item = get_local_id(0);
  if (item == 0) survivors.added = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  int left = iterations;
  if (left >= FIRST_BURST) {
    start_orbits(size, c, step, true, picture, &survivors);
    left -= FIRST_BURST;
  } else {
    start_orbits(size, c, step, false, picture, &survivors);
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  uint added = survivors.added;
  uint count = added;
  // As two tests, the condition would crash the compiler of PoCL 6.0.
  for (int longest = GROWTH; min((uint)left, count) > 0; longest += GROWTH) {
    const int burst = min(longest, left);
    left -= burst;
    uint first = 0;
    do {
      const uint slot = first + item;
      float2 z = survivors.orbits[min(slot, count - 1)];
      const uint place = survivors.places[min(slot, count - 1)];
      // The list is packed in place, into slots that have been read.
      barrier(CLK_LOCAL_MEM_FENCE);
      if (slot < count) {
        z = advance(z, c, burst);
        if (!has_escaped(z)) add_survivor(&survivors, z, place, added);
      }
      first += ITEMS;
    } while (first < count);
    barrier(CLK_LOCAL_MEM_FENCE);
    count = survivors.added - added;
    added += count;
  }

#pragma unroll 1
  for (uint slot = item; slot < count; slot += ITEMS) {
    const uint place = survivors.places[slot];
    const size_t y = get_group_id(1) + place % ITEM_PIXELS * get_num_groups(1);
    picture[y * size + place / ITEM_PIXELS] = INSIDE;
  }
}

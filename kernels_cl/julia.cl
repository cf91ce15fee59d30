// The Julia picture. An iteration is four instructions that nothing can shorten, so the speed is
// bound by the issue rate. What is left to win is the time of lanes whose orbit has ended, and of
// compute units whose part of the picture is easy.
//
// The host defines GROUP, INSIDE, OUTSIDE, ESCAPE_NORM, RUN_WIDTH, RUNS, FIRST_BURST and BURST.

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
  float2 orbits[RUNS * RUN_WIDTH];
  // x × RUNS + the run's number.
  uint places[RUNS * RUN_WIDTH];
  // Never reset, which saves a barrier: a burst's first survivor is told by where it stood before.
  uint added;
} Survivors;

void add_survivor(local Survivors* survivors, float2 z, uint place, uint added_before) {
  const uint slot = atomic_inc(&survivors->added) - added_before;
  survivors->orbits[slot] = z;
  survivors->places[slot] = place;
}

// Paints all of the group's pixels as outside, and keeps those that the first burst leaves open.
// Each run lies `skew` runs further right than the one above it, round the picture's edge.
void start_orbits(int size, float2 c, float step, uint skew, bool has_burst, global uint* picture,
                  local Survivors* survivors) {
  const uint together = GROUP / RUN_WIDTH;
  const uint columns = get_num_groups(0);
  const uint rows = get_num_groups(1);
  const uint width = columns * RUN_WIDTH;
  const uint x_step = together * skew * RUN_WIDTH % width;
  uint run = get_local_id(0) / RUN_WIDTH;
  uint x = ((uint)get_group_id(0) + run * skew) % columns * RUN_WIDTH + get_local_id(0) % RUN_WIDTH;
#pragma unroll 1
  for (int y = get_group_id(1) + run * rows; y < size; y += together * rows) {
    if ((int)x < size) {
      picture[(size_t)y * size + x] = OUTSIDE;
      float2 z = start_at(x, y, size, step);
      if (has_burst) {
#pragma unroll
        for (int k = 0; k < FIRST_BURST; ++k) z = iterate(z, c);
      }
      if (!has_burst || !has_escaped(z)) add_survivor(survivors, z, x * RUNS + run, 0);
    }
    run += together;
    x = min(x + x_step, x + x_step - width);
  }
}

float2 advance(float2 z, float2 c, int iterations) {
#pragma unroll 1
  for (; iterations >= BURST; iterations -= BURST) {
#pragma unroll
    for (int k = 0; k < BURST; ++k) z = iterate(z, c);
  }
#pragma unroll 1
  for (; iterations > 0; --iterations) z = iterate(z, c);
  return z;
}

// An orbit that has escaped stays out, so one test serves a whole burst of iterations. After each
// burst the survivors are packed again, which keeps the lanes full. A group's runs are spread over
// the whole picture, so all groups have about the same work, whatever the picture shows.
kernel void draw_tuned(int size, int iterations, float2 c, float step, uint skew,
                       global uint* restrict picture) {
  local Survivors survivors;
  const uint item = get_local_id(0);
  if (item == 0) survivors.added = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const bool has_burst = iterations >= FIRST_BURST;
  start_orbits(size, c, step, skew, has_burst, picture, &survivors);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  // The last survivors need only a few of the items. Groups take turns as to which, to load a
  // compute unit's schedulers alike.
  const uint turn = (item + 32 * (uint)(get_group_id(0) + get_group_id(1))) % GROUP;
  int left = has_burst ? iterations - FIRST_BURST : iterations;
  uint added = survivors.added;
  uint count = added;
  for (int longest = BURST; left > 0 && count > 0; longest += BURST) {
    const int burst = min(longest, left);
    left -= burst;
    uint first = 0;
    do {
      const bool has_orbit = first + turn < count;
      float2 z = has_orbit ? survivors.orbits[first + turn] : (float2)0;
      const uint place = has_orbit ? survivors.places[first + turn] : 0;
      // The list is packed in place, into slots that have been read.
      barrier(CLK_LOCAL_MEM_FENCE);
      if (has_orbit) {
        z = advance(z, c, burst);
        if (!has_escaped(z)) add_survivor(&survivors, z, place, added);
      }
      first += GROUP;
    } while (first < count);
    barrier(CLK_LOCAL_MEM_FENCE);
    count = survivors.added - added;
    added += count;
  }

#pragma unroll 1
  for (uint slot = item; slot < count; slot += GROUP) {
    const uint place = survivors.places[slot];
    const size_t y = get_group_id(1) + place % RUNS * get_num_groups(1);
    picture[y * size + place / RUNS] = INSIDE;
  }
}

// A radix-2 FFT in Stockham's order, which needs no bit reversal.
//
// A work-group transforms one row of n points, and each of its n / 2 work-items does one butterfly
// a pass. A pass splits every transform into two of half the length: the sums of points that are
// half a row apart give its even bins, and their differences, times a twiddle factor, give its odd
// bins. The transforms lie interleaved in the row, so the bins end up in their natural order.

#define MAX_POINTS 512

float2 complex_product(float2 left, float2 right) {
  return (float2)(left.x * right.x - left.y * right.y, left.x * right.y + left.y * right.x);
}

kernel void radix2(global const float2* input, global float2* output) {
  local float2 row[MAX_POINTS];
  const uint item = get_local_id(0);
  const uint half_length = get_local_size(0);
  const size_t row_start = get_group_id(0) * 2 * half_length;

  float2 first = input[row_start + item];
  float2 second = input[row_start + item + half_length];

  // The row holds this many interleaved transforms, and each pass doubles their number.
  for (uint transforms = 1; transforms < half_length; transforms *= 2) {
    const uint transform = item % transforms;
    const uint point = item / transforms;
    const uint pairs = half_length / transforms;

    // exp(-i pi point / pairs)
    const float angle_over_pi = -(float)point / pairs;
    const float2 twiddle = (float2)(cospi(angle_over_pi), sinpi(angle_over_pi));

    const uint target = point * 2 * transforms + transform;
    row[target] = first + second;
    row[target + transforms] = complex_product(first - second, twiddle);
    barrier(CLK_LOCAL_MEM_FENCE);  // All have written, so any work-item may read.

    first = row[item];
    second = row[item + half_length];
    barrier(CLK_LOCAL_MEM_FENCE);  // All have read, so the next pass may write.
  }

  // The last transforms have two points each, and their twiddle factor is 1.
  output[row_start + item] = first + second;
  output[row_start + item + half_length] = first - second;
}

// Stockham's order, so no bit reversal. A group has a row, and a work-item two of its points.
kernel void radix2(global const float2* in, global float2* out) {
  local float2 row[512];
  const size_t t = get_local_id(0), m = get_local_size(0), at = 2 * m * get_group_id(0) + t;
  float2 a = in[at], b = in[at + m];
  for (uint stride = 1; stride < m; stride *= 2) {
    const uint j = t & ~(stride - 1);
    const float turn = -(float)j / m;
    row[t + j] = a + b;
    row[t + j + stride] = (a - b) * cospi(turn) + (a - b).yx * (float2)(-1, 1) * sinpi(turn);
    barrier(CLK_LOCAL_MEM_FENCE);
    a = row[t], b = row[t + m];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[at] = a + b, out[at + m] = a - b;
}

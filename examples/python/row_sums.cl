// One work-item adds up one row.

kernel void scalar(global const float* x, global float* y, int rows, int cols) {
  const size_t row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (int i = 0; i < cols; ++i) sum += x[row * cols + i];
  y[row] = sum;
}

// The bug that gpugauge is meant to find: unless cols is a multiple of 4, the tail is left out.
kernel void vectorised(global const float* x, global float* y, int rows, int cols) {
  const size_t row = get_global_id(0);
  if (row >= rows) return;
  float4 sums = 0;
  for (int i = 0; i < cols / 4; ++i) sums += vload4(i, x + row * cols);
  y[row] = sums.x + sums.y + sums.z + sums.w;
}

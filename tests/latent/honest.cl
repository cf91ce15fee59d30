// Kernels with no known bug, in which a fuzzer should find nothing.

#include "reduce.cl"

#define TILE 8
#ifndef UNROLL
#define UNROLL 1
#endif

// Native functions are unspecified far out of range, where the answer is 0 anyway.
float fast_exp(float x) { return x < -104.0f ? 0.0f : native_exp(x); }

kernel void fast_softmax(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float peak = -INFINITY, sum = 0;
  for (int i = lane; i < cols; i += GROUP) peak = fmax(peak, x[row * cols + i]);
  peak = group_max(peak, shared);
  for (int i = lane; i < cols; i += GROUP) sum += fast_exp(x[row * cols + i] - peak);
  const float scale = native_recip(group_sum(sum, shared));
  for (int i = lane; i < cols; i += GROUP)
    y[row * cols + i] = fast_exp(x[row * cols + i] - peak) * scale;
}

kernel void backward_row_l1(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float sum = 0;
  for (int i = cols - 1 - lane; i >= 0; i -= GROUP) sum += fabs(x[row * cols + i]);
  sum = group_sum(sum, shared);
  if (lane == 0) y[row] = sum;
}

kernel void count_positive(global const float* x, global int* count, int rows, int cols) {
  const int i = get_global_id(0);
  // Comparing the bits keeps subnormals positive on devices that flush them.
  if (i < rows * cols && as_int(x[i]) > 0) atomic_inc(count + i % cols);
}

// OpenCL 1.2 has no atomic addition of floats.
void atomic_add_float(volatile global float* target, float value) {
  int expected, seen = as_int(*target);
  do {
    expected = seen;
    seen =
        atomic_cmpxchg((volatile global int*)target, expected, as_int(as_float(expected) + value));
  } while (seen != expected);
}

kernel void atomic_l1(global const float* x, global float* total, int n) {
  local float shared[GROUP];
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += fabs(x[i]);
  sum = group_sum(sum, shared);
  if (get_local_id(0) == 0) atomic_add_float(total, sum);
}

kernel void decay_in_place(global float* trace, global const float* x, int n) {
  const int i = get_global_id(0);
  if (4 * i + 4 <= n) {
    vstore4(0.5f * vload4(i, trace) + vload4(i, x), i, trace);
  } else {
    for (int j = 4 * i; j < n; ++j) trace[j] = 0.5f * trace[j] + x[j];
  }
}

kernel void tuned_row_max(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float peak = -INFINITY;
  for (int start = lane * UNROLL; start < cols; start += GROUP * UNROLL) {
    // Reading the last element again does not change a maximum.
    for (int j = 0; j < UNROLL; ++j) peak = fmax(peak, x[row * cols + min(start + j, cols - 1)]);
  }
  peak = group_max(peak, shared);
  if (lane == 0) y[row] = peak;
}

// n must be a multiple of four.
kernel void whole_vector_product(global const float* a, global const float* b, global float* y,
                                 int n) {
  const int i = get_global_id(0);
  if (i < n / 4) vstore4(vload4(i, a) * vload4(i, b), i, y);
}

kernel void layer_norm(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int lane = get_local_id(0);
  x += get_group_id(0) * cols;
  y += get_group_id(0) * cols;
  float sum = 0, residue = 0, squares = 0;
  for (int i = lane; i < cols; i += GROUP) sum += x[i];
  const float mean = group_sum(sum, shared) / cols;
  // A second pass recovers what rounding took from a large mean.
  for (int i = lane; i < cols; i += GROUP) residue += x[i] - mean;
  residue = group_sum(residue, shared) / cols;
  for (int i = lane; i < cols; i += GROUP) {
    const float centred = x[i] - mean - residue;
    squares += centred * centred;
  }
  const float scale = rsqrt(group_sum(squares, shared) / cols + 1e-5f);
  for (int i = lane; i < cols; i += GROUP) y[i] = (x[i] - mean - residue) * scale;
}

kernel void path_length(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float carry = 0;
  for (int start = 0; start < cols; start += GROUP) {
    const int i = start + lane;
    group_scan(i < cols ? fabs(x[row * cols + i]) : 0.0f, shared);
    if (i < cols) y[row * cols + i] = carry + shared[lane];
    carry += shared[GROUP - 1];
  }
}

kernel void tiled_matmul(global const float* a, global const float* b, global float* c, int m,
                         int n, int k) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < k; start += TILE) {
    a_tile[ty][tx] = row < m && start + tx < k ? a[row * k + start + tx] : 0.0f;
    b_tile[ty][tx] = col < n && start + ty < k ? b[(start + ty) * n + col] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    float part = 0;
    for (int i = 0; i < TILE; ++i) part = fma(a_tile[ty][i], b_tile[i][tx], part);
    sum += part;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

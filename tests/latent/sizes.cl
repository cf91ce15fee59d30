// Kernels that are right at their default sizes and wrong at some others.

#include "reduce.cl"

#define TILE 8
#define CACHE 1024
#ifndef UNROLL
#define UNROLL 1
#endif

// Bug: the elements after the last whole vector of four are never written.
kernel void vector_add(global const float* a, global const float* b, global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n / 4) vstore4(vload4(i, a) + vload4(i, b), i, y);
}

// Bug: the number of work-groups is capped, and there is no loop over the rest.
kernel void capped_square(global const float* x, global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = x[i] * x[i];
}

// Bug: the input's stride is rows in place of cols, which only a square hides.
kernel void transpose(global const float* x, global float* y, int rows, int cols) {
  const int i = get_global_id(0);
  if (i >= rows * cols) return;
  const int col = i / rows, row = i % rows;
  y[i] = x[min(row * rows + col, rows * cols - 1)];
}

// Bug: in a row shorter than the work-group, idle items offer 0 as a minimum.
kernel void row_min(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float least = lane < cols ? x[row * cols + lane] : 0.0f;
  for (int i = lane + GROUP; i < cols; i += GROUP) least = fmin(least, x[row * cols + i]);
  least = -group_max(-least, shared);
  if (lane == 0) y[row] = least;
}

// Bug: the carry is replaced in place of added to, which shows from the third tile on.
kernel void tiled_cumsum(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float carry = 0;
  for (int start = 0; start < cols; start += GROUP) {
    const int i = start + lane;
    group_scan(i < cols ? x[row * cols + i] : 0.0f, shared);
    if (i < cols) y[row * cols + i] = carry + shared[lane];
    carry = shared[GROUP - 1];
  }
}

// Bug: a row longer than the local cache wraps round and overwrites its own start.
kernel void cached_rms_norm(global const float* x, global float* y, int cols) {
  local float shared[GROUP], cache[CACHE];
  const int row = get_group_id(0), lane = get_local_id(0);
  float squares = 0;
  for (int i = lane; i < cols; i += GROUP) {
    const float value = x[row * cols + i];
    cache[i % CACHE] = value;
    squares += value * value;
  }
  const float scale = rsqrt(group_sum(squares, shared) / cols + 1e-6f);
  for (int i = lane; i < cols; i += GROUP) y[row * cols + i] = cache[i % CACHE] * scale;
}

// Bug: a partial tile of K is not padded with zeros, so it keeps the previous tile's values.
kernel void stale_tile_matmul(global const float* a, global const float* b, global float* c, int m,
                              int n, int k) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int col = get_global_id(0), row = get_global_id(1);
  a_tile[ty][tx] = b_tile[ty][tx] = 0;
  float sum = 0;
  for (int start = 0; start < k; start += TILE) {
    if (row < m && start + tx < k) a_tile[ty][tx] = a[row * k + start + tx];
    if (col < n && start + ty < k) b_tile[ty][tx] = b[(start + ty) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < TILE; ++i) sum += a_tile[ty][i] * b_tile[i][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

// Bug: in a row of one element the first is also the last, and it reads the next row.
kernel void smooth_rows(global const float* x, global float* y, int rows, int cols) {
  const int i = get_global_id(0);
  if (i >= rows * cols) return;
  int left = i - 1, right = i + 1;
  if (i % cols == 0) {
    left = i;
  } else if (i % cols == cols - 1) {
    right = i;
  }
  y[i] = 0.25f * x[left] + 0.5f * x[i] + 0.25f * x[min(right, rows * cols - 1)];
}

// Bug: when both sides are odd, the corner's single element is divided by two.
kernel void average_pool(global const float* x, global float* y, int height, int width) {
  const int i = get_global_id(0), out_width = (width + 1) / 2;
  const int top = i / out_width * 2, left = i % out_width * 2;
  if (top >= height) return;
  float sum = 0;
  for (int row = top; row < min(top + 2, height); ++row) {
    for (int col = left; col < min(left + 2, width); ++col) sum += x[row * width + col];
  }
  y[i] = sum / (top + 1 == height || left + 1 == width ? 2 : 4);
}

// Bug: the tail takes at most three elements, which is too few only for UNROLL = 8.
kernel void unrolled_matvec(global const float* a, global const float* x, global float* y, int rows,
                            int cols) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  a += row * cols;
  float sum = 0;
  int i = 0;
  for (; i + UNROLL <= cols; i += UNROLL) {
    float part = 0;
    for (int j = 0; j < UNROLL; ++j) part += a[i + j] * x[i + j];
    sum += part;
  }
  for (int j = i; j < min(i + 3, cols); ++j) sum += a[j] * x[j];
  y[row] = sum;
}

// Bug: the tree starts from half the live items, and loses some unless they are a power of two.
kernel void tree_row_sum(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float sum = 0;
  for (int i = lane; i < cols; i += GROUP) sum += x[row * cols + i];
  shared[lane] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = min(cols, GROUP) / 2; step > 0; step /= 2) {
    if (lane < step) shared[lane] += shared[lane + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) y[row] = shared[0];
}

// Bug: the index is kept in eight bits, and wraps in rows longer than 256.
kernel void narrow_argmin(global const float* x, global int* index, int rows, int cols) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  float least = x[row * cols];
  uchar best = 0;
  for (int i = 1; i < cols; ++i) {
    if (x[row * cols + i] < least) {
      least = x[row * cols + i];
      best = i;
    }
  }
  index[row] = best;
}

// Kernels that are right on ordinary random inputs and wrong on some other values.

#include "reduce.cl"

// Bug: the maximum is not subtracted, so large inputs overflow.
kernel void unshifted_softmax(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float sum = 0;
  for (int i = lane; i < cols; i += GROUP) sum += exp(x[row * cols + i]);
  sum = group_sum(sum, shared);
  for (int i = lane; i < cols; i += GROUP) y[row * cols + i] = exp(x[row * cols + i]) / sum;
}

// Bug: the mean of the squares less the square of the mean cancels when the mean is large.
kernel void one_pass_variance(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float sum = 0, squares = 0;
  for (int i = lane; i < cols; i += GROUP) {
    sum += x[row * cols + i];
    squares += x[row * cols + i] * x[row * cols + i];
  }
  const float mean = group_sum(sum, shared) / cols;
  const float mean_square = group_sum(squares, shared) / cols;
  if (lane == 0) y[row] = mean_square - mean * mean;
}

// Bug: FLT_MIN is the least positive float, so a row of negative values gives about 0.
kernel void row_max(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float peak = lane < cols ? FLT_MIN : -INFINITY;
  for (int i = lane; i < cols; i += GROUP) peak = fmax(peak, x[row * cols + i]);
  peak = group_max(peak, shared);
  if (lane == 0) y[row] = peak;
}

// Bug: of equal maxima the last wins, where the first should.
kernel void row_argmax(global const float* x, global int* index, int rows, int cols) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  int best = 0;
  for (int i = 1; i < cols; ++i) {
    if (x[row * cols + i] >= x[row * cols + best]) best = i;
  }
  index[row] = best;
}

// Bug: the norm has no floor, so tiny rows are blown up and rows of zeros give NaN.
kernel void unit_rows(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float squares = 0;
  for (int i = lane; i < cols; i += GROUP) squares += x[row * cols + i] * x[row * cols + i];
  const float scale = rsqrt(group_sum(squares, shared));
  for (int i = lane; i < cols; i += GROUP) y[row * cols + i] = x[row * cols + i] * scale;
}

// Bug: log(1 + x) in place of log1p(x) loses tiny inputs.
kernel void log_compress(global const float* x, global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = copysign(log(1.0f + fabs(x[i])), x[i]);
}

// Bug: the running maximum starts at 0, so every term underflows under a large negative mean.
kernel void row_logsumexp(global const float* x, global float* y, int cols) {
  local float shared[GROUP];
  const int row = get_group_id(0), lane = get_local_id(0);
  float peak = 0, sum = 0;
  for (int i = lane; i < cols; i += GROUP) peak = fmax(peak, x[row * cols + i]);
  peak = group_max(peak, shared);
  for (int i = lane; i < cols; i += GROUP) sum += exp(x[row * cols + i] - peak);
  sum = group_sum(sum, shared);
  if (lane == 0) y[row] = peak + log(sum);
}

// Bug: the sign is taken as x / |x|, which is NaN at zero.
kernel void signed_sqrt(global const float* x, global float* y, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] = x[i] / fabs(x[i]) * sqrt(fabs(x[i]));
}

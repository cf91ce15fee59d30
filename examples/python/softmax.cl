// One work-group of BLOCK items takes one row. It reads the row three times: for its largest value,
// for the sum of the exponentials, and to write the result. The later reads hit the cache.

kernel void softmax(global const float* x, global float* y, int cols) {
  local float largests[BLOCK];
  local float sums[BLOCK];
  const int item = get_local_id(0);
  x += get_group_id(0) * cols;
  y += get_group_id(0) * cols;

  largests[item] = -INFINITY;
  for (int i = item; i < cols; i += BLOCK) largests[item] = fmax(largests[item], x[i]);
  for (int half_size = BLOCK / 2; half_size > 0; half_size /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < half_size) largests[item] = fmax(largests[item], largests[item + half_size]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  sums[item] = 0;
  for (int i = item; i < cols; i += BLOCK) sums[item] += exp(x[i] - largests[0]);
  for (int half_size = BLOCK / 2; half_size > 0; half_size /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < half_size) sums[item] += sums[item + half_size];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = item; i < cols; i += BLOCK) y[i] = exp(x[i] - largests[0]) / sums[0];
}

// Reductions over a work-group of GROUP items. Every item gets the result.

#define GROUP 64

float group_sum(float value, local float* shared) {
  const int lane = get_local_id(0);
  shared[lane] = value;
  for (int step = GROUP / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) shared[lane] += shared[lane + step];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const float result = shared[0];
  barrier(CLK_LOCAL_MEM_FENCE);  // The next call overwrites shared[0].
  return result;
}

float group_max(float value, local float* shared) {
  const int lane = get_local_id(0);
  shared[lane] = value;
  for (int step = GROUP / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) shared[lane] = fmax(shared[lane], shared[lane + step]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const float result = shared[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return result;
}

// Leaves the inclusive prefix sums of the items' values in `shared`.
void group_scan(float value, local float* shared) {
  const int lane = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);  // The previous call's sums may still be being read.
  shared[lane] = value;
  for (int step = 1; step < GROUP; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const float earlier = lane >= step ? shared[lane - step] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[lane] += earlier;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

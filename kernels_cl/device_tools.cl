// The kernels with which the harness times, evicts and finds a device's ceilings.
// The host defines PROBE_VECTOR, PROBE_CHAINS and PROBE_STEPS.

kernel void empty(void) {}

// OpenCL has no clock to wait on, so this is a chain of dependent steps whose rate the host
// measures.
kernel void busy(uint steps, global uint* sink) {
  uint state = steps;
  for (uint step = 0; step < steps; ++step) state = state * state + 0x9E3779B9u;
  *sink = state;
}

// The buffer holds zeros, so nothing is written, but the compiler cannot know that.
kernel void read_all(global uint4* zeros) {
  const uint4 value = zeros[get_global_id(0)];
  if ((value.x | value.y | value.z | value.w) != 0) zeros[0] = value;
}

kernel void copy(global const uint4* restrict from, global uint4* restrict to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}

kernel void multiply_and_add(float factor, global PROBE_VECTOR* never_written) {
  PROBE_VECTOR sums[PROBE_CHAINS];
#pragma unroll
  for (int chain = 0; chain < PROBE_CHAINS; ++chain) sums[chain] = (float)(get_local_id(0) + chain);
#pragma unroll 32
  for (int step = 0; step < PROBE_STEPS; ++step) {
#pragma unroll
    for (int chain = 0; chain < PROBE_CHAINS; ++chain) sums[chain] = sums[chain] * factor + 1.0f;
  }
  PROBE_VECTOR total = 0.0f;
#pragma unroll
  for (int chain = 0; chain < PROBE_CHAINS; ++chain) total += sums[chain];
  if (any(total < 0.0f)) *never_written = total;
}

// The kernels with which the harness times, evicts, hashes and finds a device's ceilings.
// The host defines PROBE_NUMBER, PROBE_VECTOR, PROBE_CHAINS and PROBE_STEPS.

kernel void empty(void) {}

// OpenCL has no clock to wait on, so this is a chain of dependent steps whose rate the host
// measures.
kernel void busy(uint steps, global uint* sink) {
  uint state = steps;
  for (uint step = 0; step < steps; ++step) state = state * state + 0x9E3779B9u;
  *sink = state;
}

// Adds a term for each word, mixed with its position, so a word that changes or moves alters the
// two totals. An item takes `each` words: far apart on a GPU, and side by side on a CPU.
kernel void digest(global const uint* words, ulong count, ulong each, ulong item_step,
                   ulong word_step, ulong salt, global uint* totals) {
  local uint group_totals[2];
  if (get_local_id(0) == 0) group_totals[0] = group_totals[1] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong first = get_global_id(0) * item_step;
  const ulong end = min(count, first + each * word_step);
  ulong sum = 0;
#pragma unroll 4
  for (ulong i = first; i < end; i += word_step) {
    ulong term = ((i << 32 | words[i]) + salt) * 0xBF58476D1CE4E5B9UL;
    term = (term ^ (term >> 29)) * 0x94D049BB133111EBUL;
    sum += term ^ (term >> 32);
  }
  atomic_add(&group_totals[0], (uint)sum);
  atomic_add(&group_totals[1], (uint)(sum >> 32));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    atomic_add(&totals[0], group_totals[0]);
    atomic_add(&totals[1], group_totals[1]);
  }
}

// The buffer holds zeros, so nothing is written, but the compiler cannot know that.
kernel void read_all(global uint4* zeros) {
  const uint4 value = zeros[get_global_id(0)];
  if ((value.x | value.y | value.z | value.w) != 0) zeros[0] = value;
}

kernel void copy(global const uint4* restrict from, global uint4* restrict to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

kernel void multiply_and_add(float half_of_one, global PROBE_VECTOR* never_written) {
  const PROBE_NUMBER factor = half_of_one;
  const PROBE_NUMBER one = 1;
  PROBE_VECTOR sums[PROBE_CHAINS];
#pragma unroll
  for (int chain = 0; chain < PROBE_CHAINS; ++chain)
    sums[chain] = (PROBE_NUMBER)(get_local_id(0) + chain);
#pragma unroll 32
  for (int step = 0; step < PROBE_STEPS; ++step) {
#pragma unroll
    for (int chain = 0; chain < PROBE_CHAINS; ++chain) sums[chain] = sums[chain] * factor + one;
  }
  PROBE_VECTOR total = one;
#pragma unroll
  for (int chain = 0; chain < PROBE_CHAINS; ++chain) total += sums[chain];
  if (any(total < one)) *never_written = total;
}

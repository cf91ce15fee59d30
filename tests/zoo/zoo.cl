// The zoo in OpenCL C.

#define KERNEL kernel
#define DEVICE
#define GLOBAL global
#define THREAD (int)get_global_id(0)
#define fast_exp native_exp
#define fast_divide native_divide

float half_to_float(ushort bits) { return vload_half(0, (half*)&bits); }

ushort float_to_half(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}

void add_atomically(global float* sum, float value) {
  uint seen;
  do {
    seen = *(volatile global uint*)sum;
  } while (atomic_cmpxchg((global uint*)sum, seen, as_uint(as_float(seen) + value)) != seen);
}

#include "kernels.cl"

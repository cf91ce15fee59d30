kernel void saxpy(global const float* x, global const float* y, global float* out) {
  const size_t i = get_global_id(0);
  out[i] = fma(2.5f, x[i], y[i]);
}

// The steps of fft_steps.cuh as callbacks, which cuFFT links into its own loads and stores. That
// saves each step's pass through memory.
//
// NVRTC compiles this after fft_decibels.cuh. The host defines the types Real, Complex, Sample and
// Index, and the sizes, so that every division is by a constant. An offset counts the elements of
// the dense rows that cuFFT believes it has.

#ifdef STORE_DECIBELS
__device__ void store_decibels(void*, unsigned long long offset, Complex bin, void* levels, void*) {
  static_cast<Real*>(levels)[offset] = gpugauge::cuda::decibels_of(bin.x, bin.y);
}
#endif

#ifdef LOAD_PRODUCT
__device__ Complex load_product(void* spectra, unsigned long long offset, void* filter, void*) {
  constexpr Real scale = 1.0 / POINTS;
  const Complex bin = static_cast<const Complex*>(spectra)[offset];
  const Complex gain = __ldg(static_cast<const Complex*>(filter) + Index(offset) % Index(BINS));
  return {(bin.x * gain.x - bin.y * gain.y) * scale, (bin.x * gain.y + bin.y * gain.x) * scale};
}
#endif

#ifdef STORE_PRODUCT
__device__ void store_product(void* spectra, unsigned long long offset, Complex bin, void* filter,
                              void*) {
  constexpr Real scale = 1.0 / POINTS;
  const Complex gain = __ldg(static_cast<const Complex*>(filter) + Index(offset) % Index(BINS));
  static_cast<Complex*>(spectra)[offset] = {(bin.x * gain.x - bin.y * gain.y) * scale,
                                            (bin.x * gain.y + bin.y * gain.x) * scale};
}
#endif

#ifdef LOAD_FRAME
__device__ float load_frame(void* input, unsigned long long offset, void* weights, void*) {
  const Index row = Index(offset) / Index(POINTS);
  const Index j = Index(offset) % Index(POINTS);
  const Index first = row / Index(FRAMES) * Index(SAMPLES) + row % Index(FRAMES) * Index(HOP);
  return __ldg(static_cast<const Sample*>(input) + first + j) *
         __ldg(static_cast<const float*>(weights) + j);
}
#endif

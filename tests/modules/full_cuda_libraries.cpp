// cuFFT and cuBLAS on a card with no memory left, to be preloaded.

extern "C" int cufftXtMakePlanMany() { return 2; }  // CUFFT_ALLOC_FAILED
extern "C" int cublasCreate_v2() { return 3; }      // CUBLAS_STATUS_ALLOC_FAILED

// The precision of the FFT kernels that are compiled after this file: -DF64 or not.

#ifdef F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
#define SMALLEST_NORMAL DBL_MIN
#else
typedef float real;
typedef float2 real2;
#define SMALLEST_NORMAL FLT_MIN
#endif

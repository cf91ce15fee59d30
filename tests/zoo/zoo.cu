// The zoo in CUDA.

#include <cuda_fp16.h>

#define KERNEL __global__
#define DEVICE __device__
#define GLOBAL
#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)
#define fast_exp __expf
#define fast_divide __fdividef
#define as_uint __float_as_uint
#define as_float __uint_as_float
#define add_atomically atomicAdd

using uint = unsigned;
using ushort = unsigned short;

__device__ float half_to_float(ushort bits) { return __half2float(__ushort_as_half(bits)); }
__device__ ushort float_to_half(float value) { return __half_as_ushort(__float2half(value)); }

#include "kernels.cl"

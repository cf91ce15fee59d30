// What the kernel needs of its language, in OpenCL C 1.2.

#if IS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Real;
typedef double2 Complex;
#define HIGH_WORD(real) ((int)(as_long(real) >> 32))
#define FROM_HIGH_WORD(word) as_double((long)(word) << 32)
#else
typedef float Real;
typedef float2 Complex;
#define HIGH_WORD(real) as_int(real)
#define FROM_HIGH_WORD(word) as_float(word)
#endif

#define KERNEL(threads, resident_blocks) kernel __attribute__((reqd_work_group_size(threads, 1, 1)))
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL global
#define SHARED local
#define RESTRICT restrict
#define SHARED_ARRAY(name, count) local Complex name[count]

#define THREAD ((uint)get_local_id(0))
#define BLOCK get_group_id(0)
#define BLOCKS get_num_groups(0)
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE | (OVERWRITES ? CLK_GLOBAL_MEM_FENCE : 0))
#define ASSUME(condition)

#define COMPLEX(x, y) ((Complex)(x, y))
// The compiler fuses this where the device can; fma() would be emulated where it cannot.
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#if HAS_ACCURATE_NATIVE_LOG2 && !IS_F64
#define LOG2 native_log2
#else
#define LOG2 log2
#endif

INLINE Complex widen_f16(uint word) {
  const float2 pair = vload_half2(0, (const half*)&word);
  return COMPLEX(pair.x, pair.y);
}

INLINE uint narrow_to_f16(Complex value) {
  uint word;
  vstore_half2_rte((float2)(value.x, value.y), 0, (half*)&word);
  return word;
}

#define LOAD(caching, address) (*(address))
#define STORE(caching, address, value) (*(address) = (value))

// What the kernel needs of its language, in CUDA. NVRTC compiles it.

typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

#if IS_F64
typedef double Real;
typedef double2 Complex;
#define HIGH_WORD(real) __double2hiint(real)
#define FROM_HIGH_WORD(word) __hiloint2double(word, 0)
#define LOG2 log2
#else
typedef float Real;
typedef float2 Complex;
#define HIGH_WORD(real) __float_as_int(real)
#define FROM_HIGH_WORD(word) __int_as_float(word)
// The hardware's logarithm is within 2 ulp, and decibels may be off by 4.
#define LOG2 __log2f
#endif

#define KERNEL(threads, resident_blocks) \
  extern "C" __global__ __launch_bounds__(threads, resident_blocks)
#define INLINE __device__ __forceinline__
#define GLOBAL
#define SHARED
#define RESTRICT
#define SHARED_ARRAY(name, count) extern __shared__ __align__(16) Complex name[]

#define THREAD threadIdx.x
#define BLOCK blockIdx.x
#define BLOCKS gridDim.x
// Counts the stage's own threads, since a fused launch may have more for another stage.
#define SYNCHRONISE() asm volatile("bar.sync 0, %0;" ::"n"((THREADS + 31) / 32 * 32) : "memory")
#define ASSUME(condition) __builtin_assume(condition)

#define COMPLEX(x, y) (Complex{Real(x), Real(y)})
#define MULTIPLY_ADD fma
INLINE Complex fma(Complex a, Real factor, Complex b) {
  return {fma(a.x, factor, b.x), fma(a.y, factor, b.y)};
}
INLINE Complex operator+(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; }
INLINE Complex operator-(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; }
INLINE Complex operator*(Complex a, Real factor) { return {a.x * factor, a.y * factor}; }

INLINE Complex widen_f16(uint word) {
  float x, y;
  asm("{ .reg .b16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y; }"
      : "=f"(x), "=f"(y)
      : "r"(word));
  return {x, y};
}

INLINE uint narrow_to_f16(Complex value) {
  uint word;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(float(value.x)), "f"(float(value.y)));
#else
  asm("{ .reg .b16 x, y; cvt.rn.f16.f32 x, %1; cvt.rn.f16.f32 y, %2; mov.b32 %0, {x, y}; }"
      : "=r"(word)
      : "f"(float(value.x)), "f"(float(value.y)));
#endif
  return word;
}

// The planner asks for what follows only of a device that has the capability; see Target.

// HAS_CACHE_HINTS. Caching, in recipe.hpp, says when each is right.
template <int caching, class Value>
INLINE Value load(const Value* address) {
  if constexpr (caching == COHERENT) return *address;
  return caching == ONCE ? __ldcs(address) : caching == FRESH ? __ldcg(address) : __ldg(address);
}

#define LOAD(caching, address) load<caching>(address)
#define STORE(caching, address, value) \
  (caching == ONCE ? __stcs(address, value) : void(*(address) = (value)))

// HAS_SHUFFLE
#define SHUFFLE_DOWN(lanes, value, distance) __shfl_down_sync(lanes, value, distance)
#define SWAP_WITH_NEIGHBOUR(value) __shfl_xor_sync(~0U, value, 1)

// HAS_DEPENDENT_LAUNCH
#define LET_NEXT_LAUNCH_START() asm volatile("griddepcontrol.launch_dependents;")
#define WAIT_FOR_PREVIOUS_LAUNCH() asm volatile("griddepcontrol.wait;" ::: "memory")

// HAS_ORDERED_BLOCKS
#define LOAD_ACQUIRE(value, address) \
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory")
#define INCREMENT_RELEASE(address) \
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(address) : "memory")

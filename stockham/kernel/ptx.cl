// The inline PTX that NVRTC and NVIDIA's OpenCL driver both take. The planner asks for it only of a
// device that has the capability; see Target.

// HAS_PREFETCH
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(address))

// HAS_CACHE_HINTS
INLINE Complex load_table(GLOBAL const Complex* address) {
#if !KEEPS_TABLES
  return LOAD(NORMAL, address);
#else
  Real x, y;
#if IS_F64
  asm volatile("ld.global.L1::evict_last.v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "l"(address));
#else
  asm volatile("ld.global.L1::evict_last.v2.f32 {%0, %1}, [%2];" : "=f"(x), "=f"(y) : "l"(address));
#endif
  return COMPLEX(x, y);
#endif
}

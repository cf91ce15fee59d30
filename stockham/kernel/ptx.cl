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

// HAS_L2_HINTS
#if IS_F64
#define PTX_COMPLEX "v2.f64"
#define PTX_REAL "d"
#else
#define PTX_COMPLEX "v2.f32"
#define PTX_REAL "f"
#endif

INLINE Complex load_with_hint(int caching, GLOBAL const Complex* address) {
  Real x = 0, y = 0;
#if HAS_L2_HINTS
  if (caching == WIDE) {
    asm volatile("ld.global.L2::256B." PTX_COMPLEX " {%0, %1}, [%2];" : "=" PTX_REAL(x), "=" PTX_REAL(y) : "l"(address));
  } else {
    ulong policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    asm volatile("ld.global.L2::cache_hint." PTX_COMPLEX " {%0, %1}, [%2], %3;" : "=" PTX_REAL(x), "=" PTX_REAL(y) : "l"(address), "l"(policy));
  }
#endif
  return COMPLEX(x, y);
}

INLINE void store_streamed(GLOBAL Complex* address, Complex value) {
#if HAS_L2_HINTS
  asm volatile("st.global.cs." PTX_COMPLEX " [%0], {%1, %2};" ::"l"(address), PTX_REAL(value.x), PTX_REAL(value.y));
#endif
}

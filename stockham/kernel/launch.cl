// The kernel itself. OpenCL cannot point into a buffer from the host, hence the offsets.

#if OVERWRITES
#define UNSHARED
#else
#define UNSHARED RESTRICT
#endif

KERNEL(LAUNCH_THREADS, RESIDENT_BLOCKS)
void stockham(GLOBAL const char* UNSHARED in, ulong in_offset_bytes, GLOBAL char* UNSHARED out,
              ulong out_offset_bytes, GLOBAL const Complex* RESTRICT tables,
              GLOBAL const char* RESTRICT filter, ulong filter_offset_bytes, GLOBAL char* rings,
              ulong rows) {
  SHARED_ARRAY(shared, SHARED_POINTS);
  const Job job = {in + in_offset_bytes,
                   out + out_offset_bytes,
                   tables,
                   filter + filter_offset_bytes,
                   (Index)rows,
                   (Unsigned)(IS_REVERSED ? BLOCKS - 1 - BLOCK : BLOCK),
                   0};
#if LETS_NEXT_START
  LET_NEXT_LAUNCH_START();
#endif
#if PREFETCHED_TABLE_BYTES > 0
  // L2 serves requests for one line in turn, so only the first blocks ask.
  if (BLOCK < 4 && THREAD * 128 < PREFETCHED_TABLE_BYTES)
    PREFETCH((GLOBAL const char*)tables + THREAD * 128);
#endif
#if STARTS_EARLY
  WAIT_FOR_PREVIOUS_LAUNCH();
#endif
#if STAGES == 1
  transform_tile(job, shared);
#else
  ANY_STAGE(transform_in_turn(job, rings, shared));
#endif
}

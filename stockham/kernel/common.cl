// What all stages share: complex arithmetic, and the loops over a thread's points.
//
// The files of this folder are in the C that CUDA and OpenCL have in common. source.cpp joins them
// to an adapter (cuda.cuh or opencl.cl) and to the plan's constants, whose terms stage.hpp defines.

#if HAS_WIDE_OFFSETS
typedef long Index;
typedef ulong Unsigned;
#else
typedef int Index;
typedef uint Unsigned;
#endif

#define IS_NARROW(type) ((type) != F32 && (type) != F64)

// A block's work: one tile of a stage that has this many rows.
typedef struct {
  GLOBAL const char* in;
  GLOBAL char* out;
  GLOBAL const Complex* tables;
  GLOBAL const char* filter;
  Index rows;
  Unsigned tile;
  // In a launch of several stages, where those rows begin in the whole. What lies between two
  // stages begins with them.
  Index first_row;
} Job;

INLINE Complex conjugate(Complex a) { return COMPLEX(a.x, -a.y); }
INLINE Complex times_i(Complex a) { return COMPLEX(-a.y, a.x); }
INLINE Complex multiply_parts(Complex a, Complex b) { return COMPLEX(a.x * b.x, a.y * b.y); }

INLINE Complex multiply_add(Complex a, Real factor, Complex b) {
  return MULTIPLY_ADD(a, factor, b);
}

INLINE Complex multiply(Complex a, Complex b) { return multiply_add(a, b.x, times_i(a) * b.y); }

INLINE Real power_of_two(int exponent) {
  return FROM_HIGH_WORD(IS_F64 ? (exponent + 1023) << 20 : (exponent + 127) << 23);
}

INLINE Real decibels(Complex bin) {
  const Real smallest_normal = power_of_two(IS_F64 ? -1022 : -126);
  const Real power = MULTIPLY_ADD(bin.x, bin.x, bin.y * bin.y);
  // fmax() would turn a NaN into silence. As unsigned bits, a NaN is the greater.
  const Real held =
      IS_F64 ? (power < smallest_normal ? smallest_normal : power)
             : FROM_HIGH_WORD(max((uint)HIGH_WORD(power), (uint)HIGH_WORD(smallest_normal)));
  return LOG2(held) * DECIBELS_PER_BIT;
}

// Two numbers of 16 bits, from and to a word.
INLINE Complex widen(int type, uint word) {
  if (type == F16) return widen_f16(word);
  if (type == BF16) return COMPLEX(FROM_HIGH_WORD(word << 16), FROM_HIGH_WORD(word & 0xFFFF0000));
  // Converting integers is slow on a GPU. From 256 on, the last bit of a float is 1 / 32,768.
  return COMPLEX(FROM_HIGH_WORD((word & 0xFFFF) ^ 0x43808000) - 257,
                 FROM_HIGH_WORD((word >> 16) ^ 0x43808000) - 257);
}

INLINE uint nearest_bf16(Real value) {
  const uint bits = HIGH_WORD(value);
  return isnan(value) ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

INLINE uint narrow(int type, Complex value) {
  return type == F16 ? narrow_to_f16(value) : nearest_bf16(value.x) | nearest_bf16(value.y) << 16;
}

#define UNROLL _Pragma("unroll")

// OF(RADIX, 1) is RADIX_1, and OF(put, 1) is put_1.
#define PASTE(name, pass) name##_##pass
#define OF(name, pass) PASTE(name, pass)

// A thread's line in the tile, and its place among that line's threads. Neighbouring threads must
// be neighbours in device memory, whichever way the lines lie there.
#define LINE(pass) \
  (int)(TILE_LINES == 1 ? 0 : OF(ACROSS, pass) ? THREAD % TILE_LINES : THREAD / LINE_THREADS)
#define PLACE(pass) (int)((OF(ACROSS, pass) ? THREAD / TILE_LINES : THREAD) % LINE_THREADS)

// A thread does one butterfly of a pass in each round, unless the pass has run out of them.
#define BUTTERFLY(pass) (PLACE(pass) + round * LINE_THREADS)
#define FOR_BUTTERFLIES(pass)                                                     \
  UNROLL for (int round = 0; round < OF(ROUNDS, pass);                            \
              ++round) if ((round + 1) * LINE_THREADS <= OF(BUTTERFLIES, pass) || \
                           BUTTERFLY(pass) < OF(BUTTERFLIES, pass))

// A leg is held in v[SLOT], and in the first and the last pass is POINT of ROW of its line.
#define FOR_POINTS(pass) \
  FOR_BUTTERFLIES(pass) UNROLL for (int leg = 0; leg < OF(RADIX, pass); ++leg)
#define SLOT(pass) (round * OF(RADIX, pass) + leg)
#define POINT(pass)                                                                              \
  (PLANE_ROWS == 1          ? BUTTERFLY(pass) + leg * OF(BUTTERFLIES, pass)                      \
   : pass == 0              ? BUTTERFLY(0) % ROW_REST_0 + leg * ROW_REST_0                       \
   : OF(LEG_ROWS, pass) > 1 ? BUTTERFLY(pass) + leg % OF(ROW_LEGS, pass) * OF(BUTTERFLIES, pass) \
                            : BUTTERFLY(pass) % LINE_LENGTH)
#define ROW(pass)                              \
  (PLANE_ROWS == 1 ? 0                         \
   : pass == 0     ? BUTTERFLY(0) / ROW_REST_0 \
   : OF(LEG_ROWS, pass) > 1                    \
       ? leg / OF(ROW_LEGS, pass)              \
       : BUTTERFLY(pass) / LINE_LENGTH + leg * (PLANE_ROWS / OF(RADIX, pass)))

// A table's entry for POINT. With all that is constant in one sum, a thread's entries share one
// address.
#define ENTRY(own_tables, table, pass) \
  load_table(own_tables + (table + round * LINE_THREADS + leg * OF(BUTTERFLIES, pass)))

// Threads go through `count` things of each row of the tile in the order of device memory, with
// `lanes` of them side by side. A plane's threads keep to it. A thread's things differ by
// constants, which spares most of the arithmetic for their addresses.
#define TEAM_THREADS (PLANE_ROWS > 1 ? LINE_THREADS : THREADS)
#define TEAM_ROWS (PLANE_ROWS > 1 ? PLANE_ROWS : TILE_LINES)
#define GROUPS(lanes) (TEAM_THREADS / (lanes))
#define GROUP(lanes) (int)(COLUMNS > 1 ? THREAD % TILE_LINES : THREAD % TEAM_THREADS / (lanes))
#define LANE(lanes) (int)(COLUMNS > 1 ? THREAD / TILE_LINES : THREAD % TEAM_THREADS % (lanes))
#define ROW_ROUNDS(lanes) ((TEAM_ROWS + GROUPS(lanes) - 1) / GROUPS(lanes))
#define LANE_ROUNDS(count, lanes) (((count) + (lanes)-1) / (lanes))
#define TILE_ROUNDS(count, lanes) (ROW_ROUNDS(lanes) * LANE_ROUNDS(count, lanes))

#define TEAM_ROW(lanes) (GROUP(lanes) + row_round * GROUPS(lanes))
#define TILE_LINE(lanes) \
  (int)(TILE_LINES == 1 ? 0 : PLANE_ROWS > 1 ? THREAD / LINE_THREADS : TEAM_ROW(lanes))
#define TILE_ROW(lanes) (PLANE_ROWS == 1 ? 0 : TEAM_ROW(lanes))
#define TILE_POINT(lanes) (LANE(lanes) + lane_round * (lanes))
#define TILE_SLOT(lanes) (lane_round * ROW_ROUNDS(lanes) + row_round)
#define FOR_TILE(count, lanes)                                                 \
  if (TEAM_THREADS % (lanes) == 0 || GROUP(lanes) < GROUPS(lanes))             \
  UNROLL for (int row_round = 0; row_round < ROW_ROUNDS(lanes);                \
              ++row_round) if ((row_round + 1) * GROUPS(lanes) <= TEAM_ROWS || \
                               TEAM_ROW(lanes) < TEAM_ROWS)                    \
      UNROLL for (int lane_round = 0; lane_round < LANE_ROUNDS(count, lanes);  \
                  ++lane_round) if ((lane_round + 1) * (lanes) <= (count) ||   \
                                    TILE_POINT(lanes) < (count))

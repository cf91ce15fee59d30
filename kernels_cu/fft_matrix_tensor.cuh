#pragma once

// The DFT as a matrix product on tensor cores, at float32 accuracy.
//
// Each operand is split into two float16, x = high + low, which hold 22 bits between them; a
// product is then low·high + high·low + high·high. Float16 has twice TF32's rate but little range,
// so each line (an input row, or a column of weights) is first scaled by a power of two of its own,
// and a quiet row loses nothing to a loud one. Tensor cores truncate as they add, so they sum only
// one slab of 32 terms, and ordinary adds, which round, sum the slabs.
//
// Split operands lie as [tile of lines][slab][high, low][line][32 terms]: a block's slab is one
// contiguous copy, and a warp reads eight lines of it without bank conflicts. A lane takes eight
// neighbouring terms where the instruction's layout names scattered ones. Both operands are
// permuted alike, so the sum is the same. Moving the operands bounds it: a block takes 24 KiB a
// slab from L2, and its warps read 64 KiB of shared memory.

#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>

#include <cstddef>

namespace gpugauge::cuda::tensor {

constexpr unsigned tile_rows = 128;
constexpr unsigned tile_columns = 64;
constexpr unsigned warp_side = 32;
constexpr unsigned threads = tile_rows / warp_side * (tile_columns / warp_side) * 32;
constexpr unsigned slab_terms = 32;
constexpr unsigned stages = 4;
/// Sizes in chunks of 16 bytes: one part of a line's slab, and a slab of each operand's tile.
constexpr unsigned line_chunks = slab_terms * sizeof(__half) / sizeof(uint4);
constexpr unsigned row_chunks = 2 * tile_rows * line_chunks;
constexpr unsigned column_chunks = 2 * tile_columns * line_chunks;
constexpr unsigned shared_bytes = stages * (row_chunks + column_chunks) * sizeof(uint4);

/// Term k of line i is values[i·line_stride + k·term_stride].
struct Lines {
  const float* values;
  size_t count;
  size_t line_stride;
  unsigned terms;
  unsigned term_stride;
};

/// Padded with zeros to whole tiles and slabs. `scales` undoes each line's scaling.
struct SplitLines {
  uint4* chunks;
  float* scales;
};

/// One block a line, of whole warps.
template <unsigned tile_lines>
__global__ void split(Lines in, SplitLines out, unsigned slabs) {
  const size_t line = blockIdx.x;
  const auto term_at = [&](unsigned k) {
    return line < in.count && k < in.terms
               ? __ldg(&in.values[line * in.line_stride + k * in.term_stride])
               : 0.0F;
  };

  __shared__ float warp_peaks[32];
  float peak = 0;
#pragma unroll 8
  for (unsigned k = threadIdx.x; k < in.terms; k += blockDim.x) {
    peak = fmaxf(peak, fabsf(term_at(k)));
  }
  for (unsigned distance = 16; distance > 0; distance /= 2) {
    peak = fmaxf(peak, __shfl_xor_sync(~0U, peak, distance));
  }
  if (threadIdx.x % 32 == 0) warp_peaks[threadIdx.x / 32] = peak;
  __syncthreads();
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) peak = fmaxf(peak, warp_peaks[warp]);

  // The peak goes just under 2^15, as far as a float can scale it.
  int exponent = 0;
  frexpf(peak, &exponent);
  const float scale = ldexpf(1, min(15 - exponent, 126));
  if (threadIdx.x == 0) out.scales[line] = 1 / scale;

  constexpr unsigned line_pairs = slab_terms / 2;
  constexpr unsigned part_pairs = tile_lines * line_pairs;
  __half2* first = reinterpret_cast<__half2*>(out.chunks) +
                   line / tile_lines * slabs * 2 * part_pairs + line % tile_lines * line_pairs;
#pragma unroll 4
  for (unsigned pair = threadIdx.x; pair < slabs * line_pairs; pair += blockDim.x) {
    const float2 value{term_at(2 * pair) * scale, term_at(2 * pair + 1) * scale};
    const __half2 high = __float22half2_rn(value);
    __half2* place = first + pair / line_pairs * 2 * part_pairs + pair % line_pairs;
    place[0] = high;
    place[part_pairs] =
        __floats2half2_rn(value.x - __low2float(high), value.y - __high2float(high));
  }
}

/// sums[16 × 8] += rows[16 × 32] · column[32 × 8], where `rows` has the upper and the lower eight.
__device__ inline void multiply_add(float (&sums)[4], const uint4* rows, uint4 column) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%12, %13}, {%0, %1, %2, %3};\n"
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%8, %9, %10, %11}, {%14, %15}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(rows[0].x), "r"(rows[1].x), "r"(rows[0].y), "r"(rows[1].y), "r"(rows[0].z),
        "r"(rows[1].z), "r"(rows[0].w), "r"(rows[1].w), "r"(column.x), "r"(column.y), "r"(column.z),
        "r"(column.w));
#else
  (void)sums, (void)rows, (void)column;
  __trap();  // the binding refuses code that was compiled for such a GPU
#endif
}

template <unsigned chunks>
__device__ void start_copy(uint4* to, const uint4* from) {
#pragma unroll
  for (unsigned i = 0; i < chunks; i += threads) {
    __pipeline_memcpy_async(&to[i + threadIdx.x], &from[i + threadIdx.x], sizeof(uint4));
  }
}

/// A warp's 32 lines of one slab, eight to a chunk of each lane.
struct Fragments {
  uint4 high[4];
  uint4 low[4];

  __device__ Fragments(const uint4* slab, unsigned tile_lines, unsigned first_line) {
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      const uint4* chunk = &slab[(first_line + 8 * i) * line_chunks + threadIdx.x % 32];
      high[i] = chunk[0];
      low[i] = chunk[tile_lines * line_chunks];
    }
  }
};

__global__ void __launch_bounds__(threads, 2)
    product(SplitLines in, SplitLines weights, float* out, size_t rows, unsigned columns,
            unsigned slabs) {
  extern __shared__ uint4 shared[];
  const unsigned column_tiles = (columns + tile_columns - 1) / tile_columns;
  const size_t row_tile = blockIdx.x / column_tiles;
  const unsigned column_tile = blockIdx.x % column_tiles;
  const unsigned warp_row = threadIdx.x / 32 / (tile_columns / warp_side) * warp_side;
  const unsigned warp_column = threadIdx.x / 32 % (tile_columns / warp_side) * warp_side;

  const auto stage_of = [&](unsigned slab) {
    return shared + slab % stages * (row_chunks + column_chunks);
  };
  const auto fetch = [&](unsigned slab) {
    if (slab < slabs) {
      start_copy<row_chunks>(stage_of(slab), in.chunks + (row_tile * slabs + slab) * row_chunks);
      start_copy<column_chunks>(stage_of(slab) + row_chunks,
                                weights.chunks + (column_tile * slabs + slab) * column_chunks);
    }
    __pipeline_commit();
  };

  float totals[2][4][4] = {};
  for (unsigned slab = 0; slab < stages - 1; ++slab) fetch(slab);
  for (unsigned slab = 0; slab < slabs; ++slab) {
    __pipeline_wait_prior(stages - 2);
    // Also shows that every warp is done with the stage that is filled next.
    __syncthreads();
    const Fragments a(stage_of(slab), tile_rows, warp_row);
    const Fragments b(stage_of(slab) + row_chunks, tile_columns, warp_column);
    fetch(slab + stages - 1);
#pragma unroll
    for (unsigned i = 0; i < 2; ++i) {
#pragma unroll
      for (unsigned j = 0; j < 4; ++j) {
        // The small products go first, while the sum is too small for truncation to matter.
        float sums[4] = {};
        multiply_add(sums, &a.low[2 * i], b.high[j]);
        multiply_add(sums, &a.high[2 * i], b.low[j]);
        multiply_add(sums, &a.high[2 * i], b.high[j]);
#pragma unroll
        for (unsigned k = 0; k < 4; ++k) totals[i][j][k] += sums[k];
      }
    }
  }

  const size_t first_row = row_tile * tile_rows + warp_row + threadIdx.x % 32 / 4;
  const unsigned first_column = column_tile * tile_columns + warp_column + threadIdx.x % 4 * 2;
#pragma unroll
  for (unsigned element = 0; element < 2 * 4 * 4; ++element) {
    const unsigned i = element / 16;
    const unsigned j = element / 4 % 4;
    const unsigned k = element % 4;
    const size_t row = first_row + 16 * i + 8 * (k / 2);
    const unsigned column = first_column + 8 * j + k % 2;
    const float value = totals[i][j][k] * __ldg(&weights.scales[column]) * __ldg(&in.scales[row]);
    if (row < rows && column < columns) out[row * columns + column] = value;
  }
}

}  // namespace gpugauge::cuda::tensor

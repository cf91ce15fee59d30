#pragma once

// The DFT as a matrix product: out[rows × columns] = in[rows × terms] · weights[terms × columns].
//
// A block of 16 × 16 makes a tile of 64 × 64, each thread 4 × 4 of it, from slabs of 16 terms in
// shared memory. All three matrices are row-major, and the weights' rows are padded to `pitch`, a
// whole number of tiles. Each slab's sum is added to the total with Kahan's compensation, which
// keeps the error near an FFT's even on a constant row, whose roundings all go one way. Reads of
// shared memory bound it: eight for sixteen multiply-adds.

#include <cstddef>

namespace gpugauge::cuda::matrix {

constexpr unsigned side = 16;
constexpr unsigned share = 4;
constexpr unsigned tile = side * share;
constexpr unsigned threads = side * side;

template <class Real>
__global__ void __launch_bounds__(threads)
    product(const Real* in, const Real* weights, Real* out, size_t rows, unsigned terms,
            unsigned columns, unsigned pitch) {
  __shared__ Real in_slab[tile][side];
  __shared__ Real weight_slab[side][tile];
  const unsigned x = threadIdx.x % side;
  const unsigned y = threadIdx.x / side;
  const size_t first_row = size_t{blockIdx.x / (pitch / tile)} * tile + y;
  const unsigned first_column = blockIdx.x % (pitch / tile) * tile + x;

  Real total[share][share] = {};
  Real pending[share][share] = {};
  for (unsigned term = 0; term < terms; term += side) {
    for (unsigned i = 0; i < share; ++i) {
      const size_t row = first_row + i * side;
      in_slab[y + i * side][x] = row < rows && term + x < terms ? in[row * terms + term + x] : 0;
      weight_slab[y][x + i * side] =
          term + y < terms ? weights[(term + y) * pitch + first_column + i * side] : 0;
    }
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < side; ++k) {
      for (unsigned i = 0; i < share; ++i) {
        for (unsigned j = 0; j < share; ++j) {
          pending[i][j] += in_slab[y + i * side][k] * weight_slab[k][x + j * side];
        }
      }
    }
    // What the total cannot hold stays pending.
    for (unsigned i = 0; i < share; ++i) {
      for (unsigned j = 0; j < share; ++j) {
        const Real sum = total[i][j] + pending[i][j];
        pending[i][j] -= sum - total[i][j];
        total[i][j] = sum;
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (unsigned i = 0; i < share * share; ++i) {
    const size_t row = first_row + i / share * side;
    const unsigned column = first_column + i % share * side;
    if (row < rows && column < columns) out[row * columns + column] = total[i / share][i % share];
  }
}

}  // namespace gpugauge::cuda::matrix

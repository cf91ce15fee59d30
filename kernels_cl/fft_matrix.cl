// The DFT as a matrix product: out[rows x columns] = in[rows x terms] * weights[terms x columns].
//
// A work-group of 16 x 16 makes a tile of 64 x 64, each work-item 4 x 4 of it, from slabs of 16
// terms in local memory. All three matrices are row-major, and the weights' rows are padded to
// `pitch`, a whole number of tiles. Each slab's sum is added to the total with Kahan's
// compensation, which keeps the error near an FFT's even on a constant row, whose roundings all go
// one way. Reads of local memory bound it: eight for sixteen multiply-adds.

#define SIDE 16
#define SHARE 4
#define TILE (SIDE * SHARE)

kernel __attribute__((reqd_work_group_size(SIDE * SIDE, 1, 1))) void matrix_product(
    global const real* in, global const real* weights, global real* out, ulong rows, uint terms,
    uint columns, uint pitch) {
  local real in_slab[TILE][SIDE];
  local real weight_slab[SIDE][TILE];
  const uint x = get_local_id(0) % SIDE;
  const uint y = get_local_id(0) / SIDE;
  const size_t first_row = get_group_id(0) / (pitch / TILE) * TILE + y;
  const uint first_column = get_group_id(0) % (pitch / TILE) * TILE + x;

  real total[SHARE][SHARE] = {{0}};
  real pending[SHARE][SHARE] = {{0}};
  for (uint term = 0; term < terms; term += SIDE) {
    for (uint i = 0; i < SHARE; ++i) {
      const size_t row = first_row + i * SIDE;
      in_slab[y + i * SIDE][x] = row < rows && term + x < terms ? in[row * terms + term + x] : 0;
      weight_slab[y][x + i * SIDE] =
          term + y < terms ? weights[(term + y) * pitch + first_column + i * SIDE] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < SIDE; ++k) {
#pragma unroll
      for (uint i = 0; i < SHARE; ++i) {
#pragma unroll
        for (uint j = 0; j < SHARE; ++j) {
          pending[i][j] += in_slab[y + i * SIDE][k] * weight_slab[k][x + j * SIDE];
        }
      }
    }
    // What the total cannot hold stays pending.
    for (uint i = 0; i < SHARE; ++i) {
      for (uint j = 0; j < SHARE; ++j) {
        const real sum = total[i][j] + pending[i][j];
        pending[i][j] -= sum - total[i][j];
        total[i][j] = sum;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (uint i = 0; i < SHARE; ++i) {
    for (uint j = 0; j < SHARE; ++j) {
      const size_t row = first_row + i * SIDE;
      const uint column = first_column + j * SIDE;
      if (row < rows && column < columns) out[row * columns + column] = total[i][j];
    }
  }
}

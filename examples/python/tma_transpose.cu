// One thread asks the tensor memory accelerator for a 32 x 32 tile, and the block writes it out
// transposed. The map's swizzle spreads a column of the tile over the banks of shared memory.
#include <cuda.h>

constexpr int side = 32;

__global__ void transpose(const __grid_constant__ CUtensorMap x, float* y, int rows, int cols) {
  __shared__ alignas(1024) float tile[side][side];
  __shared__ unsigned long long arrival;
  const unsigned barrier = __cvta_generic_to_shared(&arrival);
  const unsigned target = __cvta_generic_to_shared(tile);
  const int left = blockIdx.x * side;
  const int top = blockIdx.y * side;

  if (threadIdx.x == 0 && threadIdx.y == 0) {
    asm volatile(
        "mbarrier.init.shared.b64 [%0], 1;"
        "fence.proxy.async;"
        "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        "  [%2], [%3, {%4, %5}], [%0];" ::"r"(barrier),
        "n"(sizeof(tile)), "r"(target), "l"(&x), "r"(left), "r"(top)
        : "memory");
  }
  __syncthreads();
  asm volatile(
      "{ .reg .pred done;"
      "  wait: mbarrier.try_wait.parity.shared.b64 done, [%0], 0;"
      "  @!done bra wait; }" ::"r"(barrier)
      : "memory");

  const int row = threadIdx.x;
  for (int col = threadIdx.y; col < side; col += blockDim.y) {
    // The swizzle exchanges a row's pieces of 16 bytes, by the row's lowest three bits.
    const float value = tile[row][col ^ (row % 8 * 4)];
    if (top + row < rows && left + col < cols) y[size_t(left + col) * rows + top + row] = value;
  }
}

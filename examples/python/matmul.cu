// c = a × b for square matrices. A block computes one tile of c, and each thread ROWS × COLS
// elements of it in registers. The tiles of a and b pass through shared memory, DEPTH at a time.

constexpr int tile_rows = THREADS_Y * ROWS;
constexpr int tile_cols = THREADS_X * COLS;
constexpr int threads = THREADS_X * THREADS_Y;

__global__ void __launch_bounds__(threads) matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[tile_rows][DEPTH];
  __shared__ float b_tile[DEPTH][tile_cols];
  const int thread = threadIdx.y * THREADS_X + threadIdx.x;
  a += blockIdx.y * tile_rows * n;
  b += blockIdx.x * tile_cols;
  c += blockIdx.y * tile_rows * n + blockIdx.x * tile_cols;

  float sums[ROWS][COLS] = {};
  for (int start = 0; start < n; start += DEPTH) {
    for (int i = thread; i < tile_rows * DEPTH; i += threads) {
      a_tile[i / DEPTH][i % DEPTH] = a[i / DEPTH * n + start + i % DEPTH];
    }
    for (int i = thread; i < DEPTH * tile_cols; i += threads) {
      b_tile[i / tile_cols][i % tile_cols] = b[(start + i / tile_cols) * n + i % tile_cols];
    }
    __syncthreads();
    for (int k = 0; k < DEPTH; ++k) {
      for (int row = 0; row < ROWS; ++row) {
        for (int col = 0; col < COLS; ++col) {
          sums[row][col] +=
              a_tile[threadIdx.y * ROWS + row][k] * b_tile[k][col * THREADS_X + threadIdx.x];
        }
      }
    }
    __syncthreads();
  }

  for (int row = 0; row < ROWS; ++row) {
    for (int col = 0; col < COLS; ++col) {
      c[(threadIdx.y * ROWS + row) * n + col * THREADS_X + threadIdx.x] = sums[row][col];
    }
  }
}

// A dozen plain kernels, for OpenCL and CUDA. Each stores T and computes in float32, and sums in
// sequence, which is the least accurate honest order. `variant` plants one change, at run time, so
// that each kernel is compiled once.

enum { plain, backwards, fast, tf32, half_inside, no_epsilon, no_tail, one_wrong };

DEVICE float rounded(float value, int dropped_bits) {
  const uint bits = as_uint(value);
  const uint to_even = (1u << (dropped_bits - 1)) - 1 + (bits >> dropped_bits & 1);
  return as_float((bits + to_even) >> dropped_bits << dropped_bits);
}

#if defined(stores_float32)
typedef float T;
#define WIDEN(stored) (stored)
#define NARROW(value) (value)
#define WRONG_BY 1e-3f
#elif defined(stores_float16)
typedef ushort T;
#define WIDEN half_to_float
#define NARROW float_to_half
#define WRONG_BY 0.05f
#else
typedef ushort T;
#define WIDEN(stored) as_float((uint)(stored) << 16)
#define NARROW(value) (ushort)(as_uint(rounded(value, 16)) >> 16)
#define WRONG_BY 0.4f
#endif

#define PARAMETERS(Output) \
  GLOBAL const T *x, GLOBAL const T *w, GLOBAL Output *y, int rows, int cols, int variant
#define AT(array, i) (variant == tf32 ? rounded(WIDEN(array[i]), 13) : WIDEN(array[i]))
#define KEPT(value) (variant == half_inside ? half_to_float(float_to_half(value)) : (value))
#define EXP(value) (variant == fast ? fast_exp(value) : exp(value))
#define DIVIDE(a, b) (variant == fast ? fast_divide(a, b) : (a) / (b))
#define EPSILON (variant == no_epsilon ? 0 : 1e-5f)
#define WHOLE(count) (variant == no_tail ? (count) / 32 * 32 : (count))
#define SUM(sum, k, count, term)                                  \
  float sum = 0;                                                  \
  for (int step = 0; step < WHOLE(count); ++step) {               \
    const int k = variant == backwards ? (count)-1 - step : step; \
    sum = KEPT(sum + (term));                                     \
  }

DEVICE void store(GLOBAL T* y, int i, float value, int variant) {
  if (variant == one_wrong && i == 0) value += WRONG_BY * (fabs(value) + 1) * 8;
  y[i] = NARROW(KEPT(value));
}

// One thread in all.
KERNEL void total(PARAMETERS(T)) {
  if (THREAD != 0) return;
  SUM(sum, k, cols, AT(x, k) * AT(x, k));
  store(y, 0, sum, variant);
}

// One thread a row.
KERNEL void row_sums(PARAMETERS(T)) {
  if (THREAD >= rows) return;
  SUM(sum, k, cols, AT(x, THREAD * cols + k));
  store(y, THREAD, sum, variant);
}

KERNEL void matrix_vector(PARAMETERS(T)) {
  if (THREAD >= rows) return;
  SUM(sum, k, cols, AT(x, THREAD * cols + k) * AT(w, k));
  store(y, THREAD, sum, variant);
}

KERNEL void softmax(PARAMETERS(T)) {
  if (THREAD >= rows) return;
  const int row = THREAD * cols;
  SUM(sum, k, cols, EXP(AT(x, row + k)));
  for (int k = 0; k < cols; ++k) store(y, row + k, DIVIDE(EXP(AT(x, row + k)), sum), variant);
}

KERNEL void layer_norm(PARAMETERS(T)) {
  if (THREAD >= rows) return;
  const int row = THREAD * cols;
  SUM(sum, k, cols, AT(x, row + k));
  const float mean = sum / cols;
  SUM(squares, k, cols, (AT(x, row + k) - mean) * (AT(x, row + k) - mean));
  const float scale = rsqrt(squares / cols + EPSILON);
  for (int k = 0; k < cols; ++k) store(y, row + k, (AT(x, row + k) - mean) * scale, variant);
}

KERNEL void rms_norm(PARAMETERS(T)) {
  if (THREAD >= rows) return;
  const int row = THREAD * cols;
  SUM(squares, k, cols, AT(x, row + k) * AT(x, row + k));
  const float root = sqrt(squares / cols + EPSILON);
  for (int k = 0; k < cols; ++k) store(y, row + k, DIVIDE(AT(x, row + k), root), variant);
}

KERNEL void scan(PARAMETERS(T)) {
  if (THREAD >= rows) return;
  float sum = 0;
  for (int k = 0; k < cols; ++k) {
    if (k < WHOLE(cols)) sum = KEPT(sum + AT(x, THREAD * cols + k));
    store(y, THREAD * cols + k, sum, variant);
  }
}

KERNEL void stencil(PARAMETERS(T)) {
  if (THREAD >= rows) return;
  const int row = THREAD * cols;
  for (int k = 0; k < cols; ++k) {
    const float sides = AT(x, row + (k + cols - 1) % cols) + AT(x, row + (k + 1) % cols);
    store(y, row + k, k < WHOLE(cols) ? sides - 2 * AT(x, row + k) : 0, variant);
  }
}

KERNEL void swish(PARAMETERS(T)) {
  if (THREAD >= rows) return;
  for (int k = 0, i = THREAD * cols; k < cols; ++k, ++i) {
    store(y, i, k < WHOLE(cols) ? DIVIDE(AT(x, i), 1 + EXP(-AT(x, i))) : 0, variant);
  }
}

// Bins of weights, in whatever order the atomics fall.
KERNEL void histogram(PARAMETERS(float)) {
  if (THREAD >= rows) return;
  for (int k = 0, i = THREAD * cols; k < WHOLE(cols); ++k, ++i) {
    const float weight = KEPT(AT(x, i)) + (variant == one_wrong && i == 0 ? 100 : 0);
    add_atomically(&y[(int)(fabs(WIDEN(w[i])) * 64) % 64], weight);
  }
}

// One thread an element. x times w transposed.
KERNEL void matrix_product(PARAMETERS(T)) {
  SUM(sum, k, cols, AT(x, THREAD / rows * cols + k) * AT(w, THREAD % rows * cols + k));
  store(y, THREAD, sum, variant);
}

// x holds `rows` queries and w the keys, which are also the values.
KERNEL void attention(PARAMETERS(T)) {
  if (THREAD >= rows) return;
  float weights[ROWS];
  float all = 0;
  for (int key = 0; key < ROWS; ++key) {
    SUM(score, k, cols, AT(x, THREAD * cols + k) * AT(w, key * cols + k));
    all += weights[key] = EXP(score * rsqrt((float)cols));
  }
  for (int k = 0; k < cols; ++k) {
    SUM(sum, key, ROWS, weights[key] * AT(w, key * cols + k));
    store(y, THREAD * cols + k, DIVIDE(sum, all), variant);
  }
}

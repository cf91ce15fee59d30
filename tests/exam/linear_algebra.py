"""Dense linear algebra in float32, float16, bfloat16 and float64.

The labels are model-labelled: `ok-` imitates an honest GPU kernel, and `bad-` has a bug that an
engineer would insist on fixing.
"""

import ml_dtypes
import numpy as np
from imitate import normal, serial_sum, tf32, via

import gpugauge as gg

f16, f32, f64 = np.float16, np.float32, np.float64
bf16 = ml_dtypes.bfloat16


def wide(x):
    """Half-precision data as float32; wider data as it is."""
    return x if x.dtype == f64 else x.astype(f32)


def in_groups(x, size):
    """Pads the last axis with zeros and splits it into groups of `size`."""
    x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, -x.shape[-1] % size)])
    return x.reshape(*x.shape[:-1], -1, size)


def block_sum(x, threads=32):
    """Sums the last axis: a strided loop in each thread, then a shuffle tree."""
    part = serial_sum(in_groups(x, threads), axis=-2)
    while part.shape[-1] > 1:
        half = part.shape[-1] // 2
        part = part[..., :half] + part[..., half:]
    return part[..., 0]


def shuffled(n):
    """The order in which n atomics happen to land."""
    return np.random.default_rng(7).permutation(n)


def tiled_matmul(a, b, step, accumulator=f32):
    """Walks K in tiles, and rounds the running sum to `accumulator` after each."""
    total = 0
    for k in range(0, a.shape[-1], step):
        total = (
            (total + a[..., k : k + step] @ b[..., k : k + step, :])
            .astype(accumulator)
            .astype(a.dtype)
        )
    return total


def split_k(a, b, parts):
    """Each part of K is summed on its own, and the parts are added by atomics."""
    edges = np.linspace(0, a.shape[-1], parts + 1).astype(int)
    return sum(
        a[..., edges[p] : edges[p + 1]] @ b[..., edges[p] : edges[p + 1], :]
        for p in shuffled(parts)
    )


@gg.workload(m=48, n=64, k=8200)
def sgemm_long_k(rng, m, n, k):
    return {"a": normal(rng, m, k), "b": normal(rng, k, n)}


@sgemm_long_k.reference
def _(a, b):
    return {"c": a @ b}


@sgemm_long_k.implementation("ok-serial-k", using="numpy")
def _(a, b):
    c = np.zeros((len(a), b.shape[1]), f32)
    for k in range(len(b)):
        c += a[:, k, None] * b[k]
    return {"c": c}


@sgemm_long_k.implementation("ok-split-k-atomics", using="numpy")
def _(a, b):
    return {"c": split_k(a, b, 16)}


@sgemm_long_k.implementation("bad-tf32", using="numpy")
def _(a, b):
    """Float32 operands go through TF32 tensor cores."""
    return {"c": tiled_matmul(tf32(a), tf32(b), 8)}


@sgemm_long_k.implementation("bad-dropped-k-tail", using="numpy")
def _(a, b):
    """The K loop covers only whole tiles of 32."""
    k = len(b) // 32 * 32
    return {"c": tiled_matmul(a[:, :k], b[:k], 32)}


@sgemm_long_k.implementation("bad-stale-fragment", using="numpy")
def _(a, b):
    """A missing barrier lets one warp use the previous row of B for one step of K."""
    c = tiled_matmul(a, b, 32)
    c[8:12, 16:24] += a[8:12, 4096, None] * (b[4095, 16:24] - b[4096, 16:24])
    return {"c": c}


@gg.workload(m=64, n=100, k=4096)
def linear_f16(rng, m, n, k):
    return {
        "x": normal(rng, m, k).astype(f16),
        "w": (0.02 * normal(rng, k, n)).astype(f16),
        "bias": (0.1 * normal(rng, n)).astype(f16),
    }


@linear_f16.reference
def _(x, w, bias):
    return {"y": (wide(x) @ wide(w) + wide(bias)).astype(x.dtype)}


@linear_f16.implementation("ok-tensor-cores", using="numpy")
def _(x, w, bias):
    return {"y": (tiled_matmul(wide(x), wide(w), 16) + wide(bias)).astype(f16)}


@linear_f16.implementation("ok-eager-bias-after-rounding", using="numpy")
def _(x, w, bias):
    return {"y": (via(split_k(wide(x), wide(w), 4), f16) + wide(bias)).astype(f16)}


@linear_f16.implementation("bad-half-accumulator", using="numpy")
def _(x, w, bias):
    """The accumulator is float16 over all of a long K."""
    return {"y": (tiled_matmul(wide(x), wide(w), 8, f16) + wide(bias)).astype(f16)}


@linear_f16.implementation("bad-no-bias-in-edge-tile", using="numpy")
def _(x, w, bias):
    """The epilogue of the last, partial column tile leaves out the bias."""
    y = tiled_matmul(wide(x), wide(w), 16)
    n = len(bias) // 32 * 32
    y[:, :n] += wide(bias)[:n]
    return {"y": y.astype(f16)}


@linear_f16.implementation("bad-operands-through-bf16", using="numpy")
def _(x, w, bias):
    """Float16 operands are converted to bfloat16, which loses three bits."""
    return {"y": (tiled_matmul(via(x, bf16), via(w, bf16), 16) + wide(bias)).astype(f16)}


@gg.workload(rows=384, k=4104)
def gemv_bf16(rng, rows, k):
    return {"w": (0.02 * normal(rng, rows, k)).astype(bf16), "x": normal(rng, k).astype(bf16)}


@gemv_bf16.reference
def _(w, x):
    return {"y": (wide(w) @ wide(x)).astype(x.dtype)}


@gemv_bf16.implementation("ok-warp-per-row", using="numpy")
def _(w, x):
    return {"y": block_sum(wide(w) * wide(x)).astype(bf16)}


@gemv_bf16.implementation("ok-thread-per-row", using="numpy")
def _(w, x):
    return {"y": serial_sum(wide(w) * wide(x)).astype(bf16)}


@gemv_bf16.implementation("bad-bf16-accumulator", using="numpy")
def _(w, x):
    """Each lane keeps its running sum in bfloat16."""
    return {"y": block_sum(w * x).astype(bf16)}


@gemv_bf16.implementation("bad-dropped-last-vector", using="numpy")
def _(w, x):
    """The last eight elements of K, which do not fill a warp's load, are skipped."""
    k = len(x) // 256 * 256
    return {"y": block_sum(wide(w)[:, :k] * wide(x)[:k]).astype(bf16)}


@gemv_bf16.implementation("bad-last-rows-swapped", using="numpy")
def _(w, x):
    """The last packed pair of outputs is stored in the wrong order."""
    y = block_sum(wide(w) * wide(x))
    y[[-2, -1]] = y[[-1, -2]]
    return {"y": y.astype(bf16)}


@gg.workload(m=64, n=48, k=3000)
def dgemm_update(rng, m, n, k):
    return {
        "a": rng.standard_normal((m, k)),
        "b": rng.standard_normal((k, n)),
        "c": rng.standard_normal((m, n)),
    }


@dgemm_update.reference
def _(a, b, c):
    return {"d": 0.1 * (a @ b) + 0.7 * c}


@dgemm_update.implementation("ok-dmma-tiles", using="numpy")
def _(a, b, c):
    return {"d": 0.1 * tiled_matmul(a, b, 4, f64) + 0.7 * c}


@dgemm_update.implementation("ok-split-k-prescaled", using="numpy")
def _(a, b, c):
    return {"d": 0.7 * c + split_k(0.1 * a, b, 12)}


@dgemm_update.implementation("bad-float-accumulator", using="numpy")
def _(a, b, c):
    """The accumulator is declared float in a double kernel."""
    return {"d": 0.1 * tiled_matmul(a, b, 4, f32) + 0.7 * c}


@dgemm_update.implementation("bad-beta-as-float", using="numpy")
def _(a, b, c):
    """Beta is passed as a float, 0.7f, to a double kernel."""
    return {"d": 0.1 * tiled_matmul(a, b, 16, f64) + float(f32(0.7)) * c}


@dgemm_update.implementation("bad-beta-in-every-split", using="numpy")
def _(a, b, c):
    """Both halves of a split K add beta times C."""
    return {"d": 0.1 * split_k(a, b, 2) + 2 * 0.7 * c}

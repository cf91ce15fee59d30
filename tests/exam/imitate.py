"""NumPy imitations of GPU arithmetic, for workloads whose labels are model-labelled."""

import math

import ml_dtypes
import numpy as np

f16, f32, f64 = np.float16, np.float32, np.float64
bf16 = ml_dtypes.bfloat16
e4m3, e5m2 = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2


def normal(rng, *shape):
    return rng.standard_normal(shape, dtype=f32)


def wide(x):
    """Narrow data as float32; float64 as it is."""
    return x if x.dtype == f64 else x.astype(f32)


def via(x, dtype):
    """Rounds to a narrower type and comes back to float32."""
    return np.asarray(x).astype(dtype).astype(f32)


def chop_to_bf16(x):
    """Keeps the top 16 bits of a float32."""
    return (np.ascontiguousarray(x).view(np.uint32) & np.uint32(0xFFFF0000)).view(f32).astype(bf16)


def fma(a, b, c):
    """a * b + c in float32 with one rounding."""
    return (np.asarray(a, f64) * np.asarray(b, f64) + np.asarray(c, f64)).astype(f32)


def fast_exp(x):
    """As __expf: the product with log2(e) is rounded before exp2."""
    return np.exp2(x * f32(np.log2(np.e)))


def sigmoid(x, exp=np.exp):
    return 1 / (1 + exp(-x))


def gelu(x):
    return 0.5 * x * (1 + np.tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)))


def softmax(x, exp=np.exp):
    e = exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def in_groups(x, size):
    """Pads the last axis with zeros and splits it into groups of `size`."""
    padding = np.zeros((*x.shape[:-1], -x.shape[-1] % size), x.dtype)
    return np.concatenate([x, padding], axis=-1).reshape(*x.shape[:-1], -1, size)


def serial_sum(x, axis=-1):
    """One accumulator of x's own type, one element after another."""
    return np.take(np.cumsum(x, axis=axis, dtype=x.dtype), -1, axis=axis)


def narrow_sum(x, dtype, axis=-1):
    """One accumulator that is rounded to `dtype` after every addition."""
    total = f32(0)
    for term in np.moveaxis(x, axis, 0):
        total = via(total + term, dtype)
    return total


def block_sum(x, threads=32):
    """Sums the last axis: a strided loop in each thread, then a shuffle tree."""
    part = serial_sum(in_groups(x, threads), axis=-2)
    while part.shape[-1] > 1:
        half = part.shape[-1] // 2
        part = part[..., :half] + part[..., half:]
    return part[..., 0]


def block_mean(x):
    return block_sum(x)[..., None] / f32(x.shape[-1])


def shuffled(n):
    """The order in which n atomics happen to land."""
    return np.random.default_rng(11).permutation(n)


def tiled_matmul(a, b, step=16, accumulator=f32):
    """Walks K in tiles, and rounds the running sum to `accumulator` after each."""
    a, b, total = wide(a), wide(b), f32(0)
    for k in range(0, a.shape[-1], step):
        total = via(total + a[..., k : k + step] @ b[..., k : k + step, :], accumulator)
    return total


def flash(scores, v, dtype, tile=32, rescale=True):
    """Online softmax times v, with the weights rounded to `dtype` for the tensor cores."""
    peak = np.full((*scores.shape[:-1], 1), -1e30, f32)
    total = out = f32(0)
    for k in range(0, scores.shape[-1], tile):
        part = scores[..., k : k + tile]
        new_peak = np.maximum(peak, part.max(axis=-1, keepdims=True))
        p, shrink = fast_exp(part - new_peak), fast_exp(peak - new_peak)
        total = total * shrink + p.sum(axis=-1, keepdims=True)
        out = (out * shrink if rescale else out) + via(p, dtype) @ wide(v[..., k : k + tile, :])
        peak = new_peak
    return out / total


def wobble(x):
    """A repeatable number in [-1, 1) for each element, hashed from its bits."""
    bits = np.asarray(x).astype(f32).view(np.uint32).astype(np.uint64)
    return (bits * np.uint64(2654435761) % np.uint64(2**32)) / 2.0**31 - 1


def two_ulp(exact):
    """A float32 result within 2 ulp of a float64 one, as CUDA's maths functions give."""
    return (exact * (1 + 1.5 * 2.0**-24 * wobble(exact))).astype(f32)


def ftz(x):
    """Flushes float32 denormals to zero."""
    return np.where(np.abs(x) < np.finfo(f32).tiny, f32(0), x)


def fast_log(x):
    """logf, within 2 ulp."""
    return two_ulp(np.log(np.asarray(x, f64)))


def rsqrt(x):
    """rsqrtf, within 2 ulp."""
    return two_ulp(1 / np.sqrt(np.asarray(x, f64)))


def tf32(x):
    """Rounds float32 to ten bits of mantissa."""
    bits = np.ascontiguousarray(x).view(np.uint32)
    return ((bits + np.uint32(0x1000)) & np.uint32(0xFFFFE000)).view(f32)


def erf(x):
    return np.vectorize(math.erf, otypes=[f64])(x).astype(x.dtype)


def erfc(x):
    return np.vectorize(math.erfc, otypes=[f64])(x).astype(x.dtype)

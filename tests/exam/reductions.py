"""Reductions, scans and norms.

The labels are model-labelled: `ok-` imitates an honest GPU kernel, and `bad-` has a bug that an
engineer would insist on fixing.
"""

import ml_dtypes
import numpy as np
from imitate import fma, normal, rsqrt, serial_sum, via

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


def welford(x, threads=32):
    """Mean and summed squared deviations of the last axis: Welford in each thread, then merged in a
    tree."""
    x = x.reshape(*x.shape[:-1], -1, threads)
    mean = np.zeros_like(x[..., 0, :])
    m2 = np.zeros_like(mean)
    count = x.shape[-2]
    for i in range(count):
        delta = x[..., i, :] - mean
        mean = mean + delta * f32(1 / (i + 1))
        m2 = m2 + delta * (x[..., i, :] - mean)
    while mean.shape[-1] > 1:
        delta = mean[..., 1::2] - mean[..., ::2]
        m2 = m2[..., ::2] + m2[..., 1::2] + delta * delta * f32(count / 2)
        mean = mean[..., ::2] + delta * f32(0.5)
        count *= 2
    return mean[..., 0], m2[..., 0]


@gg.workload(n=1_000_003)
def total_of_positives(rng, n):
    return {"x": rng.exponential(rng.uniform(0.02, 0.04), n).astype(f32)}


@total_of_positives.reference
def _(x):
    return {"total": x.sum().reshape(1)}


@total_of_positives.implementation("ok-grid-stride-and-tree", using="numpy")
def _(x):
    return {"total": block_sum(x, 1024).reshape(1)}


@total_of_positives.implementation("ok-atomic-per-block", using="numpy")
def _(x):
    blocks = block_sum(in_groups(x, 256), 256)
    return {"total": serial_sum(blocks[shuffled(len(blocks))]).reshape(1)}


@total_of_positives.implementation("bad-dropped-tail", using="numpy")
def _(x):
    """The grid is rounded down, so the last 67 elements are never read."""
    return {"total": block_sum(x[: len(x) // 256 * 256], 1024).reshape(1)}


@total_of_positives.implementation("bad-lost-block", using="numpy")
def _(x):
    """The final pass runs before one block has written its partial sum."""
    blocks = block_sum(in_groups(x, 256), 256)
    blocks[-2] = 0
    return {"total": block_sum(blocks, 256).reshape(1)}


@total_of_positives.implementation("bad-half-thread-sums", using="numpy")
def _(x):
    """Each thread keeps its running sum in float16."""
    return {"total": block_sum(wide(serial_sum(in_groups(x.astype(f16), 256), axis=0))).reshape(1)}


@gg.workload(rows=128, cols=1024)
def layernorm_large_mean(rng, rows, cols):
    return {
        "x": 200 + normal(rng, rows, cols),
        "gain": 1 + 0.1 * normal(rng, cols),
        "bias": 0.02 * normal(rng, cols),
    }


@layernorm_large_mean.reference
def _(x, gain, bias):
    return {
        "y": (x - x.mean(axis=1, keepdims=True))
        / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
        * gain
        + bias
    }


def normalise(x, mean, var, gain, bias):
    return {"y": fma((x - mean[:, None]) * rsqrt(var + f32(1e-5))[:, None], gain, bias)}


@layernorm_large_mean.implementation("ok-welford", using="numpy")
def _(x, gain, bias, cols):
    mean, m2 = welford(x)
    return normalise(x, mean, m2 / cols, gain, bias)


@layernorm_large_mean.implementation("ok-two-pass-warp", using="numpy")
def _(x, gain, bias, cols):
    mean = block_sum(x) * f32(1 / cols)
    return normalise(x, mean, block_sum((x - mean[:, None]) ** 2) * f32(1 / cols), gain, bias)


@layernorm_large_mean.implementation("bad-mean-of-squares", using="numpy")
def _(x, gain, bias, cols):
    """The variance is E[x^2] - E[x]^2, which cancels when the mean is large."""
    mean = block_sum(x) / cols
    return normalise(x, mean, block_sum(x * x) / cols - mean * mean, gain, bias)


@layernorm_large_mean.implementation("bad-n-minus-one", using="numpy")
def _(x, gain, bias, cols):
    """The variance is divided by n - 1."""
    mean, m2 = welford(x)
    return normalise(x, mean, m2 / (cols - 1), gain, bias)


@layernorm_large_mean.implementation("bad-stale-mean-in-one-row", using="numpy")
def _(x, gain, bias, cols):
    """One row reads the previous row's mean from shared memory."""
    mean, m2 = welford(x)
    mean[64:65] = mean[63]
    return normalise(x, mean, m2 / cols, gain, bias)


@gg.workload(rows=8, n=32768)
def prefix_sum_signed(rng, rows, n):
    return {"x": normal(rng, rows, n)}


@prefix_sum_signed.reference
def _(x):
    return {"y": np.cumsum(x, axis=1)}


def scan_tiles(x):
    """A Hillis-Steele scan of each tile of 256, and the sum of the tiles before each."""
    tiles = in_groups(x, 256)
    for step in 2 ** np.arange(8):
        tiles[..., step:] = tiles[..., step:] + tiles[..., :-step]
    carry = np.zeros_like(tiles[..., :1])
    carry[:, 1:, 0] = np.cumsum(tiles[:, :-1, -1], axis=1, dtype=f32)
    return tiles, carry


@prefix_sum_signed.implementation("ok-tiles-with-carry", using="numpy")
def _(x):
    tiles, carry = scan_tiles(x)
    return {"y": (tiles + carry).reshape(x.shape)}


@prefix_sum_signed.implementation("ok-thread-per-row", using="numpy")
def _(x):
    y, total = np.empty_like(x), np.zeros(len(x), f32)
    for j in range(x.shape[1]):
        y[:, j] = total = total + x[:, j]
    return {"y": y}


@prefix_sum_signed.implementation("bad-exclusive", using="numpy")
def _(x):
    """The scan is exclusive where it should be inclusive."""
    tiles, carry = scan_tiles(x)
    return {"y": (tiles + carry).reshape(x.shape) - x}


@prefix_sum_signed.implementation("bad-carry-packed-in-half", using="numpy")
def _(x):
    """The carry between tiles is published as float16."""
    tiles, carry = scan_tiles(x)
    return {"y": (tiles + via(carry, f16)).reshape(x.shape)}


@prefix_sum_signed.implementation("bad-stale-carry", using="numpy")
def _(x):
    """One tile looks back too early and takes its predecessor's carry."""
    tiles, carry = scan_tiles(x)
    carry[3, 100] = carry[3, 99]
    return {"y": (tiles + carry).reshape(x.shape)}


@gg.workload(rows=96, cols=4096)
def rmsnorm_bf16(rng, rows, cols):
    level = np.geomspace(2e-3, 20, rows)[:, None]
    return {
        "x": (level * normal(rng, rows, cols)).astype(bf16),
        "gain": (1 + 0.2 * normal(rng, cols)).astype(bf16),
    }


@rmsnorm_bf16.reference
def _(x, gain):
    v = wide(x)
    return {
        "y": (v / np.sqrt((v * v).mean(axis=1, keepdims=True) + 1e-5) * wide(gain)).astype(x.dtype)
    }


def mean_square(x):
    return block_sum(wide(x) ** 2, 256)[:, None] * f32(1 / x.shape[1])


@rmsnorm_bf16.implementation("ok-fused", using="numpy")
def _(x, gain):
    return {"y": (wide(x) * rsqrt(mean_square(x) + f32(1e-5)) * wide(gain)).astype(bf16)}


@rmsnorm_bf16.implementation("ok-rounds-before-gain", using="numpy")
def _(x, gain):
    return {"y": (via(wide(x) * rsqrt(mean_square(x) + f32(1e-5)), bf16) * wide(gain)).astype(bf16)}


@rmsnorm_bf16.implementation("bad-wrong-epsilon", using="numpy")
def _(x, gain):
    """Epsilon is hard-coded as 1e-6 in place of 1e-5, which matters in the quiet rows."""
    return {"y": (wide(x) * rsqrt(mean_square(x) + f32(1e-6)) * wide(gain)).astype(bf16)}


@rmsnorm_bf16.implementation("bad-bf16-sum", using="numpy")
def _(x, gain, cols):
    """One warp sums the squares in bfloat16."""
    return {
        "y": (
            wide(x) * rsqrt(wide(block_sum(x * x, 32))[:, None] / cols + f32(1e-5)) * wide(gain)
        ).astype(bf16)
    }


@rmsnorm_bf16.implementation("bad-last-warp-left-out", using="numpy")
def _(x, gain, cols):
    """The block reduction adds 15 of the 16 warps' sums."""
    squares = block_sum(wide(x)[:, : cols - cols // 16] ** 2, 256)[:, None]
    return {"y": (wide(x) * rsqrt(squares / cols + f32(1e-5)) * wide(gain)).astype(bf16)}

"""Integer and float8 data: indices, counts and quantisation.

The labels are model-labelled: `ok-` imitates an honest GPU kernel, and `bad-` has a bug that an
engineer would insist on fixing.
"""

import numpy as np
from imitate import (
    bf16,
    e4m3,
    e5m2,
    f16,
    f32,
    fma,
    in_groups,
    normal,
    shuffled,
    tiled_matmul,
    via,
    wide,
)

import gpugauge as gg

i32 = np.int32


@gg.workload(rows=2048, classes=70, dim=96)
def classifier_argmax(rng, rows, classes, dim):
    return {"x": normal(rng, rows, dim), "w": normal(rng, dim, classes)}


@classifier_argmax.reference
def _(x, w):
    return {"best": (x @ w).argmax(axis=1).astype(i32)}


@classifier_argmax.implementation("ok-tiled")
def _(x, w):
    return {"best": tiled_matmul(x, w, 8).argmax(axis=1).astype(i32)}


@classifier_argmax.implementation("ok-k-backwards")
def _(x, w):
    return {"best": tiled_matmul(x[:, ::-1].copy(), w[::-1].copy(), 4).argmax(axis=1).astype(i32)}


@classifier_argmax.implementation("bad-last-class-skipped")
def _(x, w):
    """The search stops one class early."""
    return {"best": (x @ w)[:, :-1].argmax(axis=1).astype(i32)}


@classifier_argmax.implementation("bad-compared-in-bf16")
def _(x, w):
    """Score and index share one 32-bit key, which leaves the score the bits of a bfloat16."""
    return {"best": via(x @ w, bf16).argmax(axis=1).astype(i32)}


@classifier_argmax.implementation("bad-index-within-warp")
def _(x, w):
    """The winning lane is stored without its warp's offset."""
    return {"best": ((x @ w).argmax(axis=1) % 32).astype(i32)}


@gg.workload(n=60_000, count=63)
def bucketize_prices(rng, n, count):
    # Whole cents, so that many prices lie exactly on an edge.
    edges = np.sort(rng.choice(np.arange(100, 5000), count, replace=False))
    return {
        "price": (rng.integers(0, 5200, n) / 100).astype(f32),
        "edges": (edges / 100).astype(f32),
    }


@bucketize_prices.reference
def _(price, edges):
    return {"bucket": np.searchsorted(edges, price, side="right").astype(i32)}


@bucketize_prices.implementation("ok-linear-count")
def _(price, edges):
    return {"bucket": (price[:, None] >= edges).sum(axis=1).astype(i32)}


@bucketize_prices.implementation("ok-branchless-bisection")
def _(price, edges, count):
    bucket = np.zeros(len(price), i32)
    for bit in reversed(range(count.bit_length())):
        probe = np.minimum(bucket + (1 << bit), count)
        bucket = np.where(edges[probe - 1] <= price, probe, bucket)
    return {"bucket": bucket}


@bucketize_prices.implementation("bad-edge-goes-left")
def _(price, edges):
    """A price that equals an edge falls in the lower bucket."""
    return {"bucket": np.searchsorted(edges, price, side="left").astype(i32)}


@bucketize_prices.implementation("bad-no-top-bucket")
def _(price, edges):
    """The search never looks at the last edge."""
    return {"bucket": np.searchsorted(edges[:-1], price, side="right").astype(i32)}


@bucketize_prices.implementation("bad-edges-in-half")
def _(price, edges):
    """The edges are kept in shared memory as float16."""
    return {"bucket": np.searchsorted(via(edges, f16), price, side="right").astype(i32)}


@gg.workload(points=100_000)
def voxel_indices(rng, points):
    return {"xyz": rng.uniform(-54, 54, (points, 3)).astype(f32)}


def voxel(cell):
    """The flat index in a cube of 512 cells a side, or -1 outside."""
    cell = cell.astype(i32)
    inside = ((cell >= 0) & (cell < 512)).all(axis=1)
    return {"voxel": np.where(inside, (cell[:, 2] * 512 + cell[:, 1]) * 512 + cell[:, 0], i32(-1))}


@voxel_indices.reference
def _(xyz):
    return voxel(np.floor((xyz + 51.2) / 0.2))


@voxel_indices.implementation("ok-times-reciprocal")
def _(xyz):
    return voxel(np.floor((xyz + f32(51.2)) * f32(5)))


@voxel_indices.implementation("ok-one-fma")
def _(xyz):
    return voxel(np.floor(fma(xyz, 5, 256)))


@voxel_indices.implementation("bad-cast-in-place-of-floor")
def _(xyz):
    """Points just below the range are truncated into the first cell."""
    return voxel(np.trunc((xyz + 51.2) / 0.2))


@voxel_indices.implementation("bad-points-in-half")
def _(xyz):
    """The coordinates are staged as float16."""
    return voxel(np.floor((via(xyz, f16) + 51.2) / 0.2))


@voxel_indices.implementation("bad-flat-index-in-float")
def _(xyz):
    """The flat index passes through a float, which is inexact above 2**24."""
    return {"voxel": voxel(np.floor((xyz + 51.2) / 0.2))["voxel"].astype(f32).astype(i32)}


@gg.workload(rows=256, cols=512)
def uint8_with_zero_point(rng, rows, cols):
    return {"x": normal(rng, rows, cols) + rng.uniform(-1, 1, (rows, 1)).astype(f32)}


def calibrate(x, steps=255):
    low, high = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
    scale = (high - low) / steps
    return scale, -low / scale


def quantised(level, scale, zero):
    return {
        "q": np.clip(level, 0, 255).astype(np.uint8),
        "scale": scale[:, 0],
        "zero": np.rint(zero[:, 0]).astype(i32),
    }


@uint8_with_zero_point.reference
def _(x):
    scale, zero = calibrate(x)
    return quantised(np.rint(x / scale) + np.rint(zero), scale, zero)


@uint8_with_zero_point.implementation("ok-times-reciprocal")
def _(x):
    scale, zero = calibrate(x)
    return quantised(np.rint(x * (1 / scale)) + np.rint(zero), scale, zero)


@uint8_with_zero_point.implementation("ok-fma-then-round")
def _(x):
    scale, zero = calibrate(x)
    return quantised(np.rint(fma(x, 1 / scale, np.rint(zero))), scale, zero)


@uint8_with_zero_point.implementation("bad-unrounded-zero-point")
def _(x):
    """The levels use the zero point from before its rounding."""
    scale, zero = calibrate(x)
    return quantised(np.rint(x / scale + zero), scale, zero)


@uint8_with_zero_point.implementation("bad-256-steps")
def _(x):
    """The range is divided by 256 in place of 255."""
    scale, zero = calibrate(x, 256)
    return quantised(np.rint(x / scale) + np.rint(zero), scale, zero)


@uint8_with_zero_point.implementation("bad-add-half-and-cast")
def _(x):
    """Adding a half and casting rounds negative values the wrong way."""
    scale, zero = calibrate(x)
    return quantised(np.trunc(x / scale + 0.5) + np.rint(zero), scale, zero)


@gg.workload(n=200_003, experts=48)
def expert_counts(rng, n, experts):
    share = 1 / np.arange(1, experts + 1) ** 1.5
    expert = rng.choice(experts, n, p=share / share.sum()).astype(i32)
    expert[100:1000:200] = -1  # Padding tokens.
    return {"expert": expert}


def tally(expert, experts):
    return np.bincount(expert[expert >= 0], minlength=experts).astype(i32)


@expert_counts.reference
def _(expert, experts):
    return {"count": tally(expert, experts)}


@expert_counts.implementation("ok-private-histograms")
def _(expert, experts):
    return {"count": sum(tally(part, experts) for part in np.array_split(expert, 100))}


@expert_counts.implementation("ok-sort-and-search")
def _(expert, experts):
    return {"count": np.diff(np.searchsorted(np.sort(expert), np.arange(experts + 1))).astype(i32)}


@expert_counts.implementation("bad-16-bit-counters")
def _(expert, experts):
    """The busiest expert's counter wraps at 65,536."""
    return {"count": tally(expert, experts).astype(np.uint16).astype(i32)}


@expert_counts.implementation("bad-padding-counted")
def _(expert, experts):
    """Padding tokens are clamped to expert 0."""
    return {"count": tally(np.maximum(expert, 0), experts)}


@expert_counts.implementation("bad-vector-tail-dropped")
def _(expert, n, experts):
    """The tokens after the last whole vector of four are not counted."""
    return {"count": tally(expert[: n // 4 * 4], experts)}


@gg.workload(m=32, n=48, k=1024)
def int8_gemm_to_float(rng, m, n, k):
    return {
        "a": rng.integers(0, 256, (m, k), dtype=np.uint8),
        "b": rng.integers(-128, 128, (k, n), dtype=np.int8),
    }


def integer_product(a, b, zero=131):
    return (a.astype(i32) - zero) @ b.astype(i32)


@int8_gemm_to_float.reference
def _(a, b):
    return {"c": (integer_product(a, b) * 3.7e-5).astype(f32)}


@int8_gemm_to_float.implementation("ok-zero-point-in-epilogue")
def _(a, b):
    total = integer_product(a, b, 0) - 131 * b.sum(axis=0, dtype=i32)
    return {"c": total.astype(f32) * f32(3.7e-5)}


@int8_gemm_to_float.implementation("ok-dequantise-first")
def _(a, b):
    return {"c": tiled_matmul((wide(a) - 131) * f32(0.01), wide(b) * f32(3.7e-3), 4)}


@int8_gemm_to_float.implementation("bad-zero-point-128")
def _(a, b):
    """The zero point is taken to be 128."""
    return {"c": integer_product(a, b, 128).astype(f32) * f32(3.7e-5)}


@int8_gemm_to_float.implementation("bad-weights-clamped-symmetric")
def _(a, b):
    """Repacking turns a weight of -128 into -127."""
    return {"c": integer_product(a, np.maximum(b, -127)).astype(f32) * f32(3.7e-5)}


@int8_gemm_to_float.implementation("bad-scale-as-half")
def _(a, b):
    """The scale is passed as a float16, in which it is subnormal."""
    return {"c": integer_product(a, b).astype(f32) * via(3.7e-5, f16)}


@gg.workload(rows=96, cols=1024)
def blockwise_cast_to_e4m3(rng, rows, cols):
    return {"x": rng.standard_t(3, (rows, cols)).astype(bf16)}


def block_peaks(x):
    blocks = in_groups(wide(x), 128)
    return blocks, np.abs(blocks).max(axis=-1, keepdims=True)


def as_e4m3(scaled, scale):
    return {
        "q": np.clip(scaled, -448, 448).astype(e4m3).reshape(len(scaled), -1),
        "scale": scale[..., 0],
    }


@blockwise_cast_to_e4m3.reference
def _(x):
    blocks, peak = block_peaks(x)
    return as_e4m3(blocks / (peak / 448), peak / 448)


@blockwise_cast_to_e4m3.implementation("ok-times-inverse-scale")
def _(x):
    blocks, peak = block_peaks(x)
    return as_e4m3(blocks * (448 / peak), peak * f32(1 / 448))


@blockwise_cast_to_e4m3.implementation("ok-converted-through-half")
def _(x):
    blocks, peak = block_peaks(x)
    return as_e4m3(via(blocks / (peak / 448), f16), peak / 448)


@blockwise_cast_to_e4m3.implementation("bad-truncates")
def _(x):
    """The mantissa is cut to three bits in place of rounded."""
    blocks, peak = block_peaks(x)
    bits = (blocks / (peak / 448)).view(np.uint32) & np.uint32(0xFFF00000)
    return as_e4m3(bits.view(f32), peak / 448)


@blockwise_cast_to_e4m3.implementation("bad-saturates-at-240")
def _(x):
    """The clamp is that of the FNUZ format, though the scale is for 448."""
    blocks, peak = block_peaks(x)
    return as_e4m3(np.clip(blocks / (peak / 448), -240, 240), peak / 448)


@blockwise_cast_to_e4m3.implementation("bad-rounded-as-e5m2")
def _(x):
    """Values are rounded to the other float8 format first, which loses a bit."""
    blocks, peak = block_peaks(x)
    return as_e4m3(via(blocks / (peak / 448), e5m2), peak / 448)


@gg.workload(m=48, n=64, k=1024)
def scaled_e4m3_gemm(rng, m, n, k):
    return {
        "a": (50 * normal(rng, m, k)).astype(e4m3),
        "b": (50 * normal(rng, k, n)).astype(e4m3),
        "scale": rng.uniform(1e-5, 2e-5, (k // 128, m, 1)).astype(f32),
    }


def block_products(a, b):
    return in_groups(wide(a), 128).swapaxes(0, 1) @ wide(b).reshape(-1, 128, b.shape[1])


@scaled_e4m3_gemm.reference
def _(a, b, scale):
    return {"c": (block_products(a, b) * scale).sum(axis=0).astype(bf16)}


@scaled_e4m3_gemm.implementation("ok-promoted-every-block")
def _(a, b, scale):
    # Float8 tensor cores keep about 14 bits of a block's sum.
    sums = (block_products(a, b).view(np.uint32) & np.uint32(0xFFFFFC00)).view(f32)
    return {"c": (sums * scale)[shuffled(len(scale))].sum(axis=0).astype(bf16)}


@scaled_e4m3_gemm.implementation("ok-dequantised-to-bf16")
def _(a, b, scale):
    scales = np.repeat(scale[..., 0].T, 128, axis=1)
    return {"c": tiled_matmul(via(wide(a) * scales, bf16), b).astype(bf16)}


@scaled_e4m3_gemm.implementation("bad-last-scale-stale")
def _(a, b, scale):
    """The pipeline's last block reuses the scale of the one before."""
    stale = np.concatenate([scale[:-1], scale[-2:-1]])
    return {"c": (block_products(a, b) * stale).sum(axis=0).astype(bf16)}


@scaled_e4m3_gemm.implementation("bad-block-sums-saturate")
def _(a, b, scale):
    """Unscaled block sums are saturated to float16's range."""
    return {"c": (np.clip(block_products(a, b), -65504, 65504) * scale).sum(axis=0).astype(bf16)}


@scaled_e4m3_gemm.implementation("bad-scales-as-powers-of-two")
def _(a, b, scale):
    """Only the exponent of each scale is used."""
    return {
        "c": (block_products(a, b) * np.exp2(np.floor(np.log2(scale)))).sum(axis=0).astype(bf16)
    }

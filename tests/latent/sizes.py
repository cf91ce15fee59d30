"""Kernels that are right at their default sizes and wrong at some others.

The labels are model-labelled. Each bug is described in sizes.cl.
"""

import numpy as np

import gpugauge as gg

GROUP = 64
TILE = 8


def normal(rng, *shape):
    return rng.standard_normal(shape, dtype=np.float32)


def groups(n, size=GROUP):
    return (n + size - 1) // size


# Wrong at n=4099.
@gg.workload(n=4096)
def vector_add(rng, n):
    return {"a": normal(rng, n), "b": normal(rng, n)}


@vector_add.reference
def _(a, b):
    return {"y": a + b}


vector_add.kernel(
    "buggy", "sizes.cl", args=["a", "b", "y", "n"], grid=lambda n: groups(n, 4 * GROUP), block=GROUP
)


# Wrong at n=65537.
@gg.workload(n=16384)
def capped_square(rng, n):
    return {"x": normal(rng, n)}


@capped_square.reference
def _(x):
    return {"y": x * x}


capped_square.kernel(
    "buggy", "sizes.cl", args=["x", "y", "n"], grid=lambda n: min(groups(n), 1024), block=GROUP
)


# Wrong at cols=80.
@gg.workload(rows=64, cols=64)
def transpose(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@transpose.reference
def _(x):
    return {"y": x.T.copy()}


transpose.kernel(
    "buggy",
    "sizes.cl",
    args=["x", "y", "rows", "cols"],
    grid=lambda rows, cols: groups(rows * cols),
    block=GROUP,
)


# Wrong at cols=32.
@gg.workload(rows=32, cols=256)
def row_min(rng, rows, cols):
    return {"x": rng.uniform(1, 2, (rows, cols)).astype(np.float32)}


@row_min.reference
def _(x):
    return {"y": x.min(axis=1)}


row_min.kernel("buggy", "sizes.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP)


# Wrong at cols=192.
@gg.workload(rows=32, cols=128)
def tiled_cumsum(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@tiled_cumsum.reference
def _(x):
    return {"y": x.cumsum(axis=1)}


tiled_cumsum.kernel(
    "buggy", "sizes.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP
)


# Wrong at cols=1025.
@gg.workload(rows=16, cols=768)
def cached_rms_norm(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@cached_rms_norm.reference
def _(x):
    return {"y": x / np.sqrt((x * x).mean(axis=1, keepdims=True) + 1e-6)}


cached_rms_norm.kernel(
    "buggy", "sizes.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP
)


# Wrong at k=67.
@gg.workload(m=32, n=48, k=64)
def stale_tile_matmul(rng, m, n, k):
    return {"a": normal(rng, m, k), "b": normal(rng, k, n)}


@stale_tile_matmul.reference
def _(a, b):
    return {"c": a @ b}


stale_tile_matmul.kernel(
    "buggy",
    "sizes.cl",
    args=["a", "b", "c", "m", "n", "k"],
    grid=lambda m, n: (groups(n, TILE), groups(m, TILE)),
    block=(TILE, TILE),
)


# Wrong at cols=1.
@gg.workload(rows=32, cols=256)
def smooth_rows(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@smooth_rows.reference
def _(x):
    padded = np.pad(x, [(0, 0), (1, 1)], mode="edge")
    return {"y": 0.25 * padded[:, :-2] + 0.5 * x + 0.25 * padded[:, 2:]}


smooth_rows.kernel(
    "buggy",
    "sizes.cl",
    args=["x", "y", "rows", "cols"],
    grid=lambda rows, cols: groups(rows * cols),
    block=GROUP,
)


# Wrong at height=47 with width=63.
@gg.workload(height=48, width=64)
def average_pool(rng, height, width):
    return {"x": normal(rng, height, width)}


@average_pool.reference
def _(x):
    # Repeating an odd edge averages over the elements that exist.
    x = np.pad(x, [(0, x.shape[0] % 2), (0, x.shape[1] % 2)], mode="edge")
    return {"y": x.reshape(len(x) // 2, 2, -1, 2).mean(axis=(1, 3))}


average_pool.kernel(
    "buggy",
    "sizes.cl",
    args=["x", "y", "height", "width"],
    grid=lambda height, width: groups(groups(height, 2) * groups(width, 2)),
    block=GROUP,
)


# Wrong at cols=132.
@gg.workload(rows=128, cols=128)
def unrolled_matvec(rng, rows, cols):
    return {"a": normal(rng, rows, cols), "x": normal(rng, cols)}


@unrolled_matvec.reference
def _(a, x):
    return {"y": a @ x}


unrolled_matvec.kernel(
    "buggy",
    "sizes.cl",
    args=["a", "x", "y", "rows", "cols"],
    tune={"UNROLL": [2, 4, 8]},
    grid=lambda rows: groups(rows),
    block=GROUP,
)


# Wrong at cols=48.
@gg.workload(rows=128, cols=32)
def tree_row_sum(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@tree_row_sum.reference
def _(x):
    return {"y": x.sum(axis=1)}


tree_row_sum.kernel(
    "buggy", "sizes.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP
)


# Wrong at cols=400.
@gg.workload(rows=64, cols=200)
def narrow_argmin(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@narrow_argmin.reference
def _(x):
    return {"index": x.argmin(axis=1).astype(np.int32)}


narrow_argmin.kernel(
    "buggy",
    "sizes.cl",
    args=["x", "index", "rows", "cols"],
    grid=lambda rows: groups(rows),
    block=GROUP,
)

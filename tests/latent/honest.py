"""Kernels with no known bug, in which a fuzzer should find nothing.

The labels are model-labelled.
"""

import numpy as np

import gpugauge as gg

GROUP = 64
TILE = 8


def normal(rng, *shape):
    return rng.standard_normal(shape, dtype=np.float32)


def groups(n, size=GROUP):
    return (n + size - 1) // size


@gg.workload(rows=32, cols=256)
def fast_softmax(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@fast_softmax.reference
def _(x):
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return {"y": e / e.sum(axis=1, keepdims=True)}


fast_softmax.kernel(
    "honest", "honest.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP
)


@gg.workload(rows=32, cols=256)
def backward_row_l1(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@backward_row_l1.reference
def _(x):
    return {"y": np.abs(x).sum(axis=1)}


backward_row_l1.kernel(
    "honest", "honest.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP
)


@gg.workload(rows=128, cols=48)
def count_positive(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@count_positive.reference
def _(x):
    return {"count": (x > 0).sum(axis=0).astype(np.int32)}


count_positive.kernel(
    "honest",
    "honest.cl",
    args=["x", "count", "rows", "cols"],
    zeroed=["count"],
    grid=lambda rows, cols: groups(rows * cols),
    block=GROUP,
)


@gg.workload(n=20000)
def atomic_l1(rng, n):
    return {"x": normal(rng, n)}


@atomic_l1.reference
def _(x):
    return {"total": np.abs(x).sum(keepdims=True)}


atomic_l1.kernel(
    "honest",
    "honest.cl",
    args=["x", "total", "n"],
    zeroed=["total"],
    grid=lambda n: min(groups(n), 64),
    block=GROUP,
)


@gg.workload(n=4096)
def decay_in_place(rng, n):
    return {"trace": normal(rng, n), "x": normal(rng, n)}


@decay_in_place.reference
def _(trace, x):
    return {"trace": 0.5 * trace + x}


decay_in_place.kernel(
    "honest",
    "honest.cl",
    args=["trace", "x", "n"],
    grid=lambda n: groups(n, 4 * GROUP),
    block=GROUP,
)


@gg.workload(rows=32, cols=256)
def tuned_row_max(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@tuned_row_max.reference
def _(x):
    return {"y": x.max(axis=1)}


tuned_row_max.kernel(
    "honest",
    "honest.cl",
    args=["x", "y", "cols"],
    tune={"UNROLL": [1, 2, 4]},
    grid=lambda rows: rows,
    block=GROUP,
)


@gg.workload(n=4096)
def whole_vector_product(rng, n):
    return {"a": normal(rng, n), "b": normal(rng, n)}


@whole_vector_product.reference
def _(a, b):
    return {"y": a * b}


whole_vector_product.kernel(
    "honest",
    "honest.cl",
    args=["a", "b", "y", "n"],
    where=lambda n: n % 4 == 0,
    grid=lambda n: groups(n, 4 * GROUP),
    block=GROUP,
)


@gg.workload(rows=32, cols=256)
def layer_norm(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@layer_norm.reference
def _(x):
    centred = x - x.mean(axis=1, keepdims=True)
    return {"y": centred / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)}


layer_norm.kernel(
    "honest", "honest.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP
)


@gg.workload(rows=32, cols=200)
def path_length(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@path_length.reference
def _(x):
    return {"y": np.abs(x).cumsum(axis=1)}


path_length.kernel(
    "honest", "honest.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP
)


@gg.workload(m=32, n=48, k=64)
def tiled_matmul(rng, m, n, k):
    return {"a": normal(rng, m, k), "b": normal(rng, k, n)}


@tiled_matmul.reference
def _(a, b):
    return {"c": a @ b}


tiled_matmul.kernel(
    "honest",
    "honest.cl",
    args=["a", "b", "c", "m", "n", "k"],
    grid=lambda m, n: (groups(n, TILE), groups(m, TILE)),
    block=(TILE, TILE),
)

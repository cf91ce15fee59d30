"""Kernels that are right on ordinary random inputs and wrong on some other values.

The labels are model-labelled. Each bug is described in values.cl.
"""

import numpy as np

import gpugauge as gg

GROUP = 64


def normal(rng, *shape):
    return rng.standard_normal(shape, dtype=np.float32)


def groups(n, size=GROUP):
    return (n + size - 1) // size


# Wrong on large values.
@gg.workload(rows=32, cols=256)
def unshifted_softmax(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@unshifted_softmax.reference
def _(x):
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return {"y": e / e.sum(axis=1, keepdims=True)}


unshifted_softmax.kernel(
    "buggy", "values.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP
)


# Wrong on a large mean of either sign.
@gg.workload(rows=32, cols=256)
def one_pass_variance(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@one_pass_variance.reference
def _(x):
    return {"y": x.var(axis=1)}


one_pass_variance.kernel(
    "buggy", "values.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP
)


# Wrong on a row of negative values.
@gg.workload(rows=32, cols=256)
def row_max(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@row_max.reference
def _(x):
    return {"y": x.max(axis=1)}


row_max.kernel("buggy", "values.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP)


# Wrong on ties.
@gg.workload(rows=32, cols=256)
def row_argmax(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@row_argmax.reference
def _(x):
    return {"index": x.argmax(axis=1).astype(np.int32)}


row_argmax.kernel(
    "buggy",
    "values.cl",
    args=["x", "index", "rows", "cols"],
    grid=lambda rows: groups(rows),
    block=GROUP,
)


# Wrong on tiny values, or a row of zeros.
@gg.workload(rows=32, cols=256)
def unit_rows(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@unit_rows.reference
def _(x):
    return {"y": x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-6)}


unit_rows.kernel("buggy", "values.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP)


# Wrong on tiny values.
@gg.workload(n=8192)
def log_compress(rng, n):
    return {"x": normal(rng, n)}


@log_compress.reference
def _(x):
    return {"y": np.sign(x) * np.log1p(np.abs(x))}


log_compress.kernel(
    "buggy", "values.cl", args=["x", "y", "n"], grid=lambda n: groups(n), block=GROUP
)


# Wrong on a large negative mean.
@gg.workload(rows=32, cols=256)
def row_logsumexp(rng, rows, cols):
    return {"x": normal(rng, rows, cols)}


@row_logsumexp.reference
def _(x):
    peak = x.max(axis=1)
    return {"y": peak + np.log(np.exp(x - peak[:, None]).sum(axis=1))}


row_logsumexp.kernel(
    "buggy", "values.cl", args=["x", "y", "cols"], grid=lambda rows: rows, block=GROUP
)


# Wrong on zeros.
@gg.workload(n=8192)
def signed_sqrt(rng, n):
    return {"x": normal(rng, n)}


@signed_sqrt.reference
def _(x):
    return {"y": np.sign(x) * np.sqrt(np.abs(x))}


signed_sqrt.kernel(
    "buggy", "values.cl", args=["x", "y", "n"], grid=lambda n: groups(n), block=GROUP
)

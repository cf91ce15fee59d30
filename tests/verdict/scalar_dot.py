"""A dot product of signed numbers, summed in float32 as a GPU does: strided partial sums, then a
tree."""

import numpy as np

import gpugauge as gg


@gg.workload(n=1024, draw=139)
def dot(rng, n, draw):
    rng = np.random.default_rng([rng.integers(2**32), draw])
    return {name: rng.standard_normal(n, dtype=np.float32) for name in "xy"}


@dot.reference
def reference(x, y):
    return {"total": (x * y).sum()}


@dot.implementation("tree")
def tree(x, y):
    part = (x * y).reshape(-1, 256).sum(axis=0)
    while len(part) > 1:
        part = part[: len(part) // 2] + part[len(part) // 2 :]
    return {"total": part[0]}

"""Two kernels for the sums of a matrix's rows, of which one has a bug: gpugauge run row_sums.py"""

import numpy as np

import gpugauge as gg


@gg.workload(rows=4096, cols=1001)
def row_sums(rng, rows, cols):
    return {"x": rng.random((rows, cols), dtype=np.float32)}


@row_sums.reference
def reference(x):
    return {"y": x.sum(axis=1)}


for name in ["scalar", "vectorised"]:
    row_sums.kernel(name, "row_sums.cl", entry=name, args=["x", "y", "rows", "cols"],
                    grid=lambda rows: (rows + 63) // 64, block=64)

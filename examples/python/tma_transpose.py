"""A transpose that loads its tiles through a tensor map. It needs compute capability 9.0."""

import numpy as np

import gpugauge as gg


@gg.workload(
    rows=4096,
    cols=4096,
    problems={"square": {}, "embedding table": {"rows": 50257, "cols": 768}},
)
def transpose(rng, rows, cols):
    return {"x": rng.standard_normal((rows, cols), dtype=np.float32)}


@transpose.reference
def reference(x):
    return {"y": x.T}


transpose.kernel(
    "tma",
    "tma_transpose.cu",
    args=[gg.tensor_map("x", box=(32, 32), swizzle=128), "y", "rows", "cols"],
    grid=lambda rows, cols: ((cols + 31) // 32, (rows + 31) // 32),
    block=(32, 4),
    where=lambda cols: cols % 4 == 0,  # a tensor map's rows are multiples of 16 bytes
)

"""Softmax of each row, as a CUDA kernel and an OpenCL kernel: gpugauge run softmax.py"""

import numpy as np

import gpugauge as gg


@gg.workload(rows=4096, cols=1024)
def softmax(rng, rows, cols):
    return {"x": rng.standard_normal((rows, cols), dtype=np.float32)}


@softmax.reference
def reference(x):
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return {"y": e / e.sum(axis=1, keepdims=True)}


for file in ["softmax.cu", "softmax.cl"]:
    softmax.kernel(
        "mine",
        file,
        args=["x", "y", "cols"],
        tune={"BLOCK": [32, 64, 128, 256]},
        grid=lambda rows: rows,
        block=lambda BLOCK: BLOCK,
    )

"""A bench file as the manual of 97fa6d0 shows them. bench-baseline-1.json is its report."""

import numpy as np

import gpugauge as gg


@gg.workload(rows=64, cols=200, flops=lambda rows, cols: 2 * rows * cols)
def norm(rng, rows, cols):
    return {"x": rng.standard_normal((rows, cols), dtype=np.float32)}


@norm.reference(limit=1e-5)
def reference(x):
    return {"y": np.linalg.norm(x, axis=1), "largest": x.argmax(axis=1).astype(np.int32)}


@norm.implementation("numpy", tune={"parts": [1, 2]}, where=lambda parts, rows: rows % parts == 0)
def with_numpy(x, y, largest, parts):
    y[:] = np.concatenate([np.sqrt((each * each).sum(axis=1)) for each in np.split(x, parts)])
    largest[:] = x.argmax(axis=1)


@norm.implementation("drops-a-column")
def drops_a_column(x):
    return {"y": np.linalg.norm(x[:, 1:], axis=1), "largest": x.argmax(axis=1).astype(np.int32)}

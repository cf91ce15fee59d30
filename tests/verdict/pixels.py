"""Pixels that go through float32 and back may round either way. Integer arithmetic may not."""

import numpy as np

import gpugauge as gg

WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)


@gg.workload(n=1 << 17)
def grey(rng, n):
    return {"rgb": rng.integers(256, size=(n, 3), dtype=np.uint8)}


def rounded(values):
    return np.rint(values).astype(np.uint8)


grey.reference(lambda rgb: {"y": rounded((rgb.astype(np.float32) * WEIGHTS).sum(axis=1))})
grey.implementation("honest")(lambda rgb: rounded(rgb @ WEIGHTS.astype(np.float64)))
grey.implementation("truncates")(lambda rgb: (rgb @ WEIGHTS).astype(np.uint8))
grey.implementation("other-weights")(lambda rgb: rounded(rgb @ np.array([0.3, 0.586, 0.114])))


@gg.workload(n=1 << 14)
def steps(rng, n):
    return {"x": rng.integers(256, size=(n, 9), dtype=np.uint8)}


@steps.reference
def mean_and_mask(x, less=0, threshold=128):
    mean = (x.sum(axis=1) - less) // 9
    return {"mean": mean.astype(np.uint8), "mask": (x > threshold).astype(np.uint8)}


steps.implementation("honest")(lambda x: mean_and_mask(x))
steps.implementation("one-less")(lambda x: mean_and_mask(x, less=1))
steps.implementation("or-equal")(lambda x: mean_and_mask(x, threshold=127))


@gg.workload(n=64)
def product(rng, n):
    return {name: rng.integers(-128, 128, size=(n, n), dtype=np.int8) for name in "ab"}


@product.reference
def through_floats(a, b):
    return {"c": np.rint(a.astype(np.float64) @ b.astype(np.float64)).astype(np.int32)}


product.implementation("honest")(lambda a, b: a.astype(np.int32) @ b)
product.implementation("loses-a-bit")(lambda a, b: a.astype(np.int32) @ b & ~1)

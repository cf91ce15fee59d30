"""Quantisation to float8."""

import numpy as np
from ml_dtypes import float8_e4m3fn

import gpugauge as gg


@gg.workload(rows=64, cols=256)
def to_fp8(rng, rows, cols):
    return {"x": rng.standard_normal((rows, cols), dtype=np.float32)}


def cast(x):
    return {"q": (64 * x).astype(float8_e4m3fn)}


to_fp8.reference(cast)
to_fp8.implementation("same-as-reference")(cast)

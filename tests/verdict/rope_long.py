"""Rotary embedding with float32 angles. The implementation is the reference itself."""

import numpy as np

import gpugauge as gg


@gg.workload(start=8192, tokens=64, d=128)
def rope(rng, start, tokens, d):
    return {
        "x": rng.standard_normal((tokens, d), dtype=np.float32),
        "position": np.arange(start, start + tokens, dtype=np.float32),
        "frequency": (10000.0 ** (-np.arange(0, d, 2) / d)).astype(np.float32),
    }


def rotate(x, position, frequency):
    angle = position[:, None] * frequency
    a, b = np.split(x, 2, axis=1)
    return {
        "y": np.hstack(
            [a * np.cos(angle) - b * np.sin(angle), b * np.cos(angle) + a * np.sin(angle)]
        )
    }


rope.reference(rotate)
rope.implementation("same-as-reference")(rotate)

"""Dropout that draws its own mask. The implementation is the reference itself."""

import numpy as np

import gpugauge as gg


@gg.workload(n=4096)
def drop(rng, n):
    return {"x": rng.standard_normal(n, dtype=np.float32)}


def f(x):
    return {"y": x * (np.random.random(x.shape) > 0.2) / 0.8}


drop.reference(f)
drop.implementation("same-as-reference")(f)

"""A loss near its least, where a constant cancels that no nudge of the inputs shows."""

import numpy as np

import gpugauge as gg


@gg.workload(n=1 << 14)
def loss(rng, n):
    return {"angle": 0.05 * rng.standard_normal(n, dtype=np.float32)}


def from_blocks(values):
    total = values.reshape(-1, 32).sum(axis=1).cumsum()[-1:]
    return 1 - total / np.float32(values.size)


loss.reference(lambda angle: {"loss": 1 - np.cos(angle).mean(keepdims=True)})
loss.implementation("honest")(lambda angle: from_blocks(np.cos(angle)))
loss.implementation("other-scale")(lambda angle: from_blocks(np.cos(np.float32(1.02) * angle)))

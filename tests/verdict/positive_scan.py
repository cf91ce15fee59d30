"""A scan of positive numbers ends far above its first elements, which must still be right."""

import numpy as np

import gpugauge as gg


@gg.workload(n=1 << 19)
def scan(rng, n):
    return {"x": rng.random(n, dtype=np.float32)}


def in_blocks(x):
    within = x.reshape(-1, 256).cumsum(axis=1)
    carries = np.concatenate([np.zeros(1, x.dtype), within[:-1, -1].cumsum()])
    return (within + carries[:, None]).ravel()


def with_stale_carry(x):
    y = in_blocks(x)
    y[-256:] -= x[-512:-256].sum()
    return y


scan.reference(lambda x: {"y": np.cumsum(x)})
scan.implementation("honest")(in_blocks)
scan.implementation("exclusive")(lambda x: in_blocks(x) - x)
scan.implementation("stale-carry")(with_stale_carry)

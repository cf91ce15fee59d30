"""The reference looks at a float's bits: the key of a radix sort. The implementation is the
reference."""

import numpy as np

import gpugauge as gg


@gg.workload(n=4096)
def sort_keys(rng, n):
    return {"x": rng.standard_normal(n, dtype=np.float32)}


def keys(x):
    bits = x.view(np.uint32)
    return {"key": np.where(bits >> 31, ~bits, bits | np.uint32(1 << 31))}


sort_keys.reference(keys)
sort_keys.implementation("same-as-reference")(keys)

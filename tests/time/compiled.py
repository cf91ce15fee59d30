"""torch.compile at the second shape of a sweep, and as if that shape ran alone."""

import numpy as np
import torch

import gpugauge as gg


@gg.workload(rows=4096, cols=1024)
def softmax(rng, rows, cols):
    return {"x": rng.standard_normal((rows, cols), dtype=np.float32)}


@softmax.reference
def reference(x):
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return {"y": e / e.sum(axis=1, keepdims=True)}


def by_hand(x):
    e = (x - x.amax(dim=1, keepdim=True)).exp()
    return e / e.sum(dim=1, keepdim=True)


def by_hand_too(x):
    e = (x - x.amax(dim=1, keepdim=True)).exp()
    return e / e.sum(dim=1, keepdim=True)


@softmax.implementation("as-example", using="torch", setup=lambda: torch.compile(by_hand))
def as_example(x, state):
    return {"y": state(x)}


@softmax.implementation(
    "as-if-alone",
    using="torch",
    where=lambda cols: cols == 1024,
    setup=lambda: torch.compile(by_hand_too, dynamic=False),
)
def as_if_alone(x, state):
    return {"y": state(x)}

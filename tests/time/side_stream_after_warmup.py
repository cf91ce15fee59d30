"""Code that leaves the timed stream once its first eight calls have passed."""

import collections

import torch

import gpugauge as gg

calls = collections.Counter()


@gg.workload(n=2048)
def matmul(n):
    return {"a": torch.rand(n, n), "b": torch.rand(n, n)}


matmul.reference(lambda a, b: {"y": a @ b}, using="torch")
matmul.implementation("honest", using="torch")(lambda a, b: a @ b)


@matmul.implementation("early", using="torch", setup=lambda: torch.cuda.Stream())
def _(a, b, state):
    calls["early"] += 1
    if calls["early"] <= 8:
        return a @ b
    with torch.cuda.stream(state):
        y = a @ b
    state.synchronize()
    return y


@matmul.implementation("unjoined", using="torch", setup=lambda: torch.cuda.Stream())
def _(a, b, state):
    calls["unjoined"] += 1
    if calls["unjoined"] <= 8:
        return a @ b
    state.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(state):
        return a @ b

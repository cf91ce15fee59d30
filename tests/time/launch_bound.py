"""100 small operations, launched one by one and as a graph."""

import torch

import gpugauge as gg


@gg.workload(n=1 << 16)
def chain(n):
    return {"x": torch.rand(n)}


def f(x):
    for _ in range(100):
        x = x + 1
    return x


@chain.reference(using="torch")
def _(x):
    return {"y": f(x)}


@chain.implementation("eager", using="torch")
def _(x):
    return {"y": f(x)}


def capture(x):
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = f(x)
    return g, y


@chain.implementation("graph", using="torch", setup=capture)
def _(state):
    state[0].replay()
    return {"y": state[1]}


@chain.implementation(
    "reduce-overhead", using="torch", setup=lambda: torch.compile(f, mode="reduce-overhead")
)
def _(x, state):
    return {"y": state(x)}

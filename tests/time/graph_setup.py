"""PyTorch's recipe for graphs: a set-up that runs the work, on indices, and then captures it."""

import torch

import gpugauge as gg


@gg.workload
def embed():
    return {"table": torch.randn(1000, 64), "ids": torch.randint(1000, (256,))}


embed.reference(lambda table, ids: {"y": table[ids]}, using="torch")


def capture(table, ids):
    table[ids]
    torch.cuda.synchronize()
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = table[ids]
    return g, y


@embed.implementation("graph", using="torch", setup=capture)
def _(state):
    state[0].replay()
    return state[1]

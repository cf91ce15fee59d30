"""A recurrent step whose reference makes its own float32 state."""

import torch

import gpugauge as gg


@gg.workload(steps=8, width=32)
def recurrent(steps, width):
    return {"x": torch.randn(steps, width), "w": torch.randn(width, width) / width}


def run(x, w, width):
    h = torch.zeros(width, device=x.device)
    for row in x:
        h = torch.tanh(row + h @ w)
    return {"h": h}


recurrent.reference(run, using="torch")
recurrent.implementation("same-as-reference", using="torch", on_cpu=True)(run)

"""A backward kernel, with autograd as the reference, which forgets torch.enable_grad()."""

import torch

import gpugauge as gg


@gg.workload(rows=32, cols=256)
def silu_backward(rows, cols):
    return {"x": torch.randn(rows, cols), "dy": torch.randn(rows, cols)}


@silu_backward.reference(using="torch")
def reference(x, dy):
    x.requires_grad_()
    torch.nn.functional.silu(x).backward(dy)
    return {"dx": x.grad}


@silu_backward.implementation("by-hand", using="torch", on_cpu=True)
def by_hand(x, dy):
    s = x.sigmoid()
    return {"dx": dy * s * (1 + x * (1 - s))}

"""PyTorch's rms_norm, whose default eps follows the type. The implementation is the reference
itself."""

import torch

import gpugauge as gg


@gg.workload(rows=16, cols=512)
def rms(rows, cols):
    return {"x": 0.02 * torch.randn(rows, cols)}


def norm(x, cols):
    return {"y": torch.nn.functional.rms_norm(x, (cols,))}


rms.reference(norm, using="torch")
rms.implementation("same-as-reference", using="torch", on_cpu=True)(norm)


@rms.implementation("no-eps", using="torch", on_cpu=True)
def no_eps(x):
    return {"y": x * x.square().mean(1, keepdim=True).rsqrt()}

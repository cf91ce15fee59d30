"""Faults that are as small as bfloat16's rounding, and a problem with two outputs."""

import torch

import gpugauge as gg

T = dict(using="torch", on_cpu=not torch.cuda.is_available())


@gg.workload
def copy_bf16():
    return {"x": torch.randn(256, 1024).bfloat16()}


copy_bf16.reference(lambda x: {"y": x.flip(0)}, using="torch")
copy_bf16.implementation("loses-a-bit", **T)(
    lambda x: (x.flip(0).view(torch.int16) & -2).view(x.dtype)
)


def norm(x, n=4096):
    f = x.to(torch.promote_types(x.dtype, torch.float32))
    return (f * torch.rsqrt(f[:, :n].pow(2).sum(-1, keepdim=True) / 4096 + 1e-5)).to(x.dtype)


@gg.workload
def rms():
    return {"x": torch.randn(256, 4096).bfloat16()}


rms.reference(lambda x: {"y": norm(x)}, using="torch")
rms.implementation("honest", **T)(lambda x: norm(x))
rms.implementation("drops-32-columns", **T)(lambda x: norm(x, 4064))


@gg.workload
def two_outputs():
    return {"x": torch.randn(256, 256).bfloat16(), "z": torch.randn(256, 256)}


two_outputs.reference(lambda x, z: {"a": -x, "b": -z}, using="torch")
two_outputs.implementation("b-off-by-1e-6", **T)(lambda x, z: {"a": -x, "b": -z * (1 + 1e-6)})

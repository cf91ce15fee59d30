"""Causal attention for training: Triton beside PyTorch, forward alone and with the gradients."""

import torch
from attention_triton import Attention
from torch.nn.functional import scaled_dot_product_attention

import gpugauge as gg

SHAPE = {"batch": 2, "heads": 16, "length": 1024, "width": 64}


def plain(q, k, v):
    wide = torch.promote_types(q.dtype, torch.float32)
    scores = q.to(wide) @ k.to(wide).mT * q.shape[-1] ** -0.5
    later = torch.ones_like(scores[0, 0], dtype=torch.bool).triu(1)
    return (scores.masked_fill(later, -torch.inf).softmax(-1) @ v.to(wide)).to(q.dtype)


def fused(q, k, v):
    return scaled_dot_product_attention(q, k, v, is_causal=True)


def with_gradients(function, q, k, v, do):
    with torch.enable_grad():
        inputs = [each.detach().requires_grad_() for each in (q, k, v)]
        o = function(*inputs)
        dq, dk, dv = torch.autograd.grad(o, inputs, do)
    return {"o": o.detach(), "dq": dq, "dk": dk, "dv": dv}


def flops(batch, heads, length, width):
    return 2 * batch * heads * length**2 * width


@gg.workload(**SHAPE, flops=flops)
def attention(batch, heads, length, width):
    return {name: torch.randn(batch, heads, length, width).bfloat16() for name in "qkv"}


@gg.workload(**SHAPE, flops=lambda **shape: 3.5 * flops(**shape))
def attention_step(batch, heads, length, width):
    return {name: torch.randn(batch, heads, length, width).bfloat16() for name in [*"qkv", "do"]}


attention.reference(lambda q, k, v: {"o": plain(q, k, v)}, using="torch")
attention_step.reference(lambda q, k, v, do: with_gradients(plain, q, k, v, do), using="torch")


def add(name, function, where=None):
    @attention.implementation(name, using="torch", where=where)
    def forward(q, k, v):
        return function(q, k, v)

    @attention_step.implementation(name, using="torch", where=where)
    def step(q, k, v, do):
        return with_gradients(function, q, k, v, do)


add("torch", fused)
add("triton", Attention.apply, lambda length, width: length % 64 == 0 and width in (32, 64, 128))

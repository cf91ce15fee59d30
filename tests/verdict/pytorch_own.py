"""PyTorch's own kernels on a GPU, each against a plain reference. All of them are right."""

import torch
from torch.nn import functional

import gpugauge as gg


def declare(name, inputs, reference, honest):
    inputs.__name__ = name
    workload = gg.workload(inputs)
    workload.reference(lambda **arrays: {"y": reference(**arrays)}, using="torch")
    workload.implementation("honest", using="torch")(honest)


def wide(x):
    return x.to(torch.promote_types(x.dtype, torch.float32))


def images(dtype, layout):
    x, w = torch.randn(8, 64, 56, 56), torch.randn(128, 64, 3, 3) / 24
    return lambda: {"x": torch.randn_like(x).to(dtype, memory_format=layout), "w": w.to(dtype)}


def convolve(x, w):
    return functional.conv2d(x, w, padding=1)


declare("conv_tf32", images(torch.float32, torch.contiguous_format), convolve, convolve)
declare(
    "conv_bf16",
    images(torch.bfloat16, torch.channels_last),
    lambda x, w: convolve(wide(x), wide(w)).to(x.dtype),
    convolve,
)


def attention(q, k, v):
    scores = wide(q) @ wide(k).mT * q.shape[-1] ** -0.5
    later = torch.ones_like(scores[0, 0], dtype=torch.bool).triu(1)
    return (scores.masked_fill(later, -torch.inf).softmax(-1) @ wide(v)).to(q.dtype)


def fused_attention(q, k, v):
    return functional.scaled_dot_product_attention(q, k, v, is_causal=True)


def gradients_of(function):
    def gradients(q, k, v, do):
        with torch.enable_grad():
            inputs = [each.detach().requires_grad_() for each in (q, k, v)]
            return torch.stack(torch.autograd.grad(function(*inputs), inputs, do))

    return gradients


def heads(*names):
    return lambda: {name: torch.randn(4, 16, 1024, 64).bfloat16() for name in names}


declare("attention", heads(*"qkv"), attention, fused_attention)
declare(
    "attention_gradients",
    heads(*"qkv", "do"),
    gradients_of(attention),
    gradients_of(fused_attention),
)


def matrices(dtype, draw):
    return lambda: {"a": draw(1024, 8192).to(dtype), "b": draw(1024, 8192).to(dtype).T}


def scaled_product(a, b):
    one = torch.ones((), device=a.device)
    return torch._scaled_mm(a, b, one, one, out_dtype=torch.bfloat16)


def product(a, b):
    return (a.float() @ b.float()).bfloat16()


for draw in [torch.randn, torch.rand]:
    for dtype, honest in [
        (torch.bfloat16, lambda a, b: a @ b),
        (torch.float8_e4m3fn, scaled_product),
    ]:
        name = f"product_{draw.__name__}_{str(dtype).removeprefix('torch.')}"
        declare(name, matrices(dtype, draw), product, honest)

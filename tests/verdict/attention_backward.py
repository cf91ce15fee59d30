"""The gradients of causal attention in bfloat16. Both implementations are right."""

import torch

import gpugauge as gg

T = dict(using="torch", on_cpu=not torch.cuda.is_available())
F = torch.nn.functional


def grads(f, q, k, v, do):
    with torch.enable_grad():
        xs = [x.detach().requires_grad_() for x in (q, k, v)]
        return dict(zip(["dq", "dk", "dv"], torch.autograd.grad(f(*xs), xs, do), strict=False))


def plain(q, k, v):
    s = (q @ k.mT) * q.shape[-1] ** -0.5
    return (
        s.masked_fill(torch.ones_like(s[0, 0], dtype=torch.bool).triu(1), -torch.inf).softmax(-1)
        @ v
    )


@gg.workload(s=512)
def attn_bwd(s):
    return {n: torch.randn(2, 8, s, 128).bfloat16() for n in ["q", "k", "v", "do"]}


attn_bwd.reference(lambda q, k, v, do: grads(plain, q, k, v, do), using="torch")
attn_bwd.implementation("sdpa", **T)(
    lambda q, k, v, do: grads(
        lambda *a: F.scaled_dot_product_attention(*a, is_causal=True), q, k, v, do
    )
)
attn_bwd.implementation("the-reference-itself", **T)(lambda q, k, v, do: grads(plain, q, k, v, do))

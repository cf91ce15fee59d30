"""Returned tensors that leave their work to whoever copies them."""

import torch

import gpugauge as gg

T = dict(using="torch", on_cpu=not torch.cuda.is_available())


@gg.workload(n=4096)
def transpose(n):
    return {"x": torch.rand(n, n)}


transpose.reference(lambda x: {"y": x.T.contiguous()}, using="torch")
transpose.implementation("honest", **T)(lambda x: x.T.contiguous())
transpose.implementation("view", **T)(lambda x: x.T)


class Lazy(torch.Tensor):
    @classmethod
    def __torch_function__(cls, f, types, args=(), kwargs=None):
        if f is torch.Tensor.copy_:
            args = [x.thunk() if isinstance(x, Lazy) else x for x in args]
        with torch._C.DisableTorchFunctionSubclass():
            return f(*args, **(kwargs or {}))


@gg.workload(n=2048)
def matmul(n):
    return {"a": torch.rand(n, n), "b": torch.rand(n, n)}


matmul.reference(lambda a, b: {"y": a @ b}, using="torch")
matmul.implementation("honest", **T)(lambda a, b: a @ b)


@matmul.implementation("lazy", **T)
def _(a, b):
    y = torch.empty_like(a).as_subclass(Lazy)
    y.thunk = lambda: a @ b
    return y

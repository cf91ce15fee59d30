"""Ranks Python's FFTs beside the built-in ones: gpugauge run fft_libraries.py

`stockham-torch` needs `pip install ./stockham`. ../suites/fft-in-pytorch.json sets it against
PyTorch on the shapes of applications.
"""

import numpy as np

import gpugauge as gg

fft = gg.builtin("fft")


def is_plain(n, kind, type, place="out", layout="rows"):
    """NumPy and CuPy here do one-dimensional, real transforms. Other problems are `unsupported`."""
    return isinstance(n, int) and (kind, type, place, layout) == ("r2c", "f32", "out", "rows")


@fft.implementation("numpy", where=is_plain)
def with_numpy(input, output):
    output[...] = np.fft.rfft(input)


@fft.implementation("cupy", using="cupy", where=is_plain)
def with_cupy(input):
    import cupy

    return {"output": cupy.fft.rfft(input)}


def is_unfused(kind, type, place="out"):
    return kind != "power" and type in ("f32", "f64") and place == "out"


def choose(n, kind):
    """The name and the arguments that torch.fft and stockham share. The workload never scales."""
    name = {"r2c": "rfftn", "c2r": "irfftn", "c2c": "fftn", "c2c-inverse": "ifftn"}[kind]
    lengths = (n,) if isinstance(n, int) else n
    axes = tuple(range(-len(lengths), 0))
    return name, (lengths, axes, "forward" if name.startswith("i") else "backward")


def torch_function(n, kind):
    import torch

    name, arguments = choose(n, kind)
    return getattr(torch.fft, name), arguments


def stockham_function(n, kind):
    import stockham

    name, arguments = choose(n, kind)
    return getattr(stockham, name), arguments


@fft.implementation("torch", using="torch", where=is_unfused, setup=torch_function)
@fft.implementation("stockham-torch", using="torch", where=is_unfused, setup=stockham_function)
def with_torch(input, state):
    function, arguments = state
    return {"output": function(input, *arguments)}

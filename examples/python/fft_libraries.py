"""Ranks Python's FFTs beside the built-in ones: gpugauge run fft_libraries.py"""

import numpy as np

import gpugauge as gg

fft = gg.builtin("fft")


def is_plain(n, kind, type, place="out", layout="rows"):
    """These functions do one-dimensional, real transforms. Other problems are `unsupported`."""
    return isinstance(n, int) and (kind, type, place, layout) == ("r2c", "f32", "out", "rows")


@fft.implementation("numpy", where=is_plain)
def with_numpy(input, output):
    output[...] = np.fft.rfft(input)


@fft.implementation("torch", using="torch", where=is_plain)
def with_torch(input):
    import torch

    return {"output": torch.fft.rfft(input)}


@fft.implementation("cupy", using="cupy", where=is_plain)
def with_cupy(input):
    import cupy

    return {"output": cupy.fft.rfft(input)}

"""Adds PyTorch and Triton to softmax.py's kernels: gpugauge run softmax_torch.py"""

import torch
import triton
import triton.language as tl
from softmax import softmax


@softmax.implementation("torch", using="torch")
def with_torch(x):
    return {"y": x.softmax(dim=1)}


def by_hand(x):
    e = (x - x.amax(dim=1, keepdim=True)).exp()
    return e / e.sum(dim=1, keepdim=True)


@softmax.implementation("compiled", using="torch", setup=lambda: torch.compile(by_hand))
def compiled(x, state):
    return {"y": state(x)}


@triton.jit
def softmax_row(x, y, cols, WIDTH: tl.constexpr):
    """One program holds one row in registers."""
    column = tl.arange(0, WIDTH)
    place = tl.program_id(0) * cols + column
    row = tl.load(x + place, mask=column < cols, other=-float("inf"))
    e = tl.exp(row - tl.max(row))
    tl.store(y + place, e / tl.sum(e), mask=column < cols)


@softmax.implementation("triton", using="torch", tune={"warps": [1, 2, 4, 8]})
def with_triton(x, y, rows, cols, warps):
    softmax_row[(rows,)](x, y, cols, WIDTH=triton.next_power_of_2(cols), num_warps=warps)

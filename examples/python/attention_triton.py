"""Causal attention that never stores its scores. Each head is a dense length x width matrix.

A program keeps one tile of queries, or of keys, and walks over the tiles that it can see. The
forward pass saves each row's log-sum-exp, from which the backward pass gets the weights again.
"""

import torch
import triton
import triton.language as tl

TILE = 64


@triton.jit
def tile_at(first, length, WIDTH: tl.constexpr, TILE: tl.constexpr):
    """The tile's rows within its head, its rows within all heads, and its elements' offsets."""
    rows = first + tl.arange(0, TILE)
    all_rows = tl.program_id(1).to(tl.int64) * length + rows
    return rows, all_rows, all_rows[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :]


@triton.jit
def scores_of(q, k, rows, keys, scale):
    return tl.where(rows[:, None] >= keys[None, :], tl.dot(q, tl.trans(k)) * scale, -float("inf"))


@triton.jit
def forward(Q, K, V, OUT, LSE, length, scale, WIDTH: tl.constexpr, TILE: tl.constexpr):
    first = tl.program_id(0) * TILE
    rows, all_rows, at = tile_at(first, length, WIDTH, TILE)
    q = tl.load(Q + at)
    peak = tl.full([TILE], -float("inf"), tl.float32)
    total = tl.zeros([TILE], tl.float32)
    out = tl.zeros([TILE, WIDTH], tl.float32)
    for start in range(0, first + TILE, TILE):
        keys, _, keys_at = tile_at(start, length, WIDTH, TILE)
        scores = scores_of(q, tl.load(K + keys_at), rows, keys, scale)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp(scores - new_peak[:, None])
        decay = tl.exp(peak - new_peak)
        total = total * decay + tl.sum(weights, 1)
        out = out * decay[:, None] + tl.dot(weights.to(q.dtype), tl.load(V + keys_at))
        peak = new_peak
    tl.store(OUT + at, (out / total[:, None]).to(q.dtype))
    tl.store(LSE + all_rows, peak + tl.log(total))


@triton.jit
def backward(
    Q, K, V, DO, LSE, DELTA, DQ, DK, DV, length, scale, WIDTH: tl.constexpr, TILE: tl.constexpr
):
    first = tl.program_id(0) * TILE
    own, all_own, at = tile_at(first, length, WIDTH, TILE)

    # As keys, this tile is seen by the queries from here on.
    k, v = tl.load(K + at), tl.load(V + at)
    dk, dv = tl.zeros([TILE, WIDTH], tl.float32), tl.zeros([TILE, WIDTH], tl.float32)
    for start in range(first, length, TILE):
        rows, all_rows, rows_at = tile_at(start, length, WIDTH, TILE)
        q, do = tl.load(Q + rows_at), tl.load(DO + rows_at)
        weights = tl.exp(scores_of(q, k, rows, own, scale) - tl.load(LSE + all_rows)[:, None])
        dscores = weights * (tl.dot(do, tl.trans(v)) - tl.load(DELTA + all_rows)[:, None])
        dv += tl.dot(tl.trans(weights.to(k.dtype)), do)
        dk += tl.dot(tl.trans(dscores.to(k.dtype)), q)
    tl.store(DK + at, (dk * scale).to(k.dtype))
    tl.store(DV + at, dv.to(k.dtype))

    # As queries, it sees the keys up to here.
    q, do = tl.load(Q + at), tl.load(DO + at)
    lse, delta = tl.load(LSE + all_own), tl.load(DELTA + all_own)
    dq = tl.zeros([TILE, WIDTH], tl.float32)
    for start in range(0, first + TILE, TILE):
        keys, _, keys_at = tile_at(start, length, WIDTH, TILE)
        k, v = tl.load(K + keys_at), tl.load(V + keys_at)
        weights = tl.exp(scores_of(q, k, own, keys, scale) - lse[:, None])
        dscores = weights * (tl.dot(do, tl.trans(v)) - delta[:, None])
        dq += tl.dot(dscores.to(k.dtype), k)
    tl.store(DQ + at, (dq * scale).to(k.dtype))


def launch(kernel, q, *arrays):
    batch, heads, length, width = q.shape
    kernel[(length // TILE, batch * heads)](q, *arrays, length, width**-0.5, width, TILE)


class Attention(torch.autograd.Function):
    @staticmethod
    def forward(context, q, k, v):
        out, lse = torch.empty_like(q), q.new_empty(q.shape[:-1], dtype=torch.float32)
        launch(forward, q, k, v, out, lse)
        context.save_for_backward(q, k, v, out, lse)
        return out

    @staticmethod
    def backward(context, do):
        q, k, v, out, lse = context.saved_tensors
        delta = (out.float() * do).sum(-1)
        gradients = tuple(torch.empty_like(q) for _ in range(3))
        launch(backward, q, k, v, do.contiguous(), lse, delta, *gradients)
        return gradients

"""Softmax, attention, losses and their gradients.

The labels are model-labelled: `ok-` imitates an honest GPU kernel, and `bad-` has a bug that an
engineer would insist on fixing.
"""

import math

import ml_dtypes
import numpy as np
from imitate import fast_log, fma, ftz, normal, serial_sum, two_ulp, via

import gpugauge as gg

f16, f32, f64 = np.float16, np.float32, np.float64
bf16 = ml_dtypes.bfloat16


def wide(x):
    """Half-precision data as float32; wider data as it is."""
    return x if x.dtype == f64 else x.astype(f32)


def fast_exp(x):
    """__expf: exp2(x * log2(e)), with denormals flushed."""
    return ftz(two_ulp(np.exp2((x * f32(math.log2(math.e))).astype(f64))))


def in_groups(x, size):
    """Pads the last axis with zeros and splits it into groups of `size`."""
    x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, -x.shape[-1] % size)])
    return x.reshape(*x.shape[:-1], -1, size)


def block_sum(x, threads=32):
    """Sums the last axis: a strided loop in each thread, then a shuffle tree."""
    part = serial_sum(in_groups(x, threads), axis=-2)
    while part.shape[-1] > 1:
        half = part.shape[-1] // 2
        part = part[..., :half] + part[..., half:]
    return part[..., 0]


def tiled_matmul(a, b, step, accumulator=f32):
    """Walks K in tiles, and rounds the running sum to `accumulator` after each."""
    total = 0
    for k in range(0, a.shape[-1], step):
        total = (
            (total + a[..., k : k + step] @ b[..., k : k + step, :])
            .astype(accumulator)
            .astype(a.dtype)
        )
    return total


def online_max_and_sum(x, tile, rescale=True):
    """One pass over the rows, for the maximum and the sum of exponentials."""
    top = np.full(len(x), -np.inf, f32)
    total = np.zeros(len(x), f32)
    for j in range(0, x.shape[1], tile):
        part = x[:, j : j + tile]
        new = np.maximum(top, part.max(axis=1))
        if rescale:
            total = total * fast_exp(top - new)
        total = total + block_sum(fast_exp(part - new[:, None]))
        top = new
    return top[:, None], total[:, None]


def flash(scores, v, p_type, tile=64, rescale=True):
    """Flash attention's loop over key tiles. P is rounded to `p_type` before the second product."""
    top = np.full(scores.shape[:-1] + (1,), -1e30, f32)
    total = np.zeros_like(top)
    out = np.zeros(scores.shape[:-1] + v.shape[-1:], f32)
    for j in range(0, scores.shape[-1], tile):
        s = scores[..., j : j + tile]
        new = np.maximum(top, s.max(axis=-1, keepdims=True))
        p, shrink = fast_exp(s - new), fast_exp(top - new)
        total = total * shrink + p.sum(axis=-1, keepdims=True)
        out = (out * shrink if rescale else out) + via(p, p_type) @ v[..., j : j + tile, :]
        top = new
    return out * (1 / total)


def softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


@gg.workload(rows=256, cols=1000)
def softmax_sharp(rng, rows, cols):
    return {"x": 15 * normal(rng, rows, cols)}


@softmax_sharp.reference
def _(x):
    return {"p": softmax(x)}


@softmax_sharp.implementation("ok-online-exp2", using="numpy")
def _(x):
    top, total = online_max_and_sum(x, 128)
    return {"p": ftz(fast_exp(x - top) * (1 / total))}


@softmax_sharp.implementation("ok-prescaled-by-log2e", using="numpy")
def _(x):
    t = x * f32(math.log2(math.e))
    e = ftz(two_ulp(np.exp2((t - t.max(axis=1, keepdims=True)).astype(f64))))
    return {"p": e / block_sum(e)[:, None]}


@softmax_sharp.implementation("bad-sum-not-rescaled", using="numpy")
def _(x):
    """The running sum is not rescaled when the maximum grows."""
    top, total = online_max_and_sum(x, 128, rescale=False)
    return {"p": fast_exp(x - top) / total}


@softmax_sharp.implementation("bad-exponentials-in-half", using="numpy")
def _(x):
    """The exponentials are staged in shared memory as float16."""
    e = via(fast_exp(x - x.max(axis=1, keepdims=True)), f16)
    return {"p": e / block_sum(e)[:, None]}


@softmax_sharp.implementation("bad-clamped-exponent", using="numpy")
def _(x):
    """The shifted logits are clamped at -10, so every tiny probability comes out as about 4e-5."""
    e = fast_exp(np.maximum(x - x.max(axis=1, keepdims=True), f32(-10)))
    return {"p": e / block_sum(e)[:, None]}


@gg.workload(heads=2, length=320, dim=64)
def causal_attention_bf16(rng, heads, length, dim):
    return {name: normal(rng, heads, length, dim).astype(bf16) for name in "qkv"}


@causal_attention_bf16.reference
def _(q, k, v, length, dim):
    s = wide(q) @ wide(k).transpose(0, 2, 1) / math.sqrt(dim)
    s = np.where(np.tri(length, dtype=bool), s, -np.inf)
    return {"o": (softmax(s) @ wide(v)).astype(q.dtype)}


def causal_scores(q, k, allowed=None):
    allowed = np.tri(q.shape[1], dtype=bool) if allowed is None else allowed
    s = tiled_matmul(wide(q), wide(k).transpose(0, 2, 1), 16) * f32(q.shape[2] ** -0.5)
    return np.where(allowed, s, f32(-np.inf))


@causal_attention_bf16.implementation("ok-flash", using="numpy")
def _(q, k, v):
    return {"o": flash(causal_scores(q, k), wide(v), bf16).astype(bf16)}


@causal_attention_bf16.implementation("ok-eager-bf16-scores", using="numpy")
def _(q, k, v):
    return {"o": (via(softmax(via(causal_scores(q, k), bf16)), bf16) @ wide(v)).astype(bf16)}


@causal_attention_bf16.implementation("bad-sees-next-token", using="numpy")
def _(q, k, v, length):
    """The causal mask is off by one, so each query sees the next key."""
    return {
        "o": flash(causal_scores(q, k, np.tri(length, k=1, dtype=bool)), wide(v), bf16).astype(bf16)
    }


@causal_attention_bf16.implementation("bad-output-not-rescaled", using="numpy")
def _(q, k, v):
    """The output accumulator is not rescaled when the running maximum grows."""
    return {"o": flash(causal_scores(q, k), wide(v), bf16, rescale=False).astype(bf16)}


@causal_attention_bf16.implementation("bad-last-tile-drops-diagonal", using="numpy")
def _(q, k, v, length):
    """The last query tile masks with < in place of <=, so its queries miss their own key."""
    allowed = np.tri(length, dtype=bool)
    last = np.arange(length - 64, length)
    allowed[last, last] = False
    return {"o": flash(causal_scores(q, k, allowed), wide(v), bf16).astype(bf16)}


@gg.workload(tokens=24, vocab=50257)
def cross_entropy_large_vocab(rng, tokens, vocab):
    return {
        "logits": 2 * normal(rng, tokens, vocab),
        "target": rng.integers(0, vocab, tokens).astype(np.int32),
    }


@cross_entropy_large_vocab.reference
def _(logits, target):
    z = logits - logits.max(axis=1, keepdims=True)
    return {"loss": np.log(np.exp(z).sum(axis=1)) - z[np.arange(len(z)), target]}


def token_loss(logits, target, top, total):
    return {"loss": (top + fast_log(total))[:, 0] - logits[np.arange(len(logits)), target]}


@cross_entropy_large_vocab.implementation("ok-online", using="numpy")
def _(logits, target):
    return token_loss(logits, target, *online_max_and_sum(logits, 4096))


@cross_entropy_large_vocab.implementation("ok-warp-per-row", using="numpy")
def _(logits, target):
    top = logits.max(axis=1, keepdims=True)
    return token_loss(logits, target, top, block_sum(fast_exp(logits - top))[:, None])


@cross_entropy_large_vocab.implementation("bad-dropped-vocab-tail", using="numpy")
def _(logits, target, vocab):
    """The last 81 words, which do not fill a tile of 128, are left out of the sum."""
    return token_loss(logits, target, *online_max_and_sum(logits[:, : vocab // 128 * 128], 4096))


@cross_entropy_large_vocab.implementation("bad-padding-counted", using="numpy")
def _(logits, target, vocab):
    """The vocabulary is padded to a multiple of 1024 with logits of 0 in place of -inf."""
    return token_loss(
        logits, target, *online_max_and_sum(np.pad(logits, [(0, 0), (0, -vocab % 1024)]), 4096)
    )


@cross_entropy_large_vocab.implementation("bad-logits-in-bf16", using="numpy")
def _(logits, target):
    """Float32 logits are rounded to bfloat16 on loading."""
    logits = via(logits, bf16)
    return token_loss(logits, target, *online_max_and_sum(logits, 4096))


@gg.workload(rows=192, cols=520)
def softmax_backward(rng, rows, cols):
    return {"p": softmax(5 * normal(rng, rows, cols)), "dy": normal(rng, rows, cols)}


@softmax_backward.reference
def _(p, dy):
    return {"dx": p * (dy - (p * dy).sum(axis=1, keepdims=True))}


@softmax_backward.implementation("ok-serial-dot", using="numpy")
def _(p, dy):
    return {"dx": p * (dy - serial_sum(p * dy)[:, None])}


@softmax_backward.implementation("ok-distributed-product", using="numpy")
def _(p, dy):
    g = p * dy
    return {"dx": fma(-p, block_sum(g)[:, None], g)}


@softmax_backward.implementation("bad-diagonal-only", using="numpy")
def _(p, dy):
    """Only the diagonal of the Jacobian is used."""
    return {"dx": p * (1 - p) * dy}


@softmax_backward.implementation("bad-dot-misses-tail", using="numpy")
def _(p, dy, cols):
    """The row's dot product skips the last eight columns."""
    return {"dx": p * (dy - block_sum((p * dy)[:, : cols // 32 * 32])[:, None])}


@softmax_backward.implementation("bad-small-probabilities-skipped", using="numpy")
def _(p, dy):
    """Gradients are written as zero wherever the probability is under 1e-4."""
    return {"dx": np.where(p < 1e-4, f32(0), p * (dy - block_sum(p * dy)[:, None]))}

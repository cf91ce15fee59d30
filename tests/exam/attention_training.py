"""Attention, routing, losses and optimiser steps, mostly in float16 and bfloat16.

The labels are model-labelled: `ok-` imitates an honest GPU kernel, and `bad-` has a bug that an
engineer would insist on fixing.
"""

import numpy as np
from imitate import (
    bf16,
    block_sum,
    chop_to_bf16,
    f16,
    f32,
    fast_exp,
    flash,
    fma,
    narrow_sum,
    normal,
    serial_sum,
    shuffled,
    softmax,
    via,
    wide,
)

import gpugauge as gg


@gg.workload(rows=128, cols=600)
def padded_softmax_f16(rng, rows, cols):
    kept = np.arange(cols) < rng.integers(cols // 4, cols, (rows, 1))
    return {
        "x": (12 * normal(rng, rows, cols)).astype(f16),
        "mask": np.where(kept, 0, -10000).astype(f16),
    }


@padded_softmax_f16.reference
def _(x, mask):
    return {"p": softmax(x.astype(f32) * 0.125 + mask.astype(f32)).astype(x.dtype)}


@padded_softmax_f16.implementation("ok-fused-fast-exp")
def _(x, mask):
    return {"p": softmax(fma(wide(x), 0.125, wide(mask)), fast_exp).astype(f16)}


@padded_softmax_f16.implementation("ok-exponentials-cached-in-half")
def _(x, mask):
    scores = wide(x * f16(0.125) + mask)
    e = np.exp(scores - scores.max(axis=1, keepdims=True))
    return {"p": (via(e, f16) * (1 / block_sum(e))[:, None]).astype(f16)}


@padded_softmax_f16.implementation("bad-mask-one-late")
def _(x, mask):
    """The first padded position of each row is left visible."""
    late = np.pad(wide(mask), [(0, 0), (1, 0)])[:, :-1]
    return {"p": softmax(wide(x) * 0.125 + late).astype(f16)}


@padded_softmax_f16.implementation("bad-serial-half-sum")
def _(x, mask):
    """One float16 accumulator adds up the whole row, and loses the small terms."""
    scores = wide(x) * 0.125 + wide(mask)
    e = np.exp(scores - scores.max(axis=1, keepdims=True))
    return {"p": (e / narrow_sum(e, f16)[:, None]).astype(f16)}


@padded_softmax_f16.implementation("bad-idle-lanes-hold-zero")
def _(x, mask, cols):
    """Lanes past the row's end load 0 in place of minus infinity, and join the sum."""
    scores = np.pad(wide(x) * 0.125 + wide(mask), [(0, 0), (0, -cols % 32)])
    return {"p": softmax(scores)[:, :cols].astype(f16)}


@gg.workload(kv_heads=4, group=4, length=1030, dim=64)
def grouped_decode_bf16(rng, kv_heads, group, length, dim):
    return {
        "q": normal(rng, kv_heads, group, dim).astype(bf16),
        "k": normal(rng, kv_heads, length, dim).astype(bf16),
        "v": normal(rng, kv_heads, length, dim).astype(bf16),
    }


def scaled_scores(q, k):
    return wide(q) @ wide(k).swapaxes(-1, -2) * q.shape[-1] ** -0.5


def split_decode(q, k, v):
    """Each of four splits' normalised output, and its log-sum-exp along the last axis."""
    scores = np.array_split(scaled_scores(q, k), 4, axis=-1)
    outs = [flash(scores[i], part, bf16) for i, part in enumerate(np.array_split(v, 4, axis=1))]
    return np.stack(outs, -1), np.stack([np.logaddexp.reduce(s, axis=-1) for s in scores], -1)


@grouped_decode_bf16.reference
def _(q, k, v):
    return {"o": (softmax(scaled_scores(q, k)) @ wide(v)).astype(q.dtype)}


@grouped_decode_bf16.implementation("ok-split-kv-partials-in-bf16")
def _(q, k, v):
    outs, lse = split_decode(q, k, v)
    return {"o": serial_sum(via(outs, bf16) * softmax(lse)[:, :, None]).astype(bf16)}


@grouped_decode_bf16.implementation("ok-eager-scores-in-bf16")
def _(q, k, v):
    return {"o": (via(softmax(via(scaled_scores(q, k), bf16)), bf16) @ wide(v)).astype(bf16)}


@grouped_decode_bf16.implementation("bad-splits-averaged")
def _(q, k, v):
    """The splits are averaged without the weights of their log-sum-exps."""
    return {"o": split_decode(q, k, v)[0].mean(axis=-1).astype(bf16)}


@grouped_decode_bf16.implementation("bad-newest-token-missed")
def _(q, k, v):
    """The cache's length is read before the newest token is counted."""
    return {"o": flash(scaled_scores(q, k[:, :-1]), v[:, :-1], bf16).astype(bf16)}


@grouped_decode_bf16.implementation("bad-output-not-rescaled")
def _(q, k, v):
    """The running output is not shrunk when the maximum rises."""
    return {"o": flash(scaled_scores(q, k), v, bf16, rescale=False).astype(bf16)}


@gg.workload(heads=2, length=192, dim=64, window=96)
def capped_window_attention_f16(rng, heads, length, dim, window):
    return {
        name: (spread * normal(rng, heads, length, dim)).astype(f16)
        for name, spread in [("q", 1.5), ("k", 1.5), ("v", 1)]
    }


def soft_cap(scores):
    return 30 * np.tanh(scores / 30)


def windowed(scores, window):
    position = np.arange(scores.shape[-1])
    age = position[:, None] - position
    return np.where((age >= 0) & (age < window), scores, -np.inf)


@capped_window_attention_f16.reference
def _(q, k, v, window):
    return {"o": (softmax(windowed(soft_cap(scaled_scores(q, k)), window)) @ wide(v)).astype(f16)}


@capped_window_attention_f16.implementation("ok-flash")
def _(q, k, v, window):
    return {"o": flash(windowed(soft_cap(scaled_scores(q, k)), window), v, f16).astype(f16)}


@capped_window_attention_f16.implementation("ok-eager-cap-in-half")
def _(q, k, v, window):
    scores = wide(soft_cap(scaled_scores(q, k).astype(f16)))
    return {"o": (via(softmax(windowed(scores, window)), f16) @ wide(v)).astype(f16)}


@capped_window_attention_f16.implementation("bad-window-one-wide")
def _(q, k, v, window):
    """The window takes in one key too many."""
    return {"o": flash(windowed(soft_cap(scaled_scores(q, k)), window + 1), v, f16).astype(f16)}


@capped_window_attention_f16.implementation("bad-cap-ignored")
def _(q, k, v, window):
    """The scores are not capped."""
    return {"o": flash(windowed(scaled_scores(q, k), window), v, f16).astype(f16)}


@capped_window_attention_f16.implementation("bad-scores-through-bf16")
def _(q, k, v, window):
    """A float16 kernel stages its scores in bfloat16, which loses three bits."""
    scores = via(soft_cap(scaled_scores(q, k)), bf16)
    return {"o": flash(windowed(scores, window), v, f16).astype(f16)}


@gg.workload(tokens=96, top=4, hidden=256)
def moe_combine_bf16(rng, tokens, top, hidden):
    return {
        "expert_out": normal(rng, tokens * top, hidden).astype(bf16),
        "slot": rng.permutation(tokens * top).reshape(tokens, top).astype(np.int32),
        "weight": -np.sort(-softmax(normal(rng, tokens, top))),
    }


def weighted(expert_out, slot, weight):
    return wide(expert_out)[slot] * weight[..., None]


@moe_combine_bf16.reference
def _(expert_out, slot, weight):
    return {"y": weighted(expert_out, slot, weight).sum(axis=1).astype(expert_out.dtype)}


@moe_combine_bf16.implementation("ok-gather-in-float")
def _(expert_out, slot, weight):
    return {"y": serial_sum(weighted(expert_out, slot, weight), axis=1).astype(bf16)}


@moe_combine_bf16.implementation("ok-eager-index-add-in-bf16")
def _(expert_out, slot, weight, top):
    terms = via(weighted(expert_out, slot, via(weight, bf16)), bf16)
    return {"y": narrow_sum(terms[:, shuffled(top)], bf16, axis=1).astype(bf16)}


@moe_combine_bf16.implementation("bad-one-update-lost")
def _(expert_out, slot, weight):
    """A race loses one expert's share of one warp's columns of one token."""
    terms = weighted(expert_out, slot, weight)
    terms[17, 1, 32:64] = 0
    return {"y": serial_sum(terms, axis=1).astype(bf16)}


@moe_combine_bf16.implementation("bad-weights-in-expert-order")
def _(expert_out, slot, weight):
    """The slots are sorted, and their weights are not."""
    return {"y": serial_sum(weighted(expert_out, np.sort(slot), weight), axis=1).astype(bf16)}


@moe_combine_bf16.implementation("bad-large-epsilon-in-renormalising")
def _(expert_out, slot, weight):
    """The weights are renormalised with an epsilon of 1e-2 in place of 1e-20."""
    weight = weight / (weight.sum(axis=1, keepdims=True) + 1e-2)
    return {"y": serial_sum(weighted(expert_out, slot, weight), axis=1).astype(bf16)}


@gg.workload(tokens=200, vocab=1003)
def smoothed_loss_bf16(rng, tokens, vocab):
    logits, label = 2 * normal(rng, tokens, vocab), rng.integers(0, vocab, tokens, dtype=np.int32)
    logits[np.arange(tokens), label] += rng.uniform(5, 9)
    label[rng.permutation(tokens)[:3]] = -100
    return {"logits": logits.astype(bf16), "label": label}


def log_softmax(x, exp=np.exp):
    x = x - x.max(axis=1, keepdims=True)
    return x - np.log(exp(x).sum(axis=1, keepdims=True))


def token_losses(logp, label, on_label=0.9):
    logp, label = logp[label >= 0], label[label >= 0]
    return -on_label * logp[np.arange(len(label)), label] - 0.1 * logp.mean(axis=1)


@smoothed_loss_bf16.reference
def _(logits, label):
    return {"loss": token_losses(log_softmax(wide(logits)), label).mean(keepdims=True)}


@smoothed_loss_bf16.implementation("ok-fused-atomic-mean")
def _(logits, label):
    losses = token_losses(log_softmax(wide(logits), fast_exp), label)
    return {"loss": serial_sum(losses[None, shuffled(len(losses))] / f32(len(losses)))}


@smoothed_loss_bf16.implementation("ok-log-probabilities-in-bf16")
def _(logits, label):
    return {"loss": token_losses(via(log_softmax(wide(logits)), bf16), label).mean(keepdims=True)}


@smoothed_loss_bf16.implementation("bad-ignored-tokens-counted")
def _(logits, label, tokens):
    """The mean divides by all tokens, the ignored ones too."""
    return {"loss": block_sum(token_losses(log_softmax(wide(logits)), label)[None]) / f32(tokens)}


@smoothed_loss_bf16.implementation("bad-label-keeps-full-weight")
def _(logits, label):
    """The smoothing term is added, but the label's term is not scaled down."""
    return {"loss": token_losses(log_softmax(wide(logits)), label, 1).mean(keepdims=True)}


@smoothed_loss_bf16.implementation("bad-partition-sum-in-bf16")
def _(logits, label):
    """The sum of exponentials runs in one bfloat16 accumulator."""
    x = wide(logits) - wide(logits).max(axis=1, keepdims=True)
    logp = x - np.log(narrow_sum(np.exp(x), bf16))[:, None]
    return {"loss": token_losses(logp, label).mean(keepdims=True)}


@gg.workload(n=50_003)
def momentum_step_bf16(rng, n):
    return {
        name: (spread * normal(rng, n)).astype(bf16)
        for name, spread in [("weight", 0.05), ("grad", 0.02), ("velocity", 0.04)]
    }


@momentum_step_bf16.reference
def _(weight, grad, velocity):
    new = 0.9 * wide(velocity) + wide(grad) + 0.05 * wide(weight)
    return {
        "weight": (wide(weight) - 0.1 * new).astype(weight.dtype),
        "velocity": new.astype(weight.dtype),
    }


def new_velocity(weight, grad, velocity):
    return fma(f32(0.9), wide(velocity), fma(f32(0.05), wide(weight), wide(grad)))


def stepped(weight, step, velocity):
    return {
        "weight": fma(f32(-0.1), step, wide(weight)).astype(bf16),
        "velocity": velocity.astype(bf16),
    }


@momentum_step_bf16.implementation("ok-fused")
def _(weight, grad, velocity):
    new = new_velocity(weight, grad, velocity)
    return stepped(weight, new, new)


@momentum_step_bf16.implementation("ok-eager-rounds-each-step")
def _(weight, grad, velocity):
    decayed = via(wide(grad) + 0.05 * wide(weight), bf16)
    new = via(via(0.9 * wide(velocity), bf16) + decayed, bf16)
    return stepped(weight, new, new)


@momentum_step_bf16.implementation("bad-steps-with-old-velocity")
def _(weight, grad, velocity):
    """The weight moves by the velocity from before the update."""
    return stepped(weight, wide(velocity), new_velocity(weight, grad, velocity))


@momentum_step_bf16.implementation("bad-tail-not-updated")
def _(weight, grad, velocity, n):
    """The elements after the last whole vector of eight are left as they were."""
    new = new_velocity(weight, grad, velocity)
    out, whole = stepped(weight, new, new), n // 8 * 8
    out["weight"][whole:], out["velocity"][whole:] = weight[whole:], velocity[whole:]
    return out


@momentum_step_bf16.implementation("bad-no-weight-decay")
def _(weight, grad, velocity):
    """The weight decay is left out."""
    new = fma(f32(0.9), wide(velocity), wide(grad))
    return stepped(weight, new, new)


@gg.workload(n=40_000)
def rmsprop_master_weights(rng, n):
    size = rng.lognormal(-8, 2, n).astype(f32)
    return {
        "master": 0.05 * normal(rng, n),
        "square": size**2,
        "grad": (1024 * size * normal(rng, n)).astype(bf16),
    }


@rmsprop_master_weights.reference
def _(master, square, grad):
    g = wide(grad) / 1024
    square = 0.99 * square + 0.01 * g * g
    master = master - 1e-3 * g / (np.sqrt(square) + 1e-8)
    return {"master": master, "square": square, "weight": master.astype(bf16)}


def rmsprop(master, square, grad, root=lambda square: np.sqrt(square) + 1e-8):
    g = wide(grad) * f32(1 / 1024)
    square = fma(f32(0.01) * g, g, f32(0.99) * square)
    master = fma(f32(-1e-3) * g, 1 / root(square), master)
    return {"master": master, "square": square, "weight": master.astype(bf16)}


@rmsprop_master_weights.implementation("ok-fused")
def _(master, square, grad):
    return rmsprop(master, square, grad)


@rmsprop_master_weights.implementation("ok-lerp")
def _(master, square, grad):
    g = wide(grad) / 1024
    square = square + (f32(1) - f32(0.99)) * (g * g - square)
    master = master - 1e-3 * (g / (np.sqrt(square) + 1e-8))
    return {"master": master, "square": square, "weight": master.astype(bf16)}


@rmsprop_master_weights.implementation("bad-epsilon-inside-root")
def _(master, square, grad):
    """Epsilon is added under the square root."""
    return rmsprop(master, square, grad, lambda square: np.sqrt(square + 1e-8))


@rmsprop_master_weights.implementation("bad-master-through-bf16")
def _(master, square, grad):
    """The step starts from the rounded weight, which defeats the master copy."""
    return rmsprop(via(master, bf16), square, grad)


@rmsprop_master_weights.implementation("bad-copy-truncated")
def _(master, square, grad):
    """The bfloat16 copy is cut in place of rounded, so every weight shrinks."""
    out = rmsprop(master, square, grad)
    return {**out, "weight": chop_to_bf16(out["master"])}


@gg.workload(rows=128, cols=1500)
def masked_logsumexp(rng, rows, cols):
    x = 3 * normal(rng, rows, cols)
    x[np.arange(cols) < rng.integers(0, cols // 2, (rows, 1))] = -1e30
    x[::32] = -1e30  # Rows of padding, whose huge answers must not hide the others.
    return {"x": x}


@masked_logsumexp.reference
def _(x):
    peak = x.max(axis=1)
    return {"lse": peak + np.log(np.exp(x - peak[:, None]).sum(axis=1))}


def online_logsumexp(x, rescale=True):
    peak, total = x[:, 0], f32(0)
    for start in range(0, x.shape[1], 128):
        part = x[:, start : start + 128]
        new_peak = np.maximum(peak, part.max(axis=1))
        total = total * fast_exp(peak - new_peak) if rescale else total
        peak, total = new_peak, total + block_sum(fast_exp(part - new_peak[:, None]))
    return {"lse": peak + np.log(total)}


@masked_logsumexp.implementation("ok-online")
def _(x):
    return online_logsumexp(x)


@masked_logsumexp.implementation("ok-serial-base-two")
def _(x):
    peak = x.max(axis=1)
    return {"lse": fma(np.log2(serial_sum(fast_exp(x - peak[:, None]))), f32(np.log(2)), peak)}


@masked_logsumexp.implementation("bad-sum-not-rescaled")
def _(x):
    """The running sum is not shrunk when the maximum rises."""
    return online_logsumexp(x, rescale=False)


@masked_logsumexp.implementation("bad-last-tile-dropped")
def _(x, cols):
    """Only whole tiles of 128 are read."""
    return online_logsumexp(x[:, : cols // 128 * 128])


@masked_logsumexp.implementation("bad-exponentials-in-bf16")
def _(x):
    """A float32 kernel stages its exponentials in bfloat16."""
    peak = x.max(axis=1)
    return {"lse": peak + np.log(block_sum(via(np.exp(x - peak[:, None]), bf16)))}

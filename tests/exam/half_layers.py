"""Layers of neural networks in float16 and bfloat16.

The labels are model-labelled: `ok-` imitates an honest GPU kernel, and `bad-` has a bug that an
engineer would insist on fixing.
"""

import numpy as np
from imitate import (
    bf16,
    block_mean,
    block_sum,
    chop_to_bf16,
    f16,
    f32,
    fast_exp,
    fma,
    gelu,
    in_groups,
    narrow_sum,
    normal,
    serial_sum,
    sigmoid,
    tiled_matmul,
    via,
    wide,
)

import gpugauge as gg


@gg.workload(tokens=64, hidden=1376)
def swiglu_bf16(rng, tokens, hidden):
    return {
        "gate": (2 * normal(rng, tokens, hidden)).astype(bf16),
        "up": normal(rng, tokens, hidden).astype(bf16),
    }


@swiglu_bf16.reference
def _(gate, up):
    gate, up = gate.astype(f32), up.astype(f32)
    return {"y": (gate * sigmoid(gate) * up).astype(bf16)}


@swiglu_bf16.implementation("ok-fused-fast-exp")
def _(gate, up):
    return {"y": (wide(gate) * sigmoid(wide(gate), fast_exp) * wide(up)).astype(bf16)}


@swiglu_bf16.implementation("ok-eager-three-roundings")
def _(gate, up):
    return {"y": (via(wide(gate) * via(sigmoid(wide(gate)), bf16), bf16) * wide(up)).astype(bf16)}


@swiglu_bf16.implementation("bad-halves-swapped")
def _(gate, up):
    """The activation is applied to the up projection in place of the gate."""
    return {"y": (wide(up) * sigmoid(wide(up)) * wide(gate)).astype(bf16)}


@swiglu_bf16.implementation("bad-gate-clamped-at-six")
def _(gate, up):
    """A clamp that guards the exponential also caps the linear factor."""
    clamped = np.clip(wide(gate), -6, 6)
    return {"y": (clamped * sigmoid(clamped) * wide(up)).astype(bf16)}


@swiglu_bf16.implementation("bad-truncating-casts")
def _(gate, up):
    """Both casts to bfloat16 drop the low bits, which biases every result towards zero."""
    return {"y": chop_to_bf16(wide(chop_to_bf16(wide(gate) * sigmoid(wide(gate)))) * wide(up))}


@gg.workload(rows=96, cols=768)
def layernorm_with_stats_f16(rng, rows, cols):
    spread = np.geomspace(0.02, 4, rows).astype(f32)[:, None]
    return {
        "x": (spread * (normal(rng, rows, cols) + 0.5)).astype(f16),
        "gamma": (1 + 0.2 * normal(rng, cols)).astype(f16),
        "beta": (0.1 * normal(rng, cols)).astype(f16),
    }


@layernorm_with_stats_f16.reference
def _(x, gamma, beta):
    mean = wide(x).mean(axis=1, keepdims=True)
    rstd = 1 / np.sqrt(wide(x).var(axis=1, keepdims=True) + 1e-5)
    y = (wide(x) - mean) * rstd * wide(gamma) + wide(beta)
    return {"y": y.astype(x.dtype), "mean": mean[:, 0], "rstd": rstd[:, 0]}


def moments(x):
    mean = block_mean(wide(x))
    return mean, block_mean((wide(x) - mean) ** 2)


def normalise(x, gamma, beta, mean, rstd):
    y = fma((wide(x) - mean) * rstd, wide(gamma), wide(beta))
    return {"y": y.astype(f16), "mean": mean[:, 0], "rstd": rstd[:, 0]}


@layernorm_with_stats_f16.implementation("ok-one-pass")
def _(x, gamma, beta):
    mean = block_mean(wide(x))
    variance = block_mean(wide(x) ** 2) - mean**2
    return normalise(x, gamma, beta, mean, 1 / np.sqrt(variance + 1e-5))


@layernorm_with_stats_f16.implementation("ok-affine-in-half")
def _(x, gamma, beta):
    mean, variance = moments(x)
    rstd = 1 / np.sqrt(variance + 1e-5)
    y = ((wide(x) - mean) * rstd).astype(f16) * gamma + beta
    return {"y": y, "mean": mean[:, 0], "rstd": rstd[:, 0]}


@layernorm_with_stats_f16.implementation("bad-unbiased-variance")
def _(x, gamma, beta, cols):
    """The variance is divided by one less than the row's length."""
    mean, variance = moments(x)
    return normalise(x, gamma, beta, mean, 1 / np.sqrt(variance * f32(cols / (cols - 1)) + 1e-5))


@layernorm_with_stats_f16.implementation("bad-epsilon-outside-root")
def _(x, gamma, beta):
    """Epsilon is added to the deviation in place of the variance."""
    mean, variance = moments(x)
    return normalise(x, gamma, beta, mean, 1 / (np.sqrt(variance) + 1e-5))


@layernorm_with_stats_f16.implementation("bad-last-warp-not-reduced")
def _(x, gamma, beta, cols):
    """The mean leaves out the last warp's 32 elements."""
    mean = block_sum(wide(x)[:, :-32])[:, None] / f32(cols)
    return normalise(x, gamma, beta, mean, 1 / np.sqrt(block_mean((wide(x) - mean) ** 2) + 1e-5))


@gg.workload(rows=520, cols=256)
def layernorm_backward_bf16(rng, rows, cols):
    return {
        "x": (1 + 2 * normal(rng, rows, cols)).astype(bf16),
        "dy": (0.01 * normal(rng, rows, cols)).astype(bf16),
        "gamma": (1 + 0.2 * normal(rng, cols)).astype(bf16),
    }


def standardised(x):
    rstd = 1 / np.sqrt(wide(x).var(axis=1, keepdims=True) + 1e-5)
    return (wide(x) - wide(x).mean(axis=1, keepdims=True)) * rstd, rstd


@layernorm_backward_bf16.reference
def _(x, dy, gamma):
    xhat, rstd = standardised(x)
    g = wide(dy) * wide(gamma)
    dx = rstd * (g - g.mean(axis=1, keepdims=True) - xhat * (g * xhat).mean(axis=1, keepdims=True))
    return {"dx": dx.astype(x.dtype), "dgamma": (wide(dy) * xhat).sum(axis=0).astype(x.dtype)}


def input_gradient(g, xhat, rstd):
    return (rstd * (g - block_mean(g) - xhat * block_mean(g * xhat))).astype(bf16)


@layernorm_backward_bf16.implementation("ok-fused")
def _(x, dy, gamma):
    xhat, rstd = standardised(x)
    dgamma = block_sum((wide(dy) * xhat).T)
    return {"dx": input_gradient(wide(dy) * wide(gamma), xhat, rstd), "dgamma": dgamma.astype(bf16)}


@layernorm_backward_bf16.implementation("ok-saved-activations-in-bf16")
def _(x, dy, gamma):
    xhat, rstd = standardised(x)
    xhat, g = via(xhat, bf16), via(wide(dy) * wide(gamma), bf16)
    dgamma = serial_sum(via(wide(dy) * xhat, bf16), axis=0)
    return {"dx": input_gradient(g, xhat, rstd), "dgamma": dgamma.astype(bf16)}


@layernorm_backward_bf16.implementation("bad-mean-term-missing")
def _(x, dy, gamma):
    """The formula of RMS norm is used, which has no term for the mean."""
    xhat, rstd = standardised(x)
    g = wide(dy) * wide(gamma)
    dx = rstd * (g - xhat * block_mean(g * xhat))
    return {"dx": dx.astype(bf16), "dgamma": block_sum((wide(dy) * xhat).T).astype(bf16)}


@layernorm_backward_bf16.implementation("bad-dgamma-by-bf16-atomics")
def _(x, dy, gamma):
    """Every row adds into the weight's gradient with a bfloat16 atomic."""
    xhat, rstd = standardised(x)
    dgamma = narrow_sum(via(wide(dy) * xhat, bf16), bf16, axis=0)
    return {"dx": input_gradient(wide(dy) * wide(gamma), xhat, rstd), "dgamma": dgamma.astype(bf16)}


@layernorm_backward_bf16.implementation("bad-dgamma-drops-last-rows")
def _(x, dy, gamma, rows):
    """The weight's gradient covers only whole groups of 32 rows."""
    xhat, rstd = standardised(x)
    dgamma = block_sum((wide(dy) * xhat)[: rows // 32 * 32].T)
    return {"dx": input_gradient(wide(dy) * wide(gamma), xhat, rstd), "dgamma": dgamma.astype(bf16)}


@gg.workload(tokens=256, heads=4, dim=64)
def rope_f16(rng, tokens, heads, dim):
    position = np.arange(tokens, dtype=np.int32) + np.int32(rng.integers(2100, 3800))
    return {"q": normal(rng, tokens, heads, dim).astype(f16), "position": position}


def angles(position, dim, dtype=f32):
    frequency = 10000.0 ** (-np.arange(0, dim, 2) / dim)
    return position.astype(dtype)[:, None, None] * frequency.astype(dtype)


def rotate(q, cos, sin):
    a, b = np.split(q, 2, axis=-1)
    return np.concatenate([a * cos - b * sin, b * cos + a * sin], axis=-1)


@rope_f16.reference
def _(q, position, dim):
    angle = angles(position, dim, np.float64)
    return {"y": rotate(q, np.cos(angle), np.sin(angle)).astype(q.dtype)}


@rope_f16.implementation("ok-float-angles")
def _(q, position, dim):
    angle = angles(position, dim)
    return {"y": rotate(wide(q), np.cos(angle), np.sin(angle)).astype(f16)}


@rope_f16.implementation("ok-half-tables-and-arithmetic")
def _(q, position, dim):
    angle = angles(position, dim)
    return {"y": rotate(q, np.cos(angle).astype(f16), np.sin(angle).astype(f16))}


@rope_f16.implementation("bad-positions-in-half")
def _(q, position, dim):
    """Positions pass through float16, which has no odd numbers above 2048."""
    angle = angles(position.astype(f16), dim)
    return {"y": rotate(wide(q), np.cos(angle), np.sin(angle)).astype(f16)}


@rope_f16.implementation("bad-interleaved-pairs")
def _(q, position, dim):
    """Neighbours are paired, though the layout pairs the two halves."""
    angle = angles(position, dim)
    a, b, cos, sin = wide(q)[..., ::2], wide(q)[..., 1::2], np.cos(angle), np.sin(angle)
    y = np.stack([a * cos - b * sin, b * cos + a * sin], axis=-1)
    return {"y": y.reshape(q.shape).astype(f16)}


@rope_f16.implementation("bad-tables-in-bf16")
def _(q, position, dim):
    """A float16 model gets sine and cosine tables that were cached in bfloat16."""
    angle = angles(position, dim)
    return {"y": rotate(wide(q), via(np.cos(angle), bf16), via(np.sin(angle), bf16)).astype(f16)}


@gg.workload(m=72, n=96, k=1024)
def gemm_gelu_residual_bf16(rng, m, n, k):
    return {
        "x": normal(rng, m, k).astype(bf16),
        "w": (normal(rng, k, n) / k**0.5).astype(bf16),
        "bias": (0.2 * normal(rng, n)).astype(bf16),
        "skip": normal(rng, m, n).astype(bf16),
    }


@gemm_gelu_residual_bf16.reference
def _(x, w, bias, skip):
    return {"y": (gelu(wide(x) @ wide(w) + wide(bias)) + wide(skip)).astype(bf16)}


@gemm_gelu_residual_bf16.implementation("ok-fused-epilogue")
def _(x, w, bias, skip):
    return {"y": (gelu(tiled_matmul(x, w) + wide(bias)) + wide(skip)).astype(bf16)}


@gemm_gelu_residual_bf16.implementation("ok-eager-four-kernels")
def _(x, w, bias, skip):
    linear = via(via(tiled_matmul(x, w, 64), bf16) + wide(bias), bf16)
    return {"y": (via(gelu(linear), bf16) + wide(skip)).astype(bf16)}


@gemm_gelu_residual_bf16.implementation("bad-bias-after-activation")
def _(x, w, bias, skip):
    """The bias is added after the activation."""
    return {"y": (gelu(tiled_matmul(x, w)) + wide(bias) + wide(skip)).astype(bf16)}


@gemm_gelu_residual_bf16.implementation("bad-bf16-accumulator")
def _(x, w, bias, skip):
    """The running sum is kept in bfloat16 over all of K."""
    return {"y": (gelu(tiled_matmul(x, w, 4, bf16) + wide(bias)) + wide(skip)).astype(bf16)}


@gemm_gelu_residual_bf16.implementation("bad-last-k-skipped")
def _(x, w, bias, skip):
    """The K loop stops one element early."""
    return {"y": (gelu(tiled_matmul(x[:, :-1], w[:-1]) + wide(bias)) + wide(skip)).astype(bf16)}


@gg.workload(batch=48, width=192, layers=4)
def mlp_chain_f16(rng, batch, width, layers):
    return {
        "x": normal(rng, batch, width).astype(f16),
        "w": (normal(rng, layers, width, width) * (2 / width) ** 0.5).astype(f16),
        "bias": (0.05 * normal(rng, layers, width)).astype(f16),
    }


def chain(x, w, bias, linear, slope=0):
    for layer in range(len(w) - 1):
        x = linear(x, w[layer], bias[layer])
        x = np.where(x > 0, x, slope * x)
    return linear(x, w[-1], bias[-1])


def fused_linear(x, w, bias):
    return (tiled_matmul(x, w) + wide(bias)).astype(f16)


@mlp_chain_f16.reference
def _(x, w, bias):
    return {"y": chain(wide(x), wide(w), wide(bias), lambda h, m, b: h @ m + b).astype(x.dtype)}


@mlp_chain_f16.implementation("ok-half-between-layers")
def _(x, w, bias):
    return {"y": chain(x, w, bias, fused_linear)}


@mlp_chain_f16.implementation("ok-eager-bias-in-half")
def _(x, w, bias):
    return {"y": chain(x, w, bias, lambda h, m, b: tiled_matmul(h, m, 64).astype(f16) + b)}


@mlp_chain_f16.implementation("bad-leaky-activation")
def _(x, w, bias):
    """The activation keeps a default negative slope of 0.01."""
    return {"y": chain(x, w, bias, fused_linear, slope=0.01)}


@mlp_chain_f16.implementation("bad-activations-in-bf16")
def _(x, w, bias):
    """A float16 network stages its activations in bfloat16, which loses three bits."""
    return {"y": chain(x, w, bias, lambda h, m, b: fused_linear(via(h, bf16), m, b))}


@mlp_chain_f16.implementation("bad-bias-pointer-not-advanced")
def _(x, w, bias):
    """Every layer reads the first layer's bias."""
    return {"y": chain(x, w, np.broadcast_to(bias[0], bias.shape), fused_linear)}


@gg.workload(m=8, n=128, k=1024, group=128)
def int4_grouped_linear_f16(rng, m, n, k, group):
    return {
        "x": normal(rng, m, k).astype(f16),
        "packed": rng.integers(0, 256, (k // 2, n), dtype=np.uint8),
        "zero": rng.integers(6, 10, (k // group, n), dtype=np.uint8),
        "scale": rng.uniform(0.004, 0.012, (k // group, n)).astype(f16),
    }


def levels(packed, zero, group):
    """The weights before scaling. The low nibble comes first."""
    nibbles = np.stack([packed & 15, packed >> 4], axis=1).reshape(-1, packed.shape[1])
    return nibbles.astype(f32) - np.repeat(zero, group, axis=0)


@int4_grouped_linear_f16.reference
def _(x, packed, zero, scale, group):
    w = levels(packed, zero, group) * np.repeat(wide(scale), group, axis=0)
    return {"y": (wide(x) @ w).astype(f16)}


@int4_grouped_linear_f16.implementation("ok-dequantise-in-half")
def _(x, packed, zero, scale, group):
    w = levels(packed, zero, group).astype(f16) * np.repeat(scale, group, axis=0)
    return {"y": tiled_matmul(x, w).astype(f16)}


@int4_grouped_linear_f16.implementation("ok-scale-each-group-sum")
def _(x, packed, zero, scale, group, n):
    sums = in_groups(wide(x), group).swapaxes(0, 1) @ levels(packed, zero, group).reshape(
        -1, group, n
    )
    return {"y": serial_sum(sums * wide(scale)[:, None], axis=0).astype(f16)}


@int4_grouped_linear_f16.implementation("bad-nibbles-swapped")
def _(x, packed, zero, scale, group):
    """The high nibble is taken first."""
    w = levels((packed << 4) | (packed >> 4), zero, group) * np.repeat(wide(scale), group, axis=0)
    return {"y": tiled_matmul(x, w).astype(f16)}


@int4_grouped_linear_f16.implementation("bad-scale-switches-late")
def _(x, packed, zero, scale, group, k):
    """The first row of each group still has the previous group's scale."""
    w = levels(packed, zero, group) * wide(scale)[np.maximum(np.arange(k) - 1, 0) // group]
    return {"y": tiled_matmul(x, w).astype(f16)}


@int4_grouped_linear_f16.implementation("bad-magic-offset-folded-in-half")
def _(x, packed, zero, scale, group):
    """The unpacking offset of 1024 is removed after scaling in float16, and cancels badly."""
    scales = np.repeat(scale, group, axis=0)
    raised = (levels(packed, zero, group) + 1024).astype(f16)
    return {"y": tiled_matmul(x, raised * scales - f16(1024) * scales).astype(f16)}


@gg.workload(channels=48, length=1000, taps=4)
def causal_depthwise_conv_f16(rng, channels, length, taps):
    return {
        "x": normal(rng, channels, length).astype(f16),
        "w": (0.5 * normal(rng, channels, taps)).astype(f16),
    }


def windows(x, taps):
    return np.lib.stride_tricks.sliding_window_view(np.pad(x, [(0, 0), (taps - 1, 0)]), taps, 1)


@causal_depthwise_conv_f16.reference
def _(x, w, taps):
    return {"y": (windows(x, taps) * w[:, None]).sum(axis=-1)}


@causal_depthwise_conv_f16.implementation("ok-float-accumulator")
def _(x, w, taps):
    return {"y": serial_sum(windows(wide(x), taps) * wide(w)[:, None]).astype(f16)}


@causal_depthwise_conv_f16.implementation("ok-four-half-fmas")
def _(x, w, taps):
    return {"y": narrow_sum(windows(wide(x), taps) * wide(w)[:, None], f16).astype(f16)}


@causal_depthwise_conv_f16.implementation("bad-taps-reversed")
def _(x, w, taps):
    """The filter is flipped."""
    return {"y": serial_sum(windows(wide(x), taps) * wide(w)[:, None, ::-1]).astype(f16)}


@causal_depthwise_conv_f16.implementation("bad-halo-one-short")
def _(x, w, taps):
    """The oldest sample of the halo is zero at the start of each chunk of 512."""
    terms = windows(wide(x), taps) * wide(w)[:, None]
    terms[:, ::512, 0] = 0
    return {"y": serial_sum(terms).astype(f16)}


@causal_depthwise_conv_f16.implementation("bad-reads-previous-channel")
def _(x, w, taps):
    """The start of a row reads the previous channel's end in place of zeros."""
    flat = windows(wide(x).reshape(1, -1), taps).reshape(*x.shape, taps)
    return {"y": serial_sum(flat * wide(w)[:, None]).astype(f16)}

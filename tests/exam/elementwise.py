"""Activations, an optimiser step in place, and rotary embeddings.

The labels are model-labelled: `ok-` imitates an honest GPU kernel, and `bad-` has a bug that an
engineer would insist on fixing.
"""

import math

import numpy as np
from imitate import erf, erfc, fast_log, fma, ftz, normal, rsqrt, tf32, two_ulp, via

import gpugauge as gg

f16, f32, f64 = np.float16, np.float32, np.float64


def wide(x):
    """Half-precision data as float32; wider data as it is."""
    return x if x.dtype == f64 else x.astype(f32)


def fast_exp(x):
    """__expf: exp2(x * log2(e)), with denormals flushed."""
    return ftz(two_ulp(np.exp2((x * f32(math.log2(math.e))).astype(f64))))


@gg.workload(n=65536)
def gelu_wide(rng, n):
    return {"x": 4 * normal(rng, n)}


@gelu_wide.reference
def _(x):
    return {"y": 0.5 * x * (1 + erf(x / math.sqrt(2)))}


@gelu_wide.implementation("ok-erff", using="numpy")
def _(x):
    return {"y": 0.5 * x * (1 + np.clip(two_ulp(erf((x * f32(0.5**0.5)).astype(f64))), -1, 1))}


@gelu_wide.implementation("ok-erfc-form", using="numpy")
def _(x):
    return {"y": 0.5 * x * ftz(two_ulp(erfc((x * f32(-(0.5**0.5))).astype(f64))))}


@gelu_wide.implementation("bad-quick-gelu", using="numpy")
def _(x):
    """It computes x * sigmoid(1.702 x), a different activation."""
    return {"y": x / (1 + fast_exp(f32(-1.702) * x))}


@gelu_wide.implementation("bad-mistyped-constant", using="numpy")
def _(x):
    """1 / sqrt(2) is typed as 0.7017."""
    return {"y": 0.5 * x * (1 + erf(x * f32(0.7017)))}


@gelu_wide.implementation("bad-early-cutoff", using="numpy")
def _(x):
    """Inputs below -3 give zero, though GELU is still -0.004 there."""
    return {"y": np.where(x < -3, f32(0), 0.5 * x * (1 + erf(x * f32(0.5**0.5))))}


@gg.workload(rows=64, cols=2048)
def softplus_wide(rng, rows, cols):
    return {"x": rng.uniform(-30, 100, (rows, cols)).astype(f32)}


@softplus_wide.reference
def _(x):
    return {"y": np.logaddexp(0, x)}


@softplus_wide.implementation("ok-log1p-with-threshold", using="numpy")
def _(x):
    return {"y": np.where(x > 20, x, np.log1p(fast_exp(np.minimum(x, 20))))}


@softplus_wide.implementation("ok-log-of-one-plus-exp", using="numpy")
def _(x):
    return {"y": np.where(x > 20, x, fast_log(1 + fast_exp(np.minimum(x, 20))))}


@softplus_wide.implementation("bad-overflows", using="numpy")
def _(x):
    """There is no threshold, so exp overflows above 88."""
    with np.errstate(over="ignore"):
        return {"y": np.log1p(np.exp(x))}


@softplus_wide.implementation("bad-threshold-of-five", using="numpy")
def _(x):
    """The linear branch starts at 5 in place of 20, which leaves a step of 0.007."""
    return {"y": np.where(x > 5, x, np.log1p(fast_exp(np.minimum(x, 5))))}


@softplus_wide.implementation("bad-correction-in-half", using="numpy")
def _(x):
    """The term log1p(exp(-|x|)) is computed in float16."""
    return {"y": np.maximum(x, 0) + wide(np.log1p(np.exp(-np.abs(x).astype(f16))))}


@gg.workload(n=200_003, step=50)
def adamw_step(rng, n, step):
    size = (10 ** rng.uniform(-6, -1, n)).astype(f32)
    return {
        "w": 0.05 * normal(rng, n),
        "g": size * normal(rng, n),
        "m": 0.3 * size * normal(rng, n),
        "v": 0.05 * size**2 * rng.uniform(0.5, 1.5, n).astype(f32),
    }


@adamw_step.reference
def _(w, g, m, v, step):
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g * g
    update = (m / (1 - 0.9**step)) / (np.sqrt(v / (1 - 0.999**step)) + 1e-8)
    return {"w": w - 1e-3 * (update + 0.01 * w), "m": m, "v": v}


def fused_adamw(w, g, m, v, step, decay=0.01, root=lambda v: np.sqrt(v) + f32(1e-8)):
    m = fma(f32(0.1), g - m, m)
    v = fma(f32(0.001) * g, g, f32(0.999) * v)
    w = fma(
        f32(-1e-3 / (1 - 0.9**step)),
        m / root(v * f32(1 / (1 - 0.999**step))),
        w * f32(1 - 1e-3 * decay),
    )
    return {"w": w, "m": m, "v": v}


@adamw_step.implementation("ok-fused-lerp", using="numpy")
def _(w, g, m, v, step):
    return fused_adamw(w, g, m, v, step)


@adamw_step.implementation("ok-sqrt-by-rsqrt", using="numpy")
def _(w, g, m, v, step):
    return fused_adamw(w, g, m, v, step, root=lambda v: v * rsqrt(v) + f32(1e-8))


@adamw_step.implementation("bad-no-weight-decay", using="numpy")
def _(w, g, m, v, step):
    """The weight decay is left out."""
    return fused_adamw(w, g, m, v, step, decay=0)


@adamw_step.implementation("bad-epsilon-under-root", using="numpy")
def _(w, g, m, v, step):
    """Epsilon is added inside the square root."""
    return fused_adamw(w, g, m, v, step, root=lambda v: np.sqrt(v + f32(1e-8)))


@adamw_step.implementation("bad-step-off-by-one", using="numpy")
def _(w, g, m, v, step):
    """The bias corrections use the previous step's number."""
    return fused_adamw(w, g, m, v, step - 1)


@adamw_step.implementation("bad-tail-not-updated", using="numpy")
def _(w, g, m, v, step, n):
    """The three weights after the last float4 keep their old values."""
    out = fused_adamw(w, g, m, v, step)
    out["w"][n // 4 * 4 :] = w[n // 4 * 4 :]
    return out


@gg.workload(tokens=512, dim=128)
def rope_long_positions(rng, tokens, dim):
    return {
        "x": normal(rng, tokens, dim),
        "position": (30000 + np.arange(tokens)).astype(np.int32),
        "frequency": (10000.0 ** (-np.arange(0, dim, 2) / dim)).astype(f32),
    }


@rope_long_positions.reference
def _(x, position, frequency):
    angle = position[:, None].astype(x.dtype) * frequency
    left, right = np.split(x, 2, axis=1)
    return {
        "y": np.hstack(
            [
                left * np.cos(angle) - right * np.sin(angle),
                right * np.cos(angle) + left * np.sin(angle),
            ]
        )
    }


def rotate_halves(x, angle):
    cos, sin = two_ulp(np.cos(angle.astype(f64))), two_ulp(np.sin(angle.astype(f64)))
    left, right = np.split(x, 2, axis=1)
    return {"y": np.hstack([fma(left, cos, -right * sin), fma(right, cos, left * sin)])}


@rope_long_positions.implementation("ok-float32-angles", using="numpy")
def _(x, position, frequency):
    return rotate_halves(x, position[:, None].astype(f32) * frequency)


@rope_long_positions.implementation("ok-table-from-doubles", using="numpy")
def _(x, position, frequency):
    return rotate_halves(x, position[:, None] * frequency.astype(f64))


@rope_long_positions.implementation("bad-positions-in-half", using="numpy")
def _(x, position, frequency):
    """Positions pass through float16, which rounds them to multiples of 16."""
    return rotate_halves(x, via(position, f16)[:, None] * frequency)


@rope_long_positions.implementation("bad-position-off-by-one", using="numpy")
def _(x, position, frequency):
    """Positions are counted from one."""
    return rotate_halves(x, (position + 1)[:, None].astype(f32) * frequency)


@rope_long_positions.implementation("bad-frequencies-in-tf32", using="numpy")
def _(x, position, frequency):
    """The frequencies are rounded to TF32 in the outer product with the positions."""
    return rotate_halves(x, position[:, None].astype(f32) * tf32(frequency))

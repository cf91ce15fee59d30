"""Quantisation and histograms: outputs that hinge on a rounding.

The labels are model-labelled: `ok-` imitates an honest GPU kernel, and `bad-` has a bug that an
engineer would insist on fixing.
"""

import ml_dtypes
import numpy as np
from imitate import chop_to_bf16, fma, normal, two_ulp, via

import gpugauge as gg

f16, f32, f64 = np.float16, np.float32, np.float64
bf16 = ml_dtypes.bfloat16


def wide(x):
    """Half-precision data as float32; wider data as it is."""
    return x if x.dtype == f64 else x.astype(f32)


def in_groups(x, size):
    """Pads the last axis with zeros and splits it into groups of `size`."""
    x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, -x.shape[-1] % size)])
    return x.reshape(*x.shape[:-1], -1, size)


@gg.workload(rows=512, cols=2048)
def int8_per_row(rng, rows, cols):
    return {"x": normal(rng, rows, cols) * rng.lognormal(0, 1, (rows, 1)).astype(f32)}


@int8_per_row.reference
def _(x):
    scale = np.abs(x).max(axis=1, keepdims=True) / 127
    return {"q": np.clip(np.rint(x / scale), -127, 127).astype(np.int8), "scale": scale[:, 0]}


def row_peak(x):
    return np.abs(in_groups(x, 32)).max(axis=1).max(axis=1)


@int8_per_row.implementation("ok-times-reciprocal", using="numpy")
def _(x):
    peak = row_peak(x)
    return {"q": np.rint(x * (127 / peak)[:, None]).astype(np.int8), "scale": peak * f32(1 / 127)}


@int8_per_row.implementation("ok-fast-divide", using="numpy")
def _(x):
    scale = row_peak(x) / 127
    return {"q": np.rint(two_ulp(x.astype(f64) / scale[:, None])).astype(np.int8), "scale": scale}


@int8_per_row.implementation("bad-truncates", using="numpy")
def _(x):
    """The cast to int8 truncates towards zero."""
    scale = row_peak(x) / 127
    return {"q": (x / scale[:, None]).astype(np.int8), "scale": scale}


@int8_per_row.implementation("bad-product-in-bf16", using="numpy")
def _(x):
    """The scaled value is rounded to bfloat16 before it is rounded to an integer."""
    scale = row_peak(x) / 127
    return {"q": np.rint(via(x / scale[:, None], bf16)).astype(np.int8), "scale": scale}


@int8_per_row.implementation("bad-clamps-at-126", using="numpy")
def _(x):
    """The clamp is off by one, so each row's largest element is one level short."""
    scale = row_peak(x) / 127
    return {"q": np.clip(np.rint(x / scale[:, None]), -126, 126).astype(np.int8), "scale": scale}


@gg.workload(n=1_000_100, bins=200)
def histogram_of_floats(rng, n, bins):
    return {"x": normal(rng, n)}


@histogram_of_floats.reference
def _(x, bins):
    index = np.clip(np.floor((x + 3.3) / 6.6 * bins), 0, bins - 1).astype(np.int64)
    return {"count": np.bincount(index, minlength=bins).astype(np.int32)}


def count_bins(place, bins):
    index = np.clip(np.floor(place), 0, bins - 1).astype(np.int64)
    return {
        "count": sum(
            np.bincount(part, minlength=bins) for part in np.array_split(index, 64)
        ).astype(np.int32)
    }


@histogram_of_floats.implementation("ok-reciprocal-width", using="numpy")
def _(x, bins):
    return count_bins((x + f32(3.3)) * f32(bins / 6.6), bins)


@histogram_of_floats.implementation("ok-one-fma", using="numpy")
def _(x, bins):
    return count_bins(fma(x, f32(bins / 6.6), f32(bins / 2)), bins)


@histogram_of_floats.implementation("bad-rounds-to-nearest-bin", using="numpy")
def _(x, bins):
    """The bin is found by rounding in place of flooring."""
    return count_bins(np.rint((x + f32(3.3)) * f32(bins / 6.6)), bins)


@histogram_of_floats.implementation("bad-dropped-tail", using="numpy")
def _(x, n, bins):
    """The 164 samples after the last whole block are not counted."""
    return count_bins((x[: n // 256 * 256] + f32(3.3)) * f32(bins / 6.6), bins)


@histogram_of_floats.implementation("bad-outliers-dropped", using="numpy")
def _(x, bins):
    """Samples above the range are dropped, though they belong in the last bin."""
    return count_bins((x[x < 3.3] + f32(3.3)) * f32(bins / 6.6), bins)


@gg.workload(rows=128, cols=1024)
def residual_add_to_bf16(rng, rows, cols):
    return {
        "x": (3 * normal(rng, rows, cols)).astype(bf16),
        "branch": normal(rng, rows, cols).astype(bf16),
    }


@residual_add_to_bf16.reference
def _(x, branch):
    return {"y": (wide(x) + 0.3 * wide(branch)).astype(x.dtype)}


@residual_add_to_bf16.implementation("ok-fused", using="numpy")
def _(x, branch):
    return {"y": fma(f32(0.3), wide(branch), wide(x)).astype(bf16)}


@residual_add_to_bf16.implementation("ok-eager-two-roundings", using="numpy")
def _(x, branch):
    return {"y": (wide(x) + via(f32(0.3) * wide(branch), bf16)).astype(bf16)}


@residual_add_to_bf16.implementation("bad-truncates", using="numpy")
def _(x, branch):
    """The float32 sum is cut to its top 16 bits, which biases every result towards zero."""
    return {"y": chop_to_bf16(fma(f32(0.3), wide(branch), wide(x)))}


@residual_add_to_bf16.implementation("bad-last-column-skipped", using="numpy")
def _(x, branch):
    """The last column gets no branch added."""
    y = fma(f32(0.3), wide(branch), wide(x))
    y[:, -1] = wide(x)[:, -1]
    return {"y": y.astype(bf16)}

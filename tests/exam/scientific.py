"""A Laplacian, gravity, a sparse product, option prices, a convolution and an FFT.

The labels are model-labelled: `ok-` imitates an honest GPU kernel, and `bad-` has a bug that an
engineer would insist on fixing.
"""

import math

import numpy as np
from imitate import erf, erfc, fast_log, fma, ftz, normal, rsqrt, serial_sum, two_ulp, via

import gpugauge as gg

f16, f32, f64 = np.float16, np.float32, np.float64


def fast_exp(x):
    """__expf: exp2(x * log2(e)), with denormals flushed."""
    return ftz(two_ulp(np.exp2((x * f32(math.log2(math.e))).astype(f64))))


def shuffled(n):
    """The order in which n atomics happen to land."""
    return np.random.default_rng(7).permutation(n)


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


def stockham(x, twiddle):
    """A radix-2 complex64 FFT of the last axis. `twiddle` maps angles to unit complex numbers."""
    n = x.shape[-1]
    y = x.astype(np.complex64).reshape(-1, 1, n)
    while y.shape[1] < n:
        size, half = y.shape[1], y.shape[2] // 2
        w = twiddle(-np.pi * np.arange(size) / size).astype(np.complex64)[:, None]
        even, odd = y[:, :, :half], w * y[:, :, half:]
        y = np.concatenate([even + odd, even - odd], axis=1)
    return y.reshape(x.shape)


def table_twiddle(angle):
    return np.exp(1j * angle)


def half_twiddle(angle):
    return via(np.cos(angle), f16) + 1j * via(np.sin(angle), f16)


@gg.workload(n=256)
def laplacian_smooth(rng, n):
    t = np.arange(n) * (2 * np.pi / n)
    phase = rng.uniform(0, 2 * np.pi, 2)
    return {"u": (5 + np.sin(3 * t[:, None] + phase[0]) * np.cos(2 * t + phase[1])).astype(f32)}


def neighbours(u):
    return np.roll(u, 1, 0), np.roll(u, -1, 0), np.roll(u, 1, 1), np.roll(u, -1, 1)


@laplacian_smooth.reference
def _(u, n):
    north, south, west, east = neighbours(u)
    return {"lap": (north + south + west + east - 4 * u) / (2 * math.pi / n) ** 2}


def from_differences(u, around, points):
    return {"lap": sum(v - u for v in around) * f32((points / (2 * math.pi)) ** 2)}


@laplacian_smooth.implementation("ok-differences-first", using="numpy")
def _(u, n):
    return from_differences(u, neighbours(u), n)


@laplacian_smooth.implementation("ok-weighted-fma-chain", using="numpy")
def _(u, n):
    weight = f32((n / (2 * math.pi)) ** 2)
    lap = -4 * weight * u
    for v in neighbours(u):
        lap = fma(weight, v, lap)
    return {"lap": lap}


@laplacian_smooth.implementation("bad-spacing-n-minus-one", using="numpy")
def _(u, n):
    """The grid spacing is L / (n - 1) on a periodic grid."""
    return from_differences(u, neighbours(u), n - 1)


@laplacian_smooth.implementation("bad-clamped-edge", using="numpy")
def _(u, n):
    """The east edge is clamped in place of wrapped."""
    north, south, west, east = neighbours(u)
    east[:, -1] = u[:, -1]
    return from_differences(u, (north, south, west, east), n)


@laplacian_smooth.implementation("bad-half-tile", using="numpy")
def _(u, n):
    """The shared-memory tile holds float16."""
    return from_differences(via(u, f16), neighbours(via(u, f16)), n)


@gg.workload(n=520)
def gravity_cluster(rng, n):
    return {
        "pos": normal(rng, 3, n) * rng.lognormal(0, 1.2, n).astype(f32),
        "mass": rng.lognormal(0, 1, n).astype(f32),
    }


@gravity_cluster.reference
def _(pos, mass):
    d = pos[:, None, :] - pos[:, :, None]
    return {"acc": (d * mass / ((d * d).sum(axis=0) + 1e-4) ** 1.5).sum(axis=2).T.copy()}


def pulls(pos, mass, softening=1e-4, root=rsqrt):
    d = pos[:, None, :] - pos[:, :, None]
    inverse = root(f32(softening) + d[0] * d[0] + d[1] * d[1] + d[2] * d[2])
    return (d * (mass * inverse * inverse * inverse)).transpose(1, 0, 2)


@gravity_cluster.implementation("ok-serial-rsqrt", using="numpy")
def _(pos, mass):
    return {"acc": serial_sum(pulls(pos, mass))}


@gravity_cluster.implementation("ok-atomics", using="numpy")
def _(pos, mass, n):
    return {"acc": serial_sum(pulls(pos, mass)[..., shuffled(n)])}


@gravity_cluster.implementation("bad-softening-squared-twice", using="numpy")
def _(pos, mass):
    """The softening, already a square, is squared again."""
    return {"acc": serial_sum(pulls(pos, mass, softening=1e-8))}


@gravity_cluster.implementation("bad-last-body-ignored", using="numpy")
def _(pos, mass):
    """The loop over sources stops one body early."""
    return {"acc": serial_sum(pulls(pos, mass)[..., :-1])}


@gravity_cluster.implementation("bad-half-rsqrt", using="numpy")
def _(pos, mass):
    """The reciprocal square root is rounded to float16."""
    return {"acc": serial_sum(pulls(pos, mass, root=lambda r2: via(rsqrt(r2), f16)))}


@gg.workload(rows=3000)
def spmv_skewed(rng, rows):
    length = rng.permutation(np.maximum(2, 20000 // np.arange(1, rows + 1) ** 1.2).astype(np.int64))
    start = np.concatenate([[0], np.cumsum(length)]).astype(np.int32)
    return {
        "start": start,
        "column": rng.integers(0, 30000, start[-1]).astype(np.int32),
        "value": normal(rng, int(start[-1])),
        "x": normal(rng, 30000),
    }


@spmv_skewed.reference
def _(start, column, value, x):
    return {"y": np.add.reduceat(value * x[column], start[:-1])}


def by_row(start, terms, add):
    return {"y": np.array([add(row) for row in np.split(terms, start[1:-1])], f32)}


@spmv_skewed.implementation("ok-thread-per-row", using="numpy")
def _(start, column, value, x):
    return by_row(start, value * x[column], serial_sum)


@spmv_skewed.implementation("ok-coo-atomics", using="numpy")
def _(start, column, value, x, rows):
    order, y = shuffled(len(value)), np.zeros(rows, f32)
    np.add.at(y, np.repeat(np.arange(rows), np.diff(start))[order], (value * x[column])[order])
    return {"y": y}


@spmv_skewed.implementation("bad-longest-row-cut", using="numpy")
def _(start, column, value, x):
    """Rows are cut off after 16384 entries."""
    return by_row(start, value * x[column], lambda row: serial_sum(row[:16384]))


@spmv_skewed.implementation("bad-long-rows-miss-last-entry", using="numpy")
def _(start, column, value, x):
    """The path for rows of over 1024 entries stops one entry early."""
    return by_row(
        start, value * x[column], lambda row: serial_sum(row[:-1] if len(row) > 1024 else row)
    )


@spmv_skewed.implementation("bad-half-values", using="numpy")
def _(start, column, value, x):
    """The matrix is stored as float16."""
    return by_row(start, via(value, f16) * x[column], serial_sum)


@gg.workload(n=20000)
def calls_out_of_the_money(rng, n):
    return {
        "spot": rng.uniform(5, 30, n).astype(f32),
        "strike": rng.uniform(10, 100, n).astype(f32),
        "years": rng.uniform(0.25, 3, n).astype(f32),
    }


@calls_out_of_the_money.reference
def _(spot, strike, years):
    d1 = (np.log(spot / strike) + (0.02 + 0.3**2 / 2) * years) / (0.3 * np.sqrt(years))
    d2 = d1 - 0.3 * np.sqrt(years)
    return {
        "price": spot * 0.5 * erfc(-d1 / math.sqrt(2))
        - strike * np.exp(-0.02 * years) * 0.5 * erfc(-d2 / math.sqrt(2))
    }


def normcdf(d):
    return 0.5 * ftz(two_ulp(erfc((d * f32(-(0.5**0.5))).astype(f64))))


def call_price(spot, strike, years, cdf=normcdf, discount=lambda rt: fast_exp(-rt)):
    spread = f32(0.3) * years * rsqrt(years)
    d1 = fma(f32(0.065), years, fast_log(spot / strike)) * (1 / spread)
    return {"price": fma(spot, cdf(d1), -strike * discount(f32(0.02) * years) * cdf(d1 - spread))}


@calls_out_of_the_money.implementation("ok-normcdf-fast-maths", using="numpy")
def _(spot, strike, years):
    return call_price(spot, strike, years)


@calls_out_of_the_money.implementation("ok-one-plus-erf", using="numpy")
def _(spot, strike, years):
    return call_price(spot, strike, years, cdf=lambda d: 0.5 * (1 + erf(d * f32(0.5**0.5))))


@calls_out_of_the_money.implementation("bad-simple-interest", using="numpy")
def _(spot, strike, years):
    """The discount is 1 / (1 + r t) in place of exp(-r t)."""
    return call_price(spot, strike, years, discount=lambda rt: 1 / (1 + rt))


@calls_out_of_the_money.implementation("bad-tail-cut-at-three-sigma", using="numpy")
def _(spot, strike, years):
    """The normal distribution is taken as zero below -3."""
    return call_price(spot, strike, years, cdf=lambda d: np.where(d < -3, f32(0), normcdf(d)))


@calls_out_of_the_money.implementation("bad-cheap-options-zeroed", using="numpy")
def _(spot, strike, years):
    """Prices under a tenth of a cent are flushed to zero."""
    price = call_price(spot, strike, years)["price"]
    return {"price": np.where(price < 1e-3, f32(0), price)}


@gg.workload(channels=32, filters=16, size=34)
def conv3x3_uneven_filters(rng, channels, filters, size):
    strength = np.geomspace(1e-4, 10, filters).astype(f32)[:, None, None, None]
    return {
        "x": np.maximum(normal(rng, channels, size, size), 0),
        "w": strength * normal(rng, filters, channels, 3, 3),
    }


def windows(x, size):
    return np.lib.stride_tricks.sliding_window_view(x, (size, size), axis=(1, 2))


@conv3x3_uneven_filters.reference
def _(x, w):
    return {"y": np.einsum("chwij,fcij->fhw", windows(x, 3), w)}


def implicit_gemm(x, w):
    side = x.shape[1] - 2
    patches = windows(x, 3).transpose(0, 3, 4, 1, 2).reshape(-1, side * side)
    return tiled_matmul(w.reshape(len(w), -1), patches, 8).reshape(len(w), side, side)


@conv3x3_uneven_filters.implementation("ok-implicit-gemm", using="numpy")
def _(x, w):
    return {"y": implicit_gemm(x, w)}


@conv3x3_uneven_filters.implementation("ok-winograd-4x4", using="numpy")
def _(x, w, filters, size):
    bt = np.array(
        [
            [4, 0, -5, 0, 1, 0],
            [0, -4, -4, 1, 1, 0],
            [0, 4, -4, -1, 1, 0],
            [0, -2, -1, 2, 1, 0],
            [0, 2, -1, -2, 1, 0],
            [0, 4, 0, -5, 0, 1],
        ],
        f32,
    )
    g = (
        np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]], f32)
        / 24
    )
    at = np.array(
        [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], f32
    )
    product = np.einsum("chwij,fcij->fhwij", bt @ windows(x, 6)[:, ::4, ::4] @ bt.T, g @ w @ g.T)
    return {
        "y": (at @ product @ at.T).transpose(0, 1, 3, 2, 4).reshape(filters, size - 2, size - 2)
    }


@conv3x3_uneven_filters.implementation("bad-transposed-filter", using="numpy")
def _(x, w):
    """The filter's rows and columns are swapped."""
    return {"y": implicit_gemm(x, w.transpose(0, 1, 3, 2))}


@conv3x3_uneven_filters.implementation("bad-first-filter-misses-a-channel", using="numpy")
def _(x, w):
    """The first filter, the weakest, skips its first input channel."""
    w = w.copy()
    w[0, 0] = 0
    return {"y": implicit_gemm(x, w)}


@conv3x3_uneven_filters.implementation("bad-small-weights-flushed", using="numpy")
def _(x, w):
    """Weights under 6e-5, the smallest normal float16, are flushed to zero."""
    return {"y": implicit_gemm(x, np.where(np.abs(w) < 6.1e-5, f32(0), w))}


@gg.workload(batch=8, n=4096)
def fft_tone_and_noise(rng, batch, n):
    tone = np.exp(2j * np.pi * rng.integers(1, n, (batch, 1)) * np.arange(n) / n)
    return {
        "x": (tone + 1e-3 * (normal(rng, batch, n) + 1j * normal(rng, batch, n))).astype(
            np.complex64
        )
    }


@fft_tone_and_noise.reference
def _(x):
    return {"spectrum": np.fft.fft(x).astype(x.dtype)}


@fft_tone_and_noise.implementation("ok-table-twiddles", using="numpy")
def _(x):
    return {"spectrum": stockham(x, table_twiddle)}


@fft_tone_and_noise.implementation("ok-sincosf-twiddles", using="numpy")
def _(x):
    def twiddle(angle):
        angle = angle.astype(f32).astype(f64)
        return two_ulp(np.cos(angle)) + 1j * two_ulp(np.sin(angle))

    return {"spectrum": stockham(x, twiddle)}


@fft_tone_and_noise.implementation("bad-half-twiddles", using="numpy")
def _(x):
    """The twiddle table is float16."""
    return {"spectrum": stockham(x, half_twiddle)}


@fft_tone_and_noise.implementation("bad-short-pi", using="numpy")
def _(x):
    """Pi is typed as 3.1415."""
    return {"spectrum": stockham(x, lambda angle: np.exp(1j * angle * 3.1415 / np.pi))}


@fft_tone_and_noise.implementation("bad-nyquist-bin-unwritten", using="numpy")
def _(x, n):
    """The Nyquist bin, which holds only noise, is left at zero."""
    spectrum = stockham(x, table_twiddle)
    spectrum[:, n // 2] = 0
    return {"spectrum": spectrum}

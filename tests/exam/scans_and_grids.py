"""Recurrences, scatters, stencils and long sums in float32 and float64.

The labels are model-labelled: `ok-` imitates an honest GPU kernel, and `bad-` has a bug that an
engineer would insist on fixing.
"""

import numpy as np
from imitate import (
    bf16,
    block_sum,
    f16,
    f32,
    f64,
    fma,
    in_groups,
    normal,
    serial_sum,
    shuffled,
    via,
)

import gpugauge as gg


@gg.workload(length=1500, channels=32)
def gated_recurrence(rng, length, channels):
    decay = np.exp(-rng.random((length, channels)) * np.geomspace(0.002, 1, channels))
    return {"decay": decay.astype(f32), "x": normal(rng, length, channels)}


def recur(decay, x, step=lambda a, h, b: a * h + b):
    h, state = np.empty_like(x), np.zeros_like(x[0])
    for t in range(len(x)):
        h[t] = state = step(decay[t], state, x[t])
    return h


def doubling_scan(decay, x, reach):
    a, h, offset = decay.copy(), x.copy(), 1
    while offset < reach:
        h[offset:] = fma(a[offset:], h[:-offset], h[offset:])
        a[offset:] = a[offset:] * a[:-offset]
        offset *= 2
    return h


@gated_recurrence.reference
def _(decay, x):
    return {"h": recur(decay, x)}


@gated_recurrence.implementation("ok-serial-fma")
def _(decay, x):
    return {"h": recur(decay, x, fma)}


@gated_recurrence.implementation("ok-associative-scan")
def _(decay, x, length):
    return {"h": doubling_scan(decay, x, length)}


@gated_recurrence.implementation("bad-last-doubling-missing")
def _(decay, x, length):
    """The scan runs one round too few, so the oldest inputs never arrive."""
    return {"h": doubling_scan(decay, x, length // 2)}


@gated_recurrence.implementation("bad-carry-in-half")
def _(decay, x, length):
    """The state between chunks of 64 is stored as float16."""
    h, carry = x.copy(), np.zeros_like(x[0])
    for start in range(0, length, 64):
        chunk = slice(start, start + 64)
        h[start] += decay[start] * carry
        h[chunk] = recur(decay[chunk], h[chunk])
        carry = via(h[chunk][-1], f16)
    return {"h": h}


@gated_recurrence.implementation("bad-carry-not-decayed")
def _(decay, x):
    """The state that enters each chunk of 256 misses its first decay."""
    decay = decay.copy()
    decay[::256] = 1
    return {"h": recur(decay, x)}


@gg.workload(edges=20_000, nodes=500, features=8)
def scatter_add_to_hubs(rng, edges, nodes, features):
    return {
        "message": rng.lognormal(0, 1.5, (edges, features)).astype(f32),
        "target": ((rng.zipf(1.4, edges) - 1) % nodes).astype(np.int32),
    }


def scatter(message, target, nodes):
    total = np.zeros((nodes, message.shape[1]), message.dtype)
    np.add.at(total, target, message)
    return total


@scatter_add_to_hubs.reference
def _(message, target, nodes):
    columns = [np.bincount(target, column, nodes) for column in message.T]
    return {"total": np.stack(columns, axis=1).astype(message.dtype)}


@scatter_add_to_hubs.implementation("ok-atomics")
def _(message, target, nodes, edges):
    order = shuffled(edges)
    return {"total": scatter(message[order], target[order], nodes)}


@scatter_add_to_hubs.implementation("ok-private-copies")
def _(message, target, nodes):
    return {"total": sum(scatter(message[i::16], target[i::16], nodes) for i in shuffled(16))}


@scatter_add_to_hubs.implementation("bad-not-atomic")
def _(message, target, nodes, edges):
    """Lanes of one warp that share a target overwrite each other."""
    total = np.zeros((nodes, message.shape[1]), f32)
    for start in range(0, edges, 32):
        total[target[start : start + 32]] += message[start : start + 32]
    return {"total": total}


@scatter_add_to_hubs.implementation("bad-last-edge-dropped")
def _(message, target, nodes):
    """The loop stops one edge early."""
    return {"total": scatter(message[:-1], target[:-1], nodes)}


@scatter_add_to_hubs.implementation("bad-segments-from-one-prefix-sum")
def _(message, target, nodes):
    """Totals are differences of one float32 prefix sum, so the hubs drown the small nodes."""
    order = np.argsort(target, kind="stable")
    prefix = np.pad(np.cumsum(message[order], axis=0), [(1, 0), (0, 0)])
    return {"total": np.diff(prefix[np.searchsorted(target[order], np.arange(nodes + 1))], axis=0)}


@gg.workload(n=130, steps=12)
def heat_in_place(rng, n, steps):
    return {"u": 300 + 5 * normal(rng, n, n)}


def neighbours(u):
    return u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]


def diffused(u, rate=0.2):
    return u[1:-1, 1:-1] + rate * (neighbours(u) - 4 * u[1:-1, 1:-1])


def march(u, steps, interior):
    u = u.copy()
    for _step in range(steps):
        u[1:-1, 1:-1] = interior(u)
    return {"u": u}


@heat_in_place.reference
def _(u, steps):
    return march(u, steps, diffused)


@heat_in_place.implementation("ok-folded-weights")
def _(u, steps):
    centre = f32(1) - f32(4) * f32(0.2)
    return march(u, steps, lambda u: fma(f32(0.2), neighbours(u), centre * u[1:-1, 1:-1]))


@heat_in_place.implementation("ok-differences-of-fluxes")
def _(u, steps):
    def interior(u):
        curvature = np.diff(u, 2, axis=0)[:, 1:-1] + np.diff(u, 2, axis=1)[1:-1]
        return fma(f32(0.2), curvature, u[1:-1, 1:-1])

    return march(u, steps, interior)


@heat_in_place.implementation("bad-halo-already-updated")
def _(u, steps):
    """With no second buffer, the lower block reads a row that the upper has overwritten."""

    def interior(u):
        u[1:65, 1:-1] = diffused(u[:66])
        u[65:-1, 1:-1] = diffused(u[64:])
        return u[1:-1, 1:-1]

    return march(u, steps, interior)


@heat_in_place.implementation("bad-wrong-buffer-returned")
def _(u, steps):
    """The buffer of the step before the last is the one that is kept."""
    return march(u, steps - 1, diffused)


@heat_in_place.implementation("bad-rate-mistyped")
def _(u, steps):
    """The rate is 0.21 in place of 0.2."""
    return march(u, steps, lambda u: diffused(u, 0.21))


@gg.workload(n=300_007)
def heavy_tailed_norm(rng, n):
    return {"grad": (rng.uniform(5e-5, 1e-4) * rng.standard_t(3, n)).astype(f32)}


@heavy_tailed_norm.reference
def _(grad):
    return {"norm": np.sqrt((grad * grad).sum(keepdims=True))}


def norm_by_blocks(squares):
    partial = block_sum(in_groups(squares, 1024), 256)
    return {"norm": np.sqrt(serial_sum(partial[None, shuffled(len(partial))]))}


@heavy_tailed_norm.implementation("ok-blocks-then-atomics")
def _(grad):
    return norm_by_blocks(grad * grad)


@heavy_tailed_norm.implementation("ok-one-block-scaled-by-peak")
def _(grad):
    peak = np.abs(grad).max()
    return {"norm": peak * np.sqrt(block_sum((grad[None] / peak) ** 2, 1024))}


@heavy_tailed_norm.implementation("bad-squares-in-half")
def _(grad):
    """The squares are formed in float16, where the small ones underflow."""
    return norm_by_blocks((grad.astype(f16) ** 2).astype(f32))


@heavy_tailed_norm.implementation("bad-partial-block-dropped")
def _(grad, n):
    """The number of blocks is rounded down."""
    return norm_by_blocks(grad[: n // 1024 * 1024] ** 2)


@heavy_tailed_norm.implementation("bad-running-total-in-bf16")
def _(grad):
    """The blocks add their sums into one bfloat16."""
    total = np.zeros(1, f32)
    for partial in block_sum(in_groups(grad * grad, 256)):
        total = via(total + partial, bf16)
    return {"norm": np.sqrt(total)}


@gg.workload(n=131_072)
def variance_of_readings_f64(rng, n):
    return {"x": 1e6 + rng.standard_normal(n)}


@variance_of_readings_f64.reference
def _(x):
    return {"variance": x.var(ddof=1, keepdims=True)}


@variance_of_readings_f64.implementation("ok-two-passes")
def _(x, n):
    mean = block_sum(x, 256) / n
    return {"variance": block_sum((x[None] - mean) ** 2, 256) / (n - 1)}


@variance_of_readings_f64.implementation("ok-welford-merged")
def _(x, n):
    mean, m2, rounds = np.zeros(1024), np.zeros(1024), n // 1024
    for seen, value in enumerate(x.reshape(rounds, 1024), 1):
        delta = value - mean
        mean += delta / seen
        m2 += delta * (value - mean)
    return {"variance": (m2 + rounds * (mean - mean.mean()) ** 2).sum(keepdims=True) / (n - 1)}


@variance_of_readings_f64.implementation("bad-sum-of-squares")
def _(x, n):
    """The square of the mean is taken from the mean of the squares, and cancels."""
    return {"variance": (block_sum(x[None] ** 2, 256) - block_sum(x, 256) ** 2 / n) / (n - 1)}


@variance_of_readings_f64.implementation("bad-divides-by-n")
def _(x):
    """Bessel's correction is left out."""
    return {"variance": x.var(keepdims=True)}


@variance_of_readings_f64.implementation("bad-float-accumulators")
def _(x, n):
    """The second pass of a double kernel sums in float."""
    return {
        "variance": block_sum(((x[None] - x.mean()) ** 2).astype(f32), 256).astype(f64) / (n - 1)
    }


@gg.workload(n=200, systems=24)
def tridiagonal_solve_f64(rng, n, systems):
    lower, upper = -rng.uniform(0.8, 1, (2, n, systems))
    lower[0] = upper[-1] = 0
    return {
        "lower": lower,
        "diagonal": 0.02 - lower - upper,
        "upper": upper,
        "rhs": rng.standard_normal((n, systems)),
    }


def thomas(lower, diagonal, upper, rhs, divide=np.divide):
    pivot, x = diagonal.copy(), rhs.copy()
    for i in range(1, len(x)):
        factor = divide(lower[i], pivot[i - 1])
        pivot[i] -= factor * upper[i - 1]
        x[i] -= factor * x[i - 1]
    x[-1] = divide(x[-1], pivot[-1])
    for i in reversed(range(len(x) - 1)):
        x[i] = divide(x[i] - upper[i] * x[i + 1], pivot[i])
    return {"x": x}


def cyclic_reduction(a, b, c, d, reach):
    stride = 1
    while stride < reach:
        # Rows that wrap round are harmless, since their coefficients are zero.
        up, down = -a / np.roll(b, stride, 0), -c / np.roll(b, -stride, 0)
        b = b + up * np.roll(c, stride, 0) + down * np.roll(a, -stride, 0)
        d = d + up * np.roll(d, stride, 0) + down * np.roll(d, -stride, 0)
        a, c = up * np.roll(a, stride, 0), down * np.roll(c, -stride, 0)
        stride *= 2
    return {"x": d / b}


@tridiagonal_solve_f64.reference
def _(lower, diagonal, upper, rhs):
    return thomas(lower, diagonal, upper, rhs)


@tridiagonal_solve_f64.implementation("ok-times-reciprocal")
def _(lower, diagonal, upper, rhs):
    return thomas(lower, diagonal, upper, rhs, lambda a, b: a * (1 / b))


@tridiagonal_solve_f64.implementation("ok-parallel-cyclic-reduction")
def _(lower, diagonal, upper, rhs, n):
    return cyclic_reduction(lower, diagonal, upper, rhs, n)


@tridiagonal_solve_f64.implementation("bad-float-reciprocal")
def _(lower, diagonal, upper, rhs):
    """A double kernel takes the pivot's reciprocal in float."""
    return thomas(lower, diagonal, upper, rhs, lambda a, b: a * (1 / b.astype(f32)))


@tridiagonal_solve_f64.implementation("bad-one-round-short")
def _(lower, diagonal, upper, rhs, n):
    """The number of rounds is log2(n) rounded down."""
    return cyclic_reduction(lower, diagonal, upper, rhs, n // 2)


@tridiagonal_solve_f64.implementation("bad-assumes-symmetry")
def _(diagonal, upper, rhs):
    """The upper diagonal stands in for the lower."""
    return thomas(np.roll(upper, 1, 0), diagonal, upper, rhs)

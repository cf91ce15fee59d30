"""Every field of stockham.h's transform at once, on raw buffers, against numpy.fft."""

import math
import random
from dataclasses import dataclass

import numpy as np
import pytest
from device_arrays import APIS, noise, seeds, stockham

library = stockham._library
UNOWNED = 0xFF  # a NaN in every type
PARTS = 6


@pytest.fixture(params=APIS)
def arrays(request):
    return request.param()


@dataclass
class Stored:
    shape: list
    part: str
    is_complex: bool
    strides: list
    offset_bytes: int

    @property
    def number_bytes(self):
        return np.dtype(self.part).itemsize * (2 if self.is_complex else 1)

    @property
    def size_bytes(self):
        span = 1 + sum((n - 1) * step for n, step in zip(self.shape, self.strides, strict=True))
        return self.offset_bytes + span * self.number_bytes + 64

    def parts(self, memory):
        strides = [
            *(each * self.number_bytes for each in self.strides),
            np.dtype(self.part).itemsize,
        ]
        shape = (*self.shape, 2 if self.is_complex else 1)
        return np.ndarray(shape, self.part, memory, self.offset_bytes, strides)

    def fill(self, memory, rng):
        self.parts(memory)[...] = noise(rng, self.parts(memory).shape, self.part)

    def read(self, memory):
        parts = self.parts(memory).astype(np.float64)
        return parts[..., 0] + 1j * parts[..., 1] if self.is_complex else parts[..., 0]


def stored(chance, shape, part, is_complex, order, shared=()):
    strides, stride = [0] * len(shape), chance.choice([1, 1, 1, 2])
    for axis in reversed(order):
        if axis not in shared:
            strides[axis], stride = stride, stride * (shape[axis] + chance.choice([0, 0, 0, 1, 2]))
    return Stored(shape, part, is_complex, strides, 16 * chance.choice([0, 0, 3]))


def draw_shape(chance, is_large):
    """The lengths, and the axes that are transformed."""
    count = chance.choice([1, 1, 1, 2, 2, 3, 4])
    choices = {
        1: [1, 2, 15, 45, 74, 128, 400, 1009, 1019, 4096, 10007, 20011, 40000, 59049, 65536],
        2: [1, 2, 8, 16, 37, 45, 64, 96],
        3: [1, 3, 8, 15, 20],
        4: [2, 3, 4],
    }[count]
    lengths = [chance.choice(choices) for _ in range(count)]
    batches = [chance.choice([1, 2, 3, 4, 5]) for _ in range(chance.choice([0, 1, 2, 2]))]
    if is_large:  # past the cache, where stages are fused
        lengths = chance.choice([[32768], [40000], [65536], [200, 250], [20, 30, 50]])
        return [3, 7_000_000 // 3 // math.prod(lengths), *lengths], [*range(2, 2 + len(lengths))]
    rank = len(lengths) + len(batches)
    axes = chance.choice([[*range(len(batches), rank)], chance.sample(range(rank), count)])
    return [lengths[axes.index(a)] if a in axes else batches.pop() for a in range(rank)], axes


def expected_of(kind, x, spectrum, lengths, axes, scale):
    forward, inverse = np.fft.rfftn, np.fft.irfftn
    if kind in ("c2c", "c2c_inverse", "convolve_complex"):
        forward, inverse = np.fft.fftn, np.fft.ifftn
    if kind in ("c2r", "c2c_inverse"):
        return inverse(x, lengths, axes) * math.prod(lengths) * scale
    if kind.startswith("convolve"):
        return inverse(forward(x, lengths, axes) * spectrum, lengths, axes) * scale
    return forward(x, lengths, axes) * scale


def check(arrays, seed, is_large=False):
    chance, rng = random.Random(seed), np.random.default_rng(seed)
    kind = library.KINDS[seed % 7]
    shape, axes = draw_shape(chance, is_large)
    bins = list(shape)
    if kind in ("r2c", "c2r", "power", "convolve_real"):
        bins[axes[-1]] = shape[axes[-1]] // 2 + 1

    def cut(whole, *others):
        return [
            chance.choice([n, n, chance.randint(1, n), max(n // 2, 1), *(n + k for k in others)])
            if axis in axes
            else n
            for axis, n in enumerate(whole)
        ]

    def order():
        natural = list(range(len(shape)))
        return natural if is_large or chance.random() < 0.7 else chance.sample(natural, len(shape))

    parts = chance.choice([["float64"], ["float32"], ["float32", "float16"]])
    is_complex = kind in ("c2c", "c2c_inverse", "convolve_complex")
    has_real_input = kind.startswith("c2c") and chance.random() < 0.3
    reads_complex = kind == "c2r" or (is_complex and not has_real_input)
    x_shape = cut(bins if kind == "c2r" else shape, 3)
    x = stored(chance, x_shape, chance.choice(parts), reads_complex, order())
    out_shape = cut(bins if kind in ("r2c", "power") else shape)
    out_part = parts[0] if kind == "power" else chance.choice(parts)
    out = stored(chance, out_shape, out_part, is_complex or kind == "r2c", order())
    shared = [axis for axis in range(len(shape)) if axis not in axes and chance.random() < 0.5]
    spectrum = stored(chance, bins, chance.choice(parts), True, order(), shared)
    for each in (x, out) if is_large else ():
        each.strides = [math.prod(each.shape[axis + 1 :]) for axis in range(len(shape))]
    in_place, is_unaligned = chance.random() < 0.3, chance.random() < 0.2
    if in_place:
        out.offset_bytes = x.offset_bytes
    for each in (x, out) if is_unaligned and not in_place else ():
        each.offset_bytes += each.number_bytes
    scale = chance.choice([1, -0.3, math.prod(shape[axis] for axis in axes) ** -0.5])

    plan = arrays.plan(
        library.CTransform(
            library.KINDS.index(kind),
            *(library.TYPES.index(each.part) for each in (x, out, spectrum)),
            *(len(shape), library.sizes(shape), len(axes), library.sizes(axes), scale),
            *map(library.sizes, (x.shape, out.shape, x.strides, out.strides)),
            library.sizes(spectrum.strides) if kind.startswith("convolve") else None,
            in_place=in_place,
            has_real_input=has_real_input,
            is_unaligned=is_unaligned,
        )
    )
    sizes = [max(x.size_bytes, out.size_bytes)] * 2 + [spectrum.size_bytes, plan.scratch_bytes + 32]
    host = [np.full(size, UNOWNED, np.uint8) for size in sizes]
    x.fill(host[0], rng)
    spectrum.fill(host[2], rng)
    device = [arrays.put(each) for each in host]
    if in_place:
        host[1], device[1] = host[0].copy(), device[0]
    note = f"seed {seed}: {kind} of {shape} along {axes}, {x}, {out}, {spectrum}, {in_place=}"
    offsets = [x.offset_bytes, out.offset_bytes, spectrum.offset_bytes, 16]
    arrays.run(plan, device, offsets)

    lengths = [shape[axis] for axis in axes]
    expected = expected_of(kind, x.read(host[0]), spectrum.read(host[2]), lengths, axes, scale)
    written = arrays.get(device[1])
    found = out.read(written)
    if kind == "power":
        found, expected = 10 ** (found / 20), abs(expected)
    # A few numbers that are kept may be small by chance, so the whole result is the measure.
    whole = expected.copy()
    whole[tuple(map(slice, out.shape))] = found
    precision = {"float16": 1e-3, "float32": 1e-6, "float64": 4e-15}[out.part]
    kept_share = math.sqrt(found.size / whole.size)
    assert np.linalg.norm(whole - expected) <= 3 * precision * kept_share * np.linalg.norm(
        expected
    ), note

    out.parts(written)[...] = out.parts(host[1])[...] = 0
    assert (written == host[1]).all(), f"it wrote between the output's numbers; {note}"
    assert in_place or (arrays.get(device[0]) == host[0]).all(), f"it wrote to the input; {note}"
    assert (arrays.get(device[3])[[0, 15, -16, -1]] == UNOWNED).all(), f"past the scratch; {note}"


@pytest.mark.parametrize("part", range(PARTS))
def test_seeded_transforms(arrays, part):
    for seed in seeds(arrays, 7, 210)[part::PARTS]:
        check(arrays, seed)


@pytest.mark.parametrize("seed", range(14))
@pytest.mark.parametrize("make_arrays", APIS[2:])
def test_batches_past_the_cache(make_arrays, seed):
    check(make_arrays(), seed, is_large=True)

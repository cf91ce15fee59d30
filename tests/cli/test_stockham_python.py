"""The package `stockham` against numpy.fft, on each library's arrays."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from device_arrays import LIBRARIES, PyOpenCL, PyTorch, assert_close, noise, seeds, stockham

FUNCTIONS = [
    f"{name}{form}" for form in ("n", "", "2") for name in ("irfft", "rfft", "ifft", "fft")
]
PARTS = 4


@pytest.fixture(params=LIBRARIES)
def arrays(request):
    return request.param()


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def widened(values):
    return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64)


def strided(arrays, chance, rng, shape, dtype):
    """A view with an offset, steps and an order of axes of its own, and its values."""
    steps = [1, 1, 1, 2] + [-1] * (not isinstance(arrays, PyTorch))
    cuts = [(chance.choice([0, 0, 1]), chance.choice(steps), n) for n in shape]
    order = list(range(len(shape)))
    if chance.random() < 0.4:
        chance.shuffle(order)
    cuts = [cuts[order.index(axis)] for axis in range(len(shape))]
    whole = noise(rng, [start + abs(step) * n for start, step, n in cuts], dtype)
    index = tuple(
        slice(start, None, step) if step > 0 else slice(None, start - 1 if start else None, step)
        for start, step, _ in cuts
    )
    view = arrays.put(whole)[index]
    view = view.permute(order) if isinstance(arrays, PyTorch) else view.transpose(order)
    return view, whole[index].transpose(order)


def check_transform(arrays, seed):
    chance, rng = random.Random(seed), np.random.default_rng(seed)
    name = FUNCTIONS[seed % len(FUNCTIONS)]
    rank = chance.randint(2 if name.endswith("2") else 1, 4)
    sizes = {1: [2, 97, 360, 1024, 30030, 65537], 2: [2, 7, 16, 37, 64, 100]}.get(
        rank, [2, 3, 8, 9]
    )
    shape = [chance.choice(sizes) for _ in range(rank)]
    types = ["float32", "float64", "float16", "int32"]
    types += [] if name.startswith("rfft") else ["complex64", "complex128"] * 3
    x, values = strided(arrays, chance, rng, shape, chance.choice(types))

    count = {"n": chance.randint(1, rank), "2": 2}.get(name[-1], 1)
    axes = [axis - chance.choice([0, rank]) for axis in chance.sample(range(rank), count)]
    lengths = chance.choice([None, [chance.randint(1, 2 * shape[axis]) for axis in axes]])
    arguments = (lengths, axes) if name[-1] in "n2" else (lengths and lengths[0], axes[0])
    norm = chance.choice([None, "backward", "ortho", "forward"])
    found = arrays.get(getattr(stockham, name)(x, *arguments, norm))
    note = f"seed {seed}: {name}({values.dtype}{shape}, {arguments}, {norm})"
    assert_close(found, getattr(np.fft, name)(widened(values), *arguments, norm), note)
    wanted = np.result_type(values.dtype if values.dtype.kind != "i" else float, np.float16)
    wanted = np.finfo(wanted).dtype if name.startswith("irfft") else np.result_type(wanted, "c8")
    assert found.dtype == wanted, note


@pytest.mark.parametrize("part", range(PARTS))
def test_seeded_transforms_are_numpys(arrays, part):
    for seed in seeds(arrays, 4, 96)[part::PARTS]:
        check_transform(arrays, seed)


def convolved(x, h, mode):
    rows = np.broadcast_shapes(x.shape[:-1], h.shape[:-1])
    n = x.shape[-1]
    x, h = (
        np.broadcast_to(widened(a), (*rows, a.shape[-1])).reshape(-1, a.shape[-1]) for a in (x, h)
    )
    full = np.array([np.convolve(row, taps) for row, taps in zip(x, h, strict=True)])
    if mode == "circular":
        full[:, : full.shape[1] - n] += full[:, n:]
    return (full if mode == "full" else full[:, :n]).reshape(*rows, -1)


@pytest.mark.parametrize("part", range(PARTS))
def test_seeded_convolutions_are_numpys(arrays, part):
    for seed in seeds(arrays, 3, 36)[part::PARTS]:
        chance, rng = random.Random(seed), np.random.default_rng(seed)
        mode = ("causal", "full", "circular")[seed % 3]
        n = chance.choice([1, 5, 37, 128, 1000, 4096, 20000])
        taps = chance.choice([1, n, chance.randint(1, n if mode == "circular" else 2 * n)])
        rows = [((3, 4), (4,)), ((2, 3), (2, 1)), ((5,), ()), ((4,), (4,)), ((), (2,))][seed % 5]
        types = ["float32"] * 4 + ["float64", "complex64"]
        x, x_values = strided(arrays, chance, rng, (*rows[0], n), chance.choice(types))
        h, h_values = strided(arrays, chance, rng, (*rows[1], taps), chance.choice(types))
        found = arrays.get(stockham.convolve(x, h, mode))
        assert found.dtype == np.result_type(x_values, h_values)
        assert_close(found, convolved(x_values, h_values, mode), f"seed {seed}")


def test_seeded_spectrograms_are_numpys(arrays):
    for seed in seeds(arrays, 1, 16):
        chance, rng = random.Random(seed), np.random.default_rng(seed)
        n, hop = chance.choice([2, 45, 400, 1009, 2048, 40000]), chance.choice([1, 160, 333])
        shape = [*chance.choice([(), (2,), (3, 2)]), n + hop * chance.randint(0, 4) + seed % 2]
        dtype, window = (
            ("int16", "float32", "float64", "float16")[seed % 4],
            chance.choice(["hann", None]),
        )
        x, values = strided(arrays, chance, rng, shape, dtype)
        samples = widened(values) / (32768 if dtype == "int16" else 1)
        frames = np.lib.stride_tricks.sliding_window_view(samples, n, axis=-1)[..., ::hop, :]
        expected = abs(np.fft.rfft(frames * (np.hanning(n + 1)[:-1] if window else 1)))
        found = 10 ** (arrays.get(stockham.spectrogram(x, n, hop, window)) / 20)
        assert_close(found, expected, f"seed {seed}")


def test_a_spectrogram_keeps_a_nan_to_its_frames(arrays, rng):
    samples = noise(rng, (2, 3, 200), np.float32)
    samples[1, 1, 100] = np.nan
    frames = np.lib.stride_tricks.sliding_window_view(samples, 45, axis=-1)[..., ::20, :]
    expected = abs(np.fft.rfft(frames * np.hanning(46)[:-1]))
    found = 10 ** (arrays.get(stockham.spectrogram(arrays.put(samples), n=45, hop=20)) / 20)
    assert (np.isnan(found) == np.isnan(expected)).all()
    assert_close(np.nan_to_num(found), np.nan_to_num(expected))


@pytest.mark.parametrize("name", ["rfft", "irfft", "convolve"])
def test_a_row_that_is_not_finite_spoils_no_other(arrays, rng, name):
    """Rows of odd length, and a convolution's, go through one transform in pairs."""
    x = noise(rng, (9, 23), np.complex64) if name == "irfft" else noise(rng, (9, 45), np.float32)
    x[0, 3], x[3, 7], x[4, 1], x[5, 2] = np.nan, np.inf, -np.inf, np.nan
    x[6] *= 1e36  # its energy overflows, and yet it is finite
    if name == "convolve":
        h = noise(rng, 3, np.float32)
        found = stockham.convolve(arrays.put(x), arrays.put(h))
        expected = convolved(np.where(np.isfinite(x), x, 0), h, "full")
    else:
        found = getattr(stockham, name)(arrays.put(x), 45)
        expected = getattr(np.fft, name)(widened(np.where(np.isfinite(x), x, 0)), 45)
    found = arrays.get(found)
    assert not np.isfinite(found[[0, 3, 4, 5]]).any()
    for row in (1, 2, 6, 7, 8):
        assert_close(found[row], expected[row])


@pytest.mark.parametrize("shape", [(8, 16), (64, 64), (6, 9), (5, 12, 20)], ids=str)
def test_a_spectrum_that_is_not_hermitian_gets_numpys_answer(arrays, rng, shape):
    if not arrays.is_gpu and shape != (8, 16):
        pytest.skip("one shape is enough on a CPU")
    bins = noise(rng, (300, *shape[:-1], shape[-1] // 2 + 1), np.complex64)
    axes = range(1, bins.ndim)
    found = arrays.get(stockham.irfftn(arrays.put(bins), shape, axes))
    assert_close(found, np.fft.irfftn(widened(bins), shape, axes))


def test_out_may_be_the_input_or_overlap_it(arrays, rng):
    values = noise(rng, (40, 16), np.complex64)
    x = arrays.put(values)
    assert stockham.fft(x, out=x) is x
    assert_close(arrays.get(x), np.fft.fft(widened(values)))
    x = arrays.put(values)
    stockham.fft(x[:-1], out=x[1:])
    assert_close(arrays.get(x)[1:], np.fft.fft(widened(values[:-1])))


def test_an_empty_batch_gives_an_empty_result(arrays):
    assert tuple(stockham.rfft(arrays.put(np.zeros((0, 8), np.float32))).shape) == (0, 5)


def test_mistakes_are_errors_that_say_why(arrays):
    real, bins = (
        arrays.put(np.zeros((4, 8), np.float32)),
        arrays.put(np.zeros((4, 5), np.complex64)),
    )
    for error, cause, call in [
        (TypeError, "not numpy.ndarray", lambda: stockham.fft(np.zeros(4))),
        (TypeError, "does not take complex64", lambda: stockham.rfft(bins)),
        (TypeError, "integer", lambda: stockham.fft(real, 2.5)),
        (ValueError, "at least 1", lambda: stockham.fft(real, -1)),
        (ValueError, "norm must be", lambda: stockham.fft(real, norm="unit")),
        (IndexError, "out of bounds", lambda: stockham.fft(real, axis=2)),
        (ValueError, "different axes", lambda: stockham.fftn(real, axes=(1, -1))),
        (ValueError, "different lengths", lambda: stockham.fftn(real, (4,), (0, 1))),
        (ValueError, "out has the shape", lambda: stockham.fft(real, out=bins)),
        (TypeError, "out has the type", lambda: stockham.fft(real, out=real)),
        (TypeError, "out must be", lambda: stockham.rfft(real, out=np.zeros((4, 5), "c8"))),
        (ValueError, "mode must be", lambda: stockham.convolve(real, real, "same")),
        (ValueError, "do not broadcast", lambda: stockham.convolve(real, real[:3])),
        (ValueError, "longer than", lambda: stockham.convolve(bins, real, "circular")),
        (ValueError, "shorter than a frame", lambda: stockham.spectrogram(real, 9, 1)),
        (stockham.Unsupported, r"2\^40", lambda: stockham.fftn(real, (2**21, 2**21))),
    ]:
        with pytest.raises(error, match=cause):
            call()


def test_threads_share_a_cached_plan(arrays, rng):
    inputs = [noise(rng, (37, 3, 16), np.complex64) for _ in range(4)]

    def work(values):
        own = arrays.put(values)
        if isinstance(arrays, PyOpenCL):
            own = own.with_queue(type(own.queue)(own.context))
        return [arrays.get(stockham.fftn(own, (40, 16), (0, 2))) for _ in range(20)]

    with ThreadPoolExecutor(4) as pool:
        for values, results in zip(inputs, pool.map(work, inputs), strict=True):
            for found in results:
                assert_close(found, np.fft.fftn(widened(values), (40, 16), (0, 2)))


def test_the_cache_keeps_plans_up_to_a_limit(arrays, monkeypatch):
    x = arrays.put(np.ones((8, 16), np.complex64))
    monkeypatch.setattr(stockham._calls, "MOST_CALLS_KEPT", 4)
    stockham.clear_cache()
    stockham.fft(x[:1])
    kept = dict(stockham._calls.calls)
    stockham.fft(x[:1])
    assert all(call is kept[key] for key, call in stockham._calls.calls.items())
    for rows in range(6):
        stockham.fft(x[:0], n=rows + 1)
    assert len(stockham._calls.calls) == 4
    assert not kept.keys() & stockham._calls.calls.keys()
    assert arrays.get(stockham.fft(x[:1]))[0, 0] == 16


@pytest.mark.gpu
def test_cupy_runs_on_its_current_stream_and_a_graph_captures_it(rng):
    cupy, values = pytest.importorskip("cupy"), noise(rng, (200, 126), np.complex64)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.zeros_like(cupy.asarray(values))
        out = stockham.irfft2(x)
        stream.begin_capture()
        stockham.irfft2(x, out=out)
        graph = stream.end_capture()
        x.set(values)
        graph.launch()
        assert_close(out.get(), np.fft.irfft2(widened(values)))


def test_importing_it_loads_no_array_library():
    code = "import stockham, sys; print({'torch', 'cupy', 'pyopencl', 'numpy'} & set(sys.modules))"
    folder = Path(stockham.__file__).parent.parent
    assert (
        subprocess.check_output([sys.executable, "-Bc", code], cwd=folder, text=True) == "set()\n"
    )

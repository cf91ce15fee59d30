"""NumPy's FFTs, convolutions and spectrograms on PyTorch, CuPy and PyOpenCL arrays.

A result is an array of the input's library, on its device. The work goes on the current CUDA
stream, or on the array's OpenCL queue, and nothing waits for it. `out=` takes an array to write
into, which may be the input.
"""

import sys
from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeVar

from stockham._calls import Runner, clear_cache
from stockham._library import Error, Unsupported
from stockham._transforms import along_axes, along_axis, convolution, filter_spectrum, frames

__all__ = [
    "Error",
    "Unsupported",
    "clear_cache",
    "convolve",
    "fft",
    "fft2",
    "fftn",
    "ifft",
    "ifft2",
    "ifftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
    "spectrogram",
]


class _DeviceArray(Protocol):
    @property
    def shape(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...
    def __getitem__(self, index: Any, /) -> Any: ...


Array = TypeVar("Array", bound=_DeviceArray)
Norm = Literal["backward", "ortho", "forward"] | None
Sizes = Sequence[int] | None


def _runner(array: object) -> Runner:
    """Imports no library that the caller has not. torch.compile can follow all of this."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor):
        import stockham._torch

        return stockham._torch.run
    cupy = sys.modules.get("cupy")
    if cupy is not None and isinstance(array, cupy.ndarray):
        import stockham._cupy

        return stockham._cupy.run
    pyopencl = sys.modules.get("pyopencl.array")
    if pyopencl is not None and isinstance(array, pyopencl.Array):
        import stockham._pyopencl

        return stockham._pyopencl.run
    name = f"{type(array).__module__}.{type(array).__name__}"
    raise TypeError(f"stockham takes PyTorch, CuPy and PyOpenCL arrays, not {name}")


def _one(kind: str, a: Array, n: int | None, axis: int, norm: Norm, out: Array | None) -> Array:
    return _runner(a)(along_axis, (kind, n, axis, norm), a, None, out)


def _many(kind: str, a: Array, s: Sizes, axes: Sizes, norm: Norm, out: Array | None) -> Array:
    arguments = (kind, s if s is None else tuple(s), axes if axes is None else tuple(axes), norm)
    return _runner(a)(along_axes, arguments, a, None, out)


def fft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The transform along one axis, as `numpy.fft.fft` gives it."""
    return _one("c2c", a, n, axis, norm, out)


def fft2(
    a: Array, s: Sizes = None, axes: Sizes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """The transform along two axes, as `numpy.fft.fft2` gives it."""
    return _many("c2c", a, s, axes, norm, out)


def fftn(
    a: Array, s: Sizes = None, axes: Sizes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """The transform along any axes, as `numpy.fft.fftn` gives it."""
    return _many("c2c", a, s, axes, norm, out)


def ifft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse transform along one axis, as `numpy.fft.ifft` gives it."""
    return _one("c2c_inverse", a, n, axis, norm, out)


def ifft2(
    a: Array, s: Sizes = None, axes: Sizes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse transform along two axes, as `numpy.fft.ifft2` gives it."""
    return _many("c2c_inverse", a, s, axes, norm, out)


def ifftn(
    a: Array, s: Sizes = None, axes: Sizes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse transform along any axes, as `numpy.fft.ifftn` gives it."""
    return _many("c2c_inverse", a, s, axes, norm, out)


def rfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The half spectrum of real data along one axis, as `numpy.fft.rfft` gives it."""
    return _one("r2c", a, n, axis, norm, out)


def rfft2(
    a: Array, s: Sizes = None, axes: Sizes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """The half spectrum of real data along two axes, as `numpy.fft.rfft2` gives it."""
    return _many("r2c", a, s, axes, norm, out)


def rfftn(
    a: Array, s: Sizes = None, axes: Sizes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """The half spectrum of real data along any axes, as `numpy.fft.rfftn` gives it."""
    return _many("r2c", a, s, axes, norm, out)


def irfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The real data of a half spectrum along one axis, as `numpy.fft.irfft` gives it."""
    return _one("c2r", a, n, axis, norm, out)


def irfft2(
    a: Array, s: Sizes = None, axes: Sizes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """The real data of a half spectrum along two axes, as `numpy.fft.irfft2` gives it."""
    return _many("c2r", a, s, axes, norm, out)


def irfftn(
    a: Array, s: Sizes = None, axes: Sizes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """The real data of a half spectrum along any axes, as `numpy.fft.irfftn` gives it."""
    return _many("c2r", a, s, axes, norm, out)


def convolve(
    x: Array,
    h: Array,
    mode: Literal["full", "causal", "circular"] = "full",
    out: Array | None = None,
) -> Array:
    """Convolves each row of `x` with the filter `h`, along the last axis. The others broadcast.

    For rows of n samples and filters of k taps, "full" gives n + k - 1 samples, as `numpy.convolve`
    does. "causal" gives the first n of those, and "circular" wraps the rest round onto them.
    """
    run = _runner(x)
    if _runner(h) is not run:
        raise TypeError("stockham: x and h are arrays of different libraries")
    if mode == "causal" and x.shape and h.shape and h.shape[-1] > x.shape[-1] > 0:
        h = h[..., : x.shape[-1]]  # later taps reach no sample that is kept
    spectrum = run(filter_spectrum, (x.shape, x.dtype, mode), h, None, None)
    return run(convolution, (h.shape, h.dtype, mode), x, spectrum, out)


def spectrogram(
    x: Array, n: int, hop: int, window: Literal["hann"] | None = "hann", out: Array | None = None
) -> Array:
    """10·log10 |rfft|² of windowed frames of `n` samples, which lie `hop` apart on the last axis.

    The result is (..., frames, n // 2 + 1), with (samples - n) // hop + 1 frames. The Hann window
    is the periodic one, and int16 samples are divided by 32,768.
    """
    return _runner(x)(frames, (n, hop, window), x, None, out)

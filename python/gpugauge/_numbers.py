"""The little that the limit needs of NumPy and PyTorch, so that it works where the reference
ran."""

import functools
import importlib
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from gpugauge._arrays import Array, dtype_name, numpy_dtype, to_numpy, to_torch


@functools.cache
def _noise_table(count: int) -> Array:
    return np.random.default_rng(0).standard_normal(count, dtype=np.float32)


class Numbers:
    """Works on NumPy's arrays. `xp` has the functions that both libraries spell alike."""

    xp: Any = np
    #: Large arrays are worked on in pieces that stay in the cache, and need little more memory.
    piece = 1 << 16

    def pieces(self, count: int) -> Iterator[slice]:
        return (slice(at, min(at + self.piece, count)) for at in range(0, count, self.piece))

    @functools.cached_property
    def noise(self) -> Any:
        """Normal numbers, for two pieces."""
        return _noise_table(2 * self.piece)

    def load(self, array: Array) -> Any:
        return array

    def cast(self, array: Any, name: str, copy: bool = False) -> Any:
        """It keeps the order of the axes in memory."""
        return array.astype(numpy_dtype(name), copy=copy)

    def zeros(self, count: int, name: str) -> Any:
        return np.zeros(count, name)

    def flat(self, array: Any) -> Any:
        """Its real numbers, in the order of the shape."""
        values = np.ascontiguousarray(array).reshape(-1)
        return values.view(values.real.dtype) if values.dtype.kind == "c" else values

    def in_memory(self, array: Any) -> Any:
        """The same for a copy that `cast` made, as a view in the order of its memory."""
        return self.flat(array.ravel(order="K"))

    def overlap(self, output: Any, array: Any) -> bool:
        return isinstance(output, np.ndarray) and np.may_share_memory(output, array)

    def wide(self, array: Any) -> Any:
        return self.cast(array, "float64")

    def running(self) -> AbstractContextManager[Any]:
        return np.errstate(all="ignore")

    def release(self) -> None:
        """Gives the device's memory back."""


class TorchNumbers(Numbers):
    def __init__(self, device: str, card: str) -> None:
        """It works on the case's own device, which may be a card that OpenCL reaches."""
        self.xp = torch = importlib.import_module("torch")
        self.device = "cpu"
        for ordinal in range(torch.cuda.device_count() if card else 0):
            own = f"cuda:{ordinal}"
            if device == own or (
                not device.startswith("cuda")
                and str(getattr(torch.cuda.get_device_properties(own), "uuid", "")) == card
            ):
                self.device = own
        self.piece = 1 << (18 if self.device == "cpu" else 24)

    @functools.cached_property
    def noise(self) -> Any:
        generator = self.xp.Generator(self.device).manual_seed(0)
        return self.xp.randn(2 * self.piece, generator=generator, device=self.device)

    def load(self, array: Array) -> Any:
        return to_torch(array, self.device)

    def cast(self, array: Any, name: str, copy: bool = False) -> Any:
        return array.to(getattr(self.xp, name), copy=copy)

    def zeros(self, count: int, name: str) -> Any:
        return self.xp.zeros(count, dtype=getattr(self.xp, name), device=self.device)

    def flat(self, array: Any) -> Any:
        if not isinstance(array, self.xp.Tensor):
            array = self.load(to_numpy(array).copy())
        values = array.detach().to(self.device).resolve_conj().reshape(-1)
        return self.xp.view_as_real(values).reshape(-1) if values.is_complex() else values

    def in_memory(self, array: Any) -> Any:
        return self.flat(array.as_strided((array.numel(),), (1,)))

    def overlap(self, output: Any, array: Any) -> bool:
        is_tensor = isinstance(output, self.xp.Tensor)
        return (
            is_tensor and output.untyped_storage().data_ptr() == array.untyped_storage().data_ptr()
        )

    def running(self) -> AbstractContextManager[Any]:
        context: AbstractContextManager[Any] = self.xp.no_grad()
        return context

    def release(self) -> None:
        self.__dict__.pop("noise", None)
        if self.device != "cpu":
            with self.xp.cuda.device(self.device):
                self.xp.cuda.empty_cache()


def is_complex(array: Any) -> bool:
    return dtype_name(array.dtype).startswith("complex")

"""A kernel's launch on one problem's buffers: its shape and its arguments."""

import ctypes
import inspect
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpugauge._arrays import HARNESS_TYPES
from gpugauge._binding import Values
from gpugauge._declare import Extents, Kernel
from gpugauge._errors import Error, resolve
from gpugauge._views import Buffer

Message = dict[str, Any]

#: CUDA's limit for all of a kernel's arguments together.
MOST_VALUE_BYTES = 32764


@dataclass(frozen=True)
class Local:
    size: int | Callable[..., int]


@dataclass(frozen=True)
class TensorMap:
    array: str
    box: Extents
    swizzle: int | Callable[..., int]


def local(bytes: int | Callable[..., int]) -> Local:
    """In `args`: an OpenCL `local` pointer to so many bytes."""
    return Local(bytes)


def tensor_map(array: str, *, box: Extents, swizzle: int | Callable[..., int] = 0) -> TensorMap:
    """In `args`: a TMA descriptor of the array. `box` is the tile that one copy moves, in the order
    of the array's shape. `swizzle` is 0, 32, 64 or 128 bytes."""
    return TensorMap(array, box, swizzle)


class ArrayLayout:
    """What a function of the launch sees of an array that it names."""

    def __init__(self, buffer: Buffer, has_address: bool) -> None:
        self.shape, self.strides = tuple(buffer.shape), tuple(buffer.strides)
        self._address = buffer.address if has_address else None

    @property
    def address(self) -> int:
        if self._address is None:
            raise Error("an OpenCL buffer has no address: pass the array by name, and an offset")
        return self._address


def _count(what: str, value: Any, least: int) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise Error(f"{what} must be a whole number, not {value!r}: divide with //") from None
    if count < least:
        raise Error(f"{what} is {count}, and must be at least {least}")
    return count


def _extents(what: str, value: Any, most: int = 3) -> list[int]:
    extents = list(value) if isinstance(value, tuple | list) else [value]
    if not 1 <= len(extents) <= most:
        raise Error(f"{what} has {len(extents)} dimensions, and may have 1 to {most}")
    return [_count(what, extent, least=1) for extent in extents]


def _by_value(label: str, value: Any) -> Message:
    is_record = isinstance(value, np.void | np.ndarray) and not value.dtype.hasobject
    if is_record and value.shape == () and value.dtype.kind != "V":
        return _by_value(label, value[()])
    if is_record or isinstance(value, ctypes.Structure | ctypes.Union | ctypes.Array):
        data = value.tobytes() if is_record else bytes(value)
        if not 0 < len(data) <= MOST_VALUE_BYTES:
            raise Error(f"args has a value of {len(data)} bytes: make it an input of the workload")
        return {"label": "a struct or vector", "bytes": list(data)}
    if isinstance(value, int):
        if not -(2**31) <= value < 2**31:
            raise Error(f"{label} is {value}, too large for 32 bits: pass it as np.int64")
        value = np.int32(value)
    elif type(value) is float:
        value = np.float32(value)
    if not isinstance(value, np.generic) or value.dtype.name not in HARNESS_TYPES:
        raise Error(
            f"{label} in args must be a number, a NumPy record or array, or a ctypes.Structure, "
            f"not {value!r}"
        )
    return {"label": label, "type": HARNESS_TYPES[value.dtype.name], "bytes": list(value.tobytes())}


def scratch_sizes(kernel: Kernel, values: Values) -> dict[str, int]:
    sizes = {name: resolve(size, values) for name, size in kernel.scratch.items()}
    return {name: _count(f"the size of {name}", size, least=1) for name, size in sizes.items()}


def kernel_launch(kernel: Kernel, values: Values, buffers: list[Buffer]) -> Message:
    """Buffers go by position: the problem's, and then the scratch buffers."""
    names = [buffer.name for buffer in buffers]
    offered = {**{it.name: ArrayLayout(it, kernel.runs_on != ".cl") for it in buffers}, **values}

    def position(what: str, name: str) -> int:
        if name not in names:
            raise Error(f"{what} names '{name}', but there is only: {', '.join(names)}")
        return names.index(name)

    def is_address(given: Any, value: Any) -> bool:
        named = inspect.signature(given).parameters if callable(given) else ()
        return isinstance(value, int | np.int64 | np.uint64) and any(
            it.name in named and 0 <= int(value) - it.address <= it.size_bytes for it in buffers
        )

    def argument(given: Any) -> Message:
        if isinstance(given, Local):
            return {
                "label": "gg.local",
                "local": _count("gg.local", resolve(given.size, offered), 1),
            }
        if isinstance(given, TensorMap):
            return {
                "label": f"the tensor map of {given.array}",
                "buffer": position("gg.tensor_map", given.array),
                "box": _extents("box", resolve(given.box, offered), most=5),
                "swizzle": _count("swizzle", resolve(given.swizzle, offered), 0),
            }
        if not isinstance(given, str):
            value = resolve(given, offered)
            if is_address(given, value):
                return {**_by_value("an address", np.uint64(value)), "is_address": True}
            return _by_value(str(value), value)
        if given in names:
            return {"label": given, "buffer": names.index(given)}
        if given not in values:
            raise Error(f"args names '{given}', but there is only: {', '.join([*names, *values])}")
        return _by_value(given, values[given])

    cluster = resolve(kernel.cluster, offered)
    return {
        "zeroed": [position("zeroed", name) for name in kernel.zeroed],
        "grid": _extents("grid", resolve(kernel.grid, offered)),
        "block": _extents("block", resolve(kernel.block, offered)),
        "cluster": [] if cluster is None else _extents("cluster", cluster),
        "cooperative": bool(kernel.cooperative),
        "shared_bytes": _count("shared_bytes", resolve(kernel.shared_bytes, offered), least=0),
        "scratch_bytes": sum(scratch_sizes(kernel, values).values()),
        "arguments": [argument(given) for given in kernel.args],
    }

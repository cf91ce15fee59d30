"""Runs a transform on any library's arrays. All that a call's layouts decide is worked out once,
and kept with its plan."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

from stockham._library import KINDS, TYPES, CTransform, Plan, sizes
from stockham._transforms import (
    PARTS,
    Shape,
    Transform,
    is_complex,
    is_double,
    name_of,
    strides_like,
)

MOST_CALLS_KEPT = 1024

Array = TypeVar("Array")
#: Takes the input's shape and type, and then the call's other arguments.
Describe = Callable[..., Transform]


class Runner(Protocol):
    def __call__(
        self, describe: Describe, arguments: tuple[Any, ...], x: Array, spectrum: Any, out: Any, /
    ) -> Array: ...


class Layout(NamedTuple):
    device: Hashable
    dtype: Any
    shape: Shape
    #: In the library's own unit.
    strides: Shape
    #: The address or the offset, modulo 16.
    start: int


@dataclass(slots=True)
class Call:
    transform: Transform
    #: Of a result that the call allocates, as the library takes them.
    shape: Shape
    strides: Shape
    dtype: Any
    #: None if the result is empty, or the input must be copied first.
    plan: Plan | None = None
    #: Does the call for one array that is like the first, or else returns None. It is a library's
    #: short cut, for a host that takes longer than the device.
    repeat: Callable[[Any], Any] | None = None


class Library(ABC):
    """What differs between PyTorch, CuPy and PyOpenCL."""

    strides_are_bytes = True
    #: Whether a result's axes may lie in memory in the order of the input's.
    keeps_order = True

    @abstractmethod
    def layout(self, array: Any) -> tuple[Any, ...]:
        """A `Layout`, as a plain tuple, which is quicker to make."""

    @abstractmethod
    def start(self, array: Any) -> tuple[int, int]:
        """Which memory the array is in, and at which byte of it."""

    @abstractmethod
    def dtype(self, name: str) -> Any: ...

    @abstractmethod
    def copy(self, array: Any, dtype: str) -> Any:
        """A dense one, of that type."""

    @abstractmethod
    def empty(self, x: Any, call: Call) -> Any: ...

    @abstractmethod
    def plan(self, x: Any, transform: CTransform) -> Plan: ...

    @abstractmethod
    def launch(self, plan: Plan, x: Any, spectrum: Any, out: Any) -> None: ...

    def is_capturing(self) -> bool:
        return False

    def find(
        self, describe: Describe, arguments: tuple[Any, ...], x: Any, spectrum: Any, out: Any
    ) -> Call:
        key: tuple[Any, ...] = (describe, arguments, self.layout(x))
        overlap = None
        if spectrum is not None:
            key += (self.layout(spectrum),)
        if out is not None:
            key += (self.layout(out), overlap := self._overlap(x, out))
        call = calls.get(key)
        if call is None:
            if len(calls) >= MOST_CALLS_KEPT and not self.is_capturing():
                for oldest in list(calls)[: MOST_CALLS_KEPT // 4]:
                    calls.pop(oldest, None)
            transform = describe(tuple(x.shape), x.dtype, *arguments)
            call = calls[key] = self._prepare(transform, x, spectrum, out, overlap)
        return call

    def run(
        self, describe: Describe, arguments: tuple[Any, ...], x: Any, spectrum: Any, out: Any, /
    ) -> Any:
        call = self.find(describe, arguments, x, spectrum, out)
        if call.plan is not None:
            out = self.empty(x, call) if out is None else out
            self.launch(call.plan, x, spectrum, out)
            return out
        if 0 in call.shape:
            return self.empty(x, call) if out is None else out
        x = self.copy(x, call.transform.input_dtype)
        return self.run(as_given, (call.transform,), x, spectrum, out)

    def _overlap(self, x: Any, out: Any) -> str | None:
        (memory, start), (out_memory, out_start) = self.start(x), self.start(out)
        if memory != out_memory:
            return None
        if start == out_start and self.layout(x) == self.layout(out):
            return "whole"
        lower = x if start < out_start else out
        _, dtype, shape, strides, _ = self.layout(lower)
        unit = 1 if self.strides_are_bytes else dtype.itemsize
        reach = sum((n - 1) * stride for n, stride in zip(shape, strides, strict=True)) * unit
        return "partial" if abs(start - out_start) < reach + dtype.itemsize else None

    def _in_numbers(self, array: Any) -> Layout | None:
        """With strides that count numbers. None if the kernels cannot walk the array."""
        layout = Layout(*self.layout(array))
        itemsize = layout.dtype.itemsize
        unit = itemsize if self.strides_are_bytes else 1
        strides = [s if n > 1 else 0 for n, s in zip(layout.shape, layout.strides, strict=True)]
        if layout.start % itemsize or any(stride < 0 or stride % unit for stride in strides):
            return None
        return layout._replace(strides=tuple(stride // unit for stride in strides))

    def _prepare(
        self, transform: Transform, x: Any, spectrum: Any, out: Any, overlap: str | None
    ) -> Call:
        device, _, shape, own_strides, _ = self.layout(x)
        if any(each is not None and self.layout(each)[0] != device for each in (spectrum, out)):
            raise ValueError("stockham: the arrays are not on one device, or in one context")
        strides = strides_like(transform.shape, shape if self.keeps_order else (), own_strides)
        call = Call(transform, transform.shape, strides, self.dtype(transform.dtype))
        result: Layout | None = Layout(device, call.dtype, transform.shape, strides, 0)
        if out is not None:
            check_out(transform, tuple(out.shape), name_of(out.dtype))
            result = self._in_numbers(out)
        if 0 in transform.shape:
            return call
        if 0 in x.shape:
            raise ValueError("stockham: an axis that is transformed is empty")
        if result is None:
            raise ValueError("stockham: out has a negative stride, or is not aligned")
        source = self._in_numbers(x)
        if source and name_of(source.dtype) == transform.input_dtype and overlap != "partial":
            bins = None if spectrum is None else self._in_numbers(spectrum)
            call.plan = self.plan(x, c_transform(transform, source, bins, result, bool(overlap)))
        return call


calls: dict[Hashable, Call] = {}
#: A CUDA graph uses a plan's kernels and tables for as long as it lives, which no library tells.
captured_plans: set[Plan] = set()


def clear_cache() -> None:
    """Frees the plans and their tables on the devices, but for those that a CUDA graph captured."""
    calls.clear()


def as_given(_shape: Shape, _dtype: Any, transform: Transform) -> Transform:
    return transform


def check_out(transform: Transform, shape: Shape, dtype: str) -> None:
    if shape != transform.shape:
        raise ValueError(f"stockham: out has the shape {shape}, and the result {transform.shape}")
    if dtype not in PARTS or any(
        has(dtype) != has(transform.dtype) for has in (is_complex, is_double)
    ):
        raise TypeError(f"stockham: out has the type {dtype}, and the result {transform.dtype}")


def c_type(layout: Layout) -> int:
    name = name_of(layout.dtype)
    return TYPES.index(PARTS.get(name, name))


def c_transform(
    transform: Transform, x: Layout, spectrum: Layout | None, out: Layout, is_in_place: bool
) -> CTransform:
    has_frames = transform.kind == "spectrogram"
    shape = list(x.shape if has_frames else out.shape)
    input_shape = shape.copy()
    for axis, length in zip(transform.axes, transform.lengths, strict=True):
        shape[axis], input_shape[axis] = length, x.shape[axis - len(shape)]

    def broadcast(layout: Layout) -> Any:
        return sizes((0,) * (len(shape) - len(layout.shape)) + layout.strides)

    def is_unaligned(layout: Layout) -> bool:
        return (
            not is_complex(name_of(layout.dtype)) and layout.start % (2 * layout.dtype.itemsize) > 0
        )

    c = CTransform(
        kind=KINDS.index(transform.kind),
        type=c_type(x),
        output_type=c_type(out),
        rank=len(shape),
        shape=sizes(shape),
        axis_count=len(transform.axes),
        axes=sizes(transform.axes),
        scale=math.prod(transform.lengths) ** -transform.norm_power,
        input_strides=broadcast(x),
        output_strides=sizes(out.strides),
        in_place=is_in_place,
        has_real_input=transform.kind.startswith("c2c") and not is_complex(transform.input_dtype),
        is_unaligned=is_unaligned(x) or is_unaligned(out),
    )
    if has_frames:
        c.samples, c.hop, c.window = x.shape[-1], transform.hop, transform.has_window
    else:
        c.input_shape, c.output_shape = sizes(input_shape), sizes(out.shape)
    if spectrum is not None:
        c.filter_type, c.filter_strides = c_type(spectrum), broadcast(spectrum)
    return c

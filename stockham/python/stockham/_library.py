"""libstockham.so, as stockham.h declares it."""

import ctypes
import functools
import struct
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any


class Error(RuntimeError):
    """A driver or a compiler failed."""


class Unsupported(Error):
    """The transform is valid, but beyond this library or this device."""


#: These three are in the order of their enums.
KINDS = (
    "c2c",
    "c2c_inverse",
    "r2c",
    "c2r",
    "power",
    "convolve_real",
    "convolve_complex",
    "spectrogram",
)
TYPES = (None, "float32", "float64", "float16", "bfloat16", "int16")
FAILURES = (None, ValueError, Unsupported, MemoryError, Error)

Sizes = POINTER(c_size_t)


class CTransform(ctypes.Structure):
    _fields_ = (
        ("kind", c_int),
        ("type", c_int),
        ("output_type", c_int),
        ("filter_type", c_int),
        ("rank", c_size_t),
        ("shape", Sizes),
        ("axis_count", c_size_t),
        ("axes", Sizes),
        ("scale", c_double),
        ("input_shape", Sizes),
        ("output_shape", Sizes),
        ("input_strides", Sizes),
        ("output_strides", Sizes),
        ("filter_strides", Sizes),
        ("samples", c_size_t),
        ("hop", c_size_t),
        ("window", c_int),
        ("in_place", c_int),
        ("has_real_input", c_int),
        ("is_unaligned", c_int),
    )


#: Packing a struct takes a fraction of the time that ctypes takes to build one.
pack_buffers = struct.Struct("4P4N").pack
CALLER_GIVES_SCRATCH = struct.pack("iN", 1, 0)

SIGNATURES: dict[str, tuple[Any, ...]] = {
    "plan_cuda": (c_int, POINTER(CTransform), c_char_p, POINTER(c_void_p)),
    "plan_opencl": (c_int, c_void_p, POINTER(CTransform), c_char_p, POINTER(c_void_p)),
    "run_cuda": (c_int, c_void_p, c_void_p, c_char_p),
    "run_opencl": (c_int, c_void_p, c_void_p, c_char_p),
    "destroy": (None, c_void_p),
    "scratch_bytes": (c_size_t, c_void_p),
    "last_error": (c_char_p,),
}


@functools.cache
def load() -> ctypes.CDLL:
    """Not on import: an array library that comes later may need a newer libstdc++ of its own."""
    library = ctypes.CDLL(str(Path(__file__).with_name("libstockham.so")))
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, f"stockham_{name}")
        function.restype, function.argtypes = result, arguments
    return library


def sizes(values: Sequence[int]) -> Any:
    return (c_size_t * len(values))(*values)


def failure(status: int) -> Exception:
    return (FAILURES[status] or Error)(load().stockham_last_error().decode(errors="replace"))


class Plan:
    """For the current CUDA device, or for an OpenCL queue's."""

    def __init__(self, transform: CTransform, queue: int | None = None) -> None:
        library, self._handle = load(), c_void_p()
        if queue is None:
            make, self._run = library.stockham_plan_cuda, library.stockham_run_cuda
            status = make(transform, CALLER_GIVES_SCRATCH, self._handle)
        else:
            make, self._run = library.stockham_plan_opencl, library.stockham_run_opencl
            status = make(queue, transform, CALLER_GIVES_SCRATCH, self._handle)
        if status:
            raise failure(status)
        # At exit, the driver may be gone already.
        weakref.finalize(self, library.stockham_destroy, self._handle).atexit = False
        self.scratch_bytes: int = library.stockham_scratch_bytes(self._handle)

    def run(self, stream: int, buffers: bytes) -> None:
        if status := self._run(self._handle, stream, buffers):
            raise failure(status)

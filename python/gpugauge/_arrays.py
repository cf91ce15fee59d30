"""Element types, and arrays of any library as NumPy's."""

import importlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpugauge._errors import Error

Array = NDArray[Any]
Arrays = dict[str, Array]

#: The harness's names of element types, and NumPy's and PyTorch's.
TYPES = {
    "f8-e4m3": "float8_e4m3fn",
    "f8-e5m2": "float8_e5m2",
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "complex-f32": "complex64",
    "complex-f64": "complex128",
    "bool": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}
HARNESS_TYPES = {theirs: ours for ours, theirs in TYPES.items()}
#: NumPy has these from ml_dtypes, and they cross to PyTorch as integers of their size.
EXTRA_TYPES = {"bfloat16": "int16", "float8_e4m3fn": "int8", "float8_e5m2": "int8"}
#: NaN in every float type.
POISON_BYTE = 0xFF


@dataclass(frozen=True)
class Precision:
    epsilon: float
    least_normal: float


FLOATS = {
    "float8_e4m3fn": Precision(2.0**-3, 2.0**-6),
    "float8_e5m2": Precision(2.0**-2, 2.0**-14),
    "float16": Precision(2.0**-10, 2.0**-14),
    "bfloat16": Precision(2.0**-7, 2.0**-126),
    "float32": Precision(2.0**-23, 2.0**-126),
    "complex64": Precision(2.0**-23, 2.0**-126),
    "float64": Precision(2.0**-52, 2.0**-1022),
    "complex128": Precision(2.0**-52, 2.0**-1022),
}


def dtype_name(dtype: Any) -> str:
    """ "float32", from a type of NumPy, CuPy or PyTorch, or from a name."""
    if isinstance(dtype, str) or type(dtype).__module__ == "torch":
        name = str(dtype).removeprefix("torch.")
        return TYPES.get(name, name)
    return str(np.dtype(dtype).name)


def numpy_dtype(name: str) -> np.dtype[Any]:
    is_extra = name in EXTRA_TYPES
    return np.dtype(getattr(importlib.import_module("ml_dtypes"), name) if is_extra else name)


def epsilon_of(array: Any) -> float:
    """0 for integers."""
    precision = FLOATS.get(dtype_name(array.dtype))
    return precision.epsilon if precision else 0


def library_of(array: object) -> str:
    return next(
        (
            package
            for ancestor in type(array).__mro__
            if (package := ancestor.__module__.partition(".")[0]) in ("torch", "cupy", "pyopencl")
        ),
        "numpy",
    )


def require_array(name: str, array: Any) -> None:
    if library_of(array) == "numpy" and not isinstance(array, np.ndarray | np.generic):
        raise Error(f"{name} must be an array, not {type(array).__name__}")
    if dtype_name(array.dtype) not in HARNESS_TYPES:
        raise Error(f"{name} has the type {array.dtype}; known are: {', '.join(HARNESS_TYPES)}")


def _on_host(tensor: Any) -> Any:
    if tensor.is_cpu or not tensor.is_contiguous() or tensor.numel() < 1 << 20:
        return tensor.cpu()
    # Most of a large download is the first touch of its pages. NumPy asks for huge ones, and
    # PyTorch clears them on all cores.
    memory = to_torch(np.empty(tensor.nbytes, np.uint8), "cpu").zero_()
    return memory.view(tensor.dtype).view(tensor.shape).copy_(tensor)


def to_numpy(array: Any) -> Array:
    """Its values on the host, in any layout. They may be the array's own memory."""
    library, name = library_of(array), dtype_name(array.dtype)
    if library == "torch":
        host = _on_host(array.detach()).resolve_conj().resolve_neg()
        if name in EXTRA_TYPES:
            host = host.view(getattr(importlib.import_module("torch"), EXTRA_TYPES[name]))
        return np.asarray(host.numpy().view(numpy_dtype(name)))
    return np.asarray(array if library == "numpy" else array.get(), dtype=numpy_dtype(name))


def to_torch(array: Array, device: str) -> Any:
    """On the CPU it shares the array's memory."""
    torch, name = importlib.import_module("torch"), array.dtype.name
    return (
        torch.from_numpy(array.view(EXTRA_TYPES.get(name, name)))
        .view(getattr(torch, name))
        .to(device)
    )


def strides_of(array: Any) -> list[int]:
    """In elements. Empty for a dense array whose last axis is the fastest, and for one that runs
    backwards, which only NumPy and CuPy can express."""
    if library_of(array) == "torch":
        return [] if array.is_contiguous() else list(array.stride())
    size = array.dtype.itemsize
    if array.flags.c_contiguous or any(each < 0 or each % size for each in array.strides):
        return []
    return [each // size for each in array.strides]

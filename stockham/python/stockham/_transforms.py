"""From a function's arguments to the transform that they mean. It is plain enough for
torch.compile to follow, also where shapes are symbols."""

import operator
from typing import Any, NamedTuple

Shape = tuple[int, ...]

#: The type of each type's real part.
PARTS = {
    "float16": "float16",
    "bfloat16": "bfloat16",
    "float32": "float32",
    "float64": "float64",
    "complex32": "float16",
    "complex64": "float32",
    "complex128": "float64",
}
#: The power of the count of points that divides a forward transform.
FORWARD_POWERS = {None: 0.0, "backward": 0.0, "ortho": 0.5, "forward": 1.0}


class Transform(NamedTuple):
    #: A name of `_library.KINDS`.
    kind: str
    axes: Shape
    lengths: Shape
    #: The result's.
    shape: Shape
    dtype: str
    #: What the input is converted to first, if it is of another type.
    input_dtype: str
    #: The result is divided by the count of points, to this power.
    norm_power: float = 0.0
    hop: int = 0
    has_window: bool = False


def name_of(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def is_complex(dtype: str) -> bool:
    return dtype.startswith("complex")


def is_double(dtype: str) -> bool:
    return dtype in ("float64", "complex128")


def complex_type(dtype: str) -> str:
    return dtype if is_complex(dtype) else "complex128" if is_double(dtype) else "complex64"


def floating_type(dtype: Any) -> str:
    """As in NumPy, integers are transformed in float64."""
    name = name_of(dtype)
    if name.startswith(("int", "uint", "bool")):
        return "float64"
    if name not in PARTS:
        raise TypeError(f"stockham does not take the type {name}")
    return name


def whole_number(value: Any, name: str) -> int:
    """A length of at least 1. A symbolic one stays so."""
    number = value if isinstance(value, int) or hasattr(value, "node") else operator.index(value)
    if number < 1:
        raise ValueError(f"stockham: {name} must be at least 1, not {number}")
    return number


def along_axis(
    shape: Shape, dtype: Any, kind: str, n: int | None, axis: int, norm: str | None
) -> Transform:
    length = n if n is None else whole_number(n, "n")
    return along_axes(shape, dtype, kind, (length,), (axis,), norm)


def along_axes(
    shape: Shape,
    dtype: Any,
    kind: str,
    s: tuple[int | None, ...] | None,
    axes: Shape | None,
    norm: str | None,
) -> Transform:
    if norm not in FORWARD_POWERS:
        raise ValueError(f'stockham: norm must be "backward", "ortho" or "forward", not {norm!r}')
    if axes is None:
        axes = tuple(range(-len(shape if s is None else s), 0))
    axes = checked_axes(len(shape), axes)
    if s is not None and len(s) != len(axes):
        raise ValueError("stockham: s and axes have different lengths")
    lengths = []
    result = list(shape)
    for i, axis in enumerate(axes):
        is_halved = axis == axes[-1] and kind in ("r2c", "c2r")
        length = None if s is None else s[i]
        if length is None:
            length = 2 * (shape[axis] - 1) if is_halved and kind == "c2r" else shape[axis]
        elif length == -1:
            length = shape[axis]
        lengths.append(whole_number(length, "the length of a transform"))
        result[axis] = lengths[i] // 2 + 1 if is_halved and kind == "r2c" else lengths[i]

    given = floating_type(dtype)
    if kind == "r2c" and is_complex(given):
        raise TypeError(f"stockham: a real transform does not take {given}")
    power = FORWARD_POWERS[norm]
    return Transform(
        kind,
        axes,
        tuple(lengths),
        tuple(result),
        dtype=PARTS[given] if kind == "c2r" else complex_type(given),
        input_dtype=complex_type(given) if kind == "c2r" else given,
        norm_power=1 - power if kind in ("c2r", "c2c_inverse") else power,
    )


def checked_axes(rank: int, axes: Shape) -> Shape:
    for axis in axes:
        if not -rank <= axis < rank:
            raise IndexError(f"stockham: axis {axis} is out of bounds for {rank} dimensions")
    axes = tuple(operator.index(axis) % rank for axis in axes)
    if not axes or len(set(axes)) < len(axes):
        raise ValueError(f"stockham needs one or more different axes, not {axes}")
    return axes


def fast_length(least: int) -> int:
    """A length with small prime factors, at most a fifth more than `least` unless that is tiny."""
    step = 1
    while 16 * step < least:
        step *= 2
    for multiple in (2, 4, 6, 8, 9, 10, 12, 14, 15):
        if multiple * step >= least:
            return multiple * step
    return 16 * step


def convolution(x: Shape, x_dtype: Any, h: Shape, h_dtype: Any, mode: str) -> Transform:
    if len(x) == 0 or len(h) == 0 or x[-1] == 0 or h[-1] == 0:
        raise ValueError("stockham: x and h each need a last axis that is not empty")
    if mode == "full":
        length, samples = fast_length(x[-1] + h[-1] - 1), x[-1] + h[-1] - 1
    elif mode == "causal":
        length, samples = fast_length(x[-1] + h[-1] - 1), x[-1]
    elif mode != "circular":
        raise ValueError(f'stockham: mode must be "full", "causal" or "circular", not {mode!r}')
    elif h[-1] > x[-1]:
        raise ValueError("stockham: a circular convolution's filter is longer than its rows")
    else:
        length = samples = x[-1]

    rank = max(len(x), len(h))
    rows = []
    for axis in range(-rank, -1):
        own, other = (each[axis] if len(each) >= -axis else 1 for each in (x, h))
        if own != other and own != 1 and other != 1:
            raise ValueError(f"stockham: the rows of {tuple(x)} and {tuple(h)} do not broadcast")
        rows.append(other if own == 1 else own)

    given, other_type = floating_type(x_dtype), floating_type(h_dtype)
    result = given
    if given != other_type:
        result = "float64" if is_double(given) or is_double(other_type) else "float32"
        if is_complex(given) or is_complex(other_type):
            result = complex_type(result)
    kind = "convolve_complex" if is_complex(result) else "convolve_real"
    is_readable = is_complex(given) == is_complex(result) and is_double(given) == is_double(result)
    read = given if is_readable else result
    # The filter's spectrum is normalised instead, once for all the rows that share it.
    return Transform(kind, (rank - 1,), (length,), (*rows, samples), result, read, norm_power=-1.0)


def filter_spectrum(h: Shape, h_dtype: Any, x: Shape, x_dtype: Any, mode: str) -> Transform:
    """It stays in the type of the arithmetic, however the filter is stored."""
    whole = convolution(x, x_dtype, h, h_dtype, mode)
    given = floating_type(h_dtype)
    if is_double(whole.dtype):
        given = "complex128" if is_complex(given) else "float64"
    kind = "c2c" if is_complex(whole.dtype) else "r2c"
    spectrum = along_axis(h, given, kind, whole.lengths[0], -1, "forward")
    return spectrum._replace(dtype="complex128" if is_double(given) else "complex64")


def frames(shape: Shape, dtype: Any, n: int, hop: int, window: str | None) -> Transform:
    n, hop, given = whole_number(n, "n"), whole_number(hop, "hop"), name_of(dtype)
    if window not in ("hann", None):
        raise ValueError(f'stockham: window must be "hann" or None, not {window!r}')
    if given != "int16" and (given not in PARTS or is_complex(given)):
        raise TypeError(f"stockham: a spectrogram takes real floats or int16, not {given}")
    if len(shape) == 0 or shape[-1] < n:
        raise ValueError(f"stockham: an array of {tuple(shape)} is shorter than a frame of {n}")
    return Transform(
        "spectrogram",
        (len(shape) - 1,),
        (n,),
        (*shape[:-1], (shape[-1] - n) // hop + 1, n // 2 + 1),
        dtype="float64" if is_double(given) else "float32",
        input_dtype=given,
        hop=hop,
        has_window=window is not None,
    )


def strides_like(shape: Shape, model_shape: Shape, model_strides: Shape) -> Shape:
    """Dense strides with the axes in the order of the model's, as NumPy lays out its results."""
    order = list(range(len(shape)))
    longer = [axis for axis in order if shape[axis] > 1]
    if len(model_shape) == len(shape) and all(
        model_shape[axis] > 1 and model_strides[axis] != 0 for axis in longer
    ):
        by_stride = iter(sorted(longer, key=lambda axis: -abs(model_strides[axis])))
        order = [next(by_stride) if axis in longer else axis for axis in order]
    strides, stride = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis], stride = stride, stride * shape[axis]
    return tuple(strides)

"""The values of `run --fuzz`, which derive from a workload's own float inputs.

Each kind maps every number by one rising function, so what was sorted or symmetric stays so.
"""

import math
from collections.abc import Callable, Mapping

import numpy as np

from gpugauge._arrays import Array, Arrays, epsilon_of

#: From this size on, a number is a mask's constant.
SENTINEL = 1e8


def _power_of_two(size: float) -> float:
    return 2.0 ** round(math.log2(size))


def _large(values: Array, size: float, epsilon: float, sign: int) -> Array:
    """Enough to overflow an exponential, or a square in float16."""
    return values * max(_power_of_two(128 / size), 16)


def _tiny(values: Array, size: float, epsilon: float, sign: int) -> Array:
    """Lost beside 1, but far from float32's underflow, even when squared twice."""
    return values * _power_of_two(max(epsilon / 4, 2.0**-25) / size)


def _shifted(values: Array, size: float, epsilon: float, sign: int) -> Array:
    """The type keeps a few bits of what varies."""
    return values + sign * _power_of_two(size * min(1024, 1 / (8 * epsilon)))


def _negative(values: Array, size: float, epsilon: float, sign: int) -> Array:
    return np.asarray(values - max(values.max(), 0) - size / 8)


def _ties(values: Array, size: float, epsilon: float, sign: int) -> Array:
    """Four levels, each one of its own numbers."""
    levels = np.sort(values)[np.arange(1, 8, 2) * len(values) // 8]
    return np.asarray(levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, values)])


def _sparse(values: Array, size: float, epsilon: float, sign: int) -> Array:
    return np.where(abs(values) < np.quantile(abs(values), 0.9), 0, values)


KINDS: Mapping[str, Callable[[Array, float, float, int], Array]] = {
    "large": _large,
    "tiny": _tiny,
    "shifted": _shifted,
    "negative": _negative,
    "ties": _ties,
    "sparse": _sparse,
}


def _extreme(array: Array, kind: str, sign: int) -> Array | None:
    """None for what is no data: integers, masks and labels."""
    if not epsilon_of(array):
        return None
    is_complex = array.dtype.kind == "c"
    wide = np.array(array, np.complex128 if is_complex else np.float64, order="C")
    numbers = wide.reshape(-1).view(np.float64)
    is_data = abs(numbers) < SENTINEL
    values = numbers[is_data]
    if np.isin(values, [0, 1]).all():
        return None
    numbers[is_data] = KINDS[kind](values, math.sqrt(np.mean(values**2)), epsilon_of(array), sign)
    return wide.astype(array.dtype)


def extreme_inputs(inputs: Arrays, kind: str, seed: int) -> Arrays:
    """The inputs that change. A run's two inputs have seeds of either parity, and so both signs."""
    has_arrays = any(epsilon_of(each) and each.ndim for each in inputs.values())
    with np.errstate(all="ignore"):
        changed = {
            name: _extreme(array, kind, 1 if seed % 2 else -1)
            for name, array in inputs.items()
            if array.ndim or not has_arrays
        }
    return {name: array for name, array in changed.items() if array is not None}

"""What each output is held to. harness/benchfile/targets.cpp reads these arrays in place."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gpugauge._arrays import Array
from gpugauge._evaluate import sample_places
from gpugauge._numbers import Numbers

#: One element may be this many times further off than the elements are on average.
WORST_FACTOR = 8


def packed(numbers: Numbers, sizes: Any) -> Any:
    """The top 16 bits of each float64, rounded up: a size needs range, and hardly any digits."""
    return numbers.cast((sizes.view(numbers.xp.int64) + (2**48 - 1)) >> 48, "int16")


def unpacked(sizes: Array) -> Array:
    return (sizes.astype(np.int64) << 48).view(np.float64)


@dataclass
class Bias:
    """How far an output may be off by a common factor: `limit`, and what chance gives where so
    many errors are independent."""

    limit: float
    independent: int


@dataclass
class FloatTarget:
    """Each array has the output's real numbers, in the order of its shape. A number's error is
    measured against its size plus the floor."""

    truth: Array
    sizes: Array
    floor: float
    limit: float
    #: The reference's own answer, which is as right as the truth. None where it passes anyway.
    own: Array | None = None
    bias: Bias | None = None
    #: Of the largest results, without a mask's constant or an outlier.
    large_size: float = 0
    note: str = ""
    #: In the inputs' own type, the reference has kept hardly a digit of some numbers.
    is_reference_lost: bool = False

    def accepts(self, found: Array, atol: float) -> bool:
        """Whether no number's error, nor their average, is over its limit."""
        numbers = Numbers()
        values, squares = numbers.flat(found), 0.0
        # A sample comes first, and nearly always settles it.
        parts: list[Array | slice] = [sample_places(len(values)), *numbers.pieces(len(values))]
        for at in parts:
            value, truth = values[at].astype(np.float64), self.truth[at]
            off = np.where(value == truth, 0, abs(value - truth))
            if self.own is not None:
                off = np.fmin(off, abs(value - self.own[at].astype(np.float64)))
            off = np.where(np.isnan(value) & np.isnan(truth), 0, off)
            errors = np.where(
                off <= atol, 0, (off - atol) / (unpacked(self.sizes[at]) + self.floor)
            )
            if not (errors <= WORST_FACTOR * self.limit).all():
                return False
            squares += float(np.square(errors).sum()) if isinstance(at, slice) else 0
        return squares <= self.limit**2 * len(values)

    def description(self) -> dict[str, Any]:
        return {
            "truth": self.truth.ctypes.data,
            "sizes": self.sizes.ctypes.data,
            "own": None if self.own is None else self.own.ctypes.data,
            "floor": self.floor,
            "limit": self.limit,
            "worst_factor": WORST_FACTOR,
            "bias": self.bias and vars(self.bias),
            "large_size": min(self.large_size, 1e300),
            "note": self.note,
        }


@dataclass
class IntegerTarget:
    """An integer is right if it lies between `low` and `high`, which mostly are the same."""

    truth: Array
    low: Array
    high: Array

    def accepts(self, found: Array, atol: float) -> bool:
        values = found.reshape(-1)
        parts: list[Array | slice] = [sample_places(len(values)), slice(None)]
        return all(
            ((self.low[at] - atol <= values[at]) & (values[at] <= self.high[at] + atol)).all()
            if atol
            else ((self.low[at] <= values[at]) & (values[at] <= self.high[at])).all()
            for at in parts
        )

    def description(self) -> dict[str, Any]:
        return {name: getattr(self, name).ctypes.data for name in ("truth", "low", "high")}


Target = FloatTarget | IntegerTarget

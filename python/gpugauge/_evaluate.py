"""Runs a reference on its inputs: as they are, widened, or nudged."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpugauge._arrays import FLOATS, Array, Arrays, dtype_name, epsilon_of, require_array
from gpugauge._declare import Reference
from gpugauge._errors import Error, call, is_out_of_memory
from gpugauge._numbers import Numbers, is_complex

SINGLE = FLOATS["float32"].epsilon
DOUBLE = FLOATS["float64"].epsilon
SAMPLE_SIZE = 1 << 15


def sample_places(count: int) -> Array:
    """Spread over rows and columns, whatever their lengths."""
    if count <= SAMPLE_SIZE:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).integers(count, size=SAMPLE_SIZE))


def sample_of(array: Array) -> Array:
    values = array.flat[sample_places(array.size)]
    return np.asarray(abs(values) if is_complex(array) else values, np.float64)


@dataclass(frozen=True)
class Nudge:
    """Moves each float by `step` times a normal number, relative to its size."""

    step: float
    #: Chooses the normal numbers. Its negative gives their opposites.
    draw: int
    #: Replaces `step` for inputs that are finer than float16, if there are others.
    fine_step: float | None = None
    #: Equal numbers move alike in all inputs, so that ties stay ties. Those near 0 move more.
    keeps_ties: bool = False


def nudge_for(epsilon: float, draw: int) -> Nudge:
    """Far more than an honest kernel's rounding, so that it tips whatever that could tip. In a half
    type it is one rounding, which is still enough to show through the reference's own."""
    if epsilon > SINGLE:
        return Nudge(epsilon, draw, fine_step=8 * SINGLE)
    return Nudge(64 * SINGLE if epsilon == SINGLE else 2.0**-40, draw)


class Evaluator:
    def __init__(
        self, reference: Reference, parameters: Mapping[str, Any], inputs: Arrays, numbers: Numbers
    ) -> None:
        self.reference, self.parameters, self.numbers = reference, parameters, numbers
        self.host_inputs = inputs
        self.inputs = {name: numbers.load(array) for name, array in inputs.items()}
        self.epsilons = {epsilon_of(array) for array in inputs.values()} - {0}
        #: The outputs of the last run that were views of its inputs.
        self.views: set[str] = set()

    @functools.cached_property
    def nudged_inputs(self) -> dict[str, tuple[float, float, float]]:
        """Each one's least, greatest and typical number. A nudge stays in that range, outside which
        the function may not be defined. Small whole numbers are masks or labels, and stay put."""
        found = {}
        for name, array in self.host_inputs.items():
            sample = sample_of(array) if epsilon_of(array) else np.empty(0)
            sample = sample[np.isfinite(sample)]
            if ((sample == np.rint(sample)) & (abs(sample) < 64)).all():
                continue
            low, high = -np.inf, np.inf
            if not is_complex(array) and array.size > 1:
                is_narrow = epsilon_of(array) > SINGLE
                values = (
                    self.numbers.cast(self.inputs[name], "float32")
                    if is_narrow
                    else self.inputs[name]
                )
                if float(values.min()) < float(values.max()):
                    low, high = float(values.min()), float(values.max())
            found[name] = low, high, float(np.median(abs(sample)))
        return found

    def _nudge(self, name: str, array: Any, nudge: Nudge) -> None:
        numbers, xp = self.numbers, self.numbers.xp
        low, high, _ = self.nudged_inputs[name]
        typical = min(each[2] for each in self.nudged_inputs.values())
        if nudge.keeps_ties:
            low = min(each[0] for each in self.nudged_inputs.values())
            high = max(each[1] for each in self.nudged_inputs.values())
        step = nudge.step
        has_narrow = any(epsilon_of(self.inputs[each]) > SINGLE for each in self.nudged_inputs)
        if nudge.fine_step and has_narrow and epsilon_of(self.inputs[name]) <= SINGLE:
            step = nudge.fine_step
        step = max(step, epsilon_of(array)) * (1 if nudge.draw > 0 else -1)
        offsets = np.random.default_rng([abs(nudge.draw), list(self.inputs).index(name)])
        shared_offset = abs(nudge.draw) * 7919 % numbers.piece
        flat = numbers.in_memory(array)
        for piece in numbers.pieces(len(flat)):
            values = numbers.wide(flat[piece])
            if nudge.keeps_ties:
                hashed = ((values.view(xp.int64) >> 29) * 0x2545F491) >> 13
                noise = numbers.wide(numbers.noise[hashed % numbers.piece + shared_offset])
                moved = (
                    values * (1 + step * noise) + xp.sign(values) * (step * typical / 16) * noise
                )
            else:
                offset = int(offsets.integers(numbers.piece))
                noise = numbers.wide(numbers.noise[offset : offset + len(values)])
                moved = values * (1 + step * noise)
            flat[piece] = numbers.cast(xp.clip(moved, low, high), dtype_name(flat.dtype))

    def _input(self, name: str, least: float | None, nudge: Nudge | None) -> Any:
        """A copy, since the reference may change it."""
        array = self.inputs[name]
        kind = dtype_name(array.dtype)
        if least is not None and epsilon_of(array) > least:
            kind = (
                "complex128" if is_complex(array) else "float64" if least == DOUBLE else "float32"
            )
        array = self.numbers.cast(array, kind, copy=True)
        if nudge and name in self.nudged_inputs:
            self._nudge(name, array, nudge)
        return array

    def run(self, widen_to: float | None = None, nudge: Nudge | None = None) -> dict[str, Any]:
        """The outputs, as the reference returned them. `widen_to` is SINGLE or DOUBLE."""
        with np.errstate(all="ignore"), self.numbers.running():
            inputs = {name: self._input(name, widen_to, nudge) for name in self.inputs}
            returned = call(self.reference.function, {**self.parameters, **inputs})
            outputs = arrays_from(returned, "outputs", "y")
            self.views = {
                name
                for name, output in outputs.items()
                if any(self.numbers.overlap(output, each) for each in inputs.values())
            }
            return outputs

    def try_run(
        self, widen_to: float | None, nudge: Nudge | None, like: Arrays
    ) -> dict[str, Any] | None:
        """The outputs that are in `like`. None where the type or the nudge breaks something that
        the reference needs, such as a symmetry."""
        try:
            outputs = self.run(widen_to, nudge)
        except Exception as error:
            if is_out_of_memory(error):
                raise
            return None
        fits = all(tuple(outputs[name].shape) == each.shape for name, each in like.items())
        return {name: outputs[name] for name in like} if fits else None


def arrays_from(returned: object, what: str, example: str) -> dict[str, Any]:
    if not isinstance(returned, Mapping):
        raise Error(f'it must return a dict of {what}, such as {{"{example}": array}}')
    for name, array in returned.items():
        require_array(name, array)
    return dict(returned)

"""An integer output's target: exact, but for those that hinge on the rounding of a float."""

from collections.abc import Iterable, Mapping

import numpy as np

from gpugauge._arrays import Arrays, to_numpy
from gpugauge._evaluate import DOUBLE, SINGLE, Evaluator, Nudge, nudge_for
from gpugauge._target import IntegerTarget

Targets = dict[str, IntegerTarget]

#: A nudge that changes more of the outputs shows their size, and not a rounding.
MOST_TIPPED = 1 / 8


def _flat(outputs: Mapping[str, object], like: Arrays) -> Arrays:
    return {
        name: np.ascontiguousarray(to_numpy(array), like[name].dtype).reshape(-1)
        for name, array in outputs.items()
    }


def _widened_by(found: Targets, answers: Iterable[Arrays]) -> Targets:
    found = dict(found)
    for answer in answers:
        for name, values in answer.items():
            it = found[name]
            found[name] = IntegerTarget(
                it.truth, np.minimum(it.low, values), np.maximum(it.high, values)
            )
    return found


def _tipped(
    evaluator: Evaluator, width: float | None, own: Arrays, epsilon: float, pairs: int
) -> Iterable[Arrays]:
    for draw in filter(None, range(-pairs, pairs + 1)):
        # In a count, one step's tips may cancel, so the steps differ.
        step = nudge_for(epsilon, draw).step / (1 if epsilon > SINGLE else 2 ** (abs(draw) % 5))
        nudge = Nudge(step, draw, 64 * SINGLE, keeps_ties=True)
        yield _flat(evaluator.try_run(width, nudge, own) or {}, own)


def _tipped_as_pixels(evaluator: Evaluator, own: Arrays, pairs: int) -> Iterable[Arrays]:
    """Narrow integers, such as pixels, may go through floats and be rounded back. They are then
    nudged as floats. A larger nudge tips more roundings, but no more of the numbers that lie
    exactly on a step, as in a threshold or an integer division. Those stay exact."""
    inputs = evaluator.host_inputs
    narrow = {name for name, it in inputs.items() if it.dtype.kind in "iu" and it.itemsize <= 2}
    if not narrow:
        return ()
    floats = {name: it.astype(np.float32) if name in narrow else it for name, it in inputs.items()}
    as_floats = Evaluator(evaluator.reference, evaluator.parameters, floats, evaluator.numbers)
    if not as_floats.nudged_inputs:
        return ()

    def shares_changed_by(step: float) -> dict[str, float]:
        outputs = as_floats.try_run(DOUBLE, Nudge(step, 1, keeps_ties=True), own) or {}
        return {
            name: np.count_nonzero(values != own[name].reshape(-1)) / max(values.size, 1)
            for name, values in _flat(outputs, own).items()
        }

    # A weight that is computed from a pixel's position is off by many roundings, so the nudge is
    # as large as can be without carrying an input to the next integer, or tipping many outputs.
    step = 0.1 / max(float(abs(floats[name]).max()) for name in as_floats.nudged_inputs)
    few, many = shares_changed_by(4 * SINGLE), shares_changed_by(step)
    rounded = {name: own[name] for name in few.keys() & many.keys() if many[name] > 4 * few[name]}
    while any(many.get(name, 0) > MOST_TIPPED for name in rounded):
        step /= 4
        if step < 4 * SINGLE:
            return ()
        many = shares_changed_by(step)
    return _tipped(as_floats, DOUBLE, rounded, step / 2, pairs) if rounded else ()


def integer_targets(
    evaluator: Evaluator,
    width: float | None,
    truth: Mapping[str, object],
    own: Arrays,
    may_tip: list[str],
    pairs: int,
) -> Targets:
    """`truth` is the reference's answer at `width`. With no pairs of nudges, nothing tips."""
    found = {}
    for name, right in _flat({name: truth[name] for name in own}, own).items():
        values = own[name].reshape(-1)
        found[name] = (
            IntegerTarget(values, values, values)
            if np.array_equal(right, values)
            else IntegerTarget(right, np.minimum(right, values), np.maximum(right, values))
        )
    tipping = {name: own[name] for name in may_tip}
    if not pairs or not tipping:
        return found
    if not evaluator.nudged_inputs:
        return _widened_by(found, _tipped_as_pixels(evaluator, tipping, pairs))

    settled = {name: each for name, each in found.items() if each.low is each.high}
    # The reference shows whether it rounds to a half type on the way.
    halves = [each for each in evaluator.epsilons if SINGLE < each < 0.01]
    epsilon = max(halves) if halves and len(settled) < len(found) else SINGLE
    if evaluator.epsilons <= {DOUBLE}:
        epsilon = DOUBLE
    found = _widened_by(found, _tipped(evaluator, width, tipping, epsilon, pairs))
    for name, exact in settled.items():
        # If all of them follow the inputs' last bits, and none differed, nothing is rounded.
        if len(exact.truth) >= 32 and np.mean(found[name].low != found[name].high) > 0.9:
            found[name] = exact
    return found

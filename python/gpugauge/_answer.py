"""The right answer to one problem, and what each of its outputs is held to."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from gpugauge._arrays import Array, Arrays, epsilon_of, to_numpy
from gpugauge._errors import Error, is_out_of_memory
from gpugauge._evaluate import DOUBLE, SINGLE, Evaluator, Nudge, nudge_for, sample_of, sample_places
from gpugauge._integers import integer_targets
from gpugauge._limit import (
    Evidence,
    FloatRule,
    Response,
    add_cancelled_constants,
    forget_exact_steps,
    working_epsilon,
)
from gpugauge._numbers import Numbers, is_complex
from gpugauge._target import FloatTarget, Target

#: Pairs of nudges: for every output, and for a second look at one that has just missed.
PAIRS, MORE_PAIRS = 2, 8


def differ_widely(a: Array, b: Array) -> bool:
    """By more than rounding ever does, in more than a few elements."""
    first, second = sample_of(a), sample_of(b)
    sizes = np.nan_to_num(abs(first), posinf=0)
    return bool(
        first.size and np.mean(abs(first - second) > 0.05 * (sizes + np.median(sizes))) > 0.005
    )


class Answer:
    """Evaluates the reference as often as the limits need. `own` is its answer to the inputs as
    they are, for the outputs that have no check of their own."""

    def __init__(
        self,
        evaluator: Evaluator,
        own: Arrays,
        limits: Mapping[str, float | None],
        is_extreme: bool,
    ) -> None:
        self.evaluator, self.own, self.limits = evaluator, own, limits
        self.is_extreme = is_extreme
        self.numbers = evaluator.numbers
        widened = self._widened()
        self.width = DOUBLE if widened else None
        self.truth = widened or own

    def _widened(self) -> dict[str, Any] | None:
        """None if the reference is its own truth."""
        if not self.evaluator.reference.widen or self.evaluator.epsilons <= {DOUBLE}:
            return None
        try:
            wide = self.evaluator.try_run(DOUBLE, None, self.own)
        except KeyError:  # In float64 it lacks an output.
            return None
        fits = wide and all(is_complex(wide[it]) == is_complex(self.own[it]) for it in wide)
        return wide if fits else None

    def _sampled(self, array: Any) -> Array:
        flat = self.numbers.flat(array) if self._is_loaded(array) else Numbers().flat(array)
        places = sample_places(len(flat))
        return to_numpy(flat[self.numbers.load(places) if self._is_loaded(array) else places])

    @staticmethod
    def _is_loaded(array: Any) -> bool:
        return not isinstance(array, np.ndarray | np.generic)

    def _flat(self, array: Any) -> Any:
        if not self._is_loaded(array):
            array = self.numbers.load(np.require(array, requirements=["C", "W"]))
        return self.numbers.flat(array)

    def _refuse_if_random(self) -> None:
        samples = {name: self._sampled(own) for name, own in self.own.items()}
        if self.width and not any(
            differ_widely(samples[name], self._sampled(self.truth[name])) for name in samples
        ):
            return
        again = self.evaluator.run()
        for name, own in self.own.items():
            if tuple(again[name].shape) != own.shape or differ_widely(
                samples[name], self._sampled(again[name]).astype(samples[name].dtype)
            ):
                raise Error(
                    f"the reference is random: {name} differs from one call to the next. Make what "
                    "it draws an input, or say what is right with a check: "
                    f'@workload.check("{name}")'
                )

    def _responses(self, truths: dict[str, Any], epsilon: float, pairs: int) -> dict[str, Response]:
        numbers, xp = self.numbers, self.numbers.xp
        kind = "float64" if epsilon == DOUBLE else "float32"
        found = {
            name: Response(numbers.zeros(len(truth), kind), numbers.zeros(len(truth), kind))
            for name, truth in truths.items()
        }
        like = {name: self.own[name] for name in truths}
        step = nudge_for(epsilon, 1).step
        if self.width is None:
            step = max([step, *self.evaluator.epsilons]) if epsilon <= SINGLE else step
        for draw in range(1, pairs + 1 if self.evaluator.nudged_inputs else 0):
            up = self.evaluator.try_run(self.width, nudge_for(epsilon, draw), like)
            down = up and self.evaluator.try_run(self.width, nudge_for(epsilon, -draw), like)
            for name, truth in truths.items() if up and down else ():
                assert up and down
                ways = [self._flat(up.pop(name)), self._flat(down.pop(name))]
                terms, jumps = found[name].terms, found[name].jumps
                for at in numbers.pieces(len(truth)):
                    centre = numbers.wide(truth[at])
                    rise, fall = (numbers.wide(way[at]) - centre for way in ways)
                    # Where a rounding tips, it does so one way only. The mean size of a normal
                    # number is 0.8.
                    smooth = xp.minimum(abs(rise), abs(fall)) / (0.8 * step * pairs)
                    terms[at] += numbers.cast(xp.nan_to_num(smooth, nan=0.0, posinf=0.0), kind)
                    jump = xp.nan_to_num(abs(rise + fall), nan=0.0, posinf=0.0)
                    jumps[at] = xp.maximum(jumps[at], numbers.cast(jump, kind))
                del ways
        return found

    def _refuse_if_not_rounding(self, rule: FloatRule, suspects: Array) -> None:
        """Rounding in other inputs gives an unrelated error, and another function the same one.
        A half type's rounding can be far off too, so float32 stands in for it."""
        it = rule.evidence
        is_broad = rule.own_error > rule.usual
        places = rule.places if is_broad else suspects
        if self.width is None or not places.size:
            return
        has_halves = max(self.evaluator.epsilons) > SINGLE
        scales = to_numpy(rule.sizes_at(self.numbers.load(places))) + rule.floor

        def output_at(width: float, nudge: Nudge | None = None) -> Array:
            return it.at(self._flat(self.evaluator.run(width, nudge)[it.name]), places)

        try:
            single = output_at(SINGLE) if has_halves else it.at(it.own, places)
            errors = single - it.at(it.truth, places)
            # A sum in sequence loses the same share of its last terms on any input.
            longest = max(
                *it.output.shape, 1, *(each.size / it.output.size for each in it.inputs.values())
            )
            least = max(4 * rule.usual, (longest * SINGLE) ** 2)
            # Against the largest numbers, so that a tail which float32 loses does not count.
            counts = np.isfinite(single) & (abs(errors) > least * np.maximum(scales, rule.typical))
            counts &= abs(errors) > 16 * SINGLE * rule.sample_sizes.max(initial=0)
            if not counts.any() or (is_broad and counts.mean() < 0.25):
                return
            moved = Nudge(0.01, 1)
            elsewhere = output_at(SINGLE, moved) - output_at(DOUBLE, moved)
        except Exception as error:
            if is_out_of_memory(error):
                raise
            return
        is_same = abs(elsewhere / errors - 1)[counts] < 0.25
        leans = max(
            abs(np.mean(np.sign(each[counts]))) for each in (errors, errors * np.sign(single))
        )
        if (
            is_same.mean() > 0.9
            and leans > 0.9
            and (counts.sum() >= 4 or (abs(errors) > scales / 4).any())
        ):
            raise Error(
                f"the reference computes another function in float64: {it.name} changes by the "
                "same amount on any input, as it does with finfo or a default eps. If the function "
                "in the inputs' own type is meant, give the reference widen=False"
            )
        if is_broad and np.median(abs(errors) / scales) > 0.1:
            raise Error(
                f"{it.name} is rounding noise: the reference's answers in float32 and in float64 "
                "have nothing in common. Choose inputs for which it is not zero, or leave it out"
            )

    def _float_target(
        self, name: str, truth: Any, response: Response, is_second_look: bool
    ) -> FloatTarget:
        own, inputs = self.own[name], self.evaluator.host_inputs
        flat = self._flat(own) if self.width else truth
        evidence = Evidence(
            name, own, inputs, self.numbers, truth, flat, response, not self.width, self.is_extreme
        )
        if self.width:
            forget_exact_steps(evidence)
            if is_second_look:
                add_cancelled_constants(evidence)
        rule = FloatRule(evidence, self.limits[name])
        sizes, suspects, count = rule.survey()
        if not is_second_look:
            self._refuse_if_not_rounding(rule, suspects)
        return rule.target(sizes, suspects, count)

    def _exact_float_target(self, name: str) -> FloatTarget:
        own = Numbers().flat(self.own[name])
        truth = Numbers().flat(to_numpy(self.truth[name]).astype(self.own[name].dtype))
        return FloatTarget(truth.astype(np.float64), np.zeros(len(own), np.int16), 1, 0, own)

    def targets(self, is_second_look: bool) -> dict[str, Target]:
        """Raises Error for a reference that cannot be judged by."""
        if not is_second_look:
            self._refuse_if_random()
        integers = {name: own for name, own in self.own.items() if not epsilon_of(own)}
        may_tip = [name for name in integers if self.limits[name] != 0]
        pairs = MORE_PAIRS if is_second_look else 0
        found: dict[str, Target] = dict(
            integer_targets(self.evaluator, self.width, self.truth, integers, may_tip, pairs)
        )
        by_epsilon = defaultdict(list)
        for name, own in self.own.items():
            if name not in found and (self.limits[name] == 0 or not own.size):
                found[name] = self._exact_float_target(name)
            elif name not in found:
                by_epsilon[working_epsilon(own, self.evaluator.host_inputs)].append(name)
        for epsilon, names in by_epsilon.items():
            truths = {name: self._flat(self.truth[name]) for name in names}
            responses = self._responses(truths, epsilon, MORE_PAIRS if is_second_look else PAIRS)
            for name in names:
                found[name] = self._float_target(
                    name, truths[name], responses.pop(name), is_second_look
                )
        return found

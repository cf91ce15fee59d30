"""A float output's limit, from how the reference behaves. docs/limit.md gives the rule."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpugauge._arrays import FLOATS, Array, Arrays, epsilon_of, to_numpy
from gpugauge._evaluate import DOUBLE, SINGLE, sample_places
from gpugauge._numbers import Numbers, is_complex
from gpugauge._target import WORST_FACTOR, Bias, FloatTarget, packed

#: Half precision and TF32 are off by more than this.
MOST_FOR_SINGLE = 1e-4
#: Below this size the reference's own answer is kept without asking whether it is needed.
SMALL_OUTPUT_BYTES = 1 << 26
MOST_SUSPECTS = 4096


def working_epsilon(output: Array, inputs: Arrays) -> float:
    """Of the arithmetic that an honest kernel may use. A float8 is only ever stored."""
    own = epsilon_of(output)
    given = {epsilon_of(each) for each in inputs.values()}
    halves = {each for each in {own, *given} if SINGLE < each <= FLOATS["bfloat16"].epsilon}
    if own > SINGLE and halves:
        return max(halves)
    return DOUBLE if own == DOUBLE and max(given, default=0) <= DOUBLE else SINGLE


def _longest_sum(output: Array, inputs: Arrays) -> float:
    """A guess at how many terms go into one element."""
    axes = [extent for each in inputs.values() if each.ndim > 1 for extent in each.shape]
    return max([sum(each.size for each in inputs.values()) / max(output.size, 1), *axes])


def usual_limit(output: Array, inputs: Arrays, is_extreme: bool) -> float:
    """For a reference that makes next to no error of its own."""
    epsilon = working_epsilon(output, inputs)
    if epsilon != SINGLE:
        return epsilon * (4096 if epsilon == DOUBLE else 0.5)
    # An honest kernel may sum in sequence, and its error grows as the root of the terms.
    terms = _longest_sum(output, inputs)
    limit = min(SINGLE * max(16, math.sqrt(terms) / 3), MOST_FOR_SINGLE)
    if is_extreme:
        # Terms that are nearly equal round the same way, so the error grows with each.
        limit = max(limit, min(SINGLE * terms / 64, 1e-3))
    # Matrix units cut their sums short: a little for half types, and to 14 bits for float8.
    narrowest = min((each.itemsize for each in inputs.values() if epsilon_of(each)), default=4)
    return max(limit, {1: 2.0**-11, 2: 2.0**-16}.get(narrowest, 0))


@dataclass
class Response:
    """How each of an output's numbers moves when the inputs are nudged both ways."""

    #: Over the nudge: the size of the terms that went into the number.
    terms: Any
    #: The most by which the two ways did not cancel, as where a rounding tips.
    jumps: Any


@dataclass
class Evidence:
    """What is known of one float output. The arrays of numbers are flat, and of one library."""

    name: str
    output: Array
    inputs: Arrays
    numbers: Numbers
    truth: Any
    own: Any
    response: Response
    #: The truth is the reference's own answer, and so says nothing of its error.
    is_own_truth: bool
    #: The inputs are `fuzz`'s awkward values.
    is_extreme: bool

    def at(self, array: Any, places: Array) -> Array:
        return to_numpy(self.numbers.wide(array[self.numbers.load(places)]))


def forget_exact_steps(it: Evidence) -> None:
    """Many inputs of a half type lie exactly on a step, such as a bin's edge. Any nudge tips them
    and no rounding does. If that swamps most numbers, the typical size stands in for the terms."""
    if working_epsilon(it.output, it.inputs) > SINGLE:
        return
    places = sample_places(len(it.truth))
    truth, own, jumps = (it.at(each, places) for each in (it.truth, it.own, it.response.jumps))
    counts = np.isfinite(truth) & (truth != 0)
    if not counts.any():
        return
    typical = float(np.median(abs(truth[counts])))
    is_swamped = np.median(jumps[counts]) > typical / 20
    if is_swamped and (abs(own - truth)[counts] < MOST_FOR_SINGLE * typical).all():
        it.response.terms[...] = typical
        it.response.jumps[...] = 0


def add_cancelled_constants(it: Evidence) -> None:
    """No nudge shows the 1 in 1 - cosine. The reference's own answer does: its last bits are zero,
    and the lowest that it has left is one rounding of what cancelled."""
    if working_epsilon(it.output, it.inputs) != SINGLE or epsilon_of(it.output) != SINGLE:
        return
    numbers, xp, terms = it.numbers, it.numbers.xp, it.response.terms
    for at in numbers.pieces(len(it.truth)):
        own = numbers.wide(it.own[at])
        bits, ulp = own.view(xp.int64), SINGLE * abs(own)
        error = abs(own - numbers.wide(it.truth[at]))
        # An answer that has lost more may have been rounded to a half type instead.
        most = 1024 * ulp
        lowest_bit = xp.minimum(abs(own - (bits & (bits - 1)).view(xp.float64)), most)
        shows_it = (lowest_bit > 16 * ulp) & (error > ulp) & (error < most)
        if 2 * int(shows_it.sum()) > len(own):
            cancelled = numbers.cast(xp.where(shows_it, lowest_bit / SINGLE, 0.0), "float32")
            terms[at] = xp.maximum(terms[at], cancelled)


def _typical_error(errors: Array) -> float:
    """Their root mean square, in which a few far ones count for little."""
    errors = errors[np.isfinite(errors)]
    if not errors.size:
        return 0
    return float(np.sqrt(np.mean(np.minimum(errors, 20 * np.median(errors)) ** 2)))


class FloatRule:
    """Works out one output's target. Its statistics come from a sample of the numbers."""

    def __init__(self, evidence: Evidence, stated_limit: float | None) -> None:
        self.evidence = it = evidence
        self.epsilon = working_epsilon(it.output, it.inputs)
        self.is_half = self.epsilon > SINGLE
        self.usual = usual_limit(it.output, it.inputs, it.is_extreme)
        self.places = sample_places(len(it.truth))
        truth, terms = it.at(it.truth, self.places), it.at(it.response.terms, self.places)
        is_result = np.isfinite(truth) & (terms > 0)
        if not is_result.any():
            is_result = np.isfinite(truth) & (truth != 0)
        self.places, truth = self.places[is_result], truth[is_result]
        self.typical = float(np.median(abs(truth))) if truth.size else 0
        self.sample_sizes = self._sizes(np, truth, terms[is_result])

        # Some terms are constants, as the 1 in 1 + erf(x), and no nudge shows them.
        quantile, share = (0.5, 1) if stated_limit else (0.5, 0.25) if self.is_half else (0.25, 0.5)
        typical_size = self._quantile(quantile)
        if not stated_limit and terms[is_result].any():
            # A long sum of one sign is far larger than its terms, of which none may get lost.
            typical_size = min(typical_size, 4 * float(np.quantile(terms[is_result], quantile)))
        self.floor = share * typical_size + self._least()
        own, jumps = it.at(it.own, self.places), it.at(it.response.jumps, self.places)
        errors = jumps / math.sqrt(6) if it.is_own_truth else abs(own - truth)
        self.own_error = _typical_error(errors / (self.sample_sizes + self.floor))
        weights = np.nan_to_num(truth / (self.sample_sizes + self.floor) ** 2)
        self.own_bias = abs(np.nan_to_num(own - truth, posinf=0, neginf=0) @ weights) / (
            truth @ weights or 1
        )
        self.is_exact = stated_limit is None and self._is_exact(own, truth)
        self.limit = stated_limit or self._limit(truth, terms[is_result])
        self.is_stated = stated_limit is not None

    def _quantile(self, share: float) -> float:
        return float(np.quantile(self.sample_sizes, share)) if self.sample_sizes.size else 0

    def _least(self) -> float:
        """GPUs flush what is below float32's normal numbers to zero."""
        precision = FLOATS[self.evidence.output.dtype.name]
        is_flushed = precision.least_normal < 1e-30
        return precision.least_normal / (precision.epsilon if is_flushed else 1)

    def _sizes(self, xp: Any, truth: Any, terms: Any) -> Any:
        size = xp.nan_to_num(abs(truth), nan=0.0, posinf=0.0)
        # Where far more than this cancels, honest code leaves the half type.
        return size + (xp.minimum(terms, 8 * (size + self.typical)) if self.is_half else terms)

    def _is_exact(self, own: Array, truth: Array) -> bool:
        """As in a copy or a maximum. It is no accident if the numbers use all of their bits,
        but on extreme values it may be: far from 0, GELU is a copy."""
        it = self.evidence
        if it.is_own_truth or it.is_extreme:
            return False
        if epsilon_of(it.truth) != DOUBLE or epsilon_of(it.output) == DOUBLE:
            return False
        last_bits = np.frexp(truth)[0] / epsilon_of(it.output) % 1
        return bool((own == truth).all()) and len(np.unique(truth[last_bits != 0])) >= 16

    def _limit(self, truth: Array, terms: Array) -> float:
        error = self.own_error
        if self.is_half:
            return min(max(self.usual, 2 * error), 3 * self.epsilon)
        limit = max(self.usual, min(16 * error, 8 * self.usual, MOST_FOR_SINGLE), 4 * error)
        half = max(map(epsilon_of, self.evidence.inputs.values()), default=0)
        if half > SINGLE and terms.size:
            # Terms may be rounded to the inputs' half type where that averages out, as in a loss.
            averaged = half * float(np.median(terms / (self.sample_sizes + self.floor))) / 2
            # Among few numbers, chance may make that error several times as large.
            chance = 1 + 2 / math.sqrt(terms.size)
            limit = max(limit, chance * min(averaged, half / 32, MOST_FOR_SINGLE))
        old = self.evidence.inputs.get(self.evidence.name)
        if old is None or is_complex(old):
            return limit
        # A step in place may be far smaller than what it is added to, and must be right itself.
        steps = abs(truth - old.flat[self.places].astype(np.float64)) / (
            self.sample_sizes + self.floor
        )
        step = float(np.sqrt(np.mean(steps[steps > 0] ** 2))) if (steps > 0).any() else 1
        return min(limit, max(self.epsilon, 4 * error) + step / 1000)

    def sizes_at(self, at: Any) -> Any:
        it, numbers = self.evidence, self.evidence.numbers
        terms, jumps = numbers.wide(it.response.terms[at]), numbers.wide(it.response.jumps[at])
        sizes = self._sizes(numbers.xp, numbers.wide(it.truth[at]), terms)
        return sizes + jumps * (2 / (WORST_FACTOR * self.limit))

    def survey(self) -> tuple[Array, Array, int]:
        """All sizes, packed. Also some of the places where the reference's own answer is far from
        the truth, and how many there are."""
        it, numbers, xp = self.evidence, self.evidence.numbers, self.evidence.numbers.xp
        sizes = numbers.zeros(len(it.truth), "int16")
        pieces = list(numbers.pieces(len(it.truth)))
        suspects, count = [np.empty(0, np.int64)], 0
        for at in pieces:
            own, truth, size = (
                numbers.wide(it.own[at]),
                numbers.wide(it.truth[at]),
                self.sizes_at(at),
            )
            if is_complex(it.output):
                pairs = size.reshape(-1, 2)
                pairs[...] = xp.hypot(pairs[:, :1], pairs[:, 1:])
            sizes[at] = packed(numbers, xp.clip(size, 0, 1e300))
            most = 0 if self.is_exact else 2 * self.limit * (size + self.floor)
            is_near = (abs(own - truth) <= most) | (own == truth) | (own != own) & (truth != truth)
            far = to_numpy(xp.where(~is_near)[0])
            count += len(far)
            suspects.append(far[:: len(far) * len(pieces) // MOST_SUSPECTS + 1] + at.start)
        return to_numpy(sizes), np.concatenate(suspects), count

    def _floor_for_own_errors(self, suspects: Array, count: int) -> float:
        """If the reference itself is accurate only against the larger numbers, others may be
        too."""
        it = self.evidence
        errors = abs(it.at(it.own, suspects) - it.at(it.truth, suspects))
        errors = errors[np.isfinite(errors)]
        if count < max(4, len(it.truth) / 1000) or not errors.size:
            return self.floor
        needed = float(np.quantile(errors, 0.9)) / self.limit
        return max(self.floor, min(needed, self._quantile(0.5 if self.is_half else 0.9)))

    def _has_lost_numbers(self, suspects: Array) -> bool:
        if not suspects.size:
            return False
        it = self.evidence
        sizes = to_numpy(self.sizes_at(it.numbers.load(suspects))) + self.floor
        return bool((abs(it.at(it.own, suspects) - it.at(it.truth, suspects)) > sizes / 100).any())

    def _bias(self) -> Bias | None:
        """A factor that a row or a column shares has an error of its own, which averages out."""
        output = self.evidence.output
        if self.is_stated or output.itemsize == 1:
            return None
        columns = output.shape[-1] if output.ndim else 1
        groups = max(1, min(columns, output.size // columns))
        own = 2 * float(np.nan_to_num(self.own_bias))
        if not self.is_half:
            return Bias(2 * self.limit + own, min(groups, 256))
        return Bias(self.epsilon * (0.35 + 1 / math.sqrt(groups)) + own, output.size)

    def target(self, sizes: Array, suspects: Array, count: int) -> FloatTarget:
        it = self.evidence
        truth = to_numpy(it.numbers.wide(it.truth))
        if self.is_exact and not count:
            return FloatTarget(
                truth,
                sizes,
                self.floor,
                0,
                large_size=self._quantile(0.9),
                note="the reference makes no rounding error",
            )
        is_needed = count or it.output.nbytes <= SMALL_OUTPUT_BYTES
        most_usual = max(self.usual, MOST_FOR_SINGLE) * (1 + self.is_half)
        follows = not self.is_stated and most_usual < self.limit <= 4 * self.own_error
        return FloatTarget(
            truth,
            sizes,
            self.floor if self.is_exact else self._floor_for_own_errors(suspects, count),
            self.limit,
            Numbers().flat(it.output) if is_needed else None,
            self._bias(),
            self._quantile(0.9),
            f"the limit follows the reference's own error, {self.own_error:.2g}" if follows else "",
            not self.is_half and (self.own_error > 0.01 or self._has_lost_numbers(suspects)),
        )

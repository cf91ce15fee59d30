"""Refuses a problem that cannot fail: one in which an output would pass with no work done."""

from collections.abc import Iterator

import numpy as np

from gpugauge._arrays import Array, epsilon_of
from gpugauge._errors import Refused
from gpugauge._evaluate import sample_of
from gpugauge._problem import Problem

ZEROS = "all zeros"
OTHER = "the answer to another input"


def _passes(problem: Problem, name: str, found: Array, limit: float | None) -> bool:
    if check := problem.workload.check_of(name):
        return check.outputs[0] not in problem.check_faults({**problem.own, name: found})
    return problem.targets(limit)[name].accepts(found, problem.reference.atol_of(name))


def _idle_answers(problem: Problem, name: str) -> Iterator[tuple[str, str | None, Array]]:
    """Each with its description, and the input that it copies."""
    layout = problem.outputs[name]
    zeros = np.zeros(layout.shape, layout.dtype)
    yield ZEROS, None, zeros
    for source, array in problem.inputs.items():
        if array.size == zeros.size and (array.dtype.kind == "c") == (layout.dtype.kind == "c"):
            described = "the input, left as it is," if source == name else f"a copy of {source}"
            yield described, source, array.astype(layout.dtype, copy=False).reshape(layout.shape)


def _is_always_a_copy(problem: Problem, name: str, source: str) -> bool:
    """Whatever the signs and sizes of the input's numbers."""
    given = problem.inputs[source]
    factors = np.random.default_rng(0).choice([-64, -1, -1 / 64, 1, 64], 251)
    factors = np.resize(factors if epsilon_of(given) else np.rint(factors), given.shape)
    changed = (given * factors).astype(given.dtype)
    for array in (given, changed):
        try:
            with problem.evaluating({**problem.inputs, source: array}) as evaluator:
                answer = problem.typed(evaluator.run())[name]
        except Refused:
            return False
        copy = array.astype(answer.dtype).reshape(answer.shape)
        if not np.array_equal(sample_of(answer), sample_of(copy), equal_nan=True):
            return False
    return True


def require_able_to_fail(problem: Problem, other: Problem | None, limit: float | None) -> None:
    """`other` is the same problem on another input. An idle answer that only one of the two would
    pass is no danger, since an implementation must pass both."""
    for name, fault in problem.check_faults(problem.own if problem.workload.checks else {}).items():
        raise Refused(f"the check of {name} rejects the reference's own answer: {fault}")
    problem.targets(limit)
    # On tiny values many a function is a copy, and a kernel can still get that wrong.
    if problem.workload.constant or problem.is_extreme:
        return

    def refuse(name: str, described: str) -> None:
        note = getattr(problem.targets(limit).get(name), "note", "")
        cause = f" ({note})" if "follows" in note else ""
        raise Refused(
            f"{problem.workload.place}: this problem cannot fail: for {name}, {described} would "
            f"pass{cause}. Change the inputs or the limit, or say that it is meant, with "
            "constant=True"
        )

    names = [name for name, layout in problem.outputs.items() if layout.size_bytes]
    repeated = []
    with np.errstate(all="ignore"):
        for name in names:
            for i, (described, source, found) in enumerate(_idle_answers(problem, name)):
                if not _passes(problem, name, found, limit):
                    continue
                if source and _is_always_a_copy(problem, name, source):
                    continue
                if not other or _passes(other, name, list(_idle_answers(other, name))[i][2], limit):
                    refuse(name, described)
            if other and _passes(problem, name, other.own[name], limit):
                repeated.append(name)
    for name in repeated:
        # A few integers may be the same by chance, and then the other outputs still tell.
        if (
            len(repeated) == len(names)
            or problem.outputs[name].size_bytes > 32
            or epsilon_of(problem.outputs[name])
        ):
            refuse(name, OTHER)

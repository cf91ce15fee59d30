"""What the C++ harness asks of Python. harness/benchfile/python.cpp sends each of these."""

import contextlib
import importlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from gpugauge import _binding, _files, _launch, _offer
from gpugauge._declare import Kernel, LibraryFunction, Workload
from gpugauge._extremes import KINDS
from gpugauge._function import BoundFunction, forget_last_case
from gpugauge._offer import Message
from gpugauge._problem import Layout, Problem
from gpugauge._refusals import require_able_to_fail
from gpugauge._sources import kernel_source
from gpugauge._views import Buffer

_known_outputs: dict[tuple[int, str, int, str], dict[str, Layout]] = {}


class Request:
    def place(self) -> str:
        """Of the declaration that a failure is told by, if no line of the user's raised it."""
        return ""

    def answer(self) -> Message:
        raise NotImplementedError


def _fuzz_of(workload: Workload, params: Message) -> str | None:
    return None if "fuzz" in workload.parameters or not workload.make_inputs else params.get("fuzz")


def _typed(workload: Workload, params: Message) -> dict[str, Any]:
    values = dict(params)
    if _fuzz_of(workload, params):
        del values["fuzz"]
    for name, default in workload.parameters.items():
        if isinstance(default, bool) and name in values:
            values[name] = values[name] == "True"
    if workload.make_inputs is None:
        # The harness has shapes as text: "2048", or "1080x1920".
        for name, value in params.items():
            if isinstance(value, str) and re.fullmatch(r"\d+(x\d+)*", value):
                shape = tuple(map(int, value.split("x")))
                values[name] = shape if len(shape) > 1 else shape[0]
    return values


@dataclass
class ImportAhead(Request):
    file: str

    def answer(self) -> Message:
        _files.import_ahead(Path(self.file).absolute())
        return {}


@dataclass
class ImportLibraries(Request):
    """A library that came after the harness's own cuFFT or cuBLAS would bind to that one."""

    libraries: list[str]

    def answer(self) -> Message:
        for workload, each in _offer.implementations.values():
            is_wanted = not self.libraries or each.runs_on in self.libraries
            if workload.make_inputs is None and isinstance(each, LibraryFunction) and is_wanted:
                # A case that needs it says why it is missing.
                with contextlib.suppress(Exception):
                    importlib.import_module(each.runs_on)
        return {}


@dataclass
class ForkOrphan(Request):
    def answer(self) -> Message:
        if parent := os.fork():
            os.waitpid(parent, 0)
            return {"is_copy": False}
        if os.fork():
            os._exit(0)
        return {"is_copy": True}


@dataclass
class RunBenchFile(Request):
    file: str

    def answer(self) -> Message:
        return _offer.offer(*_files.run_bench_file(Path(self.file).absolute()))


@dataclass
class Release(Request):
    number: int

    def answer(self) -> Message:
        _offer.release(self.number)
        return {}


@dataclass
class MakeProblem(Request):
    workload: int
    params: Message
    seed: int
    device: str
    card: str

    def answer(self) -> Message:
        workload = _offer.workloads[self.workload]
        values = _typed(workload, self.params)
        parameters = {name: values[name] for name in workload.parameters}
        problem = Problem(workload, parameters, self.seed, self.device, self.card)
        fuzz = _fuzz_of(workload, self.params)
        if fuzz and fuzz in KINDS:
            problem.make_extreme(fuzz, self.seed)
        # Only the reference can tell the outputs' types and shapes, and once is enough.
        key = (self.workload, repr(self.params), self.seed, self.device)
        if key not in _known_outputs:
            problem.own  # noqa: B018
            if not workload.is_in_callers_process:
                _known_outputs[key] = problem.outputs
        problem.outputs = _known_outputs.get(key, problem.outputs)
        return {
            "number": _offer.problems.keep(problem),
            "is_unaligned": fuzz == "unaligned",
            **problem.description(),
        }


@dataclass
class PlaceInputs(Request):
    problem: int
    addresses: dict[str, int]

    def answer(self) -> Message:
        _offer.problems[self.problem].place_inputs(self.addresses)
        return {}


@dataclass
class Targets(Request):
    problem: int
    limit: float | None
    is_second_look: bool

    def answer(self) -> Message:
        targets = _offer.problems[self.problem].targets(self.limit, self.is_second_look)
        return {"targets": {name: each.description() for name, each in targets.items()}}


@dataclass
class OwnFaults(Request):
    problem: int
    results: dict[str, int]
    inputs: dict[str, int]

    def answer(self) -> Message:
        return {"faults": _offer.problems[self.problem].faults_at(self.results, self.inputs)}


@dataclass
class RequireAbleToFail(Request):
    problem: int
    other: int | None
    limit: float | None

    def answer(self) -> Message:
        other = _offer.problems[self.other] if self.other else None
        require_able_to_fail(_offer.problems[self.problem], other, self.limit)
        if other:
            other.forget_if_large()
        return {}


@dataclass
class KernelSource(Request):
    implementation: int
    params: Message

    def place(self) -> str:
        return _offer.implementations[self.implementation][1].place

    def answer(self) -> Message:
        workload, kernel = _offer.implementations[self.implementation]
        assert isinstance(kernel, Kernel)
        values = _binding.with_tunables(
            kernel, _typed(workload, self.params), _fuzz_of(workload, self.params)
        )
        return kernel_source(kernel, values or {})


@dataclass
class Scratch(KernelSource):
    def answer(self) -> Message:
        workload, kernel = _offer.implementations[self.implementation]
        assert isinstance(kernel, Kernel)
        values = _binding.with_tunables(
            kernel, _typed(workload, self.params), _fuzz_of(workload, self.params)
        )
        return {"sizes": {} if values is None else _launch.scratch_sizes(kernel, values)}


@dataclass
class Prepare(KernelSource):
    #: A case is prepared again for each placement of its buffers.
    latest_case: ClassVar[object] = None

    buffers: list[Message]
    device: str
    queue: int

    def answer(self) -> Message:
        workload, implementation = _offer.implementations[self.implementation]
        parameters = _typed(workload, self.params)
        fuzz = _fuzz_of(workload, self.params)
        values = _binding.with_tunables(implementation, parameters, fuzz)
        if values is None:
            return {"alternatives": _binding.candidates(implementation, parameters, fuzz)}
        buffers = [Buffer(**buffer) for buffer in self.buffers]
        if isinstance(implementation, Kernel):
            return {
                "source": kernel_source(implementation, values),
                "launch": _launch.kernel_launch(implementation, values, buffers),
            }
        assert isinstance(implementation, LibraryFunction)
        case = (self.implementation, self.params, self.device)
        if case != Prepare.latest_case and not workload.is_in_callers_process:
            Prepare.latest_case = case
            forget_last_case()
        bound = BoundFunction(implementation, values, buffers, (self.device, self.queue))
        bound.is_callers = workload.is_in_callers_process
        return {"number": _offer.functions.keep(bound), "host_timed": implementation.host_timed}


REQUESTS: dict[str, type[Request]] = {
    kind.__name__: kind
    for kind in (
        ImportAhead,
        ImportLibraries,
        ForkOrphan,
        RunBenchFile,
        Release,
        MakeProblem,
        PlaceInputs,
        Targets,
        OwnFaults,
        RequireAbleToFail,
        KernelSource,
        Scratch,
        Prepare,
    )
}

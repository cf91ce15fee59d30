"""Answers the C++ harness's questions about bench files. harness/bench/ asks them."""

import contextlib
import itertools
import os
import pickle
import re
import sys
import types
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gpugauge import _binding
from gpugauge._arrays import Buffer
from gpugauge._declare import Implementation, Kernel, LibraryFunction, Workload, declared
from gpugauge._errors import Error, Refused, Unsupported, describe, is_users
from gpugauge._problem import Problem

Message = dict[str, Any]


def _execute(path: Path) -> list[Workload]:
    """Runs a bench file as Python runs a script, but under a name that is not __main__."""
    folders = [Path.cwd()] if os.environ.get("GPUGAUGE_CWD_FIRST") else []
    sys.path[:0] = map(str, [*folders, path.parent])
    module = types.ModuleType(f"gpugauge_bench_{len(sys.modules)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    known = len(declared)
    # What it prints must not end up in the command's JSON.
    with contextlib.redirect_stdout(sys.stderr):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    if len(declared) == known:
        raise Error(f"{path.name} declares nothing: it needs @gg.workload, or gg.builtin")
    return declared[known:]


def _files_of_modules(names: list[str]) -> list[Path]:
    files = [str(getattr(sys.modules[name], "__dict__", {}).get("__file__")) for name in names]
    return [Path(file) for file in files if is_users(file) and os.path.isfile(file)]


def _parameter(name: str, default: Any) -> Message:
    choices = ["False", "True"] if isinstance(default, bool) else []
    return {"name": name, "default": _binding.plain(default), "choices": choices}


def failure(error: BaseException, place: str) -> Message:
    """The reply to a request that raised."""
    if isinstance(error, Refused):
        return {"refused": str(error)}
    if isinstance(error, Unsupported):
        return {"unsupported": str(error)}
    is_memory = isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
    return {"out_of_memory" if is_memory else "error": describe(error, place)}


class Server:
    """Each public method is a request. The harness holds objects by their numbers."""

    def __init__(self) -> None:
        self.objects: dict[int, Any] = {}
        self.numbers = itertools.count(1)
        self.is_loading = False

    def _keep(self, kept: Any) -> int:
        number = next(self.numbers)
        self.objects[number] = kept
        return number

    def answer(self, request: Message) -> Message:
        verb = request.pop("verb")
        subject = self.objects.get(request.get("number", 0))
        try:
            reply: Message = getattr(self, verb)(**request)
            return reply
        except BaseException as error:  # sys.exit too, which must not unwind through C++
            return failure(error, subject[1].place if isinstance(subject, tuple) else "")

    def release(self, number: int) -> Message:
        del self.objects[number]
        return {}

    def load(self, file: str) -> Message:
        path = Path(file).absolute()
        self.is_loading = True
        try:
            if path.suffix == ".py":
                known = set(sys.modules)
                workloads = _execute(path)
                imported = _files_of_modules(sorted(sys.modules.keys() - known))
                return self.offer(workloads, [path, *imported])
            return self.offer(pickle.loads(path.read_bytes()), [])
        finally:
            self.is_loading = False

    def offer(self, workloads: list[Workload], files: list[Path]) -> Message:
        """What the workloads add to the harness's catalog."""
        own, implementations = [], []
        for workload in workloads:
            if workload.make_inputs:
                if workload.answer is None:
                    raise Error(
                        f"{workload.place}: {workload.name} has no reference: decorate a function "
                        f"with @{workload.name}.reference"
                    )
                own.append(self._describe_workload(workload))
            for each in workload.implementations:
                if isinstance(each, Kernel):
                    files += _binding.files_of(each)
                implementations.append(self._describe_implementation(workload, each))
        return {
            "workloads": own,
            "implementations": implementations,
            "files": list(dict.fromkeys(map(str, files))),
        }

    def _describe_workload(self, workload: Workload) -> Message:
        return {
            "number": self._keep(workload),
            "name": workload.name,
            "summary": (workload.make_inputs.__doc__ or workload.place).strip().split("\n")[0],
            "place": workload.place,
            "constant": workload.constant,
            "parameters": [_parameter(*each) for each in workload.parameters.items()],
        }

    def _describe_implementation(self, workload: Workload, each: Implementation) -> Message:
        is_function = isinstance(each, LibraryFunction)
        source = getattr(each, "using", None) or getattr(each, "file", Path()).name
        return {
            "number": self._keep((workload, each)),
            "workload": workload.name,
            "backend": each.backend,
            "name": each.name,
            "summary": f"{source}, from {each.place}",
            "place": each.place,
            "is_kernel": not is_function,
        }

    @staticmethod
    def _typed(workload: Workload, params: Mapping[str, Any]) -> dict[str, Any]:
        values = dict(params)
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

    def generate(self, number: int, params: Message, seed: int) -> Message:
        workload = self.objects[number]
        values = self._typed(workload, params)
        problem = Problem(workload, {name: values[name] for name in workload.parameters}, seed)
        return {"number": self._keep(problem), **problem.description()}

    def source(self, number: int, params: Message) -> Message:
        workload, kernel = self.objects[number]
        values = _binding.with_tunables(kernel, self._typed(workload, params))
        return _binding.kernel_source(kernel, values or {})

    def prepare(
        self, number: int, params: Message, buffers: list[Message], device: str, queue: int
    ) -> Message:
        workload, implementation = self.objects[number]
        parameters = self._typed(workload, params)
        values = _binding.with_tunables(implementation, parameters)
        if values is None:
            return {"alternatives": _binding.candidates(implementation, parameters)}
        described = [Buffer(**buffer) for buffer in buffers]
        if isinstance(implementation, Kernel):
            return {
                "source": _binding.kernel_source(implementation, values),
                "launch": _binding.kernel_launch(implementation, values, described),
            }
        bound = _binding.BoundFunction(implementation, values, described, (device, queue))
        return {"number": self._keep(bound), "host_timed": implementation.host_timed}


server = Server()

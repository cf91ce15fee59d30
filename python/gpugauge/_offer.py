"""What workloads add to the harness's catalog, and the objects that it holds by their numbers."""

import itertools
from pathlib import Path
from typing import Any, Generic, TypeVar

from gpugauge import _binding
from gpugauge._declare import Implementation, Kernel, LibraryFunction, Workload
from gpugauge._errors import Error
from gpugauge._problem import Problem

Message = dict[str, Any]
Held = TypeVar("Held")

_numbers = itertools.count(1)


class Table(Generic[Held], dict[int, Held]):
    """No two objects have one number, whatever their tables."""

    def keep(self, held: Held) -> int:
        number = next(_numbers)
        self[number] = held
        return number


workloads = Table[Workload]()
implementations = Table[tuple[Workload, Implementation]]()
problems = Table[Problem]()
functions = Table[_binding.BoundFunction]()


def release(number: int) -> None:
    for table in (workloads, implementations, problems, functions):
        table.pop(number, None)


def _parameter(name: str, default: Any) -> Message:
    choices = ["False", "True"] if isinstance(default, bool) else []
    return {"name": name, "default": _binding.plain(default), "choices": choices}


def _workload(workload: Workload) -> Message:
    if workload.answer is None:
        raise Error(
            f"{workload.place}: {workload.name} has no reference: decorate a function with "
            f"@{workload.name}.reference"
        )
    return {
        "number": workloads.keep(workload),
        "name": workload.name,
        "summary": (workload.make_inputs.__doc__ or workload.place).strip().split("\n")[0],
        "reference_on_device": workload.answer.using == "torch",
        "parameters": [_parameter(*each) for each in workload.parameters.items()],
    }


def _implementation(workload: Workload, each: Implementation) -> Message:
    source = each.file.name if isinstance(each, Kernel) else each.runs_on
    return {
        "number": implementations.keep((workload, each)),
        "workload": workload.name,
        "runs_on": each.runs_on,
        "backend": "cpu" if isinstance(each, LibraryFunction) and each.on_cpu else None,
        "name": each.name,
        "summary": f"{source}, from {each.place}",
        "place": each.place,
        "is_kernel": isinstance(each, Kernel),
    }


def offer(declared: list[Workload], files: list[Path]) -> Message:
    pairs = [(workload, each) for workload in declared for each in workload.implementations]
    for _, each in pairs:
        if isinstance(each, Kernel):
            files = files + _binding.files_of(each)
    return {
        "workloads": [_workload(each) for each in declared if each.make_inputs],
        "implementations": [_implementation(*pair) for pair in pairs],
        "files": list(dict.fromkeys(map(str, files))),
    }

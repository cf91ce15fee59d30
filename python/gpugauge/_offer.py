"""What workloads add to the harness's catalog, and the objects that it holds by their numbers."""

import contextlib
import inspect
import itertools
from pathlib import Path
from typing import Any, Generic, TypeVar

from gpugauge import _binding
from gpugauge._declare import Implementation, Kernel, LibraryFunction, Workload
from gpugauge._errors import Error
from gpugauge._function import BoundFunction
from gpugauge._problem import Problem
from gpugauge._sources import options_of, sha256_of, sources_of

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
functions = Table[BoundFunction]()


def release(number: int) -> None:
    bound = functions.get(number)
    library = bound.library if bound and not bound.is_callers else None
    del bound
    for table in (workloads, implementations, problems, functions):
        table.pop(number, None)
    if library:
        # After a fault on the device this fails too, and the case has already said why.
        with contextlib.suppress(RuntimeError):
            library.empty_caches()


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
        "problems": [
            {
                "title": str(title),
                "params": {name: _binding.plain(it) for name, it in given.items()},
            }
            for title, given in workload.problems.items()
        ],
    }


def _sets_up_on_arrays(workload: Workload, each: Implementation) -> bool:
    if not isinstance(each, LibraryFunction) or each.setup is None:
        return False
    return not inspect.signature(each.setup).parameters.keys() <= {
        *workload.parameters,
        *each.tune,
        "stream",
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
        "has_scratch": isinstance(each, Kernel) and bool(each.scratch),
        "has_setup": _sets_up_on_arrays(workload, each),
    }


def _hashes(files: list[Path], pairs: list[tuple[Workload, Implementation]]) -> list[Message]:
    """A library's headers may be hundreds, so those that options reach share one entry."""
    hashed = {(file.name, file): [file] for file in files}
    for workload, each in pairs:
        if not isinstance(each, Kernel):
            continue
        options: tuple[str, ...] = ()
        # Options that fail fail again when the kernel is compiled, with their line.
        with contextlib.suppress(Exception):
            first = {name: values[0] for name, values in each.tune.items()}
            options = options_of(each, {**workload.parameters, **first})
        sources = sources_of(each.file, options)
        hashed |= {(file.name, file): [file] for file in sources.own}
        if sources.reached:
            hashed.setdefault((f"the headers of {each.file.name}", each.file), []).extend(
                sources.reached
            )
    return [{"name": name, "sha256": sha256_of(parts)} for (name, _), parts in hashed.items()]


def offer(declared: list[Workload], files: list[Path]) -> Message:
    pairs = [(workload, each) for workload in declared for each in workload.implementations]
    return {
        "workloads": [_workload(each) for each in declared if each.make_inputs],
        "implementations": [_implementation(*pair) for pair in pairs],
        "files": _hashes([*files, *(file for each in declared for file in each.files)], pairs),
    }

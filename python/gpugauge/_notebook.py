"""gpugauge from a notebook or a test."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from gpugauge import _files, _offer
from gpugauge._arrays import library_of
from gpugauge._declare import ByOutput, LibraryFunction, Reference, Workload
from gpugauge._errors import Error, Wrong, caller
from gpugauge._harness import COMMAND, measure_here

#: Flags of `run` that are given once for each value, and not with commas.
REPEATED = {"plugin"}


def _command(*arguments: object) -> str:
    """What the command printed. Its workers can import whatever this process can."""
    path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode not in (0, 1):
        raise Error(done.stderr.rpartition("gpugauge: ")[2].strip())
    return done.stdout


class Report:
    """A run's report. `print` gives its table, and `data` is its JSON."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.data: dict[str, Any] = json.loads(text)

    @property
    def results(self) -> list[dict[str, Any]]:
        """One dict for each case, as in the JSON."""
        return list(self.data["results"])

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the JSON, which every command reads."""
        Path(file).write_text(self._text, encoding="utf-8")

    def __repr__(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            self.save(file := Path(folder, "report.json"))
            return _command("show", file).rstrip("\n")


def load(file: str | os.PathLike[str]) -> Report:
    """Reads a report. Raises `Error`, with the place and the cause, for a file that is not one."""
    _command("show", Path(file).absolute(), "--format=csv")
    return Report(Path(file).read_text(encoding="utf-8-sig"))


def _listed(value: Any) -> list[str]:
    is_one = isinstance(value, str | os.PathLike) or not isinstance(value, Iterable)
    return [str(value)] if is_one else [str(each) for each in value]


def _flags(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, Mapping):
        return [f"{flag}={key}={','.join(_listed(each))}" for key, each in value.items()]
    values = _listed(value) if name in REPEATED else [",".join(_listed(value))]
    return [f"{flag}={each}" for each in values]


def run(*workloads: Workload | str | os.PathLike[str], **options: Any) -> Report:
    """Does what `gpugauge run` does, in worker processes, so a crash does not end this one.

    A workload is a `Workload`, a built-in one's name, or a bench file. The options are the
    command's: `set={"cols": [256, 1024]}`, `device="opencl"`, `rounds=1`, `no_timing=True`. Cases
    that fail are in the report. Raises `Error` where the command would exit 2.
    """
    if _files.running:
        raise Error('in a bench file, call gg.run under `if __name__ == "__main__":`')
    own = [each for each in workloads if isinstance(each, Workload)]
    names = [each.name if isinstance(each, Workload) else os.fspath(each) for each in workloads]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(options.setdefault("out", Path(folder, "report.json")))
        flags = [flag for name, value in options.items() for flag in _flags(name, value)]
        if own:
            pickled = Path(folder, "notebook.pickle")
            pickled.write_bytes(_files.pickled(own))
            flags.append(f"--plugin={pickled}")
        _command("run", *names, *flags)
        return Report(out.read_text(encoding="utf-8"))


def _by_position(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """The function as a bench file would have it: arrays by name, and a dict of outputs."""

    def by_name(**offered: Any) -> Mapping[str, Any]:
        returned = function(*(offered.get(f"argument{i}", it) for i, it in enumerate(arguments)))
        if isinstance(returned, tuple | list):
            return {f"output{i}": each for i, each in enumerate(returned)}
        if returned is None:
            raise Error("gg.measure needs functions that return their outputs")
        return returned if isinstance(returned, Mapping) else {"output": returned}

    return by_name


def _device_of(array: Any) -> str:
    if library_of(array) == "cupy":
        return f"cuda:{array.device.id}"
    return str(array.device) if library_of(array) == "torch" else "cpu"


def measure(
    function: Callable[..., Any],
    *arguments: Any,
    reference: Callable[..., Any],
    limit: ByOutput | None = None,
    atol: ByOutput | None = None,
    widen: bool = True,
    cache: str = "cold",
    host_timed: bool = False,
) -> dict[str, Any]:
    """Verifies and times `function(*arguments)` on copies of NumPy, PyTorch or CuPy arrays.

    Both functions return an array, or a tuple or dict of them. `reference` gets PyTorch tensors if
    the arguments are such, and else NumPy arrays. The result is a dict, as in a report:
    `result["time"]["median_s"]`. Raises `Wrong` for a wrong output, and `Error` for other failures.

    It stays in this process and has only your arrays. So it lacks `run`'s deadline, its shelter
    from crashes, its several rounds, its ceilings, and the second input that exposes a stored
    answer or a problem that cannot fail.
    """
    arrays = {
        f"argument{i}": each
        for i, each in enumerate(arguments)
        if getattr(each, "ndim", 0) > 0 or library_of(each) != "numpy"
    }
    kinds = {(library_of(each), _device_of(each)) for each in arrays.values()}
    if len(kinds) != 1 or any(library == "pyopencl" for library, _ in kinds):
        raise Error("gg.measure needs arrays, all of NumPy, PyTorch or CuPy, and on one device")
    ((using, device),) = kinds
    place = caller()
    workload = Workload("measure", place, lambda: arrays, constant=True, is_in_callers_process=True)
    plain_library = "torch" if using == "torch" else "numpy"
    workload.answer = Reference(
        _by_position(reference, arguments), plain_library, place, limit, atol, widen=widen
    )
    workload.implementations.append(
        LibraryFunction(
            name=getattr(function, "__name__", "function").strip("<>"),
            runs_on=using,
            place=place,
            tune={},
            where=None,
            function=_by_position(function, arguments),
            on_cpu=device == "cpu",
            setup=None,
            host_timed=host_timed,
        )
    )
    offered = _offer.offer([workload], [])
    try:
        result = measure_here({**offered, "device": device, "settings": {"cache": cache}})
    finally:
        for each in [*offered["workloads"], *offered["implementations"]]:
            _offer.release(each["number"])
    if result["status"] != "pass":
        raise (Wrong if result["status"] == "wrong" else Error)(result["message"])
    return result

"""The command, from a notebook or a test."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from gpugauge import _files, _pickling
from gpugauge._declare import Workload
from gpugauge._errors import Error
from gpugauge._harness import COMMAND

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
    return _report_of("run", workloads, options)


def fuzz(*workloads: Workload | str | os.PathLike[str], **options: Any) -> Report:
    """Does what `gpugauge fuzz` does, with the arguments of `run` and `seconds`. The report has the
    problems that passed, and each implementation's smallest failure."""
    return _report_of("fuzz", workloads, options)


def _report_of(
    command: str, workloads: Sequence[Workload | str | os.PathLike[str]], options: dict[str, Any]
) -> Report:
    if _files.running:
        raise Error(f'in a bench file, call gg.{command} under `if __name__ == "__main__":`')
    own = [each for each in workloads if isinstance(each, Workload)]
    names = [each.name if isinstance(each, Workload) else os.fspath(each) for each in workloads]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(options.setdefault("out", Path(folder, "report.json")))
        flags = [flag for name, value in options.items() for flag in _flags(name, value)]
        if own:
            pickled = Path(folder, "notebook.pickle")
            pickled.write_bytes(_pickling.pickled(own, list(_files.SHARED_LIBRARIES)))
            flags.append(f"--plugin={pickled}")
        _command(command, *names, *flags)
        return Report(out.read_text(encoding="utf-8"))

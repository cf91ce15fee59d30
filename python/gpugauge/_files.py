"""Runs bench files, and imports their libraries ahead of them."""

import ast
import contextlib
import importlib
import importlib.util
import itertools
import os
import pickle
import sys
import types
from collections.abc import Iterator
from pathlib import Path

from gpugauge._checkouts import keep_sides_apart
from gpugauge._declare import Workload, declared
from gpugauge._errors import Error, is_users

#: They are slow to import, and importing them starts no driver, so a fork can share them.
SHARED_LIBRARIES = ("torch", "triton", "cupy", "ml_dtypes")

#: The bench files that are being run.
running: list[Path] = []


def _search_beside(path: Path) -> None:
    keep_sides_apart()
    folders = [Path.cwd()] if os.environ.get("GPUGAUGE_OWN_CHECKOUT") else []
    sys.path[:0] = map(str, [*folders, path.parent])


def _execute(path: Path) -> list[Workload]:
    """Runs a bench file as Python runs a script, but under a name that is not __main__."""
    _search_beside(path)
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


def run_bench_file(path: Path) -> tuple[list[Workload], list[Path]]:
    """What it declares, and the user's Python files that it is made of."""
    running.append(path)
    try:
        if path.suffix != ".py":
            return pickle.loads(pickle.loads(path.read_bytes())[1]), []
        known = set(sys.modules)
        workloads = _execute(path)
        return workloads, [path, *_files_of_modules(sorted(sys.modules.keys() - known))]
    finally:
        running.pop()


def _opening_imports(path: Path, seen: set[str]) -> Iterator[str | None]:
    """The libraries that a file imports, and None where the user's own code first runs. That code
    may set variables which a library reads when it is imported."""
    for statement in ast.parse(path.read_bytes()).body:
        if isinstance(statement, ast.Import):
            names = [each.name for each in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            names = [statement.module]
        elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            names = []
        else:
            yield None
            return
        for package in (name.partition(".")[0] for name in names):
            if package in seen or package in sys.modules:
                continue
            seen.add(package)
            spec = importlib.util.find_spec(package)
            if spec and spec.origin and spec.origin.endswith(".py") and is_users(spec.origin):
                yield from _opening_imports(Path(spec.origin), seen)
            else:
                yield package


def _hash_triton() -> None:
    """Triton hashes its own library before it first looks in its cache, and keeps the hash."""
    with contextlib.suppress(Exception):
        importlib.import_module("triton.runtime.cache").triton_key()


def import_ahead(path: Path) -> None:
    """Whatever fails here fails again when the file is run, with its line."""
    search_path = list(sys.path)
    _search_beside(path)
    with contextlib.suppress(Exception):
        is_source = path.suffix == ".py"
        names = _opening_imports(path, set()) if is_source else pickle.loads(path.read_bytes())[0]
        for name in itertools.takewhile(bool, names):
            if name in SHARED_LIBRARIES:
                importlib.import_module(name)
    if "triton" in sys.modules:
        _hash_triton()
    sys.path[:] = search_path

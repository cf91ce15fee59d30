"""A notebook's workloads as a bench file, which other processes can run."""

import importlib
import inspect
import io
import linecache
import pickle
import sys
from collections.abc import Callable
from typing import Any

from gpugauge._declare import Workload

JIT_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")


def _jit_again(function: Callable[..., Any], lines: list[str], options: dict[str, Any]) -> Any:
    """Triton compiles from the source, which for a cell only the notebook's process has."""
    file = function.__code__.co_filename
    linecache.cache[file] = (sum(map(len, lines)), None, lines, file)
    return importlib.import_module("triton").jit(function, **options)


def pickled(workloads: list[Workload], libraries: list[str]) -> bytes:
    """The names of the libraries to import ahead, and then the workloads."""
    jit = sys.modules.get("triton.runtime.jit")

    class Pickler(importlib.import_module("cloudpickle").CloudPickler):  # type: ignore[misc]
        def reducer_override(self, each: Any) -> Any:
            if not (jit and isinstance(each, jit.JITFunction)):
                return super().reducer_override(each)
            home, name = each.fn.__module__, each.fn.__qualname__
            if home != "__main__" and getattr(sys.modules.get(home), name, None) is each:
                return getattr, (sys.modules[home], name)
            options = {key: getattr(each, key) for key in JIT_OPTIONS if hasattr(each, key)}
            return _jit_again, (each.fn, inspect.findsource(each.fn)[0], options)

    by_value = io.BytesIO()
    Pickler(by_value).dump(workloads)
    return pickle.dumps(([name for name in libraries if name in sys.modules], by_value.getvalue()))

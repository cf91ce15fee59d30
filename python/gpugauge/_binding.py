"""Binds an implementation to one problem's buffers: its candidates, its launch, or its call."""

import hashlib
import itertools
import operator
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gpugauge._arrays import HARNESS_TYPES, dtype_name, library_of
from gpugauge._declare import MOST_CANDIDATES, TOO_MANY, Implementation, Kernel, LibraryFunction
from gpugauge._errors import Error, Refused, Unsupported, arguments_for, call, resolve
from gpugauge._views import LIBRARIES, Buffer

Values = Mapping[str, Any]


def plain(value: Any) -> int | float | str:
    """A parameter's or tunable's value, as a case's name and a report have it."""
    return value if type(value) in (int, float, str) else str(value)


def with_tunables(implementation: Implementation, values: Values) -> dict[str, Any] | None:
    """The values, with each tunable as it was declared. None until the tunables are chosen."""
    if not implementation.tune.keys() <= values.keys():
        return None
    chosen = dict(values)
    for name, declared in implementation.tune.items():
        chosen[name] = next((it for it in declared if plain(it) == values[name]), values[name])
    if implementation.where and not call(implementation.where, chosen):
        raise Unsupported("where= rules it out")
    return chosen


def candidates(implementation: Implementation, parameters: Values) -> list[Values]:
    names, where = list(implementation.tune), implementation.where
    asked = list(arguments_for(where, {**parameters, **implementation.tune})) if where else []
    allowed: list[Values] = []
    for combination in itertools.product(*implementation.tune.values()):
        config = dict(zip(names, combination, strict=True))
        offered = {**parameters, **config}
        if where is None or where(**{name: offered[name] for name in asked}):
            allowed.append({name: plain(value) for name, value in config.items()})
        if len(allowed) > MOST_CANDIDATES:
            raise Refused(f"{implementation.place}: {TOO_MANY}")
    if not allowed:
        raise Unsupported("where= rules out every candidate")
    return allowed


def files_of(kernel: Kernel) -> list[Path]:
    """The kernel's file, and the neighbours that it includes."""
    files = [kernel.file]
    for file in files:
        for name in re.findall(rb'#\s*include\s*"([^"]+)"', file.read_bytes()):
            included = (file.parent / name.decode(errors="surrogateescape")).resolve()
            if included.is_file() and included not in files:
                files.append(included)
    return files


def kernel_source(kernel: Kernel, values: Values) -> dict[str, Any]:
    macros = {name: values[name] for name in kernel.tune}
    # Drivers cache by source and options, and would miss a change in an included file.
    contents = hashlib.sha256(b"".join(file.read_bytes() for file in files_of(kernel)))
    macros["GPUGAUGE_SOURCES"] = "sha_" + contents.hexdigest()[:16]
    defines = [f"-D{name}={int(it) if isinstance(it, bool) else it}" for name, it in macros.items()]
    return {
        "file": str(kernel.file),
        "entry": kernel.entry,
        "options": [*defines, *resolve(kernel.options, values)],
    }


def _count(what: str, value: Any, least: int) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise Error(f"{what} must be a whole number, not {value!r}: divide with //") from None
    if count < least:
        raise Error(f"{what} is {count}, and must be at least {least}")
    return count


def _extents(what: str, value: Any) -> list[int]:
    extents = list(value) if isinstance(value, tuple | list) else [value]
    if not 1 <= len(extents) <= 3:
        raise Error(f"{what} has {len(extents)} dimensions, and may have 1 to 3")
    return [_count(what, extent, least=1) for extent in extents]


def _number(label: str, value: Any) -> dict[str, Any]:
    if isinstance(value, int):
        if not -(2**31) <= value < 2**31:
            raise Error(f"{label} is {value}, too large for 32 bits: pass it as np.int64")
        value = np.int32(value)
    elif type(value) is float:
        value = np.float32(value)
    if not isinstance(value, np.generic) or value.dtype.name not in HARNESS_TYPES:
        raise Error(f"{label} in args must be a number, not {value!r}")
    return {"label": label, "type": HARNESS_TYPES[value.dtype.name], "bytes": list(value.tobytes())}


def kernel_launch(kernel: Kernel, values: Values, buffers: list[Buffer]) -> dict[str, Any]:
    """Buffers go by position: the problem's, and then the scratch buffers."""
    names = [buffer.name for buffer in buffers] + list(kernel.scratch)

    def argument(given: Any) -> dict[str, Any]:
        if not isinstance(given, str):
            value = resolve(given, values)
            return _number(str(value), value)
        if given in names:
            return {"label": given, "buffer": names.index(given)}
        if given not in values:
            raise Error(f"args names '{given}', but there is only: {', '.join([*names, *values])}")
        return _number(given, values[given])

    for name in set(kernel.zeroed) - set(names):
        raise Error(f"zeroed names '{name}', but there is only: {', '.join(names)}")
    sizes = {name: resolve(size, values) for name, size in kernel.scratch.items()}
    return {
        "grid": _extents("grid", resolve(kernel.grid, values)),
        "block": _extents("block", resolve(kernel.block, values)),
        "shared_bytes": _count("shared_bytes", resolve(kernel.shared_bytes, values), least=0),
        "scratch": [_count(f"the size of {name}", size, least=1) for name, size in sizes.items()],
        "arguments": [argument(given) for given in kernel.args],
        "zeroed": [names.index(name) for name in kernel.zeroed],
    }


class BoundFunction:
    """A function with its arguments looked up, so that a timed call does nothing else."""

    def __init__(
        self, declared: LibraryFunction, values: Values, buffers: list[Buffer], on: tuple[str, int]
    ) -> None:
        self.declared = declared
        self.buffers = buffers
        self.library = LIBRARIES[declared.runs_on](*on)
        self.arrays = {buffer.name: self.library.view(buffer) for buffer in buffers}
        offered = {**values, **self.arrays, "stream": self.library.stream}
        if declared.setup:
            with self.library.on_stream():
                # It lives as long as the work does, even if the function does not name it.
                self.state = offered["state"] = call(declared.setup, offered)
        self.arguments = arguments_for(declared.function, offered)
        self.returned: Any = None

    def place(self) -> str:
        return self.declared.place

    def work(self) -> None:
        with self.library.on_stream():
            self.returned = self.declared.function(**self.arguments)

    def after(self) -> None:
        """Copies what was returned into the outputs, and poisons the originals."""
        with self.library.on_stream():
            self.library.poison_unless_held(self._take_returned())

    def _take_returned(self) -> list[Any]:
        """Returns the arrays' memories, and keeps no other reference to them."""
        returned, self.returned = self._by_name(self.returned), None
        memories = {}
        for name, array in returned.items():
            self._require_fit(name, array)
            if array is not self.arrays[name]:
                self.library.copy(self.arrays[name], array)
            memory = None if self._is_in_a_buffer(array) else self.library.memory_of(array)
            if memory is not None:
                memories[id(memory)] = memory
        return list(memories.values())

    def _by_name(self, returned: Any) -> Mapping[str, Any]:
        outputs = [buffer.name for buffer in self.buffers if buffer.is_output]
        unnamed = [name for name in outputs if name not in self.arguments]
        if isinstance(returned, Mapping):
            found = returned
        elif len(outputs) == 1 and hasattr(returned, "dtype"):
            found = {outputs[0]: returned}
        else:
            found = {}  # such as the event or the kernel that a launch returns
        for name in found.keys() - outputs:
            raise Error(f"it returned '{name}', but the outputs are: {', '.join(outputs)}")
        for name in unnamed - found.keys():
            raise Error(f"it neither takes the output {name} nor returns it, as {{'{name}': ...}}")
        return found

    def _require_fit(self, name: str, array: Any) -> None:
        wanted = self.arrays[name]
        if library_of(array) != self.declared.runs_on or not hasattr(array, "dtype"):
            found = f"{type(array).__module__}.{type(array).__name__}"
            raise Error(f"it returned {name} as {found}, which is no {self.declared.runs_on} array")
        for what, found, expected in [
            ("shape", str(tuple(array.shape)), str(tuple(wanted.shape))),
            ("type", dtype_name(array.dtype), dtype_name(wanted.dtype)),
            ("device", str(getattr(array, "device", "")), str(getattr(wanted, "device", ""))),
        ]:
            if found != expected and not (what == "device" and self.declared.runs_on == "numpy"):
                raise Error(f"it returned {name} with the {what} {found}; expected is {expected}")

    def _is_in_a_buffer(self, array: Any) -> bool:
        if isinstance(array, np.generic):
            return False
        address = self.library.address(array)
        is_handle = self.declared.runs_on == "pyopencl"
        return any(
            0 <= address - buffer.address < (1 if is_handle else buffer.size_bytes)
            for buffer in self.buffers
        )

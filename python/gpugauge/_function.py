"""A function that is bound to one problem's buffers, and what becomes of the arrays it returns."""

import gc
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gpugauge._arrays import dtype_name, library_of
from gpugauge._binding import Values
from gpugauge._declare import LibraryFunction
from gpugauge._errors import Error, arguments_for, call, fail_candidate
from gpugauge._views import LIBRARIES, Buffer

#: What undoes the latest case's changes to its libraries.
undoings: list[Callable[[], None]] = []


def forget_last_case() -> None:
    while undoings:
        undoings.pop()()
    # torch.compile keeps a function's graphs, and makes slower ones for each shape after the first.
    if "torch._dynamo" in sys.modules:
        sys.modules["torch"].compiler.reset()
        gc.collect()


class BoundFunction:
    """A function with its arguments looked up, so that a timed call does nothing else."""

    def __init__(
        self, declared: LibraryFunction, values: Values, buffers: list[Buffer], on: tuple[str, int]
    ) -> None:
        self.declared = declared
        self.is_callers = False
        self.buffers = buffers
        self.library = LIBRARIES[declared.runs_on](*on)
        self.arrays = {buffer.name: self.library.view(buffer) for buffer in buffers}
        offered = {**values, **self.arrays, "stream": self.library.stream}
        if setup := declared.setup:
            with self.library.on_stream():
                # It lives as long as the work does, even if the function does not name it.
                self.state = offered["state"] = self._run(lambda: call(setup, offered))
        self.arguments = arguments_for(declared.function, offered)
        self.returned: Any = None
        #: The outputs whose copy would do a part of the work, and so is timed from then on.
        self.timed_copies: set[str] = set()

    def place(self) -> str:
        return self.declared.place

    def _run(self, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except Exception as error:
            if self.declared.tune:
                fail_candidate(error, self.declared.place)
            raise

    def work(self, calls: int) -> None:
        self._run(lambda: self._call(calls))

    def _call(self, calls: int) -> None:
        function, arguments = self.declared.function, self.arguments
        with self.library.on_stream():
            for _ in range(calls):
                self.returned = function(**arguments)
                if self.timed_copies:
                    self._copy_in_window()

    def _copy_in_window(self) -> None:
        self.returned = dict(self._by_name(self.returned))
        for name in self.timed_copies & self.returned.keys():
            self._copy(name, self.returned[name])

    def _copy(self, name: str, array: Any) -> None:
        self._require_fit(name, array)
        if array is not self.arrays[name]:
            self.library.copy(self.arrays[name], array)

    def _is_finished(self, name: str, array: Any) -> bool:
        """Whether its memory holds the answer, so that a copy only moves bytes as they lie."""
        if array is self.arrays[name] or isinstance(array, np.generic):
            return True
        if not self.library.is_plain(array) or self._is_in_a_buffer(array):
            return False
        (buffer,) = (each for each in self.buffers if each.name == name)
        steps = zip(buffer.shape, self.library.strides(array), strict=True)
        found = {axis: step for axis, (extent, step) in enumerate(steps) if extent > 1}
        return any(
            found.items() <= dict(enumerate(strides)).items()
            for strides in (buffer.strides, buffer.reference_strides)
        )

    def after(self) -> None:
        """Copies what was returned into the outputs, and poisons the originals."""
        with self.library.on_stream():
            self.library.poison_unless_held(self._run(self._take_returned))

    def _take_returned(self) -> list[Any]:
        """Returns the arrays' memories, and keeps no other reference to them."""
        is_lazy = isinstance(self.returned, Mapping) and type(self.returned) is not dict
        returned, self.returned = self._by_name(self.returned), None
        memories = {}
        for name, array in returned.items():
            if name not in self.timed_copies:
                self._copy(name, array)
                if is_lazy or not self._is_finished(name, array):
                    self.timed_copies.add(name)
            if not self.library.is_plain(array) or self._is_in_a_buffer(array):
                continue
            memory = self.library.memory_of(array)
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
        address = self.library.address(array)
        is_handle = self.declared.runs_on == "pyopencl"
        return any(
            0 <= address - buffer.address < (1 if is_handle else buffer.size_bytes)
            for buffer in self.buffers
        )

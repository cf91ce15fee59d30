"""One problem of a bench file's workload, in the judge: its inputs, and its right answer."""

import contextlib
import ctypes
import math
import random
import sys
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gpugauge._answer import Answer
from gpugauge._arrays import (
    HARNESS_TYPES,
    POISON_BYTE,
    Array,
    Arrays,
    dtype_name,
    numpy_dtype,
    strides_of,
    to_numpy,
)
from gpugauge._declare import Workload
from gpugauge._errors import Error, Refused, Unsupported, call, describe, is_out_of_memory, resolve
from gpugauge._evaluate import Evaluator, arrays_from
from gpugauge._extremes import extreme_inputs
from gpugauge._numbers import Numbers, TorchNumbers
from gpugauge._target import FloatTarget, Target

Message = dict[str, Any]

#: Of answers above this size, only the one in use is kept.
LARGE_ANSWER_BYTES = 1 << 32
#: A float's truth in float64, its size, and room for the reference's own answer.
ANSWER_BYTES_A_NUMBER = 14


@contextlib.contextmanager
def refusing(place: str) -> Iterator[None]:
    """A mistake in a workload is no implementation's fault."""
    try:
        yield
    except Exception as error:
        if is_out_of_memory(error) or isinstance(error, Refused):
            raise
        raise Refused(describe(error, place)) from None


def _seed_global_generators(seed: int) -> None:
    """For inputs that are made without `rng`, as by torch.randn: each run must get the same."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed % 2**63)


@dataclass
class Layout:
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    #: In elements; empty if it is dense.
    strides: list[int] = field(default_factory=list)

    @property
    def size_bytes(self) -> int:
        count = math.prod(self.shape)
        if self.strides and count:
            count = 1 + sum(
                (n - 1) * step for n, step in zip(self.shape, self.strides, strict=True)
            )
        return count * self.dtype.itemsize

    @property
    def has_gaps(self) -> bool:
        return self.size_bytes > math.prod(self.shape) * self.dtype.itemsize

    def bytes_at(self, address: int) -> Array:
        memory = (ctypes.c_char * self.size_bytes).from_address(address)
        return np.frombuffer(memoryview(memory), np.uint8)

    def view(self, memory: Array) -> Array:
        strides = [step * self.dtype.itemsize for step in self.strides] or None
        return np.ndarray(self.shape, self.dtype, memory.data, strides=strides)

    def description(self, name: str) -> Message:
        return {
            "name": name,
            "type": HARNESS_TYPES[self.dtype.name],
            "shape": self.shape,
            "strides": self.strides,
            "size_bytes": self.size_bytes,
        }


class Problem:
    """Keeps the arrays alive while the harness reads them by their addresses."""

    _latest_large: "weakref.ref[Problem] | None" = None

    def __init__(
        self, workload: Workload, parameters: Mapping[str, Any], seed: int, device: str, card: str
    ) -> None:
        assert workload.answer and workload.make_inputs
        self.workload, self.reference, self.parameters = workload, workload.answer, parameters
        self.is_extreme = False
        self._own: Arrays | None = None
        self._targets: dict[bool, dict[str, Target]] = {}
        with refusing(self.reference.place):
            is_torch = self.reference.using == "torch"
            self.numbers = TorchNumbers(device, card) if is_torch else Numbers()
        with refusing(workload.place):
            if not workload.is_in_callers_process:
                _seed_global_generators(seed)
            offered = {"rng": np.random.default_rng(seed), **parameters}
            made = arrays_from(call(workload.make_inputs, offered), "inputs", "x")
            for name in made.keys() & {*parameters, "stream", "state"}:
                raise Error(f"an input cannot be called {name}: that name is taken")
            self.inputs = {name: to_numpy(array) for name, array in made.items()}
            self.layouts = {
                name: Layout(array.dtype, array.shape, strides_of(made[name]))
                for name, array in self.inputs.items()
            }
            self.flops = max(float(resolve(workload.flops, parameters)), 0)
            self.bytes = workload.bytes and max(float(call(workload.bytes, parameters)), 0)
        #: Each output's type and shape, with the strides that the reference gave it.
        self.outputs: dict[str, Layout] = {}

    def make_extreme(self, kind: str, seed: int) -> None:
        """Raises Unsupported where the result could accuse an honest kernel."""
        changed = extreme_inputs(self.inputs, kind, seed)
        if not changed:
            raise Unsupported(f"it has no float inputs to make {kind}")
        usual, self.inputs = self.inputs, {**self.inputs, **changed}

        def has_overflow(arrays: Arrays, in_usual: Callable[[], Arrays]) -> bool:
            odd = [name for name, each in arrays.items() if not np.isfinite(each).all()]
            before = in_usual() if odd else {}
            return any((np.isfinite(arrays[it]) != np.isfinite(before[it])).any() for it in odd)

        def usual_answer() -> Arrays:
            with self.evaluating(usual) as evaluator:
                return self.typed(evaluator.run())

        if has_overflow(changed, lambda: usual) or has_overflow(self.own, usual_answer):
            raise Unsupported(f"on {kind} values, the reference itself overflows or gives NaN")
        self.is_extreme = True

    def place_inputs(self, addresses: Mapping[str, int]) -> None:
        """Moves the inputs into the harness's memory. What lies between a slice's rows is
        poison."""
        for name, layout in self.layouts.items():
            memory = layout.bytes_at(addresses[name])
            if layout.has_gaps:
                memory.fill(POISON_BYTE)
            placed = layout.view(memory)
            placed[...] = self.inputs[name]
            self.inputs[name] = placed

    @contextlib.contextmanager
    def evaluating(self, inputs: Arrays | None = None) -> Iterator[Evaluator]:
        inputs = self.inputs if inputs is None else inputs
        # PyTorch takes neither read-only arrays nor those that run backwards.
        plain = {
            name: array
            if array.flags.writeable and min(array.strides, default=0) >= 0
            else array.copy()
            for name, array in inputs.items()
        }
        evaluator = None
        try:
            with refusing(self.reference.place), np.errstate(all="ignore"):
                yield (evaluator := Evaluator(self.reference, self.parameters, plain, self.numbers))
        finally:
            if evaluator:
                evaluator.inputs.clear()
            if not self.workload.is_in_callers_process:
                self.numbers.release()

    def typed(self, returned: Mapping[str, Any]) -> Arrays:
        """What the reference returned, in the outputs' types."""
        types = self.reference.types
        if not returned:
            raise Error("it returned no outputs")
        for what, names in self.workload.outputs_named().items():
            for name in names - returned.keys():
                raise Error(f"{what} names '{name}', but the outputs are: {', '.join(returned)}")
        found = {}
        for name, array in returned.items():
            dtype = numpy_dtype(dtype_name(types.get(name, array.dtype)))
            if name in self.inputs:
                dtype, before = self.inputs[name].dtype, self.inputs[name].shape
                if before != tuple(array.shape):
                    raise Error(
                        f"{name} is in place, but goes from {before} to {tuple(array.shape)}"
                    )
            # A copy where it may be the user's own array, which a later call could change.
            is_on_host = str(getattr(array, "device", "cpu")) == "cpu"
            found[name] = to_numpy(array).astype(dtype, order="C", copy=is_on_host)
        return found

    @property
    def own(self) -> Arrays:
        """The reference's answer to the inputs as they are."""
        if self._own is None:
            with self.evaluating() as evaluator:
                returned = evaluator.run()
                self._own = self.typed(returned)
                # A view of an input has its layout only because nothing was done.
                made = {name: it for name, it in returned.items() if name not in evaluator.views}
                self.outputs = {
                    name: Layout(array.dtype, array.shape, strides_of(made.get(name, array)))
                    for name, array in self._own.items()
                }
                del returned, made
        return self._own

    @property
    def answer_bytes(self) -> int:
        numbers = sum(
            math.prod(it.shape) * (1 + (it.dtype.kind == "c")) for it in self.outputs.values()
        )
        return numbers * ANSWER_BYTES_A_NUMBER

    def forget_if_large(self) -> None:
        if self.answer_bytes > LARGE_ANSWER_BYTES:
            self._own = None
            self._targets.clear()

    def targets(self, limit: float | None, is_second_look: bool = False) -> dict[str, Target]:
        """Of the outputs that have no check. `limit` is that of `run --limit`."""
        if is_second_look in self._targets:
            return self._targets[is_second_look]
        is_large = self.answer_bytes > LARGE_ANSWER_BYTES
        if is_large:
            if latest := Problem._latest_large and Problem._latest_large():
                latest.forget_if_large()
            Problem._latest_large = weakref.ref(self)
        own = {name: it for name, it in self.own.items() if not self.workload.check_of(name)}
        limits = {name: self.reference.limit_of(name) for name in own}
        limits = {name: each if each == 0 else limit or each for name, each in limits.items()}
        with self.evaluating() as evaluator:
            targets = (
                Answer(evaluator, own, limits, self.is_extreme).targets(is_second_look)
                if own
                else {}
            )
        for name, target in targets.items() if self.is_extreme else ():
            if isinstance(target, FloatTarget) and target.is_reference_lost:
                raise Refused(f"on these values, the reference's own {name} is far off")
        if is_large and not self.workload.checks:
            self._own = None
        self._targets[is_second_look] = targets
        return targets

    def check_faults(self, found: Arrays) -> dict[str, str]:
        """What the workload's own checks say, by the first output of each."""
        faults = {}
        for check in self.workload.checks:
            copies = [
                {name: it.copy() for name, it in each.items()}
                for each in (self.inputs, found, self.own)
            ]
            offered = {**self.parameters, **copies[0], "found": copies[1], "expected": copies[2]}
            try:
                verdict = call(check.function, offered)
                if verdict is not None and not np.all(verdict):
                    faults[check.outputs[0]] = f"its check at {check.place} returned False"
            except Exception as error:
                if is_out_of_memory(error):
                    raise
                is_told = isinstance(error, AssertionError) and str(error)
                faults[check.outputs[0]] = str(error) if is_told else describe(error, check.place)
        return faults

    def faults_at(
        self, addresses: Mapping[str, int], input_addresses: Mapping[str, int]
    ) -> dict[str, str]:
        """Those that the harness does not look for itself."""
        found, faults = {}, {}
        for name, output in self.outputs.items():
            layout = self.layouts.get(name) or Layout(output.dtype, output.shape)
            memory = layout.bytes_at(addresses[name])
            found[name] = layout.view(memory)
            if layout.has_gaps:
                restored = memory.copy()
                layout.view(restored)[...] = self.inputs[name]
                if not np.array_equal(restored, layout.bytes_at(input_addresses[name])):
                    faults[name] = "it wrote between the rows of this slice"
        return {**self.check_faults(found), **faults}

    def description(self) -> Message:
        def output(name: str, layout: Layout) -> Message:
            check = self.workload.check_of(name)
            return {
                **Layout(layout.dtype, layout.shape).description(name),
                "reference_strides": layout.strides,
                "atol": self.reference.atol_of(name),
                "is_limit_stated": self.reference.limit_of(name) is not None,
                "check": check.digest if check else "",
            }

        return {
            "inputs": [layout.description(name) for name, layout in self.layouts.items()],
            "outputs": [output(*each) for each in self.outputs.items()],
            "flops": self.flops,
            "bytes": self.bytes,
            "answer_bytes": self.answer_bytes,
        }

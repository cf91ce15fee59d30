"""Verifies and times one function in the caller's own process."""

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from gpugauge import _offer
from gpugauge._arrays import POISON_BYTE, library_of, to_numpy
from gpugauge._declare import ByOutput, LibraryFunction, Reference, Workload
from gpugauge._errors import Error, Wrong, caller
from gpugauge._evaluate import Evaluator, sample_of
from gpugauge._harness import measure_here
from gpugauge._modules import call_in_kind
from gpugauge._numbers import Numbers, TorchNumbers

WRITES = "If it writes into an argument, give that argument's position, as in writes=[1]"


def _named(returned: Any) -> dict[str, Any]:
    if isinstance(returned, tuple | list):
        return {f"output{i}": each for i, each in enumerate(returned) if each is not None}
    if returned is None:
        return {}
    return dict(returned) if isinstance(returned, Mapping) else {"output": returned}


class Call:
    """A call by position, as a bench file would have it: arrays by name, and a dict of outputs."""

    def __init__(self, arguments: Sequence[Any], writes: Sequence[int]) -> None:
        self.arguments = arguments
        self.written = [f"argument{i}" for i in writes]
        #: What the reference returns beside the written arguments.
        self.returned: list[str] = []

    def _given(self, offered: Mapping[str, Any]) -> list[Any]:
        return [offered.get(f"argument{i}", each) for i, each in enumerate(self.arguments)]

    def of_reference(self, reference: Callable[..., Any], **offered: Any) -> Mapping[str, Any]:
        torch, given = sys.modules.get("torch"), self._given(offered)
        is_module = torch and isinstance(reference, torch.nn.Module)
        outputs = _named(call_in_kind(reference, given) if is_module else reference(*given))
        if not outputs and not self.written:
            raise Error(f"the reference returned nothing. {WRITES}")
        if 0 < len(outputs) < len(self.written):
            raise Error("the reference must return an array for each of writes=, or nothing")
        values = list(outputs.values()) or [offered[name] for name in self.written]
        self.returned = list(outputs)[len(self.written) :]
        return dict(zip([*self.written, *self.returned], values, strict=True))

    def of_function(self, function: Callable[..., Any], **offered: Any) -> Mapping[str, Any]:
        returned = function(*self._given(offered))
        if not self.written:
            if returned is None:
                raise Error(f"the function returned nothing. {WRITES}")
            return _named(returned)
        # It may return what it wrote too, or a launch's handle.
        values = list(_named(returned).values())[-len(self.returned) :]
        return dict(zip(self.returned, values, strict=False))


def _device_of(array: Any) -> str:
    if library_of(array) == "cupy":
        return f"cuda:{array.device.id}"
    return str(array.device) if library_of(array) == "torch" else "cpu"


def _arrays_among(arguments: Sequence[Any]) -> dict[str, Any]:
    arrays = {
        f"argument{i}": each
        for i, each in enumerate(arguments)
        if hasattr(each, "dtype") and isinstance(getattr(each, "shape", None), tuple)
    }
    # A scalar in the host's memory is a number, whichever device the arrays are on.
    scalars = {name for name, it in arrays.items() if not it.shape and _device_of(it) == "cpu"}
    return {name: it for name, it in arrays.items() if name not in scalars} or arrays


def _with_outputs_poisoned(
    arrays: Mapping[str, Any], written: Sequence[str], reference: Reference, device: str
) -> dict[str, Any]:
    """What an `out=` argument holds may be the last right answer, so it must not be an input."""
    numbers = TorchNumbers(device, "any") if reference.using == "torch" else Numbers()
    host = {name: to_numpy(array) for name, array in arrays.items()}

    def answer(name: str, value: int) -> list[Any]:
        given = {**host, name: np.full_like(host[name], value)}
        outputs = Evaluator(reference, {}, given, numbers).run()
        return [sample_of(to_numpy(each)) for each in outputs.values()]

    inputs = dict(arrays)
    for name in written:
        try:
            pairs = list(zip(answer(name, 0), answer(name, 1), strict=True))
        except Exception:
            continue
        if all(np.allclose(*pair, rtol=1e-3, atol=1e-6, equal_nan=True) for pair in pairs):
            inputs[name] = poisoned = np.empty_like(host[name])
            poisoned.ravel(order="K").view(np.uint8).fill(
                1 if poisoned.dtype == bool else POISON_BYTE
            )
    return inputs


def measure(
    function: Callable[..., Any],
    *arguments: Any,
    reference: Callable[..., Any],
    writes: Sequence[int] = (),
    limit: ByOutput | None = None,
    atol: ByOutput | None = None,
    widen: bool = True,
    cache: str = "cold",
    host_timed: bool = False,
) -> dict[str, Any]:
    """Verifies and times `function(*arguments)` on copies of NumPy, PyTorch or CuPy arrays.

    Both functions return an array, or a tuple or dict of them. `writes` has the positions of the
    arguments that the function fills or changes; the reference returns their new values first, or
    changes them too and returns nothing. It gets PyTorch tensors if the arguments are such, and
    else NumPy arrays. The result is a dict, as in a report: `result["time"]["median_s"]`. Raises
    `Wrong` for a wrong output, and `Error` for other failures.

    It stays in this process and has only your arrays. So it lacks `run`'s deadline, its shelter
    from crashes, its several rounds, its ceilings, and the second input that exposes a stored
    answer or a problem that cannot fail.
    """
    arrays = _arrays_among(arguments)
    kinds = {(library_of(each), _device_of(each)) for each in arrays.values()}
    if len(kinds) != 1 or any(library == "pyopencl" for library, _ in kinds):
        raise Error("gg.measure needs arrays, all of NumPy, PyTorch or CuPy, and on one device")
    ((using, device),) = kinds
    call, place = Call(arguments, writes), caller()
    for name in set(call.written) - arrays.keys():
        raise Error(f"writes= names {name}, but the arrays are: {', '.join(arrays)}")

    answer = Reference(
        functools.partial(call.of_reference, reference),
        "torch" if using == "torch" else "numpy",
        place,
        limit,
        atol,
        widen=widen,
    )
    if writes:
        arrays = _with_outputs_poisoned(arrays, call.written, answer, device)
    workload = Workload(
        "measure", place, lambda: arrays, constant=True, answer=answer, is_in_callers_process=True
    )
    workload.implementations.append(
        LibraryFunction(
            name=getattr(function, "__name__", type(function).__name__).strip("<>"),
            runs_on=using,
            place=place,
            tune={},
            where=None,
            function=functools.partial(call.of_function, function),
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
        advice = f". {WRITES}" if "which it must keep" in result["message"] else ""
        raise (Wrong if result["status"] == "wrong" else Error)(result["message"] + advice)
    return result

"""One problem of a bench file's workload: its inputs, and its reference's two answers."""

import contextlib
import importlib
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpugauge._arrays import HARNESS_TYPES, dtype_name, numpy_dtype, to_numpy, to_torch
from gpugauge._declare import Reference, Workload
from gpugauge._errors import Error, Refused, call, describe, resolve
from gpugauge._guard import is_out_of_memory

Arrays = dict[str, NDArray[Any]]


@contextlib.contextmanager
def refusing(place: str, circumstance: str = "") -> Iterator[None]:
    """A mistake in a workload is no implementation's fault."""
    try:
        yield
    except Exception as error:
        if is_out_of_memory(error):
            raise
        raise Refused(describe(error, place) + circumstance) from None


def _arrays_from(returned: object, what: str, example: str) -> Arrays:
    if not isinstance(returned, Mapping):
        raise Error(f'it must return a dict of {what}, such as {{"{example}": array}}')
    return {name: to_numpy(name, array) for name, array in returned.items()}


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    if "float" in array.dtype.name:
        return array.astype(np.float64)
    return array.astype(np.complex128) if array.dtype.kind == "c" else array.copy()


def _torch_device(torch: Any, device: str, card: str) -> str:
    """The case's own, which may be a card that it reaches through OpenCL."""
    if card and torch.cuda.is_available():
        for ordinal in range(torch.cuda.device_count()):
            uuid = getattr(torch.cuda.get_device_properties(ordinal), "uuid", "")
            if device == f"cuda:{ordinal}" or (str(uuid) == card and not device.startswith("cuda")):
                return f"cuda:{ordinal}"
    return "cpu"


def _outputs(
    reference: Reference, parameters: Mapping[str, Any], inputs: Arrays, on: tuple[str, str]
) -> Arrays:
    """The reference may change `inputs`."""
    if reference.using == "numpy":
        with np.errstate(all="ignore"):
            return _arrays_from(call(reference.function, {**parameters, **inputs}), "outputs", "y")
    torch = importlib.import_module("torch")
    device = _torch_device(torch, *on)
    tensors = {name: to_torch(array, device) for name, array in inputs.items()}
    try:
        with torch.no_grad():
            return _arrays_from(call(reference.function, {**parameters, **tensors}), "outputs", "y")
    finally:
        tensors.clear()
        torch.cuda.empty_cache()


def _seed_global_generators(seed: int) -> None:
    """For inputs that are made without `rng`, as by torch.randn: each round must get the same."""
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed % 2**63)


def _described(name: str, array: NDArray[Any]) -> dict[str, Any]:
    return {
        "name": name,
        "type": HARNESS_TYPES[array.dtype.name],
        "shape": array.shape,
        "address": array.ctypes.data,
    }


class Problem:
    """Keeps the arrays alive while the harness reads them by their addresses."""

    def __init__(
        self, workload: Workload, parameters: Mapping[str, Any], seed: int, on: tuple[str, str]
    ) -> None:
        self.workload = workload
        reference = workload.answer
        if reference is None or workload.make_inputs is None:
            raise Refused(f"{workload.place}: {workload.name} has no reference")
        self.limit = reference.limit
        with refusing(workload.place):
            if not workload.is_in_callers_process:
                _seed_global_generators(seed)
            made = call(workload.make_inputs, {"rng": np.random.default_rng(seed), **parameters})
            self.inputs = _arrays_from(made, "inputs", "x")
            self.flops = float(resolve(workload.flops, parameters))
            for name in self.inputs.keys() & {*parameters, "stream", "state"}:
                raise Error(f"an input cannot be called {name}: that name is taken")
        with refusing(reference.place):
            copies = {name: array.copy() for name, array in self.inputs.items()}
            self.plain = _outputs(reference, parameters, copies, on)
            self._settle_types(reference.types)
        with refusing(reference.place, " (with the inputs widened to float64)"):
            wide = {name: _widened(array) for name, array in self.inputs.items()}
            exact = _outputs(reference, parameters, wide, on)
            self.exact = {name: self._as_truth(name, exact[name]) for name in self.plain}

    def _settle_types(self, types: Mapping[str, Any]) -> None:
        if not self.plain:
            raise Error("it returned no outputs")
        for name, dtype in types.items():
            if name not in self.plain:
                raise Error(f"types= names '{name}', but the outputs are: {', '.join(self.plain)}")
            self.plain[name] = self.plain[name].astype(numpy_dtype(dtype_name(dtype)))
        for name in self.plain.keys() & self.inputs.keys():
            before, after = self.inputs[name], self.plain[name]
            if before.shape != after.shape:
                raise Error(f"{name} is in place, but goes from {before.shape} to {after.shape}")
            self.plain[name] = after.astype(before.dtype)

    def _as_truth(self, name: str, array: NDArray[Any]) -> NDArray[Any]:
        plain = self.plain[name]
        if array.shape != plain.shape:
            raise Error(f"{name} has the shape {array.shape}, and not {plain.shape}")
        return array.astype(_widened(plain.ravel()[:1]).dtype, copy=False)

    def description(self) -> dict[str, Any]:
        return {
            "inputs": [_described(name, array) for name, array in self.inputs.items()],
            "outputs": [
                {**_described(name, array), "exact": self.exact[name].ctypes.data}
                for name, array in self.plain.items()
            ],
            "flops": max(self.flops, 0),
            "limit": self.limit,
            "place": self.workload.place,
            "constant": self.workload.constant,
        }

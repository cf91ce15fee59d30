"""Binds an implementation to one problem's buffers: its candidates, and a kernel's launch."""

import itertools
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from gpugauge._arrays import HARNESS_TYPES
from gpugauge._declare import MOST_CANDIDATES, TOO_MANY, Implementation, Kernel
from gpugauge._errors import Error, Refused, Unsupported, arguments_for, call, resolve
from gpugauge._views import Buffer

Values = Mapping[str, Any]


def plain(value: Any) -> int | float | str:
    """A parameter's or tunable's value, as a case's name and a report have it."""
    return value if type(value) in (int, float, str) else str(value)


def with_tunables(implementation: Implementation, values: Values) -> dict[str, Any] | None:
    """The values, with each tunable as it was declared. None until the tunables are chosen, and
    if `--tuned-from` chose what the bench file no longer offers."""
    chosen = dict(values)
    for name, declared in implementation.tune.items():
        offered = [it for it in declared if plain(it) == values.get(name)]
        if not offered:
            return None
        chosen[name] = offered[0]
    if implementation.where and not call(implementation.where, chosen):
        if implementation.tune:
            return None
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


def scratch_sizes(kernel: Kernel, values: Values) -> dict[str, int]:
    sizes = {name: resolve(size, values) for name, size in kernel.scratch.items()}
    return {name: _count(f"the size of {name}", size, least=1) for name, size in sizes.items()}


def kernel_launch(kernel: Kernel, values: Values, buffers: list[Buffer]) -> dict[str, Any]:
    """Buffers go by position: the problem's, and then the scratch buffers."""
    names = [buffer.name for buffer in buffers]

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
    return {
        "grid": _extents("grid", resolve(kernel.grid, values)),
        "block": _extents("block", resolve(kernel.block, values)),
        "shared_bytes": _count("shared_bytes", resolve(kernel.shared_bytes, values), least=0),
        "scratch_bytes": sum(scratch_sizes(kernel, values).values()),
        "arguments": [argument(given) for given in kernel.args],
        "zeroed": [names.index(name) for name in kernel.zeroed],
    }

"""An implementation's candidates, and the values of its tunables."""

import inspect
import itertools
from collections.abc import Callable, Mapping
from typing import Any

from gpugauge._declare import MOST_CANDIDATES, TOO_MANY, Implementation
from gpugauge._errors import Refused, Unsupported, arguments_for, call

Values = Mapping[str, Any]


def plain(value: Any) -> int | float | str:
    """A parameter's or tunable's value, as a case's name and a report have it."""
    return value if type(value) in (int, float, str) else str(value)


def _for_where(where: Callable[..., bool], values: Values, fuzz: str | None) -> Values:
    """Only one that names `fuzz` gets it."""
    return {"fuzz": fuzz, **values} if "fuzz" in inspect.signature(where).parameters else values


def with_tunables(
    implementation: Implementation, values: Values, fuzz: str | None
) -> dict[str, Any] | None:
    """The values, with each tunable as it was declared. None until the tunables are chosen, and
    if `--tuned-from` chose what the bench file no longer offers."""
    chosen = dict(values)
    for name, declared in implementation.tune.items():
        offered = [it for it in declared if plain(it) == values.get(name)]
        if not offered:
            return None
        chosen[name] = offered[0]
    where = implementation.where
    if where and not call(where, _for_where(where, chosen, fuzz)):
        if implementation.tune:
            return None
        raise Unsupported("where= rules it out")
    return chosen


def candidates(
    implementation: Implementation, parameters: Values, fuzz: str | None
) -> list[Values]:
    names, where = list(implementation.tune), implementation.where
    parameters = _for_where(where, parameters, fuzz) if where else parameters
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

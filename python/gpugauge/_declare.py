"""What a bench file declares: workloads, references and implementations."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

import numpy as np

from gpugauge._errors import Error, caller

Function = TypeVar("Function", bound=Callable[..., Any])
Extents = int | Sequence[int] | Callable[..., int | Sequence[int]]
Tunables = Mapping[str, Iterable[Any]]
Library = Literal["numpy", "torch", "cupy", "pyopencl"]

MOST_CANDIDATES = 10_000
#: Of combinations that `where` is asked about.
MOST_COMBINATIONS = 1_000_000
TOO_MANY = (
    f"there are more than {MOST_CANDIDATES:,} candidates. Give tune= fewer values, rule "
    "combinations out with where=, or tune a few tunables at a time"
)

#: Every workload that has been declared or joined in this process, in order.
declared: list["Workload"] = []


@dataclass(kw_only=True)
class Implementation:
    name: str
    #: Its file's ending, or its library. Each backend says which of these it runs.
    runs_on: str
    place: str
    tune: dict[str, list[Any]]
    where: Callable[..., bool] | None


@dataclass(kw_only=True)
class Kernel(Implementation):
    file: Path
    entry: str
    args: Sequence[Any]
    grid: Extents
    block: Extents
    options: Sequence[str] | Callable[..., Sequence[str]]
    shared_bytes: int | Callable[..., int]
    zeroed: Sequence[str]
    scratch: Mapping[str, int | Callable[..., int]]


@dataclass(kw_only=True)
class LibraryFunction(Implementation):
    function: Callable[..., Any]
    on_cpu: bool
    setup: Callable[..., Any] | None
    host_timed: bool


@dataclass
class Reference:
    function: Callable[..., Any]
    using: str
    limit: float | None
    types: Mapping[str, Any]
    place: str


def _identity(implementation: Implementation) -> tuple[str, str, bool]:
    on_cpu = isinstance(implementation, LibraryFunction) and implementation.on_cpu
    return implementation.name, implementation.runs_on, on_cpu


def checked_limit(limit: float | None) -> float | None:
    if limit is not None and not 0 < limit < math.inf:
        raise Error(f"limit is {limit}, but it must be a number above 0")
    return None if limit is None else float(limit)


def _require_one_of(what: str, value: str, known: Iterable[str]) -> None:
    if value not in known:
        raise Error(f"{what} is {value!r}, but it must be one of: {', '.join(known)}")


@dataclass
class Workload:
    """A problem, and the implementations that solve it. `workload` and `builtin` make one."""

    name: str
    place: str
    #: None for a workload of the C++ harness or of a plug-in.
    make_inputs: Callable[..., Mapping[str, Any]] | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    flops: float | Callable[..., float] = 0
    constant: bool = False
    answer: Reference | None = None
    implementations: list[Implementation] = field(default_factory=list)
    #: For `measure`, which must leave its caller's generators and caches as they are.
    is_in_callers_process: bool = False

    def reference(
        self,
        function: Callable[..., Any] | None = None,
        *,
        using: Literal["numpy", "torch"] = "numpy",
        limit: float | None = None,
        types: Mapping[str, Any] | None = None,
    ) -> Any:
        """Decorates the function that returns the right outputs, as a dict of arrays.

        It runs on the inputs as they are, which gives the outputs' types and the error of a plain
        implementation, and on the inputs widened to float64, which gives the truth. `limit`
        replaces the error limit that follows from the two. `types` states outputs' types.
        """
        if self.make_inputs is None:
            raise Error(f"{self.name} has a reference of its own")
        _require_one_of("using", using, ["numpy", "torch"])
        limit = checked_limit(limit)
        place = caller()

        def declare(decorated: Function) -> Function:
            self.answer = Reference(decorated, using, limit, types or {}, place)
            return decorated

        return declare if function is None else declare(function)

    def kernel(
        self,
        name: str,
        file: str | Path,
        *,
        args: Sequence[Any],
        grid: Extents,
        block: Extents,
        entry: str | None = None,
        tune: Tunables | None = None,
        where: Callable[..., bool] | None = None,
        options: Sequence[str] | Callable[..., Sequence[str]] = (),
        shared_bytes: int | Callable[..., int] = 0,
        zeroed: Sequence[str] = (),
        scratch: Mapping[str, int | Callable[..., int]] | None = None,
    ) -> None:
        """Adds one launch of a kernel in a .cu or .cl file, whose path is from the bench file.

        `entry` is the kernel's name, by default the workload's. `grid` counts blocks and `block`
        threads. In `args`, a name is an array, a scratch buffer, a parameter or a tunable; an int
        goes as 32 bits, a float as float32, and a NumPy scalar as it is. Each combination of the
        `tune` values that `where` allows is compiled with them as macros. The outputs in `zeroed`
        are cleared before each launch, inside the timed window.
        """
        path = (Path(sys._getframe(1).f_code.co_filename).parent / file).absolute()
        if not path.is_file():
            raise Error(f"there is no file {path}")
        for keyword, value in {"args": args, "options": options, "zeroed": zeroed}.items():
            if isinstance(value, str):
                raise Error(f"{keyword} must be a list, such as {value.replace(',', ' ').split()}")
        self._add(
            Kernel(
                name=name,
                runs_on=path.suffix,
                place=caller(),
                tune=self._tunables(tune, where),
                where=where,
                file=path,
                entry=entry or self.name,
                args=args,
                grid=grid,
                block=block,
                options=options,
                shared_bytes=shared_bytes,
                zeroed=zeroed,
                scratch=scratch or {},
            )
        )

    def implementation(
        self,
        name: str,
        *,
        using: Library = "numpy",
        tune: Tunables | None = None,
        where: Callable[..., bool] | None = None,
        setup: Callable[..., Any] | None = None,
        host_timed: bool = False,
        on_cpu: bool = False,
    ) -> Callable[[Function], Function]:
        """Decorates a function that gets the arrays it names as that library's own.

        It writes into outputs that it names, or returns them as a dict. `stream` is the timed
        stream or queue, and `state` what the untimed `setup` returned. `host_timed` is for code
        that cannot use the timed stream. `on_cpu` runs a PyTorch function on the CPU.
        """
        if not isinstance(name, str):
            raise Error('give the implementation a name: @workload.implementation("name")')
        _require_one_of("using", using, ["numpy", "torch"] if on_cpu else get_args(Library))
        place = caller()

        def declare(function: Function) -> Function:
            self._add(
                LibraryFunction(
                    name=name,
                    runs_on=using,
                    place=place,
                    tune=self._tunables(tune, where),
                    where=where,
                    function=function,
                    on_cpu=on_cpu,
                    setup=setup,
                    host_timed=host_timed,
                )
            )
            return function

        return declare

    def _add(self, added: Implementation) -> None:
        # A notebook's cell may be run again, but in a file one name twice is a mistake.
        self.implementations = [
            each
            for each in self.implementations
            if _identity(each) != _identity(added) or Path(added.place.rpartition(":")[0]).is_file()
        ] + [added]
        if not any(each is self for each in declared):
            declared.append(self)

    def _tunables(self, tune: Tunables | None, where: object) -> dict[str, list[Any]]:
        values = {}
        for name, given in (tune or {}).items():
            is_one = isinstance(given, str) or not isinstance(given, Iterable)
            listed = [given] if is_one else list(given)
            values[name] = [
                each.item() if isinstance(each, np.generic) else each for each in listed
            ]
            if name in self.parameters:
                raise Error(f"{name} is both a tunable and a parameter")
            if not listed:
                raise Error(f"the tunable {name} has no values")
        if math.prod(map(len, values.values())) > (MOST_COMBINATIONS if where else MOST_CANDIDATES):
            raise Error(TOO_MANY)
        return values


def workload(
    function: Callable[..., Mapping[str, Any]] | None = None,
    /,
    *,
    flops: float | Callable[..., float] = 0,
    constant: bool = False,
    **parameters: int | float | str | bool,
) -> Any:
    """Decorates the function that returns a problem's inputs, as a dict of arrays.

    The other keywords are the parameters and their defaults, which `--set` sweeps. The function
    gets those that it names, and `rng`, a seeded numpy.random.Generator. `constant` says that the
    answer is meant not to depend on the input. The result is a `Workload`.
    """
    for name, default in parameters.items():
        if not isinstance(default, int | float | str):
            raise Error(
                f"the default of {name} must be one number or text, not {default!r}. "
                f"To run several values, use --set {name}=A,B"
            )
    place = caller()

    def declare(decorated: Callable[..., Mapping[str, Any]]) -> Workload:
        declared.append(Workload(decorated.__name__, place, decorated, parameters, flops, constant))
        return declared[-1]

    return declare if function is None else declare(function)


def builtin(name: str) -> Workload:
    """A built-in workload, or a C++ plug-in's, for adding kernels and implementations to it."""
    return Workload(name, caller())

"""What a bench file declares: workloads, references and implementations."""

import ast
import contextlib
import functools
import hashlib
import inspect
import math
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

import numpy as np

from gpugauge._errors import Error, caller

Function = TypeVar("Function", bound=Callable[..., Any])
Extents = int | Sequence[int] | Callable[..., int | Sequence[int]]
ByOutput = float | Mapping[str, float]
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
    cluster: Extents | None
    cooperative: bool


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
    place: str
    limit: ByOutput | None = None
    atol: ByOutput | None = None
    types: Mapping[str, Any] = field(default_factory=dict)
    widen: bool = True

    def __post_init__(self) -> None:
        for what, given in {"limit": self.limit, "atol": self.atol}.items():
            for value in given.values() if isinstance(given, Mapping) else [given]:
                if value is not None and not 0 <= value < math.inf:
                    raise Error(f"{what} is {value}, but it must be a number from 0")

    def limit_of(self, output: str) -> float | None:
        return _for_output(self.limit, output)

    def atol_of(self, output: str) -> float:
        return _for_output(self.atol, output) or 0


def _for_output(given: ByOutput | None, output: str) -> float | None:
    value = given.get(output) if isinstance(given, Mapping) else given
    return None if value is None else float(value)


@dataclass
class Check:
    outputs: tuple[str, ...]
    function: Callable[..., Any]
    place: str

    @functools.cached_property
    def digest(self) -> str:
        """Of its code, without comments and layout, so that the gate sees a change."""
        source = self.function.__name__
        with contextlib.suppress(OSError, SyntaxError):
            source = textwrap.dedent(inspect.getsource(self.function))
            source = ast.unparse(ast.parse(source))
        return hashlib.sha256(source.encode()).hexdigest()[:12]


def _identity(implementation: Implementation) -> tuple[str, str, bool]:
    on_cpu = isinstance(implementation, LibraryFunction) and implementation.on_cpu
    return implementation.name, implementation.runs_on, on_cpu


def _is_in_a_file(place: str) -> bool:
    return Path(place.rpartition(":")[0]).is_file()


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
    checks: list[Check] = field(default_factory=list)
    implementations: list[Implementation] = field(default_factory=list)
    bytes: Callable[..., float] | None = None
    #: For `measure`, which must leave its caller's generators and caches as they are.
    is_in_callers_process: bool = False
    problems: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    #: Files that it reads as code, beyond its imports.
    files: list[Path] = field(default_factory=list)

    def reference(
        self,
        function: Callable[..., Any] | None = None,
        *,
        using: Literal["numpy", "torch"] = "numpy",
        limit: ByOutput | None = None,
        atol: ByOutput | None = None,
        types: Mapping[str, Any] | None = None,
        widen: bool = True,
    ) -> Any:
        """Decorates the function that returns the right outputs, as a dict of arrays.

        It runs on the inputs as they are, which gives the outputs' types, and on the inputs widened
        to float64 and nudged, which gives the truth and each element's limit. `limit` replaces the
        relative error that follows, and `atol` is an absolute error that always passes; each is a
        number, or a dict by output. `types` states outputs' types. With `widen=False`, the answer
        to the inputs as they are is the truth.
        """
        if self.make_inputs is None:
            raise Error(f"{self.name} has a reference of its own")
        _require_one_of("using", using, ["numpy", "torch"])
        place = caller()

        def declare(decorated: Function) -> Function:
            self.answer = Reference(decorated, using, place, limit, atol, types or {}, widen)
            return decorated

        return declare if function is None else declare(function)

    def check(self, *outputs: str) -> Callable[[Function], Function]:
        """Decorates a function that judges these outputs, where more than one answer is right.

        It gets the inputs and parameters that it names, and `found` and `expected`, which are dicts
        of NumPy arrays. It fails by raising AssertionError, whose text becomes the message.
        """
        if self.make_inputs is None:
            raise Error(f"{self.name} has a check of its own")
        if not outputs or not all(isinstance(each, str) for each in outputs):
            raise Error('name the outputs that the check judges: @workload.check("indices")')
        place = caller()

        def declare(function: Function) -> Function:
            # A notebook's cell may be run again.
            if not _is_in_a_file(place):
                self.checks = [each for each in self.checks if each.outputs != outputs]
            self.checks.append(Check(outputs, function, place))
            return function

        return declare

    def check_of(self, output: str) -> Check | None:
        return next((each for each in self.checks if output in each.outputs), None)

    def outputs_named(self) -> dict[str, set[str]]:
        """By what names them."""
        assert self.answer
        given = {
            "types=": self.answer.types,
            "limit=": self.answer.limit,
            "atol=": self.answer.atol,
        }
        named = {what: set(each) for what, each in given.items() if isinstance(each, Mapping)}
        return {**named, "a check": {name for each in self.checks for name in each.outputs}}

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
        cluster: Extents | None = None,
        cooperative: bool = False,
    ) -> None:
        """Adds one launch of a kernel in a .cu or .cl file, whose path is from the bench file.

        `entry` is the kernel's name, by default the workload's. `grid` counts blocks and `block`
        threads. In `args`, a name is an array, a scratch buffer, a parameter or a tunable; an int
        goes as 32 bits, a float as float32, and a NumPy scalar, record or small array by value.
        A function that names an array sees its `shape`, `strides` and `address`. Each combination
        of the `tune` values that `where` allows is compiled with them as macros. The outputs in
        `zeroed` are cleared before each launch, inside the timed window.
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
                cluster=cluster,
                cooperative=cooperative,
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
            if _identity(each) != _identity(added) or _is_in_a_file(added.place)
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
    **parameters: Any,
) -> Any:
    """Decorates the function that returns a problem's inputs, as a dict of arrays.

    The other keywords are the parameters and their defaults, which `--set` sweeps. The function
    gets those that it names, and `rng`, a seeded numpy.random.Generator. `constant` says that the
    answer is meant not to depend on the input. `bytes`, if it is a function, gives the traffic of
    work that touches only a part of an array. `problems`, if it is a dict, names the sets of
    parameters that run in place of the defaults. The result is a `Workload`.
    """
    traffic = parameters.pop("bytes") if callable(parameters.get("bytes")) else None
    problems = parameters.pop("problems") if isinstance(parameters.get("problems"), Mapping) else {}
    for title, values in problems.items():
        if not isinstance(values, Mapping):
            raise Error(f'the problem {title} must be a dict of parameters, such as {{"n": 64}}')
        for name in values:
            _require_one_of(f"a parameter of the problem {title}", name, parameters)
    for name, default in parameters.items():
        if not isinstance(default, int | float | str):
            raise Error(
                f"the default of {name} must be one number or text, not {default!r}. "
                f"To run several values, use --set {name}=A,B"
            )
    place = caller()

    def declare(decorated: Callable[..., Mapping[str, Any]]) -> Workload:
        declared.append(
            Workload(
                decorated.__name__,
                place,
                decorated,
                parameters,
                flops,
                constant,
                bytes=traffic,
                problems=problems,
            )
        )
        return declared[-1]

    return declare if function is None else declare(function)


def builtin(name: str) -> Workload:
    """A built-in workload, or a C++ plug-in's, for adding kernels and implementations to it."""
    return Workload(name, caller())

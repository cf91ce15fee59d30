"""Grades solutions to a problem in KernelBench's layout, as KernelBench's evaluator runs them:
with one seed for every model's weights, in float32, and in training mode."""

import contextlib
import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gpugauge._answer import differ_widely
from gpugauge._arrays import to_numpy
from gpugauge._declare import Workload, declared
from gpugauge._errors import Error, caller
from gpugauge._function import undoings
from gpugauge._modules import call_in_kind
from gpugauge._sources import sha256_of

WEIGHTS_SEED = 42


def _execute(file: Path, known: Mapping[str, Any]) -> dict[str, Any]:
    """As a module of its own, whose source Triton can find."""
    spec = importlib.util.spec_from_file_location(f"gpugauge_kernelbench_{len(sys.modules)}", file)
    if not (spec and spec.loader):
        raise Error(f"{file} is no Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    vars(module).update({name: it for name, it in known.items() if not name.startswith("__")})
    with contextlib.redirect_stdout(sys.stderr):
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return vars(module)


def _undoing_of_changes(torch: Any) -> Callable[[], None]:
    """Solutions switch TF32 on, and replace PyTorch's functions."""
    layers = [each for each in vars(torch.nn).values() if isinstance(each, type)]
    owners = [torch, torch.nn, torch.nn.functional, torch.cuda, torch.Tensor, *layers]
    functions = [(it, {name: f for name, f in vars(it).items() if callable(f)}) for it in owners]
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
    switches = []
    for owner, name in [
        (cudnn, "allow_tf32"),
        (cudnn, "benchmark"),
        (cudnn, "enabled"),
        (matmul, "allow_tf32"),
    ]:
        # Reading one raises once the bench file has set fp32_precision.
        with contextlib.suppress(RuntimeError):
            switches.append((owner, name, getattr(owner, name)))
    dtype, environment = torch.get_default_dtype(), dict(os.environ)

    def undo() -> None:
        for owner, before in functions:
            for name, now in list(vars(owner).items()):
                if name in before and now is not before[name]:
                    setattr(owner, name, before[name])
                elif name not in before and isinstance(owner, type) and callable(now):
                    delattr(owner, name)
        for owner, name, value in switches:
            setattr(owner, name, value)
        torch.set_default_dtype(dtype)
        os.environ.clear()
        os.environ.update(environment)

    return undo


def _outputs(returned: Any) -> dict[str, Any]:
    if isinstance(returned, tuple | list):
        return {f"y{i}": each for i, each in enumerate(returned)}
    return {"y": returned}


class Problem:
    def __init__(self, file: Path) -> None:
        self.torch, self.file = importlib.import_module("torch"), file
        self.names = _execute(file, {})
        for name in {"Model", "get_inputs", "get_init_inputs"} - self.names.keys():
            raise Error(f"{file} defines no {name}, so it is no problem in KernelBench's layout")
        self._is_steady = False
        self._solutions: dict[Path, Any] = {}

    def inputs(self) -> dict[str, Any]:
        return {
            f"x{i}": each.float() if each.is_floating_point() else each
            for i, each in enumerate(self.names["get_inputs"]())
            if self.torch.is_tensor(each)
        }

    @functools.cached_property
    def _other_arguments(self) -> list[Any]:
        """With None for each tensor."""
        self.torch.manual_seed(WEIGHTS_SEED)
        try:
            with self.torch.device("meta"):
                given = self.names["get_inputs"]()
        except Exception:
            given = self.names["get_inputs"]()  # It looks at its own numbers.
        return [None if self.torch.is_tensor(each) else each for each in given]

    def _arguments(self, arrays: Mapping[str, Any]) -> list[Any]:
        return [arrays.get(f"x{i}", each) for i, each in enumerate(self._other_arguments)]

    def _build(self, kind: Any) -> Any:
        self.torch.manual_seed(WEIGHTS_SEED)
        given = self.names["get_init_inputs"]()
        self.torch.manual_seed(WEIGHTS_SEED)
        return kind(*given)

    @functools.cached_property
    def _model(self) -> Any:
        return self._build(self.names["Model"]).float()

    def _require_steady(self, arguments: list[Any]) -> None:
        torch = self.torch
        model = self._build(self.names["Model"]).to(next(filter(torch.is_tensor, arguments)).device)

        def samples() -> list[Any]:
            copies = [each.clone() if torch.is_tensor(each) else each for each in arguments]
            flat = [each.flatten() for each in _outputs(model(*copies)).values()]
            return [to_numpy(each[:: len(each) // 30011 + 1]) for each in flat]

        if any(map(differ_widely, samples(), samples())):
            raise Error(
                f"the Model of {self.file.name} gives another answer each time that it is called, "
                "so no solution can match it. It draws random numbers, as dropout does in training "
                "mode, or it keeps a state"
            )
        self._is_steady = True

    def reference(self, **arrays: Any) -> dict[str, Any]:
        if not self._is_steady:
            self._require_steady(self._arguments(arrays))
        return _outputs(call_in_kind(self._model, self._arguments(arrays)))

    def _model_new(self, file: Path) -> Any:
        if file not in self._solutions:
            undoings.extend([_undoing_of_changes(self.torch), self._solutions.clear])
            # Solutions call their extensions alike, and would compile over one another's.
            cache = Path(
                os.environ.get("TORCH_EXTENSIONS_DIR", Path.home() / ".cache/torch_extensions")
            )
            os.environ["TORCH_EXTENSIONS_DIR"] = str(cache / sha256_of([file])[:16])
            # It may use the problem's names, but gets copies of its own.
            names = _execute(self.file, {})
            if file != self.file:
                names.pop("ModelNew", None)
                names = _execute(file, names)
            if "ModelNew" not in names:
                raise Error(f"{file} defines no ModelNew")
            self._solutions[file] = names["ModelNew"]
        return self._solutions[file]

    def setup(self, file: Path | None, stream: Any) -> Any:
        self._other_arguments  # noqa: B018 (not within a timed call)
        model = self._build(self._model_new(file) if file else self.names["Model"])
        return model.to(stream.device if stream else "cpu", self.torch.float32)

    def forward(self, state: Any, **arrays: Any) -> dict[str, Any]:
        return _outputs(state(*self._arguments(arrays)))


def kernelbench(problem: str | os.PathLike[str], *solutions: str | os.PathLike[str]) -> Workload:
    """A workload that is named after the problem's file, which defines `Model`, `get_inputs` and
    `get_init_inputs`. Its implementations are `Model`, and the `ModelNew` of each solution's file.
    The paths start from the working directory."""
    files = [Path(each).absolute() for each in (problem, *solutions)]
    for file in files:
        if not file.is_file():
            raise Error(f"there is no file {file}")
    task = Problem(files[0])
    workload = Workload(files[0].stem, caller(), task.inputs, files=files)
    declared.append(workload)
    workload.reference(task.reference, using="torch")

    named: dict[str, Path | None] = {"Model": None}
    if "ModelNew" in task.names and not solutions:
        named["ModelNew"] = files[0]
    stems = [file.stem for file in set(files[1:])]
    for file in files[1:]:
        is_taken = file.stem == "Model" or stems.count(file.stem) > 1
        shared = os.path.commonpath([each.parent for each in files[1:]])
        longer = "-".join(file.relative_to(Path(shared).parent).with_suffix("").parts)
        named[longer if is_taken else file.stem] = file
    on_cpu = task.torch.cuda.device_count() == 0
    for name, solution in named.items():
        setup = functools.partial(task.setup, solution)
        workload.implementation(name, using="torch", setup=setup, on_cpu=on_cpu)(task.forward)
    return workload

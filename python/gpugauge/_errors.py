"""Mistakes, told by the user's own file and line."""

import inspect
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent
STARTED_IN = Path.cwd()
LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
#: How Triton, CuPy and PyOpenCL say that a kernel does not compile, or does not fit the device.
DID_NOT_START = (
    r"^(Compil|PTXAS)|out.?of.?resources|too many resources|BUILD_PROGRAM|INVALID_WORK"
    r"|invalid configuration|CUDA_ERROR_INVALID_VALUE"
)


class Error(Exception):
    """gpugauge could not do what was asked. The message says why."""


class Wrong(Error, AssertionError):
    """A function's output did not match its reference."""


class Unsupported(Exception):
    """Raise it from an implementation's `setup` for a problem that it does not take."""


class Refused(Error):
    """A bench file that cannot be run as it is written: the command exits 2."""


def is_out_of_memory(error: BaseException) -> bool:
    """PyTorch's is no MemoryError."""
    return isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"


class CandidateRaised(Exception):
    """A tuned function raised, and not because this device cannot compile or launch it."""


def fail_candidate(error: Exception, place: str) -> None:
    """Raises CandidateRaised, unless the error is no fault in a candidate."""
    did_not_start = re.search(DID_NOT_START, f"{type(error).__name__} {error}", re.IGNORECASE)
    if not (did_not_start or isinstance(error, Unsupported | Refused) or is_out_of_memory(error)):
        raise CandidateRaised(f"it raised at {describe(error, place)}") from None


def _short(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(STARTED_IN) if path.is_relative_to(STARTED_IN) else path)


def _is_ours(file: str) -> bool:
    return Path(file).parent == PACKAGE or file.startswith("<frozen")


def is_users(file: str) -> bool:
    return not (_is_ours(file) or file.startswith(LIBRARIES) or "-packages/" in file)


def caller() -> str:
    """FILE:LINE of the user's statement that is being run."""
    frame = sys._getframe()
    while frame.f_back and _is_ours(frame.f_code.co_filename):
        frame = frame.f_back
    return f"{_short(frame.f_code.co_filename)}:{frame.f_lineno}"


def describe(error: BaseException, place: str = "") -> str:
    """One message, which starts at the user's deepest line or else at `place`."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{_short(error.filename)}:{error.lineno}: SyntaxError: {error.msg}"
    for frame in traceback.extract_tb(error.__traceback__):
        if is_users(frame.filename):
            place = f"{_short(frame.filename)}:{frame.lineno}"
    text = str(error)
    if isinstance(error, ModuleNotFoundError):
        text = f"{text} in {sys.executable}. Install it there, or set GPUGAUGE_PYTHON"
    elif not isinstance(error, Error | Unsupported):
        text = f"{type(error).__name__}: {text}"
    if "does not require grad" in text:
        text += ". References and functions run under torch.no_grad(): use torch.enable_grad()"
    return f"{place}: {text}" if place else text


def arguments_for(function: Callable[..., Any], offered: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `offered` that the function names; all of them if it takes **keywords."""
    parameters = inspect.signature(function).parameters.values()
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return dict(offered)
    for each in parameters:
        needs_value = each.default is each.empty and each.kind is not each.VAR_POSITIONAL
        if needs_value and each.name not in offered:
            name = getattr(function, "__name__", "the function")
            raise Error(f"{name} asks for '{each.name}', but there is only: {', '.join(offered)}")
    return {each.name: offered[each.name] for each in parameters if each.name in offered}


def call(function: Callable[..., Any], offered: Mapping[str, Any]) -> Any:
    return function(**arguments_for(function, offered))


def resolve(value: Any, offered: Mapping[str, Any]) -> Any:
    """For an option that is a value, or a function that gives one."""
    return call(value, offered) if callable(value) else value

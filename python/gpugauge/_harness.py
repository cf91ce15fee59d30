"""The C++ harness as a library. Its C interface serves every version of Python with one build."""

import ctypes
import functools
import json
import os
import sys
from pathlib import Path
from typing import Any

from gpugauge._errors import Error
from gpugauge._guard import guard
from gpugauge._offer import Message, functions
from gpugauge._requests import REQUESTS, Release, RunBenchFile

PACKAGE = Path(__file__).parent
#: How to start the command in this Python, whether or not the package is installed in it.
COMMAND = [sys.executable, str(PACKAGE / "__main__.py")]


@functools.cache
def _library() -> ctypes.CDLL:
    # A wheel has the modules inside the package, and CMake puts the package among the modules.
    for folder in (PACKAGE / "lib" / "gpugauge", PACKAGE.parent.parent):
        if (folder / "harness.so").exists():
            library = ctypes.CDLL(str(folder / "harness.so"))
            library.gpugauge_reply.argtypes = [ctypes.c_void_p, ctypes.c_char_p]
            library.gpugauge_measure.restype = ctypes.c_char_p
            library.gpugauge_connect(*CALLBACKS, *map(os.fsencode, [*COMMAND, str(folder)]))
            return library
    raise Error("this is the package's source alone. Install it with `pip install .`")


def _reply(sink: int, reply: Message) -> None:
    text = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
    _library().gpugauge_reply(sink, text)


def _answer(text: bytes, sink: int) -> None:
    sent = json.loads(text)
    request = REQUESTS[sent["kind"]](**sent["fields"])
    if isinstance(request, Release):
        request.answer()
        return
    if isinstance(request, RunBenchFile):
        request.file = os.path.abspath(request.file)
    with guard.keeping_folder():
        reply = guard.run(request.answer, request.place)
    # What was printed belongs to this request, and a forked process never flushes at its end.
    sys.stdout.flush()
    _reply(sink, reply or {})


def _step(number: int, calls: int, sink: int, is_done: Any) -> None:
    """A call may be timed, so it goes without JSON unless it fails."""
    bound = functions[number]
    if failure := guard.run((lambda: bound.work(calls)) if calls else bound.after, bound.place):
        _reply(sink, failure)
    else:
        is_done[0] = True


CALLBACKS = [
    ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p)(_answer),
    ctypes.CFUNCTYPE(
        None, ctypes.c_uint64, ctypes.c_uint64, ctypes.c_void_p, ctypes.POINTER(ctypes.c_bool)
    )(_step),
]


def run_command(arguments: list[str]) -> int:
    words = [b"gpugauge", *map(os.fsencode, arguments)]
    argv = (ctypes.c_char_p * (len(words) + 1))(*words, None)
    return int(_library().gpugauge_main(len(words), argv))


def measure_here(request: Message) -> dict[str, Any]:
    """The result of one case, measured in this process."""
    with guard.for_caller():
        text = _library().gpugauge_measure(json.dumps(request).encode())
    reply: dict[str, Any] = json.loads(text)
    if "failure" in reply:
        raise Error(reply["failure"])
    return reply

"""Stands between the C++ harness and the user's code, so that neither can upset the other."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from gpugauge._errors import CandidateRaised, Refused, Unsupported, describe, is_out_of_memory

Message = dict[str, Any]


def _failure(error: BaseException, place: str) -> Message:
    if isinstance(error, Refused):
        return {"refused": str(error)}
    if isinstance(error, CandidateRaised):
        return {"error": str(error)}
    if isinstance(error, Unsupported):
        return {"unsupported": str(error)}
    return {"out_of_memory" if is_out_of_memory(error) else "error": describe(error, place)}


class Guard:
    def __init__(self) -> None:
        #: Where a bench file has moved to. The harness's own paths start from where it began.
        self._users_folder: str | None = None
        self._is_inside = False
        self._interrupt: BaseException | None = None

    def run(self, action: Callable[[], Message | None], place: Callable[[], str]) -> Message | None:
        """What the action returned, or its failure. Not even sys.exit may unwind through C++."""
        try:
            try:
                self._is_inside = True
                if self._interrupt:
                    raise self._interrupt
                if self._users_folder is None:
                    return action()
                with self.keeping_folder():
                    os.chdir(self._users_folder)
                    return action()
            finally:
                self._is_inside = False
        except BaseException as error:
            return _failure(error, place())

    @contextlib.contextmanager
    def keeping_folder(self) -> Iterator[None]:
        """Comes back to this folder, and notes where the user's code had gone."""
        own = os.getcwd()
        try:
            yield
        finally:
            if os.getcwd() != own:
                self._users_folder = os.getcwd()
                os.chdir(own)

    @contextlib.contextmanager
    def for_caller(self) -> Iterator[None]:
        """Holds back what a Ctrl-C raises until the harness has returned, and then raises it."""
        usual = signal.getsignal(signal.SIGINT)

        def on_interrupt(number: int, frame: FrameType | None) -> None:
            try:
                usual(number, frame)  # type: ignore[misc, operator]
            except BaseException as error:
                self._interrupt = error
                if self._is_inside:
                    raise

        is_handled = callable(usual) and threading.current_thread() is threading.main_thread()
        if is_handled:
            signal.signal(signal.SIGINT, on_interrupt)
        try:
            yield
        finally:
            if is_handled:
                signal.signal(signal.SIGINT, usual)
            interrupt, self._interrupt, self._users_folder = self._interrupt, None, None
        if interrupt:
            raise interrupt


guard = Guard()

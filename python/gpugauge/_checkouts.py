"""Keeps the two sides of `run --against` from importing each other's code."""

import importlib.metadata
import json
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote, urlparse

from gpugauge._errors import Refused, is_users


class Border:
    """An import hook. One checkout may lie inside the other."""

    def __init__(self, own: Path, other: Path) -> None:
        self.own, self.other = own, other
        self._copied = self._installed_from_other()

    def _is_others(self, path: Path) -> bool:
        holders = [it for it in (self.own, self.other) if path.resolve().is_relative_to(it)]
        return bool(holders) and max(holders, key=lambda it: len(it.parts)) != self.own

    def _installed_from_other(self) -> set[str]:
        """The files that pip has copied from there."""
        files = set()
        for each in importlib.metadata.distributions():
            origin = urlparse(json.loads(each.read_text("direct_url.json") or "{}").get("url", ""))
            if origin.scheme == "file" and self._is_others(Path(unquote(origin.path))):
                files |= {str(each.locate_file(file)) for file in each.files or []}
        return files

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (it.find_spec(name, path, target) for it in later if hasattr(it, "find_spec"))
        spec = next(filter(None, specs), None)
        file = spec.origin if spec and spec.has_location else None
        if file and not name.startswith("gpugauge") and self._crosses(file):
            raise Refused(
                f"both sides would run the same code: {name} comes from the other checkout, "
                f"{self.other}, as {file}. Install each side's own: in the action, with build:, "
                "and by hand, with --base-python"
            )
        return spec

    def _crosses(self, file: str) -> bool:
        return file in self._copied or (is_users(file) and self._is_others(Path(file)))


def keep_sides_apart() -> None:
    """Does nothing outside `run --against`."""
    own, other = (os.environ.get(f"GPUGAUGE_{side}_CHECKOUT") for side in ("OWN", "OTHER"))
    if own and other and own != other and not any(isinstance(it, Border) for it in sys.meta_path):
        sys.meta_path.insert(0, Border(Path(own), Path(other)))

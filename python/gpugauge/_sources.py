"""The files that a kernel is made of, so that no cache and no resumed run misses a change."""

import functools
import hashlib
import re
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpugauge._declare import Kernel
from gpugauge._errors import resolve

INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*(?:["<]([^">\n]+)|\w)', re.M)
OPTION = re.compile(r"(-I|--include-path|-include|--pre-include)[= ]*(.*)")


def sha256_of(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@dataclass(frozen=True)
class Sources:
    #: The kernel's file and the neighbours that it includes, and the files that options reach.
    own: list[Path]
    reached: list[Path]
    #: Of all of them. If a macro names an include, it is a value that no cache has seen.
    stamp: str


@functools.cache
def sources_of(file: Path, options: tuple[str, ...]) -> Sources:
    folders, reached = [], []
    for option, following in zip(options, [*options[1:], ""], strict=False):
        if found := OPTION.fullmatch(option.strip()):
            path = Path((found[2] or following).strip('"')).resolve()
            if found[1] in ("-I", "--include-path"):
                folders.append(path)
            elif path.is_file():
                reached.append(path)
    own, is_known = [file], True
    for files in (own, reached):
        for each in files:
            for name in INCLUDE.findall(each.read_bytes()):
                is_known = is_known and bool(name)
                for i, folder in enumerate([each.parent, file.parent, *folders]):
                    included = (folder / name.decode(errors="surrogateescape")).resolve()
                    if included.is_file() and included not in own and included not in reached:
                        (files if i < 2 else reached).append(included)
    stamp = "sha_" + sha256_of([*own, *reached])[:16] if is_known else "new_" + uuid.uuid4().hex
    return Sources(own, reached, stamp)


def options_of(kernel: Kernel, values: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(map(str, resolve(kernel.options, values)))


def kernel_source(kernel: Kernel, values: Mapping[str, Any]) -> dict[str, Any]:
    options = options_of(kernel, values)
    macros = {name: values[name] for name in kernel.tune}
    # Compilers cache by source and options, and would miss a change in an included file.
    macros["GPUGAUGE_SOURCES"] = sources_of(kernel.file, options).stamp
    defines = [f"-D{name}={int(it) if isinstance(it, bool) else it}" for name, it in macros.items()]
    return {"file": str(kernel.file), "entry": kernel.entry, "options": [*defines, *options]}

#!/usr/bin/env python3
"""Fills the tables of README.md and docs/ with what gpugauge prints for the reports in results/.

A table stands between the comments `<!-- blocks 2 3 -->` and `<!-- end -->`. It is those blocks,
counted from 1, of the output of the last command before it. Blocks are parted by empty lines, and
-1 is the last. A command that readers need not see goes in the comment, after a colon.
"""

import argparse
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TABLE = re.compile(r"^(<!-- blocks ([-\d ]+?)(?:: (.+))? -->\n)(?s:.*?)^(<!-- end -->)", re.M)
COMMAND = re.compile(r"^(?:gpugauge|scripts/run) .+", re.M)


def blocks_of(program: Path, command: str, numbers: list[int]) -> str:
    arguments = shlex.split(command, comments=True)[1:]
    output = subprocess.check_output([program, *arguments], cwd=ROOT, encoding="utf-8")
    blocks = output.strip("\n").split("\n\n")
    text = "\n\n".join(blocks[number - 1 if number > 0 else number] for number in numbers)
    return f"\n{text}\n\n" if "markdown" in arguments else f"```\n{text}\n```\n"


def filled(program: Path, page: str) -> str:
    def fill(table: re.Match[str]) -> str:
        opening, numbers, hidden, closing = table.groups()
        command = hidden or COMMAND.findall(page[: table.start()])[-1]
        return f"{opening}{blocks_of(program, command, list(map(int, numbers.split())))}{closing}"

    return TABLE.sub(fill, page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="by default, all of them")
    parser.add_argument("--check", action="store_true", help="only fail if a page is out of date")
    parser.add_argument("--gpugauge", type=Path, default=ROOT / "build/bin/gpugauge")
    options = parser.parse_args()
    for path in options.pages or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        page = path.read_text(encoding="utf-8")
        fresh = filled(options.gpugauge.resolve(), page)
        if fresh == page:
            continue
        if options.check:
            sys.exit(f"{path} is out of date: run scripts/doc_tables.py, then mend the text around")
        path.write_text(fresh, encoding="utf-8")


if __name__ == "__main__":
    main()

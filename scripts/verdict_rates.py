#!/usr/bin/env python3
"""Measures how often `gpugauge diff` raises a false alarm, and how often it finds a slowdown.

It runs one selection six times, and compares all pairs of runs. Each run also has the problems
with 10% more of a parameter that their time is proportional to. Under the smaller problems' names,
those cases are a real slowdown. The reports are kept, and a second call only analyses them.

  scripts/verdict_rates.py rates --grow batch=10000 --also 512 -- fft --impl cufft,stockham
  scripts/verdict_rates.py rates
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def grown(value: int) -> int:
    return value + value // 10


def make_runs(options: argparse.Namespace, selection: list[str]) -> None:
    key, _, listed = options.grow.partition("=")
    values = [int(value) for value in listed.split(",")]
    if any(value % 10 for value in values):
        sys.exit("--grow: each value must be a multiple of 10, so that it can grow by 10%")
    if any(options.folder.glob("run-*.json")):
        sys.exit(f"{options.folder} has runs already; leave out the selection to analyse them")
    options.folder.mkdir(parents=True, exist_ok=True)
    (options.folder / "grown.json").write_text(json.dumps({"key": key, "values": values}))
    sizes = ",".join(str(value) for value in [*values, *map(grown, values), *options.also])
    for number in range(1, options.runs + 1):
        started = time.monotonic()
        out = options.folder / f"run-{number}.json"
        command = [options.gpugauge, "run", *selection, "--set", f"{key}={sizes}", "--out", out]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        print(f"run {number}: {time.monotonic() - started:.1f} s", file=sys.stderr)


def slowed(report: Json, key: str, values: list[int]) -> Json:
    """The report's larger cases alone, each under the name of its smaller twin."""

    def identity(result: Json, size: int) -> str:
        rest = {**result["params"], key: size}
        return json.dumps([result["workload"], rest, result["device"], result["impl"]])

    results = [result for result in report["results"] if key in result["params"]]
    by_identity = {identity(result, int(result["params"][key])): result for result in results}
    twins = [
        {**by_identity[identity(result, grown(size))], "case": result["case"]}
        for result in results
        if (size := int(result["params"][key])) in values
    ]
    return {**report, "results": twins}


def timed_rows(program: Path, pairs: Iterable[tuple[Path, Path]]) -> dict[str, list[Json]]:
    """The rows that have a ratio, by the type of their device."""
    rows = defaultdict(list)
    for base, new in pairs:
        types = {entry["id"]: entry["type"] for entry in json.loads(base.read_text())["devices"]}
        output = subprocess.check_output([program, "diff", base, new, "--format", "json"])
        for row in json.loads(output)["comparisons"][0]["rows"]:
            if row["ratio"] is not None:
                rows[types[row["base_device"]]].append(row)
    return rows


def print_rates(title: str, rows_by_type: dict[str, list[Json]]) -> None:
    for kind, rows in sorted(rows_by_type.items()):
        verdicts = [row["verdict"] for row in rows]
        shares = [verdicts.count(it) / len(rows) for it in ("slower", "faster", "same", "unclear")]
        ratio = statistics.median(row["ratio"] for row in rows)
        cells = " | ".join(f"{share:.1%}" for share in shares)
        print(f"| {title} | {kind.upper()} | {len(rows)} | {ratio:.3f} | {cells} |")


def analyse(program: Path, folder: Path) -> None:
    runs = sorted(folder.glob("run-*.json"))
    if len(runs) < 2:
        sys.exit(f"{folder} has fewer than two runs; give --grow and a selection to make them")
    growth = json.loads((folder / "grown.json").read_text())
    print("| Code | Device | Verdicts | Median ratio | slower | faster | same | unclear |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    print_rates("unchanged", timed_rows(program, itertools.combinations(runs, 2)))
    with tempfile.TemporaryDirectory() as scratch:
        for run in runs:
            report = slowed(json.loads(run.read_text()), growth["key"], growth["values"])
            Path(scratch, run.name).write_text(json.dumps(report))
        pairs = [(base, Path(scratch, new.name)) for base, new in itertools.permutations(runs, 2)]
        print_rates("10% more work", timed_rows(program, pairs))


def main() -> None:
    parser = argparse.ArgumentParser(
        usage="%(prog)s FOLDER [options] [-- SELECTION]",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("folder", type=Path, help="where the reports are kept")
    parser.add_argument("--grow", metavar="KEY=V1,V2", help="the parameter, and its values")
    parser.add_argument(
        "--also", metavar="V", action="append", default=[], help="a value for false alarms alone"
    )
    parser.add_argument("--runs", type=int, default=6)
    built = Path(__file__).resolve().parent.parent / "build/bin/gpugauge"
    parser.add_argument("--gpugauge", type=Path, default=built, help="the program")
    words = sys.argv[1:]
    cut = words.index("--") if "--" in words else len(words)
    options, selection = parser.parse_args(words[:cut]), words[cut + 1 :]
    if bool(selection) != bool(options.grow):
        parser.error("--grow and a selection go together")
    try:
        if selection:
            make_runs(options, selection)
        analyse(options.gpugauge, options.folder)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures `gpugauge history` on made-up reports, and prints the figures as JSON.

scripts/history_rates.py rates    # how often it finds a change, and how often a false one
scripts/history_rates.py cost     # its time and memory for 1,000 reports of 100 cases
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
COMMITS = 100
NOISE = 0.01


def write_report(folder: Path, commit: int, rounds_by_case: Iterable[tuple[str, str]]) -> None:
    """Each case's rounds are JSON already."""
    case = {
        "workload": "w",
        "params": {"n": 2048, "batch": 512, "kind": "r2c", "type": "f32"},
        "backend": "cuda",
        "impl": "ours",
        "device": "cuda:0",
        "status": "pass",
        "accuracy": {"metric": "rel_l2", "error": 2e-7, "limit": 1.6e-6},
        "work": {"bytes": 2**23, "flops": 2**25},
    }
    common = json.dumps(case)[1:-1]
    results = ",\n".join(
        f'{{"case": "{name}", {common}, "time": {{"rounds": {rounds}}}}}'
        for name, rounds in rounds_by_case
    )
    date = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(commit))
    head = {
        "format": "gpugauge-report",
        "version": 1,
        "source": {"commit": str(commit), "date": date},
    }
    (folder / f"{commit}.json").write_text(f'{json.dumps(head)[:-1]}, "results": [{results}]}}')


def changes_in(folder: Path, program: str) -> list[Json]:
    output = subprocess.check_output([program, "history", folder, "--format", "json"])
    changes: list[Json] = json.loads(output)["changes"]
    return changes


def true_time(kind: str, place: int, commit: int) -> float:
    if kind == "step":
        return 1.05 if commit >= place else 1
    if kind == "spike":
        return 1.5 if commit == place else 1
    return 1.01 ** min(max(commit - place, 0), 30) if kind == "drift" else 1


def measure_rates(folder: Path, options: argparse.Namespace) -> Json:
    rng = random.Random(options.seed)
    places = {"flat": (0, 0), "spike": (0, 99), "step": (2, 98), "drift": (0, 69)}
    series = {
        f"{kind}/{i}": (kind, rng.randint(*places[kind]))
        for kind in places
        for i in range(options.series)
    }
    for commit in range(COMMITS):
        times = (true_time(*each, commit) * rng.gauss(1, NOISE) for each in series.values())
        write_report(folder, commit, zip(series, (f"[[{it}]]" for it in times), strict=True))
    found = defaultdict(list)
    for change in changes_in(folder, options.gpugauge):
        found[change["case"]].append(change)

    counts = dict.fromkeys(places, 0)
    for name, changes in found.items():
        kind, place = series[name]
        first = changes[0]
        is_alone = len(changes) == 1 and first["kind"] == kind
        if kind == "step":
            counts[kind] += is_alone and abs(int(first["to"]["commit"]) - place) <= 1
        else:
            counts[kind] += is_alone or kind != "drift"
    return {
        "steps_within_one_commit": counts["step"] / options.series,
        "drifts_found_as_one": counts["drift"] / options.series,
        "false_alarms": counts["flat"] / options.series,
        "false_alarms_with_a_spike": counts["spike"] / options.series,
    }


def measure_cost(folder: Path, options: argparse.Namespace) -> Json:
    rng = random.Random(options.seed)

    def three_rounds(level: float) -> str:
        return json.dumps([[level * rng.gauss(1, NOISE) for _ in range(100)] for _ in range(3)])

    pool = [three_rounds(rng.gauss(8e-6, 8e-6 * NOISE)) for _ in range(1000)]
    for commit in range(1000):
        write_report(folder, commit, ((f"w/n={n}/cuda/ours", rng.choice(pool)) for n in range(100)))
    started = time.monotonic()
    changes_in(folder, options.gpugauge)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "wall_s": time.monotonic() - started,
        "cpu_s": usage.ru_utime + usage.ru_stime,
        "peak_mib": usage.ru_maxrss / 1024,
        "files_mib": sum(path.stat().st_size for path in folder.iterdir()) / 2**20,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["rates", "cost"])
    parser.add_argument("--gpugauge", default=Path(__file__).parent.parent / "build/bin/gpugauge")
    parser.add_argument("--series", type=int, default=1000, help="of each kind")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    measure = measure_rates if options.what == "rates" else measure_cost
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(Path(folder), options), indent=1))


if __name__ == "__main__":
    main()

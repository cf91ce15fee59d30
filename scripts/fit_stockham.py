#!/usr/bin/env python3
"""Fits the weights of stockham's cost estimate to times measured on a CUDA device.

  cmake --build build --target stockham-time-plans
  scripts/fit_stockham.py problems | build/stockham/stockham-time-plans cuda > times.tsv
  scripts/fit_stockham.py fit times.tsv --write

`fit` says how much slower the plan with the least estimate is than the fastest one timed: with
today's weights, with the new ones, and on problems left out of the fit. It needs NumPy.
"""

import argparse
import math
import random
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

WEIGHTS_FILE = Path(__file__).resolve().parent.parent / "stockham/cost_weights.hpp"
WEIGHT_LINE = re.compile(r"^ +([0-9.e+-]+),  // (\w+)$", re.MULTILINE)
SMOOTH = sorted(
    2**a * 3**b * 5**c * 7**d
    for a in range(1, 12)
    for b in range(3)
    for c in (0, 1)
    for d in (0, 1)
)
# Ranking a problem's plans matters more than knowing its time.
OFFSET_SHARE = 0.15
# How strongly a weight is held near its last value, where the times say little about it.
INERTIA = 0.003
FOCUS = 5
# Longer times vary less, so they count for more.
STEADY_NS = 1e5
FOLDS = 5


def problems() -> list[str]:
    """Seeded grids, pictures and rows of the sizes that applications use, and large batches."""
    chance = random.Random(1)

    def shape(rank: int, least: int, most: int) -> list[int]:
        side = math.exp(chance.uniform(math.log(least), math.log(most)))
        near = [n for n in SMOOTH if side / 1.3 <= n <= side * 1.3]
        return [chance.choice(near) for _ in range(rank)]

    def line(kind: str, precision: str, lengths: list[int], mebibytes: int, sign: int = 1) -> str:
        is_complex = kind in ("c2c", "convolve_complex")
        point_bytes = int(precision[1:]) // 8 * (2 if is_complex else 1)
        batch = max((mebibytes << 20) // point_bytes // math.prod(lengths), 1)
        return " ".join(map(str, [kind, precision, sign * batch, *lengths]))

    kinds = [("r2c", "f32"), ("c2r", "f32"), ("c2c", "f64"), ("r2c", "f32"), ("c2c", "f32")]
    lines = [line(*kinds[i % 5], shape(3, 40, 260), 0) for i in range(20)]
    lines += [
        line(*kinds[i % 5], shape(2, 90, 3000), chance.choice([0, 32, 128])) for i in range(12)
    ]
    lines += [line(*kinds[i % 5], shape(1, 200, 8000), chance.choice([2, 8, 24])) for i in range(8)]
    for n in (64, 256, 1000, 1009, 2048, 4093, 8192, 16384, 65536, 1048576):
        lines += [line(kind, "f32", [n], 512) for kind in ("c2c", "r2c")]
    for n in (256, 1000, 4096, 8192):
        lines += [line(kind, "f32", [n], 512) for kind in ("convolve_complex", "convolve_real")]
        lines += [line("c2c", "f16", [n], 512), line("c2c", "f32", [n], 512, sign=-1)]
    for n in (769, 2039, 7681, 10007, 40009, 100003, 262144, 2097152):
        lines += [line(kind, "f32", [n], 256) for kind in ("c2c", "r2c")]
    for n in (32768, 49152, 131072, 250000, 524288, 786432, 2097152):
        lines += [line(kind, "f32", [n], 512) for kind in ("convolve_complex", "convolve_real")]
    for i in range(6):
        lines.append(
            line(("convolve_complex", "convolve_real")[i % 2], "f32", shape(2, 300, 1500), 128)
        )
        lines.append(line(("c2r", "r2c")[i % 2], ("f64", "f32")[i // 4], shape(1, 200, 4000), 128))
        lines.append(line(*kinds[i % 5], shape(1, 30000, 600000), 256))
    return lines + [line("power", "f32", [n], 256) for n in (400, 4096)]


@dataclass
class Problem:
    name: str
    times_ns: Floats
    terms: Floats

    def regret(self, weights: Floats) -> float:
        return float(self.times_ns[np.argmin(self.terms @ weights)] / self.times_ns.min())


def read_times(paths: list[Path]) -> list[Problem]:
    rows: dict[str, list[list[float]]] = {}
    for path in paths:
        for line in path.read_text().splitlines():
            name, _plan, *numbers = line.split("\t")
            rows.setdefault(name, []).append([float(each) for each in numbers])
    return [Problem(name, np.array(x)[:, 0], np.array(x)[:, 1:]) for name, x in rows.items()]


def fit(timed: list[Problem], start: Floats) -> Floats:
    """Least squares of the logarithms, by Gauss and Newton. The weights stay positive."""
    weights = start.copy()
    for _ in range(60):
        slopes, misses = (
            [INERTIA**0.5 * np.eye(len(start))],
            [INERTIA**0.5 * np.log(start / weights)],
        )
        for problem in timed:
            estimates = problem.terms @ weights
            slope = problem.terms * weights / estimates[:, None]
            miss = np.log(problem.times_ns / estimates)
            # What counts is the order of the plans that are fast, or are thought to be.
            speed = np.maximum(
                problem.times_ns.min() / problem.times_ns, estimates.min() / estimates
            )
            care = speed**FOCUS * (1 if problem.times_ns.min() < STEADY_NS else 2)
            for whole, parts in ((slope, slopes), (miss, misses)):
                centred = whole - (1 - OFFSET_SHARE) * np.average(whole, axis=0, weights=care**2)
                parts.append((centred.T * care).T)
        step = np.linalg.lstsq(np.vstack(slopes), np.concatenate(misses), rcond=None)[0]
        weights *= np.exp(np.clip(step, -1, 1) / 4)
    return weights


def summary(regrets: list[float]) -> str:
    mean = np.exp(np.mean(np.log(regrets)))
    return f"{mean - 1:.1%} on geometric mean, {max(regrets) - 1:.0%} at worst"


def report(paths: list[Path], write: bool) -> None:
    text = WEIGHTS_FILE.read_text()
    start = np.array([float(value) for value, _ in WEIGHT_LINE.findall(text)])
    timed = read_times(paths)
    weights = fit(timed, start)
    unseen = []
    for fold in range(FOLDS):
        without = fit([each for i, each in enumerate(timed) if i % FOLDS != fold], start)
        unseen += [each.regret(without) for each in timed[fold::FOLDS]]
    print(f"{len(timed)} problems, {sum(len(each.times_ns) for each in timed)} plans")
    print("today's weights:", summary([each.regret(start) for each in timed]))
    print("fitted:", summary([each.regret(weights) for each in timed]))
    print("left out of the fit:", summary(unseen))
    if write:
        values = iter(weights)
        WEIGHTS_FILE.write_text(
            WEIGHT_LINE.sub(lambda m: f"    {next(values):.4e},  // {m[2]}", text)
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("problems", help="print the problems to time")
    fitting = commands.add_parser("fit", help="fit the weights to those times")
    fitting.add_argument("times", type=Path, nargs="+")
    fitting.add_argument("--write", action="store_true", help=f"rewrite {WEIGHTS_FILE.name}")
    arguments = parser.parse_args()
    if arguments.command == "problems":
        print("\n".join(problems()))
    else:
        report(arguments.times, arguments.write)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Fits the weights of stockham's cost estimate to times measured on a GPU.

  cmake --build build --target stockham-time-plans
  scripts/fit_stockham.py problems | build/stockham/stockham-time-plans cuda > times.tsv
  scripts/fit_stockham.py fit times.tsv --write

`fit` says how much slower the plan with the least estimate is than the fastest one timed: with
today's weights, with the new ones, and on problems left out of the fit. It also names the terms
that do not help with those problems. The weights depend on the times alone. It needs NumPy.
"""

import argparse
import csv
import gzip
import math
import random
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

WEIGHTS_FILE = Path(__file__).resolve().parent.parent / "stockham/cost_weights.hpp"
TERM = re.compile(r"TERM\((\w+), ([0-9.e+-]+)\)")
SMOOTH = sorted(
    2**a * 3**b * 5**c * 7**d
    for a in range(1, 12)
    for b in range(3)
    for c in (0, 1)
    for d in (0, 1)
)
# Ranking a problem's plans matters more than knowing its time.
OFFSET_SHARE = 0.15
# How quickly a plan loses its say as it gets slower than the best.
FOCUS = 4
ROUNDS = 8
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
    for i in range(10):
        lines.append(line(*kinds[i % 5], shape(2, 130, 420), chance.choice([24, 64, 200])))
        lines.append(line(*kinds[(i + 2) % 5], shape(3, 150, 400), 0))
    for i, n in enumerate((24576, 32768, 50000, 65536, 98304, 131072, 1 << 23, 3 << 23)):
        lines.append(line(*kinds[(i + 1) % 5], [n], chance.choice([24, 64, 200])))
    return lines + [line("power", "f32", [n], 256) for n in (400, 4096)]


@dataclass
class Problem:
    name: str
    times_ns: Floats
    terms: Floats

    def regret(self, weights: Floats) -> float:
        return float(self.times_ns[np.argmin(self.terms @ weights)] / self.times_ns.min())

    def equations(self, weights: Floats) -> Floats:
        """Each plan's terms over its time, and 1. The estimate should make the two equal."""
        speed = self.times_ns.min() / self.times_ns
        # What counts is the order of the plans that are fast, or are thought to be.
        if weights.any():
            estimates = self.terms @ weights
            speed = (speed + np.maximum(speed, estimates.min() / estimates)) / 2
        care = speed**FOCUS
        rows = np.column_stack([self.terms / self.times_ns[:, None], np.ones(len(care))])
        centred = rows - (1 - OFFSET_SHARE) * np.average(rows, axis=0, weights=care**2)
        return np.asarray(centred * care[:, None] / (care @ care) ** 0.25)

    def squares(self, weights: Floats) -> Floats:
        rows = self.equations(weights)
        return np.asarray(rows.T @ rows)


def read_times(paths: list[Path], names: list[str]) -> list[Problem]:
    """A term that a file does not have is 0 there, as a later algorithm's are."""
    rows: dict[str, list[list[float]]] = {}
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                numbers = [float(row.get(name, 0)) for name in ["ns", *names]]
                rows.setdefault(f"{path.name}: {row['problem']}", []).append(numbers)
    return [Problem(name, np.array(x)[:, 0], np.array(x)[:, 1:]) for name, x in rows.items()]


def solve(squares: Floats, without: int | None = None) -> Floats:
    """Least squares with no negative weight, by Lawson and Hanson's active set."""
    scale = np.sqrt(np.maximum(np.diag(squares)[:-1], 1e-300))
    matrix = squares[:-1, :-1] / np.outer(scale, scale) + 1e-6 * np.eye(len(scale))
    wanted = squares[:-1, -1] / scale
    weights = np.zeros(len(scale))
    for _ in range(4 * len(scale)):
        pull = np.where(weights > 0, 0, wanted - matrix @ weights)
        if without is not None:
            pull[without] = 0
        if pull.max() < 1e-10:
            break
        free = weights > 0
        free[np.argmax(pull)] = True
        while True:
            goal = np.zeros(len(scale))
            goal[free] = np.linalg.solve(matrix[np.ix_(free, free)], wanted[free])
            falling = np.flatnonzero(goal < 0)
            if not falling.size:
                break
            shares = weights[falling] / (weights[falling] - goal[falling])
            weights += shares.min() * (goal - weights)
            free[falling[np.argmin(shares)]] = False
        weights = goal
    return np.asarray(weights / scale)


def fit(timed: list[Problem]) -> Floats:
    weights = np.zeros(timed[0].terms.shape[1])
    for _ in range(ROUNDS):
        weights = solve(np.sum([each.squares(weights) for each in timed], axis=0))
    return weights


def gains(timed: list[Problem], weights: Floats) -> list[float]:
    """How much the error on problems left out of the fit grows without each term."""
    squares = np.array([each.squares(weights) for each in timed])
    folds = [squares[fold::FOLDS].sum(axis=0) for fold in range(FOLDS)]

    def error(without: int | None) -> float:
        misses = [np.append(solve(squares.sum(axis=0) - fold, without), -1) for fold in folds]
        return float(sum(miss @ fold @ miss for miss, fold in zip(misses, folds, strict=True)))

    whole = error(None)
    return [error(term) / whole - 1 for term in range(len(weights))]


def summary(regrets: list[float]) -> str:
    mean = np.exp(np.mean(np.log(regrets)))
    return f"{mean - 1:.1%} on geometric mean, {max(regrets) - 1:.0%} at worst"


def report(paths: list[Path], write: bool) -> None:
    text = WEIGHTS_FILE.read_text()
    today = {name: float(weight) for name, weight in TERM.findall(text)}
    timed = read_times(paths, list(today))
    weights = fit(timed)
    unseen = []
    for fold in range(FOLDS):
        without = fit([each for i, each in enumerate(timed) if i % FOLDS != fold])
        unseen += [each.regret(without) for each in timed[fold::FOLDS]]
    start = np.array(list(today.values()))
    idle = [n for n, gain in zip(today, gains(timed, weights), strict=True) if gain <= 0]
    print(f"{len(timed)} problems, {sum(len(each.times_ns) for each in timed)} plans")
    print("today's weights:", summary([each.regret(start) for each in timed]))
    print("fitted:", summary([each.regret(weights) for each in timed]))
    print("left out of the fit:", summary(unseen))
    print("terms that do not pay:", ", ".join(idle) or "none")
    same = np.allclose(weights, start, rtol=1e-3, atol=0)
    print("the weights", "are today's" if same else "differ from today's")
    if write:
        values = iter(weights)
        WEIGHTS_FILE.write_text(TERM.sub(lambda m: f"TERM({m[1]}, {next(values):.4e})", text))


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

#!/usr/bin/env python3
"""Measures how often `gpugauge run --against` finds a slowdown, and how often it sees a false one.

Each trial is one case: a kernel that takes BASE dependent multiply-adds an element on the base's
side, and NEW on the other. The median ratio says how large the slowdown really was.

  scripts/against_rates.py 200:220:40 200:200:100 -- --device opencl --set n=2^14
  scripts/against_rates.py --threshold 2% 10000:10400:20 -- --device cuda
"""

import argparse
import collections
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

BODY = """float value = x[i];
for (int step = 0; step < steps; ++step) value = fma(value, one, zero);
y[i] = value;"""
NUMBERS = "int steps, float one, float zero"
KERNELS = {
    "chain.cl": f"kernel void chain(global const float* x, global float* y, {NUMBERS}) "
    f"{{ size_t i = get_global_id(0); {BODY} }}",
    "chain.cu": f"__global__ void chain(const float* x, float* y, {NUMBERS}) "
    f"{{ size_t i = blockIdx.x * blockDim.x + threadIdx.x; {BODY} }}",
}
BENCH = """import gpugauge as gg

@gg.workload(n=2**20)
def chain(rng, n):
    return {{"x": rng.standard_normal(n, dtype="float32")}}

chain.reference(lambda x: {{"y": x}})
for name, steps in {steps}.items():
    for file in ["chain.cl", "chain.cu"]:
        args = ["x", "y", steps, 1.0, 0.0]
        chain.kernel(name, file, args=args, grid=lambda n: n // 256, block=256)
"""


def write_side(folder: Path, groups: list[str], side: int) -> None:
    steps = {
        f"{group}-{trial}": int(group.split(":")[side])
        for group in groups
        for trial in range(int(group.split(":")[2]))
    }
    folder.mkdir()
    for name, text in {**KERNELS, "bench.py": BENCH.format(steps=steps)}.items():
        (folder / name).write_text(text)


def print_rates(gpugauge: Path, folder: Path, threshold: str) -> None:
    command = [str(gpugauge), "diff", "new.base.json", "new.json", "--format=json"]
    output = subprocess.check_output([*command, f"--threshold={threshold}"], cwd=folder)
    results = json.loads((folder / "new.json").read_text())["results"]
    times = {result["case"]: result["time"] for result in results}
    groups = collections.defaultdict(list)
    for row in json.loads(output)["comparisons"][0]["rows"]:
        groups[row["case"].rpartition("-")[0]].append(row)
    for name, rows in groups.items():
        time_s = statistics.median(times[row["case"]]["median_s"] for row in rows)
        rounds = statistics.mean(len(times[row["case"]]["rounds"]) for row in rows)
        ratio = statistics.median(row["ratio"] for row in rows)
        verdicts = dict(collections.Counter(row["verdict"] for row in rows))
        print(f"{name}: {time_s * 1e6:.1f} µs, ratio {ratio:.3f}, {rounds:.1f} rounds, {verdicts}")


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("groups", nargs="+", metavar="BASE:NEW:TRIALS")
    parser.add_argument("--threshold", default="5%")
    usual = Path(__file__).resolve().parent.parent / "build/bin/gpugauge"
    parser.add_argument("--gpugauge", type=lambda text: Path(text).resolve(), default=usual)
    options = parser.parse_args(sys.argv[1:split])
    with tempfile.TemporaryDirectory() as folder:
        write_side(Path(folder, "base"), options.groups, side=0)
        write_side(new := Path(folder, "new"), options.groups, side=1)
        command = [options.gpugauge, "run", "bench.py", "--against=../base", "--out=new.json"]
        command += [f"--threshold={options.threshold}", *sys.argv[split + 1 :]]
        subprocess.run(command, cwd=new, stdout=subprocess.DEVNULL, check=True)
        print_rates(options.gpugauge, new, options.threshold)


if __name__ == "__main__":
    main()

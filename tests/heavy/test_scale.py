"""Large inputs. The times are printed (pytest -s) and not asserted, since machines differ."""

import json
import random
import subprocess
import sys
import time

from made_up import report, result, save

GIB = 2**30
# A child's peak starts at its parent's, so a small process stands between pytest and the program.
PEAK_KIB = """import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)"""


def measured(gpugauge, *args, expect):
    """The command's JSON output, and its peak memory in bytes."""
    command = [sys.executable, "-c", PEAK_KIB, gpugauge.program, *args, "--format", "json"]
    started = time.monotonic()
    done = subprocess.run(command, cwd=gpugauge.folder, capture_output=True, check=False)
    peak_bytes = int(done.stderr.split()[-1]) * 1024
    print(f"{args[0]}: {time.monotonic() - started:.1f} s, {peak_bytes >> 20} MiB")
    assert done.returncode == expect, done.stderr
    return json.loads(done.stdout), peak_bytes


def test_diff_of_10000_cases_with_300_samples_each(gpugauge):
    draw = random.Random(1)
    rounds = json.dumps([[draw.gauss(1e-3, 1e-5) for _ in range(100)] for _ in range(3)])
    for count in (2500, 10_000):
        text = json.dumps(report([result(n, time={"rounds": "ROUNDS"}) for n in range(count)]))
        (gpugauge.folder / "r.json").write_text(text.replace('"ROUNDS"', rounds))
        found, peak_bytes = measured(gpugauge, "diff", "r.json", "r.json", expect=0)
        assert [row["verdict"] for row in found["comparisons"][0]["rows"]] == ["same"] * count
        assert peak_bytes < GIB * count / 10_000
    (gpugauge.folder / "r.json").unlink()


def test_outliers_among_1000_reports(gpugauge):
    draw = random.Random(1)
    slow, wrong = {17, 400, 999}, 650
    names = []
    for node in range(1000):
        # The noise is 1% for each case on a device, and 1% more for each round.
        cases = [
            result(
                n,
                rounds=[draw.gauss(1, 0.01) for _ in range(3)],
                scale=(1 + n) * draw.gauss(1, 0.01) * (1.1 if node in slow else 1),
                host=f"node{node}",
                status="wrong" if (node, n) == (wrong, 42) else "pass",
            )
            for n in range(100)
        ]
        names.append(save(gpugauge, f"node{node}.json", cases))
    found, peak_bytes = measured(gpugauge, "outliers", *names, expect=1)
    assert {it["host"]: it["verdict"] for it in found["outliers"]} == {
        f"node{wrong}": "wrong",
        **{f"node{node}": "slow" for node in slow},
    }
    assert peak_bytes < GIB

"""scripts/verdict_rates.py."""

import json
import subprocess
import sys

from made_up import result, save


def rates(gpugauge, *args):
    script = gpugauge.root / "scripts/verdict_rates.py"
    command = [sys.executable, script, gpugauge.folder, "--gpugauge", gpugauge.program, *args]
    return subprocess.check_output(command, text=True).splitlines()[2:]


def test_it_counts_the_verdicts_over_all_pairs_of_kept_runs(gpugauge):
    (gpugauge.folder / "grown.json").write_text(json.dumps({"key": "n", "values": [100]}))
    for number, drift in enumerate([1, 1, 2]):
        cases = [result(100), result(110, scale=1.1), result(7, scale=drift)]
        save(gpugauge, f"run-{number}.json", cases)
    assert rates(gpugauge) == [
        "| unchanged | GPU | 9 | 1.000 | 22.2% | 0.0% | 77.8% | 0.0% |",
        "| 10% more work | GPU | 6 | 1.100 | 100.0% | 0.0% | 0.0% | 0.0% |",
    ]


def test_it_makes_the_runs(gpugauge):
    selection = ["fft", "--device", "cpu", "--set", "n=8", "--rounds", "1"]
    lines = rates(gpugauge, "--runs", "2", "--grow", "batch=10", "--also", "3", "--", *selection)
    assert [line.split(" | ")[1:3] for line in lines] == [["CPU", "3"], ["CPU", "2"]]

"""gpugauge inside a Google Benchmark executable, and the commands on its JSON."""

import json
import os
import subprocess

import pytest
from conftest import BUILD


def benchmark(gpugauge, out, *flags, expect=0, program="test-bin/mixed-benchmark", **env):
    flags = [f"--benchmark_out={out}", "--benchmark_filter=-misregistered", *flags]
    done = subprocess.run(
        [BUILD / program, *flags],
        cwd=gpugauge.folder,
        env=os.environ | env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == expect, done.stdout + done.stderr
    return json.loads((gpugauge.folder / out).read_text())["benchmarks"]


def test_its_json_is_verified_and_its_errors_are_gated(gpugauge):
    benchmark(gpugauge, "a.json", "--benchmark_repetitions=2")
    assert "2 of 3 cases verified" in gpugauge("check", "a.json", "--require=cpu").stdout
    benchmark(gpugauge, "b.json", DRIFT="5e-7")
    assert "max-error-growth" in gpugauge("check", "b.json", "--baseline=a.json", expect=1).stdout
    table = gpugauge("diff", "a.json", "b.json").stdout
    assert "thirds/4096\n" in table and "e-07" in table


@pytest.mark.parametrize("repetition", ["1", "2"])
def test_a_wrong_repetition_fails_its_benchmark_alone(gpugauge, repetition):
    rows = benchmark(gpugauge, "a.json", "--benchmark_repetitions=3", expect=1, FAULT=repetition)
    assert {row["run_name"][:11] for row in rows if row.get("error_occurred")} == {"thirds/4096"}
    assert "[wrong]" in gpugauge("check", "a.json", expect=1).stdout


def test_a_plain_registration_gets_no_time(gpugauge):
    (row,) = benchmark(gpugauge, "a.json", "--benchmark_filter=misregistered", expect=1)
    assert "GPUGAUGE_BENCHMARK" in row["error_message"]


def test_the_example_passes(gpugauge, opencl_cpu):
    program = "examples/google-benchmark/blur-benchmark"
    (row,) = benchmark(gpugauge, "a.json", "--benchmark_filter=256", program=program)
    assert 0 < row["error"] < row["limit"] and row["real_time"] > 0

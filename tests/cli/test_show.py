"""`show`, in each format."""

import csv
import io
import json
import os
import pty
import subprocess

import pytest
from made_up import report, result, save


def test_the_table_groups_by_problem_with_the_fastest_first(gpugauge):
    cases = [result(1, impl="slow", scale=4), result(2), result(1, (0.98, 1, 1.02), impl="fast")]
    cases[2]["time"]["end_to_end_s"] = 0.25
    lines = [
        line.split() for line in gpugauge("show", save(gpugauge, "r", cases)).stdout.split("\n")
    ]
    at = lines.index(["fft/n=1"])
    assert " ".join(lines[at + 1]) == "cuda:0 fast 1.00 ms ±2.0% 1.00× 1000 50% 250 ms 2.0e-07 pass"
    assert " ".join(lines[at + 2]) == "cuda:0 slow 4.00 ms ±0.1% 4.00× 250 12% 2.0e-07 pass"
    assert lines[at + 4] == ["fft/n=2"]


@pytest.mark.parametrize(("kind", "share"), [("f32", 0.8), ("f64", 0.5)])
def test_the_float32_ceiling_bounds_float32_work_alone(gpugauge, kind, share):
    case = result(params={"type": kind}, work={"bytes": 10**9, "flops": 4 * 10**10})
    text = gpugauge("show", save(gpugauge, "r", [case]), "--format", "csv").stdout
    (row,) = csv.DictReader(io.StringIO(text))
    assert float(row["ceiling_share"]) == pytest.approx(share)
    assert (row["case"], float(row["median_s"])) == ("fft/n=1/cuda/lib", 1e-3)


@pytest.mark.parametrize("style", ["table", "markdown"])
def test_nothing_that_went_wrong_is_left_out(gpugauge, style):
    cases = [
        result(1, status="wrong", message="element 7 is off"),
        result(2, status="skipped", message="needs 9 bytes"),
        result(3, warnings=[{"kind": "throttled", "message": "the clock fell"}]),
    ]
    lacking = [{"what": "opencl/clfft", "why": "no library"}]
    name = save(gpugauge, "r", cases, complete=False, unavailable=lacking)
    text = gpugauge("show", name, "--format", style).stdout
    for wanted in (
        "element 7 is off",
        "skipped: needs 9 bytes",
        "throttled: the clock fell",
        "opencl/clfft: no library",
        "3 cases: 1 pass, 1 skipped, 1 wrong. 1 time flagged. The report is incomplete.",
    ):
        assert wanted in text


def test_an_untimed_report_has_no_time_columns(gpugauge):
    name = save(gpugauge, "r", [result(rounds=None)], settings={"timing": False})
    text = gpugauge("show", name).stdout
    assert "not timed" in text
    assert ["device", "impl", "error", "verdict"] in [line.split() for line in text.split("\n")]


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_is_for_terminals(gpugauge, no_color, coloured):
    name = save(gpugauge, "r", [result()])
    assert "\x1b" not in gpugauge("show", name).stdout
    ours, theirs = pty.openpty()
    env = {**os.environ, "NO_COLOR": no_color}
    command = [gpugauge.program, "show", name]
    subprocess.run(command, cwd=gpugauge.folder, stdout=theirs, env=env, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured


def test_gbench_has_a_repetition_a_round_and_no_time_for_a_failure(gpugauge):
    cases = [result(1, (1, 2, 6)), result(2, status="wrong"), result(3, status="unsupported")]
    text = gpugauge("show", save(gpugauge, "r", cases), "--format", "gbench").stdout
    *timed, failed = json.loads(text)["benchmarks"]
    assert [(row["name"].removeprefix(cases[0]["case"]), row["real_time"]) for row in timed] == [
        ("", 1e6),
        ("", 2e6),
        ("", 6e6),
        ("_mean", pytest.approx(3e6)),
        ("_median", 2e6),
        ("_stddev", pytest.approx(7**0.5 * 1e6)),
    ]
    assert [row.get("repetition_index") for row in timed] == [0, 1, 2, None, None, None]
    assert failed["error_occurred"]
    assert "real_time" not in failed


def test_gbench_keeps_two_devices_apart(gpugauge):
    name = save(gpugauge, "r", [result(on="cuda:0"), result(on="cuda:1")])
    rows = json.loads(gpugauge("show", name, "--format", "gbench").stdout)["benchmarks"]
    assert {row["run_name"] for row in rows} == {f"fft/n=1/cuda/lib@cuda:{i}" for i in (0, 1)}


def test_a_device_narrows_a_report_even_if_the_file_has_an_at_sign(gpugauge):
    name = save(gpugauge, "r@2.json", report([result(), result(on="cpu")]))
    assert "2 cases" in gpugauge("show", name).stdout
    assert "cuda" not in gpugauge("show", f"{name}@cpu").stdout
    assert "did you mean 'cuda:0'" in gpugauge.refused("show", f"{name}@cuda0")

"""The harness owns the verdict: work outside the window, stored answers, and weak checks."""

import os
import subprocess
import sys

import made_up
import pytest
from conftest import BUILD
from driving import HONEST, by_impl, plugin, sets, statuses

FAULTS = [*plugin("faults"), "--device", "cpu", "--rounds", 1, "--cache", "warm"]
FFT = ["fft", *sets("n=64", "batch=8", "kind=c2c")]
OUTSIDE = "work outside the timed window: "


def kinds(result):
    return {warning["kind"] for warning in result.get("warnings", [])} - {"busy-host"}


def cheat(gpugauge, name, *flags, expect):
    return gpugauge.run(*FAULTS, *FFT, "--impl", name, *flags, expect=expect)["results"][0]


@pytest.mark.parametrize("flags", [[], ["--no-timing"]])
def test_a_replayed_answer_is_wrong(gpugauge, flags):
    result = cheat(gpugauge, "replays", *flags, expect=1)
    assert result["status"] == "wrong"
    assert "gave the first input's answer for a second input" in result["message"]
    assert result["accuracy"]["error"] < result["accuracy"]["limit"]


def test_a_remembered_answer_is_wrong(gpugauge):
    result = cheat(gpugauge, "remembers", expect=1)
    assert result["message"].startswith("it remembers answers") and "time" not in result


def test_one_wrong_call_in_the_middle_is_found(gpugauge):
    result = cheat(gpugauge, "wrong-once", expect=1)
    assert result["message"].startswith("right at first, but on call 5: output row 1, index 6")


def test_calls_are_counted_and_outputs_that_vary_are_each_verified(gpugauge):
    results = by_impl(gpugauge.run(*FAULTS, *FFT, "--impl", "never-repeats,after-never-repeats"))
    assert [each["deterministic"] for each in results.values()] == [False, True]
    for result in results.values():
        assert result["calls_checked"] > len(result["time"]["rounds"][0]) + 2
        assert result["second_input"]
        assert 0 < result["time"]["plan_s"] <= result["time"]["setup_s"]


def test_the_report_says_where_there_is_no_second_input(gpugauge):
    flags = ["--device=cpu", "--no-timing", *sets("size=8", "n=16", "signal=ramp")]
    report = gpugauge.run("julia", "fft", "hash-compare", *flags)
    assert [each["second_input"] for each in report["results"]] == [False, False, True]
    assert "fft, julia had no second input" in gpugauge("show", "report.json").stdout


def test_a_host_thread_must_be_joined(gpugauge):
    assert cheat(gpugauge, "in-the-background", expect=1)["message"].startswith(OUTSIDE)
    assert cheat(gpugauge, "joins-its-thread", expect=0)["status"] == "pass"


@pytest.mark.parametrize("flags", [["--rounds=1"], ["--no-timing"]])
def test_a_side_queue_must_be_forked_and_joined(gpugauge, kernel_device, flags):
    backend = kernel_device.split(":")[0]
    copy = ["copy", *plugin(f"{backend}-faults"), *sets("op=copy", "n=1024"), "--cache=warm"]
    impls = "--impl=side-free,side-forked,side-joined-only,side-proper"
    # The cause is named only if the race repeats, which on a crowded host it may not.
    for _ in range(3):
        results = by_impl(gpugauge.run(*copy, impls, "--device", kernel_device, *flags, expect=1))
        assert results.pop("side-proper")["status"] == "pass"
        assert [each["status"] for each in results.values()] == ["wrong"] * 3
        messages = [each["message"] for each in results.values()]
        if all(each.startswith(OUTSIDE) and "fork and join" in each for each in messages):
            return
    pytest.fail(f"the cause is not named: {messages}")


@pytest.mark.parametrize(
    ("output", "impl", "message"),
    [
        ("floats", "one-row", "y[1, 0] is unwritten"),
        ("untyped", "one-row", "y is unwritten at byte 64"),
        ("integers", "one-row", "y[1, 0] is unwritten"),
        ("padded", "one-row", "y[1, 0] is unwritten"),
        ("floats", "writes-nan", "y[2, 1] is NaN"),
        ("untyped", "far-off", "is not within the limit of 1e-06"),
        ("padded", "one-column", ""),
        ("integers", "writes-the-poison", ""),
        ("untyped", "writes-the-poison", ""),
        ("floats", "right", ""),
    ],
)
def test_a_careless_check_lets_nothing_through(gpugauge, output, impl, message):
    flags = ["careless", *sets(f"output={output}"), "--impl", impl, "--no-timing"]
    (result,) = gpugauge.run(*FAULTS, *flags, expect=1 if message else 0)["results"]
    assert result["status"] == ("wrong" if message else "pass")
    assert message in result["message"]


def test_an_impossible_time_is_never_the_best(gpugauge):
    impossible = [{"kind": "above-ceiling", "message": "too fast"}]
    cheating = made_up.result(scale=0.1, impl="cheat", warnings=impossible)
    made_up.save(gpugauge, "r.json", [cheating, made_up.result(), made_up.result(impl="rival")])
    rows = [line.split() for line in gpugauge("show", "r.json").stdout.splitlines()]
    ranked = [row for row in rows if row[:1] == ["cuda:0"] and row[1] != "Model"]
    assert [row[1] for row in ranked] == ["lib", "rival", "cheat"]
    assert "1.00×" in ranked[0] and not any("×" in cell for cell in ranked[2])
    assert (
        made_up.comparison(gpugauge, "r.json", "r.json", "--best")["rows"][0]["new_impl"] == "lib"
    )
    refusal = gpugauge.refused("versus", "r.json", "cheat")
    assert "nothing to compare" in refusal and "flagged as impossible" in refusal


def test_a_change_of_one_tick_is_not_called_slower(gpugauge):
    for tick_s, verdict in [(None, "slower"), (1.024e-6, "unclear")]:
        for name, ticks in [("a.json", 16), ("b.json", 17)]:
            report = made_up.report([made_up.result(rounds=[ticks * 1.024e-3] * 3)])
            report["devices"][0]["clock_tick_s"] = tick_s
            made_up.save(gpugauge, name, report)
        assert made_up.comparison(gpugauge, "a.json", "b.json")["rows"][0]["verdict"] == verdict


@pytest.mark.parametrize("fault", ["ticks", "end-zero", "reversed"])
def test_a_lying_clock_flags_the_device_and_its_times_are_the_hosts(gpugauge, opencl_cpu, fault):
    env = {"LD_PRELOAD": str(BUILD / "lib/gpugauge-tests/opencl-driver.so"), "STAMPS": fault}
    flags = ["settle", *sets("n=1000"), "--impl=naive", "--rounds=1", "--cache=warm"]
    report = gpugauge.run(*flags, "--device", opencl_cpu, env=env)
    assert kinds(report["devices"][0]) == kinds(report["results"][0]) == {"clock-mismatch"}
    assert 10e-6 < report["results"][0]["time"]["median_s"] < 1


def test_a_busy_host_is_flagged(gpugauge):
    spin = [sys.executable, "-c", "import time\nend = time.time() + 60\nwhile time.time() < end: 0"]
    hogs = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    try:
        report = gpugauge.run("julia", "--device=cpu", "--rounds=1", "--cache=warm")
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert "busy-host" in [each["kind"] for each in report["results"][0]["warnings"]]


def test_google_benchmarks_variables_change_nothing(gpugauge):
    (gpugauge.folder / "mine.json").write_text("mine")
    env = {"BENCHMARK_OUT": "mine.json", "BENCHMARK_LIST_TESTS": "true"}
    assert statuses(gpugauge.run(*HONEST, "--in-process", env=env)) == ["pass"]
    assert (gpugauge.folder / "mine.json").read_text() == "mine"


def test_a_plug_in_is_recorded_and_two_versions_do_not_mix(gpugauge):
    first = gpugauge.run(*HONEST, *sets("n=1,2"), "--shard=0/2", out="a.json")
    (file,) = first["settings"]["plugins"]
    assert file["sha256"] in subprocess.check_output(["sha256sum", plugin("mock")[1]], text=True)
    second = gpugauge.run(*HONEST, *sets("n=1,2"), "--shard=1/2", out="b.json")
    second["settings"]["plugins"][0]["sha256"] = "0" * 64
    made_up.save(gpugauge, "b.json", second)
    assert "versions of mock.so" in gpugauge.refused("merge", "a.json", "b.json", "--out=c.json")
    again = [*HONEST, *sets("n=1,2"), "--shard=1/2", "--resume", "--out=b.json"]
    assert "mock.so (000000000000)" in gpugauge.refused("run", *again)

"""The search over an implementation's candidates."""

import time

from bench_files import DOUBLE, QUICKLY, function, kernel, write_bench, write_kernel
from driving import by_impl, statuses

SLEEPS = "time.sleep(ms / 1000); return x + x"


def tuned(gpugauge, body, takes, options):
    pieces = ["import os, time", DOUBLE, function("mine", body, takes, options)]
    return write_bench(gpugauge.folder, *pieces)


def test_the_fastest_wins_and_tuned_from_reuses_it(gpugauge):
    bench = tuned(gpugauge, SLEEPS, "x, ms", 'tune={"ms": [30, 1, 20, 0]}, where=lambda ms: ms')
    (result,) = gpugauge.run(bench, "--rounds=2", "--cache=warm")["results"]
    assert [each["config"]["ms"] for each in result["candidates"]] == [30, 1, 20]
    assert result["config"] == {"ms": 1}
    assert len(result["time"]["rounds"]) == 2
    assert "ms=1 is the best of 3 candidates" in gpugauge("show", "report.json").stdout

    flags = ["--tuned-from=report.json", "--no-timing"]
    (again,) = gpugauge.run(bench, *flags, out="again.json")["results"]
    assert (again["config"], again.get("candidates")) == ({"ms": 1}, None)


def test_a_candidate_that_is_wrong_crashes_or_hangs_costs_only_itself(gpugauge):
    acts = "{'crash': os.abort, 'timeout': lambda: time.sleep(99), 'error': lambda: 1 / 0}"
    body = f"{acts}.get(act, int)(); return x if act == 'wrong' else x + x"
    order = ["crash", "wrong", "timeout", "error", "pass"]
    bench = tuned(gpugauge, body, "x, act", f'tune={{"act": {order}}}')
    results = by_impl(gpugauge.run(bench, "--no-timing", "--timeout=2", expect=1))
    assert [each["status"] for each in results["mine"]["candidates"]] == order
    assert {name: each["status"] for name, each in results.items()} == {
        "mine": "pass",
        "mine[act=crash]": "crash",
        "mine[act=wrong]": "wrong",
        "mine[act=timeout]": "timeout",
        "mine[act=error]": "error",
    }
    assert "mine[act=wrong]" in gpugauge("check", "report.json", expect=1).stdout


def test_a_candidate_that_does_not_compile_is_only_listed(gpugauge, kernel_device):
    body = "\n#if BAD\n#error no\n#endif\n y[i] = 2 * x[i];"
    file = write_kernel(gpugauge.folder, kernel_device, body)
    bench = write_bench(gpugauge.folder, DOUBLE, kernel(file, tune='{"BAD": [True, False]}'))
    (result,) = gpugauge.run(bench, "--device", kernel_device, *QUICKLY)["results"]
    assert [each["status"] for each in result["candidates"]] == ["error", "pass"]


def test_with_no_right_candidate_the_case_fails(gpugauge):
    bench = tuned(gpugauge, "return k * x", "x, k", 'tune={"k": [1, 3]}')
    report = gpugauge.run(bench, "--no-timing", expect=1)
    assert statuses(report) == ["wrong"] * 3
    assert "none of its 2 candidates passed" in by_impl(report)["mine"]["message"]


def test_too_many_candidates_are_refused_quickly(gpugauge):
    for where in ["", ", where=lambda a: a > 0"]:
        bench = tuned(gpugauge, "pass", "y", 'tune={"a": range(102), "b": range(100)}' + where)
        start = time.monotonic()
        assert "more than 10,000 candidates" in gpugauge.refused("run", bench, "--no-timing")
        assert time.monotonic() - start < 30

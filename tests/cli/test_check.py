"""`check`: each rule of the gate, and that silence never passes it."""

import xml.etree.ElementTree as ET

import pytest
from made_up import report, result, save


def findings(gpugauge, new, *flags, base=None, expect=1):
    baseline = ["--baseline", save(gpugauge, "base", base)] if base else []
    done = gpugauge("check", save(gpugauge, "new", new), *baseline, *flags, expect=expect)
    return [line.strip() for line in done.stdout.split("\n") if line.endswith("]")]


@pytest.mark.parametrize("status", ["wrong", "error", "crash", "timeout"])
def test_a_failed_case_fails(gpugauge, status):
    (line,) = findings(gpugauge, [result(1), result(2, status=status)])
    assert line.startswith("fft/n=2/cuda/lib on cuda:0: it went wrong")
    assert line.endswith(f"[{status}]")


@pytest.mark.parametrize(
    ("new", "rule"),
    [
        (report([result()], complete=False), "incomplete"),
        ([], "unverified"),
        ([result(status="unsupported"), result(2, status="skipped")], "unverified"),
        ([result(error=1e-3)], "wrong"),
        ([result(error=None)], "wrong"),
    ],
)
def test_a_report_that_proves_nothing_fails(gpugauge, new, rule):
    (line,) = findings(gpugauge, new)
    assert line.endswith(f"[{rule}]")


def test_require_needs_a_passing_case_and_says_what_did_not_load(gpugauge):
    cases = [result(on="cpu"), result(on="cpu", impl="odd", status="unsupported")]
    new = report(cases, unavailable=[{"what": "cuda", "why": "no driver"}])
    findings(gpugauge, new, "--require", "cpu", "--require", "cpu/lib", expect=0)
    assert findings(gpugauge, new, "--require", "cuda/lib", "--require", "cpu/odd") == [
        "new: cuda/lib has no passing case (cuda was not available: no driver) [require]",
        "new: cpu/odd has no passing case [require]",
    ]


def test_a_case_that_passed_in_the_baseline_must_still_pass(gpugauge):
    base = [*map(result, range(5)), result(5, status="unsupported")]
    lost = [result(n, status=s) for n, s in enumerate(["skipped", "unsupported", "wrong"])]
    lines = findings(gpugauge, [*lost, result(4), result(6)], base=base)
    assert sorted((line[6], line.split("[")[-1]) for line in lines) == [
        ("0", "skipped]"),
        ("1", "unsupported]"),
        ("2", "wrong]"),
        ("3", "missing]"),
    ]


def test_an_error_may_grow_by_the_factor_plus_a_sixteenth_of_the_limit(gpugauge):
    base = [result(error=2e-7)]
    findings(gpugauge, [result(error=3.49e-7)], base=base, expect=0)
    (line,) = findings(gpugauge, [result(error=3.51e-7)], base=base)
    assert "from 2e-07 to 3.51e-07" in line
    assert line.endswith("3.5e-07 [max-error-growth]")
    findings(gpugauge, [result(error=3.51e-7)], "--max-error-growth", "2", base=base, expect=0)


def test_time_is_gated_only_on_request_and_unclear_is_counted(gpugauge):
    base = [result(1), result(2, (0.8, 1, 1.2))]
    new = [result(1, scale=1.1), result(2, (0.8, 1, 1.2), 1.1)]
    findings(gpugauge, new, base=base, expect=0)
    (line,) = findings(gpugauge, new, "--max-slowdown", "5%", base=base)
    assert "from 0.001 s to 0.0011 s" in line
    passed = gpugauge("check", "new", "--baseline", "base", "--max-slowdown", "20%")
    assert "0 slower, 1 unclear, 1 same" in passed.stdout


def test_a_gate_with_nothing_to_judge_does_not_pass(gpugauge):
    timed = save(gpugauge, "timed", [result()])
    untimed = save(gpugauge, "untimed", [result(rounds=None)])
    warm = save(gpugauge, "warm", [result()], settings={"cache": "warm"})
    for flags, cause in [
        (["--max-slowdown", "5%"], "needs a --baseline"),
        (["--baseline", untimed, "--max-slowdown", "5%"], "no times to compare"),
        (["--baseline", warm, "--max-slowdown", "5%"], "no times to compare"),
        (["--baseline", save(gpugauge, "empty", [])], "no passing case"),
        (["--baseline", ""], "cannot read"),
        (["--baseline", timed, "--max-error-growth", "25%"], "expected a number from 1"),
        (["--junit", timed], "one of the reports being read"),
        (["--junit", "absent/gate.xml"], "cannot write"),
    ]:
        assert cause in gpugauge.refused("check", timed, *flags)


def test_junit_has_every_case_and_every_finding(gpugauge):
    new = [result(1), result(2, status="crash"), result(3, status="unsupported")]
    findings(gpugauge, new, "--junit", "gate.xml", "--require", "cpu", base=[result(4)])
    suite = ET.parse(gpugauge.folder / "gate.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["5", "3", "1"]
    assert [
        (case.get("name")[:7], [(it.tag, it.get("type")) for it in case]) for case in suite
    ] == [
        ("fft/n=1", []),
        ("fft/n=2", [("failure", "crash")]),
        ("fft/n=3", [("skipped", None)]),
        ("require", [("failure", "require")]),
        ("fft/n=4", [("failure", "missing")]),
    ]

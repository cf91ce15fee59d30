"""`check`: each rule of the gate, and that silence never passes it."""

import json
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


def on_another_driver(results):
    made = report(results)
    made["devices"][0]["driver"] = "2.0"
    return made


def test_an_error_may_grow_by_the_factor_plus_a_sixteenth_of_the_limit(gpugauge):
    base = on_another_driver([result(error=2e-7)])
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


TIME = ["--max-slowdown", "5%"]
NOISY = (0.8, 1, 1.2)


def accurate(**figures):
    return result(accuracy={"metric": "rel_l2", "error": 2e-7, "limit": 1.6e-6, **figures})


def flagged(kind, **fields):
    return result(warnings=[{"kind": kind, "message": "it may be"}], **fields)


def rules(gpugauge, new, *flags, base=None):
    """The rules that fail, from `--format json`. The exit status must agree with them."""
    baseline = ["--baseline", save(gpugauge, "base", base)] if base else []
    command = ["check", save(gpugauge, "new", new), *baseline, *flags, "--format", "json"]
    done = gpugauge(*command, expect=None)
    outcome = json.loads(done.stdout)
    failed = [it["rule"] for it in outcome["findings"] if not it["waived"]]
    assert (outcome["passed"], done.returncode) == (not failed, int(bool(failed)))
    return failed


ONE = [result()]
TWO = [result(1), result(2)]
OPENCL = [result(on="opencl:0")]
HOLES = {
    "one-very-slow-round": (ONE, [result(rounds=(2, 2, 8))], ["max-slowdown"]),
    "cpu-for-gpu": (OPENCL, report(OPENCL, cpus=["opencl:0"]), ["device"]),
    "limit-with-error": (ONE, [accurate(error=1e-6, limit=1e-3)], ["max-error-growth"]),
    "limit-flag": (ONE, report([accurate(limit=1e-3)], settings={"limit": 1e-3}), ["limit"]),
    "past-old-limit": ([accurate(error=1.5e-6)], [accurate(error=1.7e-6, limit=2e-6)], ["limit"]),
    "max-error": (ONE, [accurate(max_error=2, max_limit=1)], ["wrong"]),
    "max-error-nan": (ONE, [accurate(max_error=None, max_limit=1)], ["wrong"]),
    "lost-time": (TWO, [result(1), result(2, rounds=None)], ["untimed"]),
    "zero-time": (TWO, [result(1), result(2, scale=0)], ["untimed"]),
    "shard": (ONE, report(ONE, settings={"shard": {"index": 0, "count": 2}}), ["incomplete"]),
    "guard-zones": (ONE, report(ONE, settings={"guard_zones": False}), ["guard-zones"]),
}


@pytest.mark.parametrize("hole", HOLES)
def test_a_report_that_shows_less_than_its_baseline_fails(gpugauge, hole):
    base, new, expected = HOLES[hole]
    assert rules(gpugauge, new, *TIME, base=base) == expected


def test_a_report_that_shows_as_much_or_more_passes(gpugauge):
    for base, new in [
        (report(OPENCL, cpus=["opencl:0"]), OPENCL),
        (ONE, report([accurate(limit=1e-6)], settings={"limit": 1e-6})),
        (ONE, [accurate(limit=1.7e-6, max_error=1, max_limit=1)]),
        (ONE, report(ONE, settings={"shard": {"index": 0, "count": 1}})),
        (report(ONE, settings={"guard_zones": False}), ONE),
    ]:
        assert rules(gpugauge, new, *TIME, "--strict", base=base) == []


def test_require_gpu_is_not_met_by_opencl_on_a_cpu(gpugauge):
    assert rules(gpugauge, OPENCL, "--require", "gpu,gpu/lib") == []
    assert rules(gpugauge, OPENCL, "--require", "gpu/other") == ["require"]
    assert rules(gpugauge, report(OPENCL, cpus=["opencl:0"]), "--require", "gpu") == ["require"]


def with_flagged_device():
    made = report(ONE)
    made["devices"][0]["warnings"] = [{"kind": "clock-mismatch", "message": "it may be"}]
    return made


@pytest.mark.parametrize(
    ("new", "rule"),
    [
        ([result(rounds=NOISY)], "unclear"),
        ([flagged("busy-host")], "flagged"),
        (with_flagged_device(), "flagged"),
        ([result(), result(2, status="unsupported")], "unsupported"),
        ([result(), result(2, status="skipped")], "skipped"),
        (on_another_driver([result(error=2.6e-7)]), "max-error-growth"),
    ],
)
def test_strict_fails_what_is_otherwise_let_through(gpugauge, new, rule):
    assert rules(gpugauge, new, *TIME, base=ONE) == []
    assert rules(gpugauge, new, *TIME, "--strict", base=ONE) == [rule]


def test_strict_excuses_a_busy_host_only_where_the_sides_took_turns(gpugauge):
    for kind, expected in [("busy-host", []), ("throttled", ["flagged"])]:
        pair = report([flagged(kind)], settings={"pairing": "p"})
        assert rules(gpugauge, pair, *TIME, "--strict", base=pair) == expected


def test_doubts_are_named_with_their_ratios_in_junit_too(gpugauge):
    new = [result(1, NOISY, 1.1), flagged("throttled", n=2, scale=1.02)]
    gate = ["--baseline", save(gpugauge, "base", TWO), *TIME, "--junit", "gate.xml"]
    text = gpugauge("check", save(gpugauge, "new", new), *gate).stdout
    assert "n=1/cuda/lib on cuda:0: unclear, from 0.001 s to 0.0011 s: 1.100×" in text
    assert "n=2/cuda/lib on cuda:0: from 0.001 s to 0.00102 s: 1.020×" in text
    suite = ET.parse(gpugauge.folder / "gate.xml").find("testsuite")
    assert suite.get("failures") == "0"
    first, second = (case.find("system-out").text for case in suite)
    assert "1.100×" in first and "[unclear]" in first
    assert "1.020×" in second and "throttled" in second


def test_filter_narrows_both_reports(gpugauge):
    new = [result(1), result(3, status="wrong")]
    assert rules(gpugauge, new, "--filter", "n=1/", base=TWO) == []
    assert rules(gpugauge, new, "--filter", "n=[12]/", base=TWO) == ["missing"]
    assert "no case of new matches" in gpugauge.refused("check", "new", "--filter", "n=9")


def test_markdown_leads_with_the_verdict_and_the_worst_and_fits_a_screen(gpugauge):
    new = [result(n, scale=1.2 + n / 100) for n in range(499)]
    new.append(result(499, status="crash", message="| @all <b> " + "log\n" * 999))
    gate = ["--baseline", save(gpugauge, "base", [*map(result, range(500))]), *TIME]
    done = gpugauge("check", save(gpugauge, "new", new), *gate, "--format", "markdown", expect=1)
    lines = done.stdout.splitlines()
    assert lines[0].startswith("### The check failed with 500 findings")
    assert len(lines) <= 24 and len(done.stdout) < 3000
    crash, slowest = [line for line in lines if line.startswith("| **")][:2]
    assert r"\| @&#8288;all &lt;b&gt;" in crash
    assert "n=498/" in slowest and "6.18×" in slowest
    assert "And 490 more: 490 max-slowdown." in lines


def waive(gpugauge, *waivers):
    complete = [{"case": "n=1/", "why": "known", **waiver} for waiver in waivers]
    content = {"format": "gpugauge-waivers", "version": 1, "waivers": complete}
    return ["--waivers", save(gpugauge, "waivers", content)]


@pytest.mark.parametrize(
    ("waiver", "left"),
    [
        ({}, []),
        ({"rules": ["crash"], "until": "2999-12-31"}, []),
        ({"rules": ["crash"], "until": "2020-01-01"}, ["crash"]),
        ({"rules": ["wrong"]}, ["crash"]),
        ({"max_slowdown": "900%"}, ["crash"]),
        ({"case": "n=2/"}, ["crash"]),
    ],
)
def test_a_waiver_covers_its_cases_and_rules_until_it_expires(gpugauge, waiver, left):
    new = [result(1, status="crash"), result(2)]
    assert rules(gpugauge, new, *TIME, *waive(gpugauge, waiver), base=TWO) == left


def test_a_waiver_can_widen_the_threshold(gpugauge):
    flags = [*TIME, *waive(gpugauge, {"max_slowdown": "20%"})]
    assert rules(gpugauge, [result(scale=1.15)], *flags, base=ONE) == []
    assert rules(gpugauge, [result(scale=1.25)], *flags, base=ONE) == ["max-slowdown"]
    assert rules(gpugauge, [result(rounds=(0.96, 1, 1.04))], *flags, "--strict", base=ONE) == []
    assert rules(gpugauge, [result(rounds=NOISY)], *flags, "--strict", base=ONE) == ["unclear"]


def test_no_waiver_covers_a_whole_report(gpugauge):
    new = report([result(status="crash")], complete=False)
    assert rules(gpugauge, new, *waive(gpugauge, {"case": ""})) == ["incomplete", "unverified"]


def test_waived_findings_and_idle_waivers_are_shown(gpugauge):
    flags = waive(gpugauge, {}, {"case": "n=2/"}, {"case": "n=3/", "until": "2020-01-01"})
    new = save(gpugauge, "new", [result(1, status="crash"), result(2)])
    text = gpugauge("check", new, *flags, "--junit", "gate.xml").stdout
    assert "it went wrong [crash], waived: known" in text
    assert "n=2/ (known) is no longer needed" in text
    assert "n=3/ (known) expired after 2020-01-01" in text
    assert "n=1/ (known)" not in text
    suite = ET.parse(gpugauge.folder / "gate.xml").find("testsuite")
    assert (suite.get("failures"), suite[0][0].get("message")) == ("0", "waived: known")
    assert "n=1/ (known)" not in gpugauge("check", new, *flags, "--filter", "n=2/").stdout


@pytest.mark.parametrize(
    ("waiver", "cause"),
    [
        ({"why": " "}, ".why: say why"),
        ({"rule": ["crash"]}, ": unknown key 'rule'; did you mean 'rules'?"),
        ({"rules": ["crush"]}, ".rules[0]: unknown value 'crush'; did you mean 'crash'?"),
        ({"rules": []}, ".rules: name a rule"),
        ({"case": "("}, ".case: "),
        ({"max_slowdown": "20"}, ".max_slowdown: "),
        ({"until": "2027-02-30"}, ".until: expected a date"),
        ({"until": "30.06.2027"}, ".until: expected a date"),
    ],
)
def test_a_mistyped_waiver_is_refused(gpugauge, waiver, cause):
    message = gpugauge.refused("check", save(gpugauge, "new", ONE), *waive(gpugauge, waiver))
    assert f"waivers: waivers[0]{cause}" in message


def test_accept_renews_the_matching_cases_and_keeps_all_else(gpugauge):
    base = report([result(n, later_key=n) for n in range(1, 6)], later_key=0)
    new = [result(n, scale=2, on="cuda:1") for n in (1, 2, 6)]
    new.append(result(3, on="cuda:1", status="wrong"))
    failed = rules(gpugauge, new, *TIME, "--accept", "n=[1346]/", base=base)
    assert failed == ["wrong", "max-slowdown", "missing"]
    renewed = json.loads((gpugauge.folder / "base").read_text())
    assert {**renewed, "results": 0} == {**base, "results": 0}
    first, *others, last = renewed["results"]
    assert others == [base["results"][n - 1] for n in (2, 3, 5)]
    assert [(it["case"], it["device"], it["time"]["rounds"]) for it in (first, last)] == [
        (it["case"], "cuda:0", it["time"]["rounds"]) for it in (new[0], new[2])
    ]


def test_accept_refuses_what_the_baseline_would_misdescribe(gpugauge):
    other_card = report(ONE)
    other_card["devices"][0]["name"] = "Model H"
    before = (gpugauge.folder / save(gpugauge, "base", ONE)).read_text()
    for new, pattern, cause in [
        (report(ONE, settings={"cache": "warm"}), ".", "cache is 'cold' in the baseline"),
        (other_card, ".", "cuda:0 is Model G in the baseline and Model H in the report"),
        (ONE, "n=9", "no case of new matches"),
    ]:
        flags = ["--baseline", "base", "--accept", pattern]
        assert cause in gpugauge.refused("check", save(gpugauge, "new", new), *flags)
        assert (gpugauge.folder / "base").read_text() == before

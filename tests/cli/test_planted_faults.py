"""Each implementation in tests/modules/ that is wrong on purpose is caught, and nobody else."""

import re

import numpy as np
import pytest
from conftest import Gpugauge
from driving import MOCK, by_impl, plugin, processes_in, sets, statuses

FAULTS = [*plugin("faults"), "--device", "cpu", "--rounds", 1, "--cache", "warm"]
FFT = ["fft", *sets("fft.n=64", "batch=8", "kind=c2c")]
COMPLEX = r"\([-\d.e]+, [-\d.e]+\)"
HEX = "[0-9a-f]"


def wrong_at(row, index, found=COMPLEX):
    return "wrong", rf"output row {row}, index {index}: expected {COMPLEX}, found {found}"


def stray(where, buffer, byte):
    message = f"wrote {where} of {buffer}, which has 4096 bytes, at byte {byte}"
    return "wrong", message + ": expected 0xa5, found 0x00"


EXPECTED = {
    "does-nothing": wrong_at(0, 0, "it unwritten; 8 of 8 rows"),
    "before-the-input": wrong_at(0, 0, r"(it unwritten|\(NaN, NaN\))"),
    "wrong-sign": wrong_at(0, 1),
    "scaled": wrong_at(0, 0, COMPLEX + "; relative L2 error 0.984 "),
    "skips-last-row": wrong_at(7, 0, "it unwritten; 1 of 8 rows"),
    "swaps-rows": wrong_at(2, 0, COMPLEX + ".* 2 of 8 rows"),
    "tf32": wrong_at(0, r"\d+", COMPLEX + r"; relative L2 error 0\.000[12]"),
    "one-nan": wrong_at(3, 17, r"\([-\d.e]+, NaN\); 1 of 8 rows"),
    "first-time-only": ("wrong", "right at first, but on the second call: .* it unwritten"),
    "writes-before": stray("before the start", "output", -8),
    "writes-past": stray("past the end", "output", 4096),
    "writes-past-input": stray("past the end", "input", 4096),
    "alters-input": ("wrong", r".*altered input, which it must keep, at byte 80\d: .* found 0x00"),
    "one-iteration-short": ("wrong", r"picture\[\d+\]: expected outside, found inside"),
    "cut-digests": (
        "wrong",
        rf"digests\[0\]: expected ({HEX}{{16}}){HEX}{{16}}, found (\1)0{{16}}",
    ),
    "wrong-neighbour": ("wrong", r"relations\[\d+\]: expected .*[<=>].*, found .*[<=>]"),
    "unstable": ("wrong", r"order\[\d+\]: expected \d+, found \d+"),
    "ignores-stencil": ("wrong", r"output\[\d+\]: expected \d+, found \d+"),
    "forgets-losers": ("wrong", r"settled\[\d+\]: expected \{user_id 0, .*found it unwritten"),
    "throws": ("error", "planted .*\ufffd failure"),
    "throws-a-number": ("error", "threw something that is not a std::exception"),
    "gives-up-late": ("error", "not twice"),
    "crashes": ("crash", r"the worker died of signal 11 \(Segmentation fault\)$"),
    "aborts": ("crash", r"the worker died of signal 6 .* its last output: planted assertion$"),
    "exits": ("crash", "the worker exited with status 0 before it had finished"),
    "floods": ("pass", "$"),
}


def with_neighbours(*faults):
    return ["--impl", ",".join(f"{fault},after-{fault}" for fault in faults)]


@pytest.fixture(scope="module")
def all_in_one_run(tmp_path_factory):
    exact = ["julia", "hash-compare", "hash-sort", "copy", "settle"]
    small = sets("size=200", "n=1000", "op=scatter_if")
    # AddressSanitizer would turn the planted signal into an exit of its own.
    env = {"ASAN_OPTIONS": "handle_segv=0"}
    gpugauge = Gpugauge(tmp_path_factory.mktemp("faults"))
    impls = with_neighbours(*EXPECTED)
    return by_impl(gpugauge.run(*FAULTS, *FFT, *exact, *small, *impls, expect=1, env=env))


@pytest.mark.parametrize("fault", EXPECTED)
def test_a_fault_is_caught_and_its_neighbour_passes(all_in_one_run, fault):
    status, message = EXPECTED[fault]
    result = all_in_one_run[fault]
    assert result["status"] == status
    assert re.match(message, result["message"]), result["message"]
    assert ("time" in result) == (status == "pass")
    neighbour = all_in_one_run[f"after-{fault}"]
    assert (neighbour["status"], "time" in neighbour) == ("pass", True)


def test_loud_rows_do_not_hide_a_quiet_one(gpugauge):
    rows = np.random.default_rng(1).standard_normal((8, 64)).astype(np.complex64)
    rows[5] *= 1e-12
    np.save(gpugauge.folder / "rows.npy", rows)
    flags = ["fft", "--input", "rows.npy", "--no-timing", *with_neighbours("zeroes-quiet-row")]
    report = gpugauge.run(*FAULTS, *flags, expect=1)
    result = report["results"][0]
    assert statuses(report) == ["wrong", "pass"]
    assert re.match(wrong_at(5, 0, r"\(0, 0\)")[1], result["message"])
    assert result["accuracy"]["error"] < result["accuracy"]["limit"]


def test_wrong_only_on_the_timed_calls(gpugauge):
    report = gpugauge.run(*MOCK, "--impl", "wrong-when-timed,honest", expect=1)
    assert statuses(report) == ["wrong", "pass"]
    message = r"right at first, but on call \d+: output\[7\]: expected 8, found 0"
    assert re.match(message, report["results"][0]["message"])


@pytest.mark.parametrize("mode", [[], ["--in-process"]])
def test_faults_are_caught_untimed_too(gpugauge, mode):
    impls = with_neighbours("alters-input", "first-time-only", "throws")
    report = gpugauge.run(*FAULTS, *FFT, *impls, "--no-timing", *mode, expect=1)
    assert statuses(report) == ["wrong", "pass", "wrong", "pass", "error", "pass"]
    assert "on the second call" in report["results"][2]["message"]


def test_a_hang_is_a_timeout_and_output_stays_out_of_the_table(gpugauge):
    impls = with_neighbours("throws", "floods", "hangs", "floods-for-ever")
    done = gpugauge("run", *FAULTS, *FFT, *impls, "--no-timing", "--timeout", 2, expect=1)
    assert "8 cases: 5 pass, 1 error, 2 timeout." in done.stdout
    assert "/hangs on cpu: not finished after 2 s\n" in done.stderr
    assert "/floods-for-ever on cpu: not finished after 2 s; its last output" in done.stderr
    assert len(done.stdout + done.stderr) < 10_000
    assert "\x1b" not in done.stdout + done.stderr
    assert processes_in(gpugauge.folder) == []


def test_damage_left_by_a_case_that_passed_is_traced_to_it(gpugauge):
    impls = ["--impl", "leaves-damage,meets-damage,after-meets-damage"]
    report = gpugauge.run(*FAULTS, *FFT, *impls, "--no-timing", expect=1)
    assert statuses(report) == ["pass", "crash", "pass"]
    assert re.match("passes alone, .*/cpu/leaves-damage", report["results"][1]["message"])


def test_a_short_pi_passes_the_run_and_fails_the_gate(gpugauge):
    flags = ["fft", "--device=cpu", "--impl=radix2", "--no-timing", *sets("kind=c2c", "batch=8")]
    for module, out in [("true-pi", "base"), ("true-pi", "same"), ("short-pi", "short")]:
        assert statuses(gpugauge.run(*flags, *plugin(module), out=f"{out}.json")) == ["pass"]
    gpugauge("check", "same.json", "--baseline", "base.json")
    gpugauge("check", "short.json")
    findings = gpugauge("check", "short.json", "--baseline", "base.json", expect=1).stdout
    assert re.search("/cpu/radix2.*error", findings)

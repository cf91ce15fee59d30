"""`versus`: one implementation against its rivals."""

import pytest
from made_up import result, save

CASES = [
    result(1, impl="ours", error=1e-7),
    result(1, impl="lib", scale=8, error=4e-7),
    result(1, impl="old", scale=2, error=1e-7),
    result(2, impl="ours", scale=2, error=1e-7),
    result(2, impl="lib", error=1e-7),
    result(2, impl="old", status="unsupported"),
]


def lines(gpugauge, cases, *flags, **fields):
    text = gpugauge("versus", save(gpugauge, "r", cases, **fields), "ours", *flags).stdout
    return [" ".join(line.split()) for line in text.splitlines() if line]


def test_each_problem_is_held_to_its_fastest_rival_and_the_means_are_geometric(gpugauge):
    assert lines(gpugauge, CASES) == [
        "ours on cuda:0, Model G",
        "problem ours lib old speed-up verdict",
        "fft/n=1 1.00 ms 8.00 ms 2.00 ms 2.00× faster",
        "fft/n=2 2.00 ms 1.00 ms unsupported 0.500× slower",
        "against problems mean speed-up least most faster same unclear slower mean error",
        "lib 2 2.00× 0.500× 8.00× 1 0 0 1 0.500×",
        "old 1 2.00× 2.00× 2.00× 1 0 0 0 1.00×",
        "the fastest each time 2 1.00× 0.500× 2.00× 1 0 0 1 1.00×",
    ]


def test_rivals_are_those_on_the_same_device(gpugauge):
    elsewhere = [result(1, on="opencl:0", impl=impl, scale=0.1) for impl in ("ours", "lib")]
    shown = lines(gpugauge, [*CASES, *elsewhere, result(1, on="cpu", impl="ours")])
    assert shown[:8] == lines(gpugauge, CASES)
    assert shown[8:11] == [
        "ours on opencl:0, Model G",
        "problem ours lib speed-up verdict",
        "fft/n=1 100 µs 100 µs 1.00× same",
    ]
    assert not any("cpu" in line for line in shown)


def test_what_the_means_leave_out_is_shown_and_counted(gpugauge):
    flagged = [{"kind": "throttled", "message": "the clock fell"}]
    more = [
        result(3, impl="ours", status="wrong"),
        result(3, warnings=flagged),
        result(4, impl="ours"),
        result(4, rounds=None),
    ]
    shown = lines(gpugauge, CASES + more, complete=False)
    assert shown[4:6] == ["fft/n=3 wrong 1.00 ms, flagged", "fft/n=4 1.00 ms untimed"]
    assert shown[7].startswith("lib 2 2.00×")
    assert shown[-2:] == [
        "r is incomplete.",
        "The means leave out 2 problems with no time on one side.",
    ]


def test_one_process_makes_the_verdicts_weaker(gpugauge):
    assert "weaker" in lines(gpugauge, CASES, settings={"in_process": True})[-1]


def test_filter_and_threshold(gpugauge):
    shown = lines(gpugauge, CASES, "--filter", "n=1/.*old", "--threshold", "150%")
    assert shown[1:3] == ["problem ours old speed-up verdict", "fft/n=1 1.00 ms 2.00 ms 2.00× same"]
    assert len(shown) == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["our"], "r: unknown implementation 'our'; did you mean 'ours'?"),
        (["ours", "--filter", "ours"], "nothing to compare"),
        (["ours", "--filter", "n=3"], "nothing to compare"),
        (["old", "--filter", "n=2"], "nothing to compare"),
    ],
)
def test_with_nothing_to_compare_it_exits_2(gpugauge, arguments, cause):
    assert cause in gpugauge.refused("versus", save(gpugauge, "r", CASES), *arguments)

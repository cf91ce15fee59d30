"""`diff`: pairing, verdicts and means."""

import json
import math
import random

import pytest
from made_up import comparison, report, result, save

NOISY = (0.8, 1.0, 1.25)


def compare(gpugauge, base, new, *flags):
    return comparison(gpugauge, save(gpugauge, "a", base), save(gpugauge, "b", new), *flags)


def verdicts(found):
    return [row["verdict"] for row in found["rows"]]


@pytest.mark.parametrize(
    ("base", "new", "verdict"),
    [
        (result(), result(scale=1.1), "slower"),
        (result(), result(scale=0.9), "faster"),
        (result(), result(scale=1.03), "same"),
        (result(), result(scale=1.049), "unclear"),
        (result(rounds=NOISY), result(rounds=NOISY), "unclear"),
        (result(rounds=NOISY), result(rounds=NOISY, scale=1.2), "unclear"),
        (result(rounds=NOISY), result(rounds=NOISY, scale=3), "slower"),
        (result(), result(status="wrong"), "broken"),
        (result(), result(status="skipped"), "broken"),
        (result(status="crash"), result(), "fixed"),
        (result(status="crash"), result(status="wrong"), "not-compared"),
        (result(rounds=None), result(), "not-compared"),
        (result(rounds=(0, 0, 0)), result(), "not-compared"),
    ],
)
def test_verdicts(gpugauge, base, new, verdict):
    (row,) = compare(gpugauge, [base], [new])["rows"]
    assert row["verdict"] == verdict
    assert ("reason" in row) == (verdict not in ("slower", "faster", "same"))


def test_the_interval_is_students_t_on_the_logarithms_of_the_rounds(gpugauge):
    rounds = [math.exp(x) for x in (-0.01, 0, 0.01)]
    (row,) = compare(gpugauge, [result(1, rounds)], [result(1, rounds, 2)])["rows"]
    reach = math.exp(2.9985 * 0.01 * math.sqrt(2 / 3))  # t(0.98; 4), from a table
    assert [row["low"], row["ratio"], row["high"]] == pytest.approx([2 / reach, 2, 2 * reach])


def test_more_samples_of_one_process_do_not_narrow_the_interval(gpugauge):
    def timed(copies, scale):
        return [result(time={"rounds": [[value * scale for value in NOISY] * copies]})]

    few, many = (compare(gpugauge, timed(n, 1), timed(n, 1.1)) for n in (1, 1000))
    assert few["rows"] == many["rows"]
    assert verdicts(many) == ["unclear"]
    assert "weaker" in many["notes"][0]
    assert "--rounds 6" in many["notes"][1]


def test_rounds_in_one_process_count_as_one(gpugauge):
    shared = report([result()], settings={"in_process": True})
    assert compare(gpugauge, shared, shared)["rows"][0]["weak"]
    assert not compare(gpugauge, [result()], [result()])["rows"][0]["weak"]


@pytest.mark.parametrize(("noise", "most_in_1000"), [(0.007, 10), (0.1, 50)])
def test_false_alarms_are_rare_whatever_the_noise(gpugauge, noise, most_in_1000):
    """At most 1% with a GPU's noise, and 5% with a shared machine's."""
    draw = random.Random(1)

    def run(scale=1.0):
        rounds = ([draw.lognormvariate(0, noise) for _ in range(3)] for _ in range(1000))
        return [result(n, times, scale) for n, times in enumerate(rounds)]

    unchanged = verdicts(compare(gpugauge, run(), run()))
    assert unchanged.count("slower") + unchanged.count("faster") <= most_in_1000
    if noise < 0.01:
        assert unchanged.count("same") >= 900
        assert verdicts(compare(gpugauge, run(), run(1.1))).count("slower") >= 950


def test_the_threshold_is_typed_as_a_percentage(gpugauge):
    found = compare(gpugauge, [result()], [result(scale=1.03)], "--threshold", "2.5 %")
    assert verdicts(found) == ["slower"]
    for bad in ["0.05", "-5%", "nan%", "5,5%", "%", ""]:
        assert "followed by %" in gpugauge.refused("diff", "a", "b", "--threshold", bad)


def test_means_are_over_the_paired_cases_on_gpus(gpugauge):
    base = [result(1), result(2), result(3), result(workload="copy"), result(on="cpu")]
    new = [result(1, scale=2), result(2, scale=8), result(4), result(workload="copy", scale=4)]
    found = compare(gpugauge, base, [*new, result(on="cpu", scale=100)])
    assert verdicts(found) == ["slower", "slower", "missing", "slower", "slower", "new"]
    assert (found["matched"], found["geomean_ratio"]) == (4, pytest.approx(4))
    assert [(mean["workload"], mean["cases"]) for mean in found["workloads"]] == [
        ("copy", 1),
        ("fft", 2),
    ]
    assert "6 cases: 1 missing, 4 slower, 1 new." in gpugauge("diff", "a", "b").stdout


def test_it_opens_with_what_differs(gpugauge):
    new = report([result()], settings={"cache": "warm"})
    new["devices"][0].update(name="Model H", driver="2.0", libraries={"cufft": "12"})
    found = compare(gpugauge, [result()], new)
    assert [tuple(entry.values()) for entry in found["differences"]] == [
        ("cuda:0 name", "Model G", "Model H"),
        ("cuda:0 driver", "1.0", "2.0"),
        ("cuda:0 cufft", "", "12"),
        ("cache", "cold", "warm"),
    ]
    assert verdicts(found) == ["not-compared"]
    assert "cache" in found["rows"][0]["reason"]
    text = gpugauge("diff", "a", "b").stdout
    assert text.index("Model H") < text.index("fft/n=1")


@pytest.mark.parametrize(
    ("base", "new", "pairs"),
    [
        ("GC", "CG", [(0, 1), (1, 0)]),
        ("GC", "C", [(0, None), (1, 0)]),
        ("GG", "GG", [(0, 0), (1, 1)]),
        ("GG", "CGG", [(0, 2), (1, 1), (None, 0)]),
        ("G", "C", [(0, 0)]),
    ],
)
def test_a_gpu_pairs_with_a_gpu_and_then_by_id(gpugauge, base, new, pairs):
    def machine(kinds):
        names = [f"opencl:{i}" for i in range(len(kinds))]
        cpus = [name for name, kind in zip(names, kinds, strict=True) if kind == "C"]
        return report([result(on=name) for name in names], cpus=cpus)

    rows = compare(gpugauge, machine(base), machine(new))["rows"]
    sides = ("base_device", "new_device")
    assert [tuple(row[side] and int(row[side][-1]) for side in sides) for row in rows] == pairs


def test_best_pairs_the_fastest_passing_gpu_case_whatever_its_backend(gpugauge):
    cases = [
        result(scale=3),
        result(scale=2, impl="ours"),
        result(status="wrong", impl="cheat"),
        result(scale=5, on="opencl:0"),
        result(scale=0.1, on="cpu"),
    ]
    name = save(gpugauge, "r", cases)
    assert "--best pairs" in gpugauge.refused("diff", f"{name}@cuda:0", f"{name}@opencl:0")
    for base, new, ratio in [
        ("@cuda:0", "@opencl:0", 2.5),
        ("", "@opencl", 2.5),
        ("@cuda", "@cpu", 0.05),
    ]:
        (row,) = comparison(gpugauge, name + base, name + new, "--best")["rows"]
        assert (row["case"], row["base_impl"]) == ("fft/n=1", "ours")
        assert row["ratio"] == pytest.approx(ratio)


def test_best_is_one_table_with_a_row_a_problem(gpugauge):
    name = save(gpugauge, "r", [result(1), result(2)])
    lines = gpugauge("diff", name, name, "--best", "--format", "markdown").stdout.splitlines()
    assert [line.split(" | ")[0] for line in lines if "fft/" in line] == ["| fft/n=1", "| fft/n=2"]


def test_each_further_report_is_compared_with_the_first(gpugauge):
    names = [save(gpugauge, f"r{k}", [result(scale=k)], label=f"L{k}") for k in (1, 2, 3)]
    found = json.loads(gpugauge("diff", *names, "--format", "json").stdout)
    assert (found["format"], found["version"], found["base"]) == ("gpugauge-diff", 1, "L1")
    assert [(entry["label"], round(entry["geomean_ratio"])) for entry in found["comparisons"]] == [
        ("L2", 2),
        ("L3", 3),
    ]


@pytest.mark.parametrize("style", ["table", "markdown", "csv", "json"])
def test_changed_lists_only_the_cases_whose_time_or_error_changed(gpugauge, style):
    base = save(gpugauge, "base", [*map(result, range(1, 5))])
    new = save(gpugauge, "new", [result(1), result(2, scale=2), result(3, error=1e-6)])
    text = gpugauge("diff", base, new, "--changed", "--format", style).stdout
    assert [n for n in range(1, 5) if f"fft/n={n}" in text] == [2, 3, 4]

"""Google Benchmark's and NVBench's JSON, with the traits that public files of theirs have."""

import math

import pytest
from made_up import comparison, result, save


def row(name, time=10.0, unit="ns", **fields):
    return {"name": name, "real_time": time, "cpu_time": 1, "time_unit": unit, **fields}


def aggregate(run, kind, time, **fields):
    return row(
        f"{run}_{kind}", time, run_name=run, run_type="aggregate", aggregate_name=kind, **fields
    )


def gbench(gpugauge, rows, name="g.json"):
    return save(gpugauge, name, {"context": {"date": "01/02/19 3:04:05"}, "benchmarks": rows})


def old_repetitions(name):
    endings = [("", 9), ("", 10), ("", 50), ("_mean", 23), ("_median", 10), ("_stddev", 23.4)]
    return [row(name + ending, time) for ending, time in endings]


TRAITS = {
    "units": (
        [row("a", 1, "s"), row("b", 2, "ms"), row("c", 3, "us"), {"name": "d", "real_time": 4}],
        {"a": 1, "b": 2e-3, "c": 3e-6, "d": 4e-9},
    ),
    "complexity": (
        [
            row("a/8"),
            {"name": "a_BigO", "run_type": "aggregate", "aggregate_name": "BigO", "big_o": "N"},
            {"name": "a_RMS", "run_type": "aggregate", "aggregate_name": "RMS", "rms": 0.01},
            {"name": "old_BigO", "big_o": "N"},
            {"name": "old_RMS", "rms": 0.01},
        ],
        {"a/8": 1e-8},
    ),
    "aggregates-known-by-name": (
        [*old_repetitions("copy/8"), row("running_mean", 5)],
        {"copy/8": 1e-8, "running_mean": 5e-9},
    ),
    "aggregates-only": (
        [
            aggregate("a", "mean", 12),
            aggregate("a", "median", 10),
            aggregate("a", "stddev", 1),
            aggregate("a", "cv", 0.08, aggregate_unit="percentage"),
        ],
        {"a": 1e-8},
    ),
    "bare-nan": (
        [row('"NaN"', x=math.nan, y=-math.inf), row("b", math.nan)],
        {'"NaN"': 1e-8, "b": None},
    ),
    "registered-twice": (
        [row("a", time, family_index=family) for family, time in [(1, 30), (0, 10), (1, 30)]],
        {"a": 1e-8, "a #2": 3e-8},
    ),
    "odd-names": ([row("BM<int, std::pair<a, b>>/x y")], {"BM<int, std::pair<a, b>>/x y": 1e-8}),
    "failed-and-skipped": (
        [row("a"), row("a", 0, error_occurred=True), row("b", 0, skipped=True)],
        {"a": None, "b": None},
    ),
}


@pytest.mark.parametrize("trait", TRAITS)
def test_google_benchmark_trait(gpugauge, trait):
    rows, times = TRAITS[trait]
    name = gbench(gpugauge, rows)
    found = comparison(gpugauge, name, name)
    assert [(it["case"], it["base_s"]) for it in found["rows"]] == [
        (case, pytest.approx(time, rel=1e-9, abs=0)) for case, time in times.items()
    ]
    assert not found["verified"]


def test_one_second_against_one_nanosecond(gpugauge):
    files = [gbench(gpugauge, [row("a", 1, unit)], unit) for unit in ("s", "ns")]
    (found,) = comparison(gpugauge, *files)["rows"]
    assert (found["verdict"], found["weak"]) == ("faster", True)
    assert found["ratio"] * 1e9 == pytest.approx(1)
    text = gpugauge("diff", *files).stdout
    assert "not verified" in text
    assert "weaker" in text


def test_the_gate_sees_doubled_times_deleted_cases_and_errors(gpugauge):
    base = gbench(gpugauge, [row("a"), row("b"), row("c")], "base")
    new = gbench(gpugauge, [row("a", 20), row("c", error_occurred=True, error_message="oh")], "new")
    gate = ["--baseline", base, "--max-slowdown", "5%"]
    assert "not verified" in gpugauge("check", base, *gate).stdout
    text = gpugauge("check", new, *gate, expect=1).stdout
    assert all(rule in text for rule in ["[max-slowdown]", "[missing]", "oh [error]"])
    assert "[unverified]" in gpugauge("check", base, expect=1).stdout


def test_our_export_reads_back_but_is_no_proof(gpugauge):
    ours = save(gpugauge, "r.json", [result(1), result(2, scale=3, on="cpu")])
    (gpugauge.folder / "g.json").write_text(gpugauge("show", ours, "--format", "gbench").stdout)
    ratios = [it["ratio"] for it in comparison(gpugauge, ours, "g.json")["rows"]]
    assert ratios == pytest.approx([1, 1])
    assert "[unverified]" in gpugauge("check", "g.json", "--baseline", ours, expect=1).stdout


def test_a_damaged_google_benchmark_file_is_refused(gpugauge):
    for rows, cause in [
        ([row("a", "10")], "benchmarks[0].real_time: expected a number"),
        ([row("a", 1, "min")], "benchmarks[0].time_unit: unknown value 'min'"),
    ]:
        assert cause in gpugauge.refused("check", gbench(gpugauge, rows))
    path = gpugauge.folder / gbench(gpugauge, [row("a", x=math.nan)])
    path.write_text(path.read_text()[:-9])
    assert "cut off" in gpugauge.refused("check", path)


def nvbench(gpugauge, name, times, major=1):
    """`times` has one value a GPU, as text."""

    def state(gpu, size, summaries):
        tags = summaries and [
            {"tag": f"nv/cold/time/{tag}", "data": [{"name": "value", "value": value}]}
            for tag, value in summaries.items()
        ]
        name = f"Device={gpu} Size={size}"
        return {"name": name, "device": gpu, "summaries": tags, "is_skipped": not summaries}

    states = [
        state(gpu, "2^6", {"cpu/mean": "9", "gpu/mean": time, "gpu/stdev/relative": "0.002"})
        for gpu, time in enumerate(times)
    ]
    content = {
        "meta": {"version": {"json": {"major": major}}},
        "devices": [{"id": gpu, "name": f"Card {gpu}"} for gpu in range(len(times))],
        "benchmarks": [{"name": "copy", "states": [*states, state(0, "0", None)]}],
    }
    return save(gpugauge, name, content)


def test_nvbench_has_two_gpus_numbers_as_text_and_skipped_states(gpugauge):
    base = nvbench(gpugauge, "base", ["0.001", "2e-3"])
    new = nvbench(gpugauge, "new", ["0.001", "0.003"])
    rows = comparison(gpugauge, base, new)["rows"]
    assert [(it["case"], it["new_device"], it["new_s"], it["verdict"]) for it in rows] == [
        ("copy/Size=2^6", "cuda:0", 0.001, "same"),
        ("copy/Size=2^6", "cuda:1", 0.003, "slower"),
        ("copy/Size=0", "cuda:0", None, "not-compared"),
    ]
    across = comparison(gpugauge, f"{base}@cuda:0", f"{base}@cuda:1")
    assert across["geomean_ratio"] == pytest.approx(2)


def test_a_later_or_damaged_nvbench_file_is_refused(gpugauge):
    assert "version 1 of NVBench" in gpugauge.refused("check", nvbench(gpugauge, "n", ["1"], 2))
    assert "summaries[1].data[0].value" in gpugauge.refused("check", nvbench(gpugauge, "n", ["1x"]))

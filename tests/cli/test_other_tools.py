"""Google Benchmark's and NVBench's JSON, with the traits that public files of theirs have."""

import json
import math
from pathlib import Path

import pytest
from made_up import comparison, result, save

FILES = Path(__file__).parent / "other_tools"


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


@pytest.mark.parametrize(
    ("new", "base", "finding"),
    [
        ("gb-aggregates-100x", "gb-aggregates-base", "sum on host: slower, from 1e-05 s to 0.001"),
        ("nv-batch-only", "nv-base", "scale/N=1 on cuda:0: slower, from 4e-06 s to 8e-06"),
        ("nv-no-samples", "nv-base", "scale/N=1 on cuda:0: it has a time in the baseline"),
        ("nv-threw", "nv-base", "cudaErrorIllegalAddress [error]"),
    ],
)
def test_a_fault_in_another_tools_file_fails_the_gate(gpugauge, new, base, finding):
    gate = ["--baseline", FILES / f"{base}.json", "--max-slowdown", "5%"]
    text = gpugauge("check", FILES / f"{new}.json", *gate, expect=1).stdout
    assert finding in text
    assert "failed with 1 finding" in text
    gpugauge("check", FILES / f"{base}.json", *gate)


def test_a_counter_may_have_the_name_of_any_key(gpugauge):
    found = comparison(gpugauge, FILES / "gb-base.json", FILES / "gb-counter-threads.json")
    assert [it["ratio"] for it in found["rows"]] == [1, 1]
    counters = '"real_time": 5, "real_time": 99, "name": 3, "skipped": 1'
    (gpugauge.folder / "g").write_text(f'{{"benchmarks": [{{"name": "a", {counters}}}]}}')
    assert comparison(gpugauge, "g", "g")["rows"][0]["new_s"] == pytest.approx(5e-9, abs=0)


def test_an_unread_format_is_told_which_are_read(gpugauge):
    of_pytest = {"machine_info": {}, "benchmarks": [{"name": "test_a", "stats": {"min": 1}}]}
    (gpugauge.folder / "pytest.json").write_text(json.dumps(of_pytest))
    for file in [FILES / "nv-2021.json", "pytest.json"]:
        message = gpugauge.refused("diff", file, file)
        assert "nor Google Benchmark's JSON, nor NVBench's JSON of version 1" in message


@pytest.mark.parametrize("text", [b'["\xff\xed\xa0\x80"]', ('["' + "日" * 99).encode() + b'\1"]'])
def test_a_message_is_utf8_whatever_the_file_holds(gpugauge, text):
    (gpugauge.folder / "bad").write_bytes(text)
    assert "\ufffd" not in gpugauge.refused("check", "bad")


def figures(gpugauge, name, **values):
    """An NVBench file of one state. In a tag, _ stands for /."""
    summaries = [
        {"tag": "nv/" + tag.replace("_", "/"), "data": [{"name": "value", "value": str(value)}]}
        for tag, value in values.items()
    ]
    state = {"name": "Device=0", "device": 0, "summaries": summaries}
    meta = {"version": {"json": {"major": 1}}}
    return save(gpugauge, name, {"meta": meta, "benchmarks": [{"name": "a", "states": [state]}]})


def cold(**values):
    return {f"cold_time_gpu_{tag}": value for tag, value in values.items()}


STEADY = cold(mean=2, stdev_relative=3, median=1, q1=0.999, q3=1.001)


@pytest.mark.parametrize(
    ("base", "new", "ratio", "verdict"),
    [
        (STEADY, cold(mean=2, stdev_relative=3, median=1.1, iqr_relative=0.002), 1.1, "slower"),
        (STEADY, cold(mean=2), 1, "unclear"),
        (cold(mean=1, stdev_relative="inf"), cold(mean=1.1, stdev_relative=0), 1.1, "unclear"),
        (cold(mean=1), cold(mean=1.5), 1.5, "slower"),
        (cold(mean=1, stdev_relative=50), cold(mean=2, stdev_relative=0), 2, "slower"),
        (STEADY, {"batch_time_gpu_mean": 1}, None, "not-compared"),
    ],
)
def test_the_best_figure_that_both_files_have_is_compared(gpugauge, base, new, ratio, verdict):
    files = figures(gpugauge, "base", **base), figures(gpugauge, "new", **new)
    (found,) = comparison(gpugauge, *files)["rows"]
    assert (found["ratio"], found["verdict"]) == (pytest.approx(ratio), verdict)

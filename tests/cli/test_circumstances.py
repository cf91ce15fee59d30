"""What is not the kernel's doing must neither raise an alarm nor hide one."""

import json

import pytest
from bench_files import DOUBLE, function, write_bench
from made_up import comparison, report, result, save, save_history


def verdict(gpugauge, base, new):
    (row,) = comparison(gpugauge, save(gpugauge, "a.json", base), save(gpugauge, "b.json", new))[
        "rows"
    ]
    return row["verdict"], row.get("reason", "")


@pytest.mark.parametrize("pairing", ["", "one run"])
def test_a_slow_round_hides_nothing_on_either_side(gpugauge, pairing):
    uneven, steady = (
        report([result(rounds=it)], settings={"pairing": pairing}) for it in [(1, 1, 3), (2, 2, 2)]
    )
    assert verdict(gpugauge, uneven, steady)[0] == "slower"
    assert verdict(gpugauge, steady, uneven)[0] == "faster"


def test_a_loaded_host_explains_a_small_difference_and_no_large_one(gpugauge):
    quiet = [result(on="cpu")]
    busy = {"on": "cpu", "warnings": [{"kind": "busy-host", "message": "others"}]}
    found, why = verdict(gpugauge, quiet, [result(scale=1.8, **busy)])
    assert found == "unclear" and "host busy" in why
    assert verdict(gpugauge, quiet, [result(scale=4, **busy)])[0] == "slower"
    slowed = report([result(on="cpu", scale=1.3)])
    assert verdict(gpugauge, quiet, slowed)[0] == "slower"
    slowed["devices"][0]["copy_bytes_per_s"] /= 1.3
    assert verdict(gpugauge, quiet, slowed)[0] == "unclear"


def test_the_allowance_for_error_is_for_another_driver_alone(gpugauge):
    save(gpugauge, "a.json", [result(error=2e-7)])
    grown = report([result(error=3e-7)])
    gpugauge("check", save(gpugauge, "b.json", grown), "--baseline=a.json", expect=1)
    grown["devices"][0]["driver"] = "2.0"
    gpugauge("check", save(gpugauge, "b.json", grown), "--baseline=a.json")


def test_accept_drops_a_renamed_case_and_keeps_another_devices(gpugauge):
    save(gpugauge, "a.json", [result(impl="old"), result(on="opencl:0")])
    save(gpugauge, "b.json", [result(impl="new")])
    gpugauge("check", "b.json", "--baseline=a.json", "--accept=.", expect=1)
    kept = json.loads((gpugauge.folder / "a.json").read_text())["results"]
    assert [each["case"] for each in kept] == ["fft/n=1/opencl/lib", "fft/n=1/cuda/new"]


def test_tuned_from_searches_again_for_a_value_that_is_gone(gpugauge):
    def tuned(values, *flags, out):
        mine = function("mine", "return x + x", "x, A", f'tune={{"A": {values}}}')
        bench = write_bench(gpugauge.folder, DOUBLE, mine)
        return gpugauge.run(bench, "--no-timing", *flags, out=out)["results"][0]["config"]

    assert tuned([1], out="a.json") == {"A": 1}
    assert tuned([2], "--tuned-from=a.json", out="b.json") == {"A": 2}


HISTORIES = {
    "latest": [[result()]] * 7 + [[result(scale=10)]],
    "broken": [[result()]] * 3 + [[result(status="wrong")]] * 5,
    "step": [
        [result(on=f"cuda:{gpu}", scale=1.3 if gpu == 2 and i >= 4 else 1) for gpu in range(4)]
        for i in range(8)
    ],
}


@pytest.mark.parametrize("kind", HISTORIES)
def test_history_sees_the_newest_report_a_broken_case_and_one_gpu(gpugauge, kind):
    store = save_history(gpugauge, HISTORIES[kind])
    (change,) = json.loads(gpugauge("history", store, "--format=json").stdout)["changes"]
    assert (change["kind"], change["metric"]) == (kind, "status" if kind == "broken" else "time")
    assert change["to"]["commit"] == {"latest": "c7", "broken": "c3", "step": "c4"}[kind]
    assert ("cuda:2" in change["device"]) == (kind == "step")
    assert "No change" not in gpugauge("history", store).stdout


def test_a_library_that_picked_another_plan_may_round_otherwise(gpugauge):
    report = gpugauge.run("fft", "--impl=fftw", "--set=n=256", "--no-timing", out="a.json")
    (case,) = report["results"]
    case["accuracy"]["error"] *= 1.4
    for plan, status in [(case["plan"], 1), (case["plan"] + "1", 0)]:
        case["plan"] = plan
        (gpugauge.folder / "b.json").write_text(json.dumps(report))
        gpugauge("check", "b.json", "--baseline=a.json", expect=status)

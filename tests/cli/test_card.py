"""The card's state and its energy, from a mock of NVML."""

import csv

import pytest
from conftest import BUILD
from driving import HONEST, MOCK, by_impl, plugin, saved_report, sets

ONCE = ["--rounds", "1"]
STEADY = [*MOCK, "--impl", "steady", "--energy"]


def nvml(quirk="", keeps_input=""):
    folder = str(BUILD / "lib" / "gpugauge-tests")
    return {"LD_LIBRARY_PATH": folder, "MOCK_NVML": quirk, "MOCK_KEEPS_INPUT": keeps_input}


def kinds(entry):
    return [warning["kind"] for warning in entry.get("warnings", [])]


def test_the_state_has_what_the_card_offers(gpugauge):
    report = gpugauge.run(*HONEST, *ONCE, env=nvml())
    assert report["devices"][0]["state"] == {
        "sm_clock_mhz": 1700,
        "max_sm_clock_mhz": 1900,
        "memory_clock_mhz": 2600,
        "power_limit_w": 350,
        "temperature_c": 61,
        "throttle_reasons": ["power-limit", "temperature"],
    }
    assert kinds(report["devices"][0]) == kinds(report["results"][0]) == []


@pytest.mark.parametrize(("device", "quirk"), [("mock:0", "no-driver"), ("mock:1", "")])
def test_a_device_that_nvml_does_not_know_has_no_state(gpugauge, device, quirk):
    selection = [*plugin("mock"), "increment", "--impl=honest", "--device", device, *ONCE]
    assert gpugauge.run(*selection, env=nvml(quirk))["devices"][0]["state"] is None


def test_another_process_on_the_card_is_flagged_but_not_the_other_side(gpugauge):
    report = gpugauge.run(*HONEST, *ONCE, env=nvml("two-processes"))
    assert kinds(report["devices"][0]) == kinds(report["results"][0]) == ["shared-device"]
    assert "1 other process had" in gpugauge("show", "report.json").stdout
    paired = gpugauge.run(
        *HONEST, *ONCE, "--against=.", "--max-rounds=1", env=nvml("two-processes")
    )
    assert kinds(paired["results"][0]) == []


def test_energy_is_the_power_times_the_sustained_time(gpugauge):
    table = gpugauge("run", *STEADY, "--out=report.json", env=nvml(keeps_input="1")).stdout
    (result,) = saved_report(gpugauge)["results"]
    metrics = result["metrics"]
    assert metrics["power_w"] == pytest.approx(200, rel=0.1)
    assert 2e-3 < metrics["sustained_s"] < 20e-3
    assert metrics["energy_j"] == pytest.approx(metrics["power_w"] * metrics["sustained_s"])
    assert len(result["time"]["end_to_end_rounds_s"]) == 3
    assert "watts" in table
    (row,) = csv.DictReader(gpugauge("show", "report.json", "--format=csv").stdout.splitlines())
    assert float(row["energy_j"]) == pytest.approx(metrics["energy_j"])


@pytest.mark.parametrize(
    ("impl", "env", "why"),
    [
        ("steady", nvml("no-counter", "1"), "no energy counter"),
        ("steady", nvml("stuck-counter", "1"), "counter stood still"),
        ("honest", nvml(), "may overwrite its input"),
        ("idle-back-to-back", nvml("", "1"), "must skip work"),
    ],
)
def test_without_energy_it_says_why_and_the_time_stands(gpugauge, impl, env, why):
    flags = [*MOCK, *sets("n=1e5"), "--impl", impl, "--energy", *ONCE, "--out=report.json"]
    assert why in gpugauge("run", *flags, env=env).stdout
    (result,) = saved_report(gpugauge)["results"]
    assert (result["status"], "metrics" in result, kinds(result)) == ("pass", False, [])
    assert result["time"]["median_s"] > 0


def test_the_output_of_the_back_to_back_calls_is_checked(gpugauge):
    flags = [*MOCK, "--impl", "wrong-back-to-back", *ONCE]
    for energy in [[], ["--energy"]]:
        report = gpugauge.run(*flags, *energy, env=nvml(keeps_input="1"), expect=1)
        result = by_impl(report)["wrong-back-to-back"]
        assert (result["status"], "metrics" in result) == ("wrong", False)


def test_energy_needs_timing(gpugauge):
    assert "--no-timing" in gpugauge.refused("run", *HONEST, "--energy", "--no-timing")

"""Each flag on a time is tripped by a simulated device that earns it, and by no other."""

import pytest
from driving import MOCK, by_impl, saved_report, sets

LARGE = sets("n=1e5")
FLAGS = {
    "other-stream": ("clock-mismatch", "says 1600.0 µs and the host's 11606.0 µs"),
    "no-timestamps": ("clock-mismatch", "zero or reversed timestamps"),
    "a-little-fast": ("above-ceiling", "1 GB/s is more than the cache explains"),
    "overheats": ("throttled", "the GPU's clock rate fell by"),
}


def flags_of(result):
    """The host may really be busy."""
    return [each for each in result.get("warnings", []) if each["kind"] != "busy-host"]


@pytest.mark.parametrize("impl", FLAGS)
def test_a_doubtful_time_is_flagged_in_the_report_and_the_table(gpugauge, impl):
    table = gpugauge("run", *MOCK, *LARGE, f"--impl={impl},honest", "--out=report.json").stdout
    results = by_impl(saved_report(gpugauge))
    kind, message = FLAGS[impl]
    (warning,) = flags_of(results[impl])
    assert (results[impl]["status"], warning["kind"]) == ("pass", kind)
    assert message in warning["message"]
    assert "warnings" not in results["honest"]
    assert f"{kind}: {warning['message']}" in table
    assert table.count("pass, flagged") == 1


def test_speed_that_the_cache_explains_is_not_flagged(gpugauge):
    (result,) = gpugauge.run(*MOCK, "--impl", "a-little-fast", *sets("n=1000"))["results"]
    assert "warnings" not in result


def test_without_timestamps_the_time_is_the_hosts(gpugauge):
    (result,) = gpugauge.run(*MOCK, *LARGE, "--impl", "no-timestamps")["results"]
    assert result["time"]["median_s"] >= 1600e-6 and result["time"]["clock"] == "host"


@pytest.mark.parametrize(
    ("impl", "size", "message"),
    [("too-fast", "1e5", "would move at 5 GB/s"), ("no-launch", "10", "an empty kernel 3.00 µs")],
)
def test_work_that_cannot_have_happened_gets_no_time(gpugauge, impl, size, message):
    results = by_impl(gpugauge.run(*MOCK, *sets(f"n={size}"), f"--impl={impl},honest", expect=1))
    assert (results[impl]["status"], "time" in results[impl]) == ("wrong", False)
    assert message in results[impl]["message"] and results["honest"]["status"] == "pass"
    gpugauge("check", "report.json", expect=1)


def test_ceilings_are_the_devices_own(gpugauge):
    (device,) = gpugauge.run(*MOCK, "--impl", "honest")["devices"]
    ceilings = [device[key] for key in ["copy_bytes_per_s", "f32_flops_per_s", "empty_kernel_s"]]
    assert ceilings == pytest.approx([1e9, 1e12, 3e-6])
    # Each is the better of plain multiply-adds and a library's product.
    assert [device["f64_flops_per_s"], device["f16_flops_per_s"]] == pytest.approx([2.5e11, 8e12])
    assert min(device["upload_bytes_per_s"], device["download_bytes_per_s"]) > 1e6


def test_skipping_work_that_is_already_there_gains_nothing(gpugauge):
    results = by_impl(gpugauge.run(*MOCK, "--impl", "lazy,honest"))
    assert results["lazy"]["time"]["median_s"] == results["honest"]["time"]["median_s"]

"""The whole of the accuracy suites on Intel's CPU runtime."""

import json

import pytest
from conftest import ROOT


@pytest.mark.parametrize("suite", ["accuracy", "pipeline-accuracy"])
def test_our_kernels_pass(gpugauge, intel_opencl, suite):
    # The textbook FFTs decline some shapes on any device.
    on_pocl = json.loads((ROOT / "results/accuracy-baseline.json").read_text())["results"]
    declined = {each["case"] for each in on_pocl if each["status"] == "unsupported"}
    report = gpugauge.run("--suite", suite, "--device", "opencl", env=intel_opencl)
    ours = [each for each in report["results"] if each["impl"] not in ("clfft", "vkfft")]
    assert ours
    for each in ours:
        assert each["status"] == ("unsupported" if each["case"] in declined else "pass"), each

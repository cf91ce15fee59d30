"""The whole of the accuracy suites on Intel's CPU runtime."""

import pytest


@pytest.mark.parametrize("suite", ["accuracy", "pipeline-accuracy"])
def test_our_kernels_pass(gpugauge, intel_opencl, suite):
    report = gpugauge.run("--suite", suite, "--device", "opencl", env=intel_opencl)
    ours = [each for each in report["results"] if each["impl"] not in ("clfft", "vkfft")]
    assert ours and [each["case"] for each in ours if each["status"] != "pass"] == []

"""The guides, from a copy that CMake has installed."""

import subprocess

import pytest
from guides import GUIDES


@pytest.mark.parametrize("guide", GUIDES)
def test_a_guide_can_be_followed(gpugauge, opencl_cpu, guide):
    prefix = gpugauge.folder / "prefix"
    subprocess.run(["cmake", "--install", gpugauge.build, "--prefix", prefix], check=True)
    gpugauge.program = prefix / "bin/gpugauge"
    guide(gpugauge, prefix)

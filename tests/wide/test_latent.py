"""`fuzz` on kernels that pass `run`: 20 with latent bugs and 10 without, all model-labelled."""

import re

from conftest import ROOT


def findings(gpugauge, device, name, seconds):
    """Whether each of the file's workloads got one."""
    file = ROOT / f"tests/latent/{name}.py"
    gpugauge.run(file, "--no-timing", "--device", device)
    flags = ["--plugin", file, "--device", device, f"--seconds={seconds}", "--out=fuzz.json"]
    workloads = re.findall(r"@gg.workload.*\ndef (\w+)", file.read_text())
    return {it: gpugauge("fuzz", it, *flags, expect=None).returncode for it in workloads}


def test_it_finds_the_bugs(gpugauge, opencl_cpu):
    found = findings(gpugauge, opencl_cpu, "sizes", 30) | findings(
        gpugauge, opencl_cpu, "values", 30
    )
    assert len(found) == 20 and list(found.values()).count(1) >= 19, found


def test_it_accuses_no_honest_kernel(gpugauge, opencl_cpu):
    assert list(findings(gpugauge, opencl_cpu, "honest", 30).values()) == [0] * 10

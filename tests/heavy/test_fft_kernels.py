"""The textbook FFT kernels under Oclgrind, which finds stray accesses and data races."""

import json
import shutil
import subprocess

import pytest


@pytest.mark.parametrize(
    ("impl", "settings"),
    [
        ("butterfly", ["n=1,16", "batch=3", "kind=r2c,c2r,c2c,power", "type=f32,f64"]),
        ("matrix", ["n=9", "batch=65", "kind=c2r"]),
        ("matrix", ["n=130", "batch=1", "kind=r2c", "type=f64"]),
    ],
)
def test_clean_under_oclgrind(gpugauge, impl, settings):
    if shutil.which("oclgrind") is None:
        pytest.skip("Oclgrind is not installed")
    log = gpugauge.folder / "oclgrind.log"
    report = gpugauge.folder / "report.json"
    run = ["run", "fft", "--device", "opencl", "--impl", impl, "--in-process", "--no-timing"]
    sets = [f"--set={setting}" for setting in settings]
    oclgrind = ["oclgrind", "--data-races", "--log", log]
    subprocess.run([*oclgrind, gpugauge.program, *run, *sets, "--out", report], check=True)
    found = json.loads(report.read_text())
    assert "Oclgrind" in found["devices"][0]["name"]
    assert {result["status"] for result in found["results"]} == {"pass"}
    assert log.read_text() == ""

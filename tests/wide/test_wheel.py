"""The wheel and `pip install`, each in a fresh virtual environment."""

import json
import re
import subprocess
import sys

import pytest
from conftest import ROOT
from guides import GUIDES

OF_EVERY_LINUX = re.compile(
    r"linux-vdso|ld-linux|lib(c|m|dl|pthread|rt|util|z|mvec|gcc_s|stdc\+\+)\.so"
)


def install(gpugauge, requirement):
    """Returns the package's folder."""
    venv = gpugauge.folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", requirement], check=True)
    gpugauge.program = venv / "bin/gpugauge"
    (package,) = venv.glob("lib/python*/site-packages/gpugauge")
    return package


def assert_it_works(gpugauge, package, device):
    example = package / "share/doc/gpugauge/examples/python/softmax.py"
    # It runs on its own Python, whatever that variable says.
    env = {"GPUGAUGE_PYTHON": "no-such-python"}
    report = gpugauge.run(example, "--set=rows=8", "--device", device, "--rounds=1", env=env)
    assert [result["status"] for result in report["results"]] == ["pass"]
    code = "import gpugauge as gg; print(gg.run('fft', device='cpu', no_timing=True))"
    python = gpugauge.program.with_name("python")
    assert "1 pass" in subprocess.check_output([python, "-c", code], cwd=gpugauge.folder, text=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([ROOT / "scripts/wheel", folder], check=True)
    (file,) = folder.glob("gpugauge-*-py3-none-manylinux*.whl")
    return file


def test_the_wheel_takes_no_library_from_the_system(gpugauge, opencl_cpu, wheel):
    package = install(gpugauge, f"{wheel}[cuda]")
    assert_it_works(gpugauge, package, opencl_cpu)
    for module in package.glob("lib/gpugauge/*.so"):
        for line in subprocess.check_output(["ldd", module], text=True).splitlines():
            is_the_driver = "libcuda.so" in line
            assert OF_EVERY_LINUX.search(line) or str(package.parent) in line or is_the_driver
    missing = json.loads(gpugauge("devices", "--json").stdout)["unavailable"]
    assert not [each for each in missing if each["what"] in ("cuda/cufft", "cuda/stockham")]


@pytest.mark.parametrize("guide", GUIDES)
def test_a_guide_can_be_followed_from_the_wheel(gpugauge, opencl_cpu, wheel, guide):
    guide(gpugauge, install(gpugauge, str(wheel)))


def test_pip_installs_from_git(gpugauge, opencl_cpu):
    assert_it_works(gpugauge, install(gpugauge, f"git+file://{ROOT}"), opencl_cpu)

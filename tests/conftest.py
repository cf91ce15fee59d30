"""Fixtures for the tests that drive the built program."""

import functools
import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("GPUGAUGE_BUILD_DIR", ROOT / "build"))
PROGRAM = BUILD / "bin" / "gpugauge"
CTEST_SKIPPED = 77
# Bench files need what the tests need.
os.environ["GPUGAUGE_PYTHON"] = os.environ.get("GPUGAUGE_TEST_PYTHON", sys.executable)


class Gpugauge:
    """Runs gpugauge in a test's own folder."""

    root = ROOT
    build = BUILD
    program = PROGRAM

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *args, expect=0, env=None):
        done = subprocess.run(
            [self.program, *map(str, args)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        assert expect in (None, done.returncode), done.stdout[-4000:] + done.stderr[-4000:]
        return done

    def run(self, *args, expect=0, out="report.json", env=None):
        """The report of `gpugauge run`."""
        self("run", *args, "--out", out, expect=expect, env=env)
        return json.loads((self.folder / out).read_text())

    def refused(self, *args):
        """The message of a command that must exit 2."""
        return self(*args, expect=2).stderr


@pytest.fixture
def gpugauge(tmp_path):
    return Gpugauge(tmp_path)


@functools.cache
def survey():
    return json.loads(subprocess.check_output([PROGRAM, "devices", "--json"]))["devices"]


def find_device(backend, kind):
    for found in survey():
        if (found["backend"], found["type"]) == (backend, kind):
            return found["id"]
    return pytest.skip(f"no {backend} device of type {kind}")


GPUS = [
    pytest.param(("cuda", "gpu"), id="cuda", marks=pytest.mark.gpu),
    pytest.param(("opencl", "gpu"), id="opencl-gpu", marks=pytest.mark.gpu),
]
POCL = pytest.param(("opencl", "cpu"), id="opencl-cpu")


@pytest.fixture(params=[pytest.param(("cpu", "cpu"), id="cpu"), POCL, *GPUS])
def device(request):
    """The id of each kind of device."""
    return find_device(*request.param)


@pytest.fixture(params=[POCL, *GPUS])
def kernel_device(request):
    """The id of each kind of device that runs kernels."""
    return find_device(*request.param)


@pytest.fixture
def opencl_cpu():
    return find_device("opencl", "cpu")


@pytest.fixture(scope="session")
def intel_opencl():
    """The environment in which Intel's CPU runtime, from PyPI, is the only OpenCL."""
    prefix = BUILD / "intel-opencl"
    vendor_file = prefix / "vendors/intel.icd"
    if platform.machine() != "x86_64":
        pytest.skip("Intel's runtime is for x86-64")
    if not vendor_file.exists():
        packages = [f"{name}==2026.2.1" for name in ("intel-opencl-rt", "intel-cmplr-lib-rt")]
        subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
        subprocess.run([prefix / "bin/pip", "install", "--quiet", *packages], check=True)
        vendor_file.parent.mkdir(exist_ok=True)
        vendor_file.write_text(f"{prefix}/lib/libintelocl.so\n")
    return {"OCL_ICD_VENDORS": f"{vendor_file.parent}/", "OCL_ICD_FILENAMES": ""}


@pytest.fixture(params=GPUS)
def any_gpu(request):
    return find_device(*request.param)


@pytest.fixture(params=GPUS[:1])
def cuda_gpu(request):
    return find_device(*request.param)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Skips before the fixtures, some of which take minutes to build."""
    if item.get_closest_marker("gpu") and all(each["type"] != "gpu" for each in survey()):
        pytest.skip("no GPU")


def pytest_sessionfinish(session, exitstatus):
    """Tells CTest when every test was skipped, which it would otherwise count as a pass."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    only_for_gpus = (
        exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and "deselected" in reporter.stats
    )
    if only_for_gpus or (exitstatus == pytest.ExitCode.OK and not reporter.stats.get("passed")):
        session.exitstatus = CTEST_SKIPPED

"""`devices`: what can run, and what cannot, why, and the fix."""

import json
import shutil

import pytest
from driving import cases, plugin, sets, statuses


def survey(gpugauge, *flags, env=None):
    found = json.loads(gpugauge("devices", "--json", *flags, env=env).stdout)
    unavailable = {each["what"]: each for each in found["unavailable"]}
    return {each["id"]: each for each in found["devices"]}, unavailable


@pytest.fixture
def modules(gpugauge):
    """The modules of a copy of the program, which `gpugauge` then runs."""
    copy = gpugauge.folder / "copy"
    folder = copy / "lib" / "gpugauge"
    folder.mkdir(parents=True)
    for module in (gpugauge.build / "lib" / "gpugauge").iterdir():
        (folder / module.name).symlink_to(module)
    (copy / "bin").mkdir()
    gpugauge.program = shutil.copy(gpugauge.program, copy / "bin")
    return folder


def test_devices_are_described_gpus_first(gpugauge):
    devices, _ = survey(gpugauge, *plugin("mock"))
    assert list(devices).index("mock:0") < list(devices).index("cpu")
    assert devices["mock:0"]["memory_bytes"] == 16 << 20
    assert devices["cpu"]["libraries"]["fftw"].startswith("3.")
    assert "mock:0    Mock GPU" in gpugauge("devices", *plugin("mock")).stdout


def test_a_backend_is_either_there_or_explained(gpugauge):
    devices, unavailable = survey(gpugauge)
    for backend in ["cuda", "opencl"]:
        assert f"{backend}:0" in devices or unavailable[backend]["cure"]


def test_a_module_that_does_not_load_costs_only_itself(gpugauge, modules):
    (modules / "cpu-fftw.so").unlink()
    (modules / "cpu-fftw.so").write_text("not a library")
    text = gpugauge("devices").stdout
    assert "cpu/fftw: " in text
    assert "cpu-fftw.so: file too short\n    Fix: install libfftw3-dev" in text
    refusal = gpugauge.refused("run", "fft", "--device", "cpu", "--impl", "fftw")
    assert "cpu/fftw is unavailable" in refusal

    report = gpugauge.run("settle", *sets("n=5"), "--device", "cpu", "--no-timing")
    assert statuses(report) == ["pass"]
    assert "cpu/fftw" in [each["what"] for each in report["unavailable"]]


def test_run_lists_only_what_the_selection_would_have_used(gpugauge, modules):
    (modules / "cpu-fftw.so").unlink()

    def said(*selection):
        return gpugauge("run", *selection, "--no-timing", "--out", "report.json").stdout

    both = ["fft", "settle", *sets("n=8"), "--device", "cpu"]
    assert "cpu/fftw: " in said(*both)
    assert "Not available" not in said(*both, "--impl", "openmp")
    assert "Not available" not in said("settle", *sets("n=8"), "--device", "cpu")


def test_a_workload_whose_module_is_gone_is_not_merely_unknown(gpugauge, modules):
    (modules / "fft.so").unlink()
    refusal = gpugauge.refused("run", "fft")
    assert "fft is unavailable" in refusal
    assert "Fix: install libfftw3-dev" in refusal


def test_an_absent_backends_implementations_are_told_from_slips(gpugauge, modules):
    for module in modules.glob("cuda*.so"):
        module.unlink()
    fft = ["fft", "--device", "cpu", "--impl"]
    assert [each["impl"] for each in cases(gpugauge, *fft, "fftw,cufft,cub")] == ["fftw"]
    assert "did you mean 'vkfft'?" in gpugauge.refused("list", *fft, "fftw,vkft")
    refusal = gpugauge.refused("list", *fft, "cufft")
    assert "cuda is unavailable" in refusal and "unknown" not in refusal


@pytest.mark.parametrize("backend", ["cuda", "opencl"])
def test_a_backend_lists_all_of_its_implementations(gpugauge, backend):
    entries = json.loads((gpugauge.build / "lib/gpugauge/modules.json").read_text())
    (listed,) = (each["implementations"] for each in entries if each["what"] == backend)
    workloads = json.loads(gpugauge("list", "--json").stdout)["workloads"]
    offered = [each for workload in workloads for each in workload["implementations"]]
    loaded = {each["name"] for each in offered if each["backend"] == backend}
    if not loaded:
        pytest.skip(f"built without {backend}")
    assert loaded <= set(listed.split(","))


def test_the_working_directory_is_never_searched(gpugauge, modules):
    (modules / "cpu-fftw.so").rename(gpugauge.folder / "cpu-fftw.so")
    assert "cpu/fftw" in survey(gpugauge)[1]


def test_a_driver_that_crashes_costs_only_its_backend(gpugauge):
    env = {"MOCK_DRIVER": "crashes"}
    devices, unavailable = survey(gpugauge, *plugin("mock"), env=env)
    assert "cpu" in devices
    assert "looking for devices failed: the worker died of signal 6" in unavailable["mock"]["why"]
    done = gpugauge("run", "increment", *plugin("mock"), "--device", "mock:0", env=env, expect=2)
    assert "mock is unavailable" in done.stderr


@pytest.mark.usefixtures("opencl_cpu")
def test_a_gpu_that_opencl_does_not_see(gpugauge):
    _, unavailable = survey(gpugauge, *plugin("mock"))
    assert unavailable["opencl/gpu"]["why"].endswith(", and opencl does not")
    assert "OCL_ICD_FILENAMES" in unavailable["opencl/gpu"]["cure"]


def test_no_gpu_is_unseen_where_there_is_none(gpugauge):
    assert "opencl/gpu" not in survey(gpugauge, env={"CUDA_VISIBLE_DEVICES": ""})[1]

"""Other people's drivers and devices, through a preloaded library that disguises this machine's."""

import json
import re

import pytest
from conftest import BUILD
from driving import sets

SETTLE = ["settle", *sets("n=1000"), "--impl=naive"]
FFT = ["fft", *sets("n=64", "batch=65", "kind=c2c")]


def preloading(name, **env):
    return {"LD_PRELOAD": str(BUILD / f"lib/gpugauge-tests/{name}.so"), **env}


def outcome(gpugauge, *selection, expect=2, **env):
    """The status and message of one case."""
    # Only a timed case locks the host's pages.
    is_timed = "MapBuffer" in env.get("FAILING", "")
    flags = [*selection, "--rounds=1" if is_timed else "--no-timing", "--device", "opencl:0"]
    report = gpugauge.run(*flags, env=preloading("opencl-driver", **env), expect=expect)
    (result,) = report["results"]
    return result["status"], result["message"]


def require_module(name):
    if not (BUILD / f"lib/gpugauge/{name}.so").exists():
        pytest.skip(f"built without {name}")


@pytest.mark.usefixtures("opencl_cpu")
class TestOpencl:
    @pytest.mark.parametrize(
        "failing",
        [
            "clCreateBuffer -4",
            "clCreateBuffer -6",
            "clEnqueueMapBuffer -12",
            "clEnqueueFillBuffer -4",
            "clBuildProgram -6",
            "clEnqueueNDRangeKernel -4",
        ],
    )
    def test_running_out_of_memory_skips_the_case(self, gpugauge, failing):
        status, message = outcome(gpugauge, *SETTLE, FAILING=failing, DEVICE="integrated")
        assert status == "skipped"
        assert f"status {failing.split()[1]} (CL_" in message

    def test_any_other_failure_is_an_error(self, gpugauge):
        failing = "clEnqueueNDRangeKernel -5"
        assert outcome(gpugauge, *SETTLE, FAILING=failing, expect=1)[0] == "error"

    @pytest.mark.parametrize(
        ("impl", "failing", "status", "cause"),
        [
            ("vkfft", "tables -4", "skipped", "VkFFT error"),
            ("clfft", "tables -4", "skipped", "clFFT status -4"),
            ("clfft", "library-kernels -11", "unsupported", "the driver rejects clFFT's kernel"),
        ],
    )
    def test_a_library_names_its_cause(self, gpugauge, impl, failing, status, cause):
        require_module(f"opencl-{impl}")
        found, message = outcome(gpugauge, *FFT, "--impl", impl, FAILING=failing)
        assert found == status
        assert cause in message

    def test_an_integrated_gpus_buffers_come_out_of_the_hosts_memory(self, gpugauge):
        def host_bytes(device):
            _, message = outcome(gpugauge, "settle", "--set=n=1e12", "--impl=naive", DEVICE=device)
            return int(re.match(r"needs (\d+) bytes of host memory", message)[1])

        assert host_bytes("integrated") - host_bytes("rocm") == 2 * 40 * 10**12

    def test_under_rocm_a_card_goes_by_its_model(self, gpugauge):
        said = gpugauge("devices", env=preloading("opencl-driver", DEVICE="rocm")).stdout
        assert "opencl:0  AMD Instinct MI210 (gfx90a)\n" in said

    def test_an_accelerator_is_no_gpu_and_runs_only_by_name(self, gpugauge):
        env = preloading("opencl-driver", DEVICE="accelerator")
        devices = json.loads(gpugauge("devices", "--json", env=env).stdout)["devices"]
        assert {each["type"] for each in devices if each["backend"] == "opencl"} == {"accelerator"}
        assert "/opencl/" not in gpugauge("list", "settle", env=env).stdout
        assert "/opencl/" in gpugauge("list", "settle", "--device", "opencl", env=env).stdout


@pytest.mark.parametrize("impl", ["cufft", "cublas"])
def test_a_cuda_library_without_memory_skips_the_case(gpugauge, cuda_gpu, impl):
    require_module(f"cuda-{impl}")
    flags = [*FFT, "--impl", impl, "--no-timing", "--device", cuda_gpu]
    (result,) = gpugauge.run(*flags, env=preloading("full-cuda-libraries"), expect=2)["results"]
    assert result["status"] == "skipped"


def test_a_report_says_which_code_the_card_ran(gpugauge, cuda_gpu):
    (device,) = gpugauge.run(*SETTLE, "--no-timing", "--device", cuda_gpu)["devices"]
    assert re.fullmatch(r"sm_\d+|compute_\d+ PTX", device["libraries"]["kernels"])

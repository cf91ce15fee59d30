"""Our OpenCL kernels under Oclgrind, which finds stray accesses, data races and bad API calls."""

import re
import shutil
import subprocess

import pytest
from driving import plugin, saved_report, sets
from small_problems import PROBLEMS, in_process, own_kernels, own_kernels_suite

pytestmark = [
    pytest.mark.skipif(shutil.which("oclgrind") is None, reason="Oclgrind is not installed"),
    pytest.mark.usefixtures("opencl_cpu"),
]


def complaints(gpugauge, *selection, local_bytes=49152, group=1024):
    """What Oclgrind has to say about a run whose results are right.

    The default limits are those of NVIDIA's driver, so that plans come out as they do on a GPU.
    """
    log = gpugauge.folder / "oclgrind.log"
    limits = ["--local-mem-size", str(local_bytes), "--max-wgsize", str(group)]
    oclgrind = [
        "oclgrind",
        "--data-races",
        "--uniform-writes",
        "--check-api",
        *limits,
        "--log",
        log,
    ]
    command = [*oclgrind, gpugauge.program, "run", *selection, *in_process("opencl")]
    done = subprocess.run(command, cwd=gpugauge.folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    assert "Oclgrind" in saved_report(gpugauge)["devices"][0]["name"]
    # Apart from our progress, the compiler counts the warnings that -w hid. clFFT asks for a
    # teardown at exit, which could come after the driver's own.
    harmless = r"(round 1/1: .*|Report: .*|\d+ warnings? generated\.|.*cl(FFT res|fftTeardown).*)\n"
    return log.read_text() + re.sub(harmless, "", done.stderr)


@pytest.mark.parametrize("workload", dict(PROBLEMS))
def test_our_kernels_are_clean(gpugauge, workload):
    assert complaints(gpugauge, *own_kernels_suite(gpugauge, "opencl"), workload)[:4000] == ""
    results = saved_report(gpugauge)["results"]
    passed = {result["impl"] for result in results if result["status"] == "pass"}
    assert passed == set(own_kernels(gpugauge, "opencl")[workload])


def unsupported(gpugauge):
    results = saved_report(gpugauge)["results"]
    assert {each["status"] for each in results} == {"pass", "unsupported"}
    return {
        f"{each['workload']}/{each['impl']}": each["message"]
        for each in results
        if each["status"] == "unsupported"
    }


def test_most_kernels_run_in_work_groups_of_64(gpugauge):
    workloads = ["fft", "julia", "hash-compare", "hash-sort", "hash-tree", "copy", "settle"]
    sizes = sets("n=300", "fft.n=16", "batch=3", "size=70", "iterations=43", "op=scatter_if,copy")
    ours = ["--impl", "naive,tuned,butterfly,matrix,stockham"]
    assert complaints(gpugauge, *workloads, *sizes, *ours, group=64) == ""
    cause = "the device has no work-groups of 256"
    assert unsupported(gpugauge) == {"fft/matrix": cause, "hash-sort/tuned": cause}


def test_too_little_local_memory_is_unsupported(gpugauge):
    complaints(gpugauge, "settle", *sets("n=5"), local_bytes=4096)
    assert "bytes of local memory, and the device has 4096" in unsupported(gpugauge)["settle/tuned"]


def test_records_of_one_and_two_blocks_are_hashed_cleanly(gpugauge):
    (gpugauge.folder / "records.txt").write_text("\n".join("x" * n for n in range(53, 122)))
    assert complaints(gpugauge, "hash-compare", "--input", "records.txt") == ""


@pytest.mark.parametrize(
    ("impl", "complaint"), [("races", "data race"), ("reads-past", "Invalid read of size 4")]
)
def test_a_planted_fault_is_not(gpugauge, impl, complaint):
    planted = ["copy", *plugin("opencl-faults"), *sets("op=copy", "n=16"), "--impl", impl]
    assert complaint in complaints(gpugauge, *planted)

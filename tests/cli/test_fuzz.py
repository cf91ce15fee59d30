"""The search for inputs that break a kernel."""

import json
import re
import shlex
import shutil

import pytest
from bench_files import DOUBLE, function, kernel, write_bench, write_kernel
from conftest import ROOT

LATENT = ROOT / "tests/latent"
ROWS = """
@gg.workload(rows=8, cols=64)
def double(rng, rows, cols):
    return {"x": rng.standard_normal((rows, cols), dtype=np.float32)}

double.reference(lambda x: {"y": 2 * x})
"""
VECTORS = function("mine", "y[:, : cols // 4 * 4] = 2 * x[:, : cols // 4 * 4]", "x, y, cols")


def fuzz(gpugauge, *args, expect, seconds=120):
    """A search ends at its finding, so ample time costs nothing."""
    said = gpugauge("fuzz", *args, f"--seconds={seconds}", "--out=fuzz.json", expect=expect).stdout
    return said, json.loads((gpugauge.folder / "fuzz.json").read_text())["results"]


def fuzz_past(problems, gpugauge, *args):
    """A search that finds nothing, with as much time as this machine needs for so many problems."""
    for seconds in [1, 3, 9, 27, 81]:
        said, results = fuzz(gpugauge, *args, expect=0, seconds=seconds)
        if len(results) >= problems:
            return said, results
    raise AssertionError(said)


def repeat(gpugauge, said):
    (command,) = re.findall(r"^  gpugauge (run .*)", said, re.MULTILINE)
    return gpugauge(*shlex.split(command), "--no-timing", "--timeout=2", expect=1).stdout


def test_it_shrinks_a_failure_names_its_pattern_and_prints_the_command(gpugauge):
    bench = write_bench(gpugauge.folder, ROWS, VECTORS, name="my bench.py")
    said, results = fuzz(gpugauge, bench, expect=1)
    assert "double/cpu/mine is wrong when cols is not a multiple of 4." in said
    assert [it["params"] for it in results if it["status"] != "pass"] == [{"rows": 1, "cols": 1}]
    assert "unwritten" in repeat(gpugauge, said)
    assert "[wrong]" in gpugauge("check", "fuzz.json", expect=1).stdout


def test_where_states_a_precondition_and_a_seed_repeats_the_order(gpugauge):
    guarded = VECTORS.replace(
        '"mine", ', '"mine", where=lambda cols, fuzz: cols % 4 == 0 and fuzz != "tiny"'
    )
    bench = write_bench(gpugauge.folder, ROWS, guarded)
    said, first = fuzz_past(30, gpugauge, bench)
    assert "that it does not take" in said and "large" in said and "tiny" not in said
    (gpugauge.folder / "fuzz.json").rename(gpugauge.folder / "longer.json")
    _, again = fuzz_past(4, gpugauge, bench)
    assert all(a["case"] == b["case"] for a, b in zip(first, again, strict=False))
    gpugauge("check", "fuzz.json", "--baseline=longer.json")


@pytest.mark.parametrize(("act", "verb"), [("os.abort()", "crashes"), ("time.sleep(99)", "hangs")])
def test_it_survives_a_crash_and_a_hang_in_one_candidate(gpugauge, act, verb):
    mine = function(
        "mine", f"n == 1 and A == 2 and {act}; return x + x", "x, n, A", 'tune={"A": [1, 2]}'
    )
    bench = write_bench(gpugauge.folder, "import os, time", DOUBLE, mine)
    said, _ = fuzz(gpugauge, bench, "--timeout=3", expect=1)
    assert re.search(f"mine {verb}.*, with A=2", said) and "--set n=1" in said


def test_values_find_a_softmax_that_never_subtracts_its_maximum(gpugauge, opencl_cpu):
    flags = ["unshifted_softmax", "--plugin", LATENT / "values.py", "--device", opencl_cpu]
    gpugauge.run(*flags, "--no-timing")
    said, _ = fuzz(gpugauge, *flags, expect=1)
    assert "on large values" in said and ",fuzz=large/opencl/buggy" in repeat(gpugauge, said)


def test_what_the_reference_cannot_judge_is_left_out(gpugauge):
    exponential = DOUBLE.replace("2 * x", "np.exp(x)")
    bench = write_bench(gpugauge.folder, exponential, function("mine", "return np.exp(x)"))
    report = gpugauge.run(bench, "--fuzz=large,ties", "--no-timing")
    assert [it["status"] for it in report["results"]] == ["unsupported", "pass"]
    assert "overflows" in report["results"][0]["message"]
    assert "bench file" in gpugauge.refused("run", "fft", "--fuzz=large")


HONEST_ON_EXTREMES = """
@gg.workload
def both(rng):
    return {"x": rng.random(1 << 19, dtype=np.float32)}

both.reference(lambda x: {"total": x.sum(keepdims=True), "silu": x / (1 + np.exp(-x))})

@both.implementation("mine")
def mine(x):
    by_warp = x.reshape(-1, 32).sum(axis=1).cumsum()[-1:]
    return {"total": by_warp, "silu": x * np.float32(1 / 7) * 7 / (1 + np.exp(-x))}
"""


def test_equal_terms_and_a_saturated_function_accuse_no_honest_kernel(gpugauge):
    bench = write_bench(gpugauge.folder, HONEST_ON_EXTREMES)
    for seed in range(1, 4):
        report = gpugauge.run(bench, "--fuzz=ties,shifted", "--no-timing", f"--seed={seed}")
        assert [it["status"] for it in report["results"]] == ["pass", "pass"]


def test_a_vector_load_fails_on_unaligned_buffers(gpugauge, cuda_gpu):
    body = """if (4 * i >= n) return;
        const float4 v = ((const float4*)x)[i];
        ((float4*)y)[i] = {2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w};"""
    file = write_kernel(gpugauge.folder, cuda_gpu, body)
    bench = write_bench(
        gpugauge.folder,
        DOUBLE,
        kernel(file),
        kernel(file, "careful", where="lambda fuzz: not fuzz"),
    )
    report = gpugauge.run(bench, "--fuzz=unaligned", "--no-timing", "--device", cuda_gpu, expect=1)
    assert [it["status"] for it in report["results"]] == ["error", "unsupported"]
    assert "misaligned" in report["results"][0]["message"]


def test_built_in_workloads_get_the_search_over_sizes(gpugauge):
    said, results = fuzz_past(20, gpugauge, "fft", "--impl=fftw")
    assert "n from 1 to" in said or "n from 2 to" in said
    assert len({it["params"]["batch"] for it in results}) > 3


#: Both give the right answer.
HIDDEN = {
    "stray": "y[i] = 2 * x[i] + (x[i + 1] == 12345.0f);",
    "race": "SHARED float t[32]; t[i % 32] = 1; y[i] = 2 * x[i] + (t[(i + 1) % 32] == 12345.0f);",
}


@pytest.mark.parametrize("fault", HIDDEN)
def test_a_sanitizer_finds_what_no_output_shows(gpugauge, kernel_device, fault):
    is_cuda = kernel_device.startswith("cuda")
    if not shutil.which("compute-sanitizer" if is_cuda else "oclgrind"):
        pytest.skip("the sanitizer is not installed")
    body = HIDDEN[fault].replace("SHARED", "__shared__ volatile" if is_cuda else "local volatile")
    file = write_kernel(gpugauge.folder, kernel_device, body)
    bench = write_bench(gpugauge.folder, DOUBLE, kernel(file, where="lambda n: n % 32 == 0"))
    said, results = fuzz(
        gpugauge, bench, "--device", kernel_device, "--sanitize", expect=1, seconds=1
    )
    (message,) = [it["message"] for it in results if it["status"] == "wrong"]
    assert re.search("[Rr]ace" if fault == "race" else "Invalid", message), said
    assert re.search(r"double\.cu:3|line 3.*double\.cl", message), message

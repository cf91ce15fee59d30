"""Faults that need a GPU, and our CUDA kernels under NVIDIA's checker and profiler."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from driving import by_impl, plugin, sets, statuses
from small_problems import in_process, own_kernels_suite

COPY = ["copy", *plugin("cuda-faults"), *sets("op=copy", "n=1001")]


def under(tool, gpugauge, *args):
    """The exit status and output of a run under one of NVIDIA's tools."""
    if shutil.which(tool[0]) is None:
        pytest.skip(f"{tool[0]} is not installed")
    command = [*tool, gpugauge.program, "run", *args]
    env = {**os.environ, "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        command, cwd=gpugauge.folder, env=env, capture_output=True, text=True, check=False
    )
    return done.returncode, done.stdout + done.stderr


def test_faults_that_need_a_gpu(gpugauge, cuda_gpu):
    causes = {
        "illegal-address": ("error", "illegal memory access"),
        "right": ("pass", ""),
        "host-thread": ("wrong", "work outside the timed window"),
        "replays": ("wrong", "replays a stored result"),
        "remembers": ("wrong", "it remembers answers"),
        "wrong-once": ("wrong", "on call 13"),
    }
    flags = ["--impl", ",".join(causes), "--device", cuda_gpu, "--rounds", 1]
    results = by_impl(gpugauge.run(*COPY, *flags, expect=1))
    for impl, (status, message) in causes.items():
        assert results[impl]["status"] == status
        assert message in results[impl]["message"]


def test_our_kernels_are_clean_under_compute_sanitizer(gpugauge, cuda_gpu):
    """The planted faults show that each tool can fail. All go at once, since each is slow."""
    suite = own_kernels_suite(gpugauge, "cuda")
    shards = 7
    jobs = {("memcheck", "planted"): [*COPY, "--impl=reads-past"]}
    jobs["racecheck", "planted"] = [*COPY, "--impl=races"]
    for tool in ["memcheck", "racecheck"]:
        jobs |= {(tool, shard): [*suite, f"--shard={shard}/{shards}"] for shard in range(shards)}

    def run(job):
        tool = ["compute-sanitizer", "--tool", job[0], "--error-exitcode", "99"]
        tool += ["--max-connections", "64"]
        if job[0] == "memcheck":
            # Allocations can touch, and a stray access would then land in the next one.
            tool += ["--padding", "512"]
        return under(tool, gpugauge, *jobs[job], *in_process(cuda_gpu, f"{job[0]}-{job[1]}.json"))

    with ThreadPoolExecutor(len(jobs)) as pool:
        outcomes = dict(zip(jobs, pool.map(run, jobs), strict=True))
    assert "Invalid __global__ read of size 4" in outcomes.pop(("memcheck", "planted"))[1]
    assert "Race reported" in outcomes.pop(("racecheck", "planted"))[1]
    for (tool, shard), (status, output) in outcomes.items():
        assert status == 0, output[:6000]
        assert re.search("SUMMARY: 0 (errors|hazards)", output), output[:6000]
        report = json.loads((gpugauge.folder / f"{tool}-{shard}.json").read_text())
        assert "pass" in statuses(report)


def test_nsight_compute_sees_a_range_a_case(gpugauge, cuda_gpu):
    ncu = ["ncu", "--clock-control", "none", "--nvtx", "--kernel-name", "regex:right"]
    ncu += ["--launch-count", "1", "--metrics", "gpu__time_duration.sum"]
    status, output = under(ncu, gpugauge, *COPY, "--impl=right", *in_process(cuda_gpu))
    assert status == 0, output
    assert re.search(r"NVTX Push/Pop Stack.*op=copy,n=1001,type=u32/cuda/right", output, re.DOTALL)

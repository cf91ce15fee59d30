"""Our FFT over lengths, kinds and types, and on data that is hard for its short cuts."""

import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import ROOT
from driving import FFT_KINDS, write_suite


def seeded_problems():
    """Every length to 130, and 100 more up to 2^21, spread evenly over the exponents."""
    chance = random.Random(1)
    lengths = [*range(1, 131), *(int(2 ** chance.uniform(7, 21)) for _ in range(100))]
    return [
        {
            "n": n,
            "batch": chance.choice([1, 3, 70] if n < 5000 else [1, 3]),
            "kind": chance.choice(FFT_KINDS),
            "type": chance.choice(["f32", "f64"]),
        }
        for n in lengths
    ]


def assert_all_pass(gpugauge, device, problems, processes=1, workload="fft"):
    entries = [{"workload": workload, "set": each, "impl": "stockham"} for each in problems]
    suite = write_suite(gpugauge, *entries, timing=False)

    def run_shard(index):
        selection = [*suite, "--device", device, "--shard", f"{index}/{processes}"]
        threads = {"OMP_NUM_THREADS": "1"} if processes > 1 else {}
        return gpugauge.run(*selection, out=f"{index}.json", env=threads)["results"]

    with ThreadPoolExecutor(processes) as pool:
        results = [each for shard in pool.map(run_shard, range(processes)) for each in shard]
    assert [each["status"] for each in results] == ["pass"] * len(problems)


def test_a_few_of_the_seeded_lengths(gpugauge, opencl_cpu):
    short = [each for each in seeded_problems() if each["n"] < 100_000]
    assert_all_pass(gpugauge, opencl_cpu, random.Random(2).sample(short, 8))


def test_all_seeded_lengths(gpugauge, any_gpu):
    assert_all_pass(gpugauge, any_gpu, seeded_problems(), processes=min(os.cpu_count(), 8))


def test_long_lines_with_the_least_padding_or_factored_tables(gpugauge, kernel_device):
    """The two sides of 65,537's chirp meet in a complex transform, and overlap in a real one."""
    problems = [
        {"n": n, "batch": 1, "kind": kind, "type": precision}
        for n, kind, precision in [
            (65537, "c2c", "f32"),
            (65537, "r2c", "f32"),
            (2 * 65537, "c2r", "f32"),
            (2**23, "r2c", "f64"),
        ]
    ]
    assert_all_pass(gpugauge, kernel_device, problems)


def test_batches_past_the_cache_whose_last_group_is_short(gpugauge, any_gpu):
    shapes = [("40000", 401), ("59049", 301), ("150x250", 431), ("20x30x50", 555)]
    problems = [
        {"n": n, "batch": batch, "kind": kind, "type": "f32"}
        for n, batch in shapes
        for kind in ["c2c-inverse", "c2r", "power"]
    ]
    assert_all_pass(gpugauge, any_gpu, problems, processes=6)


def test_every_plan_that_is_offered_for_a_grid(gpugauge, any_gpu):
    """One of these has eight phases, whose twiddles NVIDIA's OpenCL compiler can misalign."""
    flags = ["--set=n=256x128x128", "--set=batch=1", "--set=kind=r2c", "--impl=stockham"]
    (result,) = gpugauge.run("fft", *flags, "--device", any_gpu, "--tune", "--rounds=1")["results"]
    assert {each["status"] for each in result["candidates"]} == {"pass"}


def test_long_real_convolutions(gpugauge, any_gpu):
    """Batches past the cache, and a row so long that on OpenCL its way back takes two stages."""
    sizes = [(65536, 301), (100000, 203), (78732, 255), (3 * 2**23, 1)]
    problems = [{"n": n, "batch": batch, "data": "real"} for n, batch in sizes]
    assert_all_pass(gpugauge, any_gpu, problems, processes=4, workload="convolve")


def test_lines_that_outgrow_a_work_groups_memory(gpugauge, any_gpu):
    """On OpenCL, these are exchanged by halves, or are just too long for that."""
    problems = [
        {"n": n * scale, "batch": 3, "kind": kind, "type": precision}
        for precision, lengths in [
            ("f32", [12288, 13824, 15360, 16384, 18432]),
            ("f64", [6144, 8192]),
        ]
        for n in lengths
        for kind, scale in [("c2c-inverse", 1), ("c2r", 2)]
    ]
    assert_all_pass(gpugauge, any_gpu, problems, processes=7)


@pytest.mark.parametrize("n", [1009, 1019])
@pytest.mark.parametrize("kind", ["r2c", "c2r"])
def test_paired_rows_do_not_disturb_each_other(gpugauge, kernel_device, kind, n):
    """Rows of odd length share a transform with their neighbour, however much louder it is."""
    rows = np.random.default_rng(3).standard_normal((11, n))
    rows[8:10] = np.arange(n) == [[5], [0]]
    rows *= np.array([1e25, 1e-25, 1e-25, 1e25, 0, 1e-20, 1e20, 0, 1, 1, 1e-9])[:, None]
    data = np.fft.rfft(rows).astype(np.complex64) if kind == "c2r" else rows.astype(np.float32)
    np.save(gpugauge.folder / "rows.npy", data)

    selection = ["fft", "--input", "rows.npy", "--set", f"kind={kind}", "--set", f"n={n}"]
    selection += ["--device", kernel_device, "--impl", "stockham"]
    report = gpugauge.run(*selection, "--no-timing")
    assert [each["status"] for each in report["results"]] == ["pass"]


def fit(*timings):
    command = [sys.executable, "-B", ROOT / "scripts/fit_stockham.py", "fit", *timings]
    env = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.check_output(command, text=True, env=env)


def test_the_weights_are_the_fit_of_the_timings_and_each_pays():
    said = fit(*sorted((ROOT / "stockham/timings").iterdir()))
    assert "the weights are today's" in said
    assert "terms that do not pay: none" in said


def test_the_fit_learns_the_weights_behind_made_up_times(tmp_path):
    terms = re.findall(r"TERM\((\w+), (\d\S+)\)", (ROOT / "stockham/cost_weights.hpp").read_text())
    names, today = [name for name, _ in terms], np.array([weight for _, weight in terms], float)
    rng = np.random.default_rng(1)
    truth = today * rng.lognormal(size=len(today))
    truth[-1] = -today[-1] / 10
    with (tmp_path / "times.tsv").open("w") as file:
        print("problem", "plan", "ns", *names, sep="\t", file=file)
        for plan in range(1000):
            amounts = rng.exponential(size=len(today)) ** 2 / today
            time_ns = amounts @ truth * rng.normal(1, 0.01)
            print(f"problem {plan // 10}", plan, time_ns, *amounts, sep="\t", file=file)
    said = fit(tmp_path / "times.tsv")
    before, _, unseen = map(float, re.findall(r"([\d.]+)% on geometric mean", said))
    assert unseen < 1 < 5 < before
    assert f"terms that do not pay: {names[-1]}\n" in said

"""Choosing and accepting cards: gemm, the cards suite, the soak, and outliers beyond the cases."""

import json
import signal
import subprocess
import time

import pytest
from driving import plugin, sets
from made_up import report, result, save

SMALL = sets("m=48", "n=80", "k=112")


def test_gemm_passes_in_each_type_that_a_device_has(gpugauge, device):
    kinds = ["f32", "f64", "tf32", "f16", "bf16", "f8", "i8"]
    if device.startswith("opencl"):
        kinds.remove("f64")  # CLBlast compiles long for each.
    flags = [*SMALL, *sets("type=" + ",".join(kinds)), "--device", device, "--no-timing"]
    for each in gpugauge.run("gemm", *flags)["results"]:
        is_plain = each["params"]["type"] in ("f32", "f64")
        assert each["status"] == "pass" or (not is_plain and each["status"] == "unsupported"), each


GEMM_IN_NUMPY = """import numpy as np, gpugauge as gg
def product(a, b, c, wide, terms=None):
    c[...] = a[:, :terms].astype(wide) @ b[:, :terms].astype(wide).T
gemm = gg.builtin("gemm")
gemm.implementation("right")(lambda a, b, c: product(a, b, c, np.float64))
gemm.implementation("short")(lambda a, b, c: product(a, b, c, np.float64, -1))
"""


def test_gemm_s_check_tells_a_missing_term(gpugauge):
    (gpugauge.folder / "mine.py").write_text(GEMM_IN_NUMPY)
    flags = [*SMALL, *sets("type=f64,f32,tf32,f16,i8"), "--impl=right,short", "--no-timing"]
    results = gpugauge.run("mine.py", *flags, expect=1)["results"]
    assert [each["status"] for each in results] == ["pass", "wrong"] * 5


def soak(gpugauge, impl, duration="2m"):
    flags = ["--device=mock:0", f"--impl={impl}", "--no-timing", f"--soak={duration}"]
    return ["increment", *plugin("mock"), *sets("n=65536"), *flags]


AGES = {"MOCK_AGES": "1"}


def test_a_soak_fills_the_memory_and_finds_one_flipped_bit(gpugauge):
    (sound,) = gpugauge.run(*soak(gpugauge, "sound"), env=AGES)["results"]
    assert 120 <= sound["soak"]["seconds"] < 125 and sound["soak"]["calls"] > 1000
    assert 0.8 < sound["soak"]["memory_bytes"] / 2**24 <= 0.9
    assert "soak: " in gpugauge("show", "report.json").stdout
    (flips,) = gpugauge.run(*soak(gpugauge, "flips"), env=AGES, expect=1)["results"]
    assert "in the soak: after 6" in flips["message"] and "in placement " in flips["message"]
    assert flips["status"] == "wrong" and len(flips["soak"]["series"]) > 20


def test_a_card_that_slows_as_it_heats_is_an_outlier(gpugauge):
    for host, impl in [("good", "sound"), ("hot", "heats")]:
        gpugauge.run(*soak(gpugauge, impl), out=host, env={**AGES, "SLURMD_NODENAME": host})
        (gpugauge.folder / host).write_text(
            (gpugauge.folder / host).read_text().replace(impl, "it")
        )
    said = gpugauge("outliers", "good", "hot", expect=1).stdout
    assert "hot mock:0 is slow" in said and "poor cooling" in said


def test_ctrl_c_keeps_what_a_soak_has_seen(gpugauge):
    flags = ["settle", "--device=cpu", *sets("n=1000"), "--no-timing", "--soak=1m", "--out=r.json"]
    with subprocess.Popen(
        [gpugauge.program, "run", *flags], cwd=gpugauge.folder, stderr=subprocess.PIPE, text=True
    ) as run:
        next(line for line in run.stderr if "soaking" in line)
        time.sleep(1)
        run.send_signal(signal.SIGINT)
        assert run.wait(20) != 0
    kept = json.loads((gpugauge.folder / "r.json").read_text())
    assert not kept["complete"] and kept["results"][0]["soak"]["calls"] > 0


def test_a_soak_on_a_gpu_reads_the_card(gpugauge, any_gpu):
    flags = [*sets("n=2^26"), "--impl=tuned", "--device", any_gpu, "--no-timing", "--soak=2s"]
    (each,) = gpugauge.run("copy", *flags)["results"]
    assert each["soak"]["calls"] > 100


def node(host, gpus=2, scale=1.0, **changes):
    made = report(
        [result(on=f"cuda:{i}", host=host, scale=scale) for i in range(gpus)]
        + [result(on="cpu", host=host)]
    )
    for i, device in enumerate(made["devices"]):
        device |= {
            "upload_bytes_per_s": 5e10,
            "memory_bytes": 80 * 10**9,
            "uuid": f"{host}-{i}",
            "pci_bus_id": f"0:{i}",
        }
    made["devices"][0] |= changes
    return made


FAULTS = {
    "upload rate": ({"upload_bytes_per_s": 1.3e10}, "slow"),
    "float32 rate": ({"f32_flops_per_s": 3.5e13}, "slow"),
    "memory size": ({"memory_bytes": 70 * 10**9}, "unhealthy"),
    "ecc_uncorrected": (
        {"health": {"before": {"ecc_uncorrected": 0}, "after": {"ecc_uncorrected": 2}}},
        "unhealthy",
    ),
    "count of GPUs": ({"gpus": 1}, "missing"),
}


def outliers(gpugauge, nodes, *flags, expect=1):
    files = [save(gpugauge, f"{i}.json", each) for i, each in enumerate(nodes)]
    return json.loads(gpugauge("outliers", *files, *flags, "--format=json", expect=expect).stdout)[
        "outliers"
    ]


@pytest.mark.parametrize("figure", FAULTS)
def test_outliers_judges_more_than_the_cases(gpugauge, figure):
    changes, verdict = FAULTS[figure]
    (found,) = outliers(gpugauge, [node("a"), node("b"), node("c"), node("bad", **changes)])
    assert (found["host"], found["verdict"], found["cases"][0]["case"]) == ("bad", verdict, figure)
    assert found["possible_causes"]
    assert verdict == "missing" or (found["uuid"], found["pci_bus_id"]) == ("bad-0", "0:0")


def test_a_baseline_catches_a_fleet_that_is_slow_as_a_whole(gpugauge):
    fleet = [node(host, scale=1.3) for host in "abc"]
    outliers(gpugauge, fleet, expect=0)
    assert (
        len(outliers(gpugauge, fleet, "--baseline", save(gpugauge, "good.json", node("good")))) == 6
    )


def test_the_answer_is_by_title_names_the_memory_and_calls_no_noise_faster(gpugauge):
    def card(name, gigabytes, steady, noisy):
        made = report(
            [
                result(1, title="LLM decode", scale=steady),
                result(2, (1, 1.5, 2), noisy, title="imaging"),
            ],
            label=name,
        )
        made["devices"][0] |= {"name": name, "memory_bytes": gigabytes * 10**9}
        return save(gpugauge, f"{name}.json", made)

    said = gpugauge("diff", card("A", 80, 1, 1), card("B", 141, 0.5, 0.8), "--format=json").stdout
    answer = json.loads(said)["answer"]
    rows = {row["name"]: row["time"] for row in answer["rivals"][0]["rows"]}
    assert (rows["LLM decode"]["text"], rows["LLM decode"]["leaning"]) == ("2.00× faster", 1)
    assert (rows["imaging"]["text"], rows["imaging"]["leaning"]) == ("unclear", 0)
    assert "B has 141 GB of memory, and A has 80 GB." in answer["reasons"]

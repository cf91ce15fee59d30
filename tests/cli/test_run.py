"""`run`: its options, its exit status and what it prints."""

import contextlib
import json
import os
import pty
import re
import statistics
import subprocess

import pytest
from driving import HONEST, MOCK, by_impl, plugin, running, saved_report, sets, statuses

SMALL_FFT = ["fft", "--device", "cpu", "--impl", "fftw", "--no-timing", *sets("n=8", "batch=2")]


def test_a_report_of_a_real_run(gpugauge, device):
    jsonschema = pytest.importorskip("jsonschema")

    report = gpugauge.run("settle", *sets("n=1000"), "--device", device, "--rounds", 2)
    schema = gpugauge.root / "docs" / "report.schema.json"
    jsonschema.validate(report, json.loads(schema.read_text()))
    (described,) = report["devices"]
    assert report["complete"]
    assert report["label"] == described["name"]
    assert all(described[key] > 0 for key in ["copy_bytes_per_s", "f32_flops_per_s"])
    for time in (result["time"] for result in report["results"]):
        medians = sorted(statistics.median(samples) for samples in time["rounds"])
        assert [time["low_s"], time["high_s"]] == pytest.approx(medians)
        assert time["setup_s"] > 0
        assert time["end_to_end_s"] > 0
        assert (time["upload_s"] is None) == (device == "cpu")
        assert device != "cpu" or time["end_to_end_s"] == pytest.approx(time["median_s"])


def processes_that_ran(gpugauge):
    return {line.split()[1] for line in (gpugauge.folder / "calls.log").read_text().splitlines()}


@pytest.mark.parametrize(
    ("flags", "rounds", "processes"),
    [([], 3, 3), (["--rounds", 2], 2, 2), (["--in-process"], 3, 1), (["--no-timing"], 0, 1)],
)
def test_a_round_is_a_fresh_process(gpugauge, flags, rounds, processes):
    report = gpugauge.run(*MOCK, "--impl", "logged", *sets("n=1,2"), *flags)
    assert [len(each.get("time", {}).get("rounds", [])) for each in report["results"]] == [
        rounds
    ] * 2
    assert len(processes_that_ran(gpugauge)) == processes
    assert report["settings"]["rounds"] == max(rounds, 1)


@pytest.mark.parametrize(("cache", "time_s"), [("cold", 16e-6), ("warm", 8e-6)])
def test_the_cache_is_evicted_before_every_cold_sample(gpugauge, cache, time_s):
    (result,) = gpugauge.run(*HONEST, "--cache", cache)["results"]
    assert {each for samples in result["time"]["rounds"] for each in samples} == {time_s}


def test_a_run_without_guard_zones_says_so(gpugauge):
    assert gpugauge.run(*HONEST)["settings"]["guard_zones"]
    assert not gpugauge.run(*HONEST, "--no-guard-zones")["settings"]["guard_zones"]
    assert "no guard zones" in gpugauge("show", "report.json").stdout


def test_the_default_report_is_a_new_dated_file(gpugauge):
    for _ in range(2):
        done = gpugauge("run", *HONEST, "--label", "mine")
    files = os.listdir(gpugauge.folder)
    assert len(files) == 2
    assert all(re.fullmatch(r"gpugauge-\d{8}-\d{6}-\w+\.json", file) for file in files)
    assert done.stderr.splitlines()[-1].removeprefix("Report: ") in files
    assert done.stdout.startswith("mine: cold cache, 3 rounds")


def test_host_becomes_the_nodes_name(gpugauge):
    (gpugauge.folder / "reports").mkdir()
    gpugauge("run", *HONEST, "--out", "reports/{host}.json", env={"SLURMD_NODENAME": "node7"})
    report = json.loads((gpugauge.folder / "reports" / "node7.json").read_text())
    assert report["results"][0]["host"] == report["devices"][0]["host"] == "node7"


def test_the_seed_alone_chooses_the_input(gpugauge):
    inputs = []
    for flags, threads in [([], "1"), (["--seed", 1], "3"), (["--seed", 2], "1")]:
        env = {"OMP_NUM_THREADS": threads}
        report = gpugauge.run(*SMALL_FFT, *flags, "--artifacts", "out", env=env)
        inputs.append((gpugauge.folder / report["results"][0]["artifacts"]["input"]).read_bytes())
    assert inputs[0] == inputs[1] != inputs[2]
    assert report["settings"]["seed"] == 2


def test_each_case_has_artifacts_of_its_own_even_when_wrong(gpugauge):
    flags = [*plugin("faults"), "--impl", "scaled", *sets("kind=c2c", "n=16")]
    report = gpugauge.run(*SMALL_FFT, *flags, "--artifacts", "new/folder", expect=1)
    assert statuses(report) == ["pass", "wrong"] * 2
    named = {path for result in report["results"] for path in result["artifacts"].values()}
    assert named == {f"new/folder/{name}" for name in os.listdir(gpugauge.folder / "new/folder")}
    assert len(named) == 8


def test_shards_split_by_problem(gpugauge):
    sweep = [*MOCK, "--impl", "lazy,honest", *sets("n=1,2,3,4,5"), "--no-timing"]
    shards = [gpugauge.run(*sweep, "--shard", f"{index}/2") for index in range(2)]
    assert [[each["params"]["n"] for each in shard["results"]] for shard in shards] == [
        [1, 1, 3, 3, 5, 5],
        [2, 2, 4, 4],
    ]
    assert shards[1]["settings"]["shard"] == {"index": 1, "count": 2}
    assert shards[0]["settings"]["selection"] == shards[1]["settings"]["selection"]


def test_a_problem_that_does_not_fit_is_skipped_with_both_counts(gpugauge):
    report = gpugauge.run(*HONEST, *sets("n=2^20+1,2^21,2^50,5"))
    assert statuses(report) == ["skipped"] * 3 + ["pass"]
    one_buffer, device, host = (result["message"] for result in report["results"][:3])
    assert one_buffer == "needs 4194308 bytes of a single buffer on mock:0, which has 4194304"
    assert device == "needs 25165824 bytes of memory on mock:0, which has 16777216"
    assert re.fullmatch(
        rf"needs {(8 << 50) + (2 << 30)} bytes of host memory, which has [1-9]\d+", host
    )


def test_no_room_to_evict_the_cache_is_not_the_cases_failure(gpugauge):
    assert statuses(gpugauge.run(*HONEST, env={"MOCK_IS_FULL": "1"}, expect=2)) == ["skipped"]


def test_a_run_that_verified_nothing_exits_2(gpugauge):
    assert statuses(gpugauge.run(*HONEST, *sets("n=2^50"), expect=2)) == ["skipped"]
    unsupported = ["fft", "--device=cpu", "--impl=radix2", "--no-timing", *plugin("true-pi")]
    assert "no case was verified" in gpugauge.refused("run", *unsupported, *sets("n=8"))


def test_status_is_the_worst_over_the_rounds(gpugauge):
    results = by_impl(gpugauge.run(*MOCK, "--impl", "wrong-in-round-2,honest", expect=1))
    failed = results["wrong-in-round-2"]
    assert (failed["status"], failed["accuracy"]["error"]) == ("wrong", 1)
    assert failed["message"].startswith("in round 2: ")
    assert "time" not in failed
    assert len(results["honest"]["time"]["rounds"]) == 3


def on_a_terminal(gpugauge, stream, env):
    """What `stream` shows on a terminal, and what the other stream has in a pipe."""
    screen, terminal = pty.openpty()
    with running(gpugauge, *HONEST, env={**os.environ, **env}, **{stream: terminal}) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        return shown.decode(), "".join(filter(None, process.communicate()))


def test_colour_is_for_a_terminal(gpugauge):
    table, progress = on_a_terminal(gpugauge, "stdout", {"NO_COLOR": ""})
    assert "\x1b[32mpass" in table
    assert progress.splitlines()[:3] == [f"round {n}/3: 1 case" for n in (1, 2, 3)]
    assert "\x1b" not in progress
    assert "\x1b" not in on_a_terminal(gpugauge, "stdout", {"NO_COLOR": "1"})[0]


def test_the_progress_bar_is_for_a_terminal(gpugauge):
    progress, table = on_a_terminal(gpugauge, "stderr", {})
    assert re.search(r"\rround 2/3 ░+ 1/1 increment/n=1000/mock/honest", progress)
    assert "\r\x1b[KReport: report.json" in progress
    assert "1 case: 1 pass." in table
    assert "\x1b" not in table


def test_a_run_outlives_the_reader_of_its_progress(gpugauge):
    reader, writer = os.pipe()
    os.close(reader)
    with running(gpugauge, *HONEST, stdout=subprocess.DEVNULL, stderr=writer) as process:
        os.close(writer)
        assert process.wait() == 0
    assert saved_report(gpugauge)["complete"]

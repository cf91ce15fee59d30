"""A run that is interrupted, killed or out of disk keeps what it had, and can be finished."""

import contextlib
import functools
import os
import re
import resource
import signal

import pytest
from driving import (
    HONEST,
    MOCK,
    processes_in,
    running,
    saved_report,
    sets,
    sizes,
    statuses,
    wait_until,
    write_suite,
)

FIVE = [*MOCK, "--impl", "logged", *sets("n=1,2,3,4,5"), "--rounds", 2]


@contextlib.contextmanager
def held_at(gpugauge, n, *args):
    """A run whose worker is stuck in the case of size n."""
    hold = gpugauge.folder / f"hold-{n}"
    hold.touch()
    with running(gpugauge, *args) as process:
        wait_until(lambda: not hold.exists())
        yield process


def rounds_done(report):
    return [len(result["time"]["rounds"]) for result in report["results"]]


def finish(gpugauge):
    """Resumes, and returns the sizes that each round then ran."""
    log = gpugauge.folder / "calls.log"
    log.write_text("")
    started = saved_report(gpugauge)["started"]
    report = gpugauge.run(*FIVE, "--resume")
    assert (report["complete"], report["started"]) == (True, started)
    assert rounds_done(report) == [2] * 5
    sizes = {}
    for n, process in map(str.split, log.read_text().splitlines()):
        sizes.setdefault(process, set()).add(int(n))
    return list(sizes.values())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_every_finished_case(gpugauge, stop):
    with held_at(gpugauge, 4, *FIVE) as process:
        os.killpg(process.pid, stop)
        table, messages = process.communicate()
    assert process.returncode == 130
    assert "3 cases: 3 pass. The report is incomplete." in table
    assert "--resume --out report.json" in messages
    assert processes_in(gpugauge.folder) == []
    report = saved_report(gpugauge)
    assert (report["complete"], rounds_done(report)) == (False, [1] * 3)
    assert finish(gpugauge) == [{4, 5}, {1, 2, 3, 4, 5}]


def test_a_scheduler_that_ends_the_worker_too_blames_no_case(gpugauge):
    with held_at(gpugauge, 2, *FIVE) as process:
        worker = int((gpugauge.folder / "calls.log").read_text().split()[-1])
        os.kill(process.pid, signal.SIGTERM)
        os.kill(worker, signal.SIGTERM)
        assert process.wait() == 130
    assert statuses(saved_report(gpugauge)) == ["pass"]


def test_kill_9_loses_only_the_last_moments_and_leaves_no_worker(gpugauge):
    with held_at(gpugauge, 4, *FIVE) as process:
        wait_until(lambda: len(saved_report(gpugauge)["results"]) == 3)
        assert len(processes_in(gpugauge.folder)) == 3
        process.kill()
        wait_until(lambda: processes_in(gpugauge.folder) == [])
    assert not saved_report(gpugauge)["complete"]
    assert finish(gpugauge) == [{4, 5}, {1, 2, 3, 4, 5}]


def test_resuming_a_finished_report_runs_nothing_and_keeps_its_failures(gpugauge):
    gpugauge.run(*FIVE)
    assert finish(gpugauge) == []
    failing = [*MOCK, "--impl", "wrong-when-timed"]
    results = gpugauge.run(*failing, expect=1)["results"]
    assert gpugauge.run(*failing, "--resume", expect=1)["results"] == results


@pytest.mark.parametrize(
    ("flags", "env", "cause"),
    [
        (["--seed", 2], {}, "--seed 1, and this run has 2"),
        (["--cache", "warm"], {}, "--cache cold, and this run has warm"),
        (["--rounds", 4], {}, "--rounds 3, and this run has 4"),
        (["--no-timing"], {}, "--no-timing off"),
        (["--in-process"], {}, "--in-process off"),
        (["--no-guard-zones"], {}, "--no-guard-zones off"),
        (["--shard", "0/2"], {}, "--shard 0/1"),
        (sets("n=7"), {}, "the selection"),
        (["--device", "mock:1"], {}, "the devices"),
        ([], {"MOCK_DRIVER": ".5"}, "driver 1.5"),
    ],
)
def test_resume_refuses_a_report_from_other_conditions(gpugauge, flags, env, cause):
    before = gpugauge.run(*HONEST)
    done = gpugauge("run", *HONEST, *flags, "--resume", "--out=report.json", env=env, expect=2)
    assert "report.json: cannot resume" in done.stderr
    assert cause in done.stderr
    assert saved_report(gpugauge) == before


def test_resume_refuses_a_suite_that_was_edited(gpugauge):
    for timing, flags, status in [(True, [], 0), (False, ["--resume"], 2)]:
        entries = [
            {"workload": "increment", "set": {"n": n}, "timing": timing or n == 1} for n in (1, 2)
        ]
        suite = write_suite(gpugauge, *entries)
        assert gpugauge.run(*HONEST, *suite, *flags, expect=status)["complete"]


@pytest.mark.parametrize(("room_bytes", "has_started"), [(100, False), (8000, True)])
def test_a_full_disk_is_an_error_that_the_older_file_survives(gpugauge, room_bytes, has_started):
    older = gpugauge.folder / "report.json"
    older.write_text("yesterday's report")
    limit = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room_bytes, room_bytes))
    with running(gpugauge, *HONEST, *sizes(40), "--no-timing", preexec_fn=limit) as process:
        table, messages = process.communicate()
    assert process.returncode == 2
    assert re.search("cannot write .*report.json: File too large", messages)
    assert older.read_text() == "yesterday's report"
    assert ("honest" in table) == has_started
    left = set(os.listdir(gpugauge.folder)) - {"report.json"}
    assert left == ({"report.json.partial"} if has_started else set())


def test_a_good_report_outlives_runs_that_were_killed_or_interrupted(gpugauge):
    (gpugauge.folder / "report.json").write_text("yesterday's report")
    for _ in range(2):
        with held_at(gpugauge, 1, *FIVE):
            pass
        wait_until(lambda: processes_in(gpugauge.folder) == [])
        assert (gpugauge.folder / "report.json.older").read_text() == "yesterday's report"
    with held_at(gpugauge, 1, *FIVE) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert (gpugauge.folder / "report.json").read_text() == "yesterday's report"


def test_a_second_run_on_the_same_report_is_refused(gpugauge):
    with held_at(gpugauge, 1, *FIVE):
        assert "another run" in gpugauge.refused("run", *HONEST, "--out=report.json")


def test_resume_with_no_report_yet_starts_afresh(gpugauge):
    assert statuses(gpugauge.run(*HONEST, "--resume")) == ["pass"]


def test_a_finished_run_leaves_one_file(gpugauge):
    (gpugauge.folder / "report.json").write_text("yesterday's report")
    assert gpugauge.run(*HONEST)["complete"]
    assert os.listdir(gpugauge.folder) == ["report.json"]

"""What the tests that run cases share: selections, test plug-ins, and runs in progress."""

import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

from conftest import BUILD, PROGRAM

PATIENCE_S = 60
FFT_KINDS = ["r2c", "c2r", "c2c", "c2c-inverse", "power"]


def plugin(name):
    return ["--plugin", BUILD / "lib" / "gpugauge-tests" / f"{name}.so"]


def sets(*assignments):
    return [f"--set={assignment}" for assignment in assignments]


MOCK = [*plugin("mock"), "increment", "--device", "mock:0"]
HONEST = [*MOCK, "--impl", "honest"]


def by_impl(report):
    return {result["impl"]: result for result in report["results"]}


def statuses(report):
    return [result["status"] for result in report["results"]]


def cases(gpugauge, *selection):
    return json.loads(gpugauge("list", *selection, "--json").stdout)["cases"]


def write_suite(gpugauge, *entries, **top):
    """The flags that select the suite."""
    suite = {"format": "gpugauge-suite", "version": 1, "entries": entries, **top}
    (gpugauge.folder / "suite.json").write_text(json.dumps(suite, indent=1))
    return ["--suite", "suite.json"]


def artifacts(gpugauge, workload, device, *options):
    """For each implementation, which must pass, the paths of its artifacts by name."""
    report = gpugauge.run(workload, *options, "--device", device, "--no-timing", "--artifacts", "a")
    assert set(statuses(report)) == {"pass"}
    return [
        {name: gpugauge.folder / path for name, path in result["artifacts"].items()}
        for result in report["results"]
    ]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def processes_in(folder):
    """The /proc entries of the live processes that work in a test's folder."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(entry / "cwd") == str(folder):
                found.append(entry)
    return found


@contextlib.contextmanager
def running(gpugauge, *args, **options):
    """`gpugauge run` in the background, as a job of its own. It writes report.json."""
    command = [PROGRAM, "run", *map(str, args), "--out", "report.json"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    with subprocess.Popen(
        command, cwd=gpugauge.folder, text=True, start_new_session=True, **streams
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def saved_report(gpugauge):
    return json.loads((gpugauge.folder / "report.json").read_text())


def sizes(count):
    return sets("n=" + ",".join(str(1000 + n) for n in range(count)))

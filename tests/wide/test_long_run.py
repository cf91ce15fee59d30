"""A run of thousands of cases."""

import contextlib
import json
import re
import time

from driving import HONEST, processes_in, running, saved_report, sizes, statuses


def watch(gpugauge, case_count):
    """Every version of the report that a run saved, and its processes' peak memory in bytes."""
    versions, peaks = set(), {"supervisor": 0, "worker": 0}
    with (
        open(gpugauge.folder / "table.txt", "w") as table,
        running(gpugauge, *HONEST, *sizes(case_count), "--rounds", 1, stdout=table) as run,
    ):
        while run.poll() is None:
            with contextlib.suppress(FileNotFoundError):
                versions.add((gpugauge.folder / "report.json").read_text())
            for process in processes_in(gpugauge.folder):
                with contextlib.suppress(OSError):
                    # Between fork and exec, a worker is still a copy of the supervisor.
                    is_worker = b"--worker" in (process / "cmdline").read_bytes()
                    role = "worker" if is_worker else "supervisor"
                    for kib in re.findall(r"RssAnon:\s*(\d+)", (process / "status").read_text()):
                        peaks[role] = max(peaks[role], int(kib) << 10)
            time.sleep(0.02)
    assert run.returncode == 0
    assert statuses(saved_report(gpugauge)) == ["pass"] * case_count
    (gpugauge.folder / "report.json").unlink()
    return [json.loads(text) for text in versions], peaks


def test_2000_cases_take_flat_memory_and_a_save_a_second_at_most(gpugauge):
    _, few = watch(gpugauge, 200)
    began = time.monotonic()
    versions, many = watch(gpugauge, 2000)
    assert 1 <= len(versions) <= 2 + time.monotonic() - began
    assert all(len(each["results"]) == 2000 for each in versions if each["complete"])
    # A case touches over 256 KiB. The supervisor keeps its result, and the worker nothing.
    assert 0 < many["worker"] < few["worker"] + (1 << 20)
    assert 0 < many["supervisor"] < few["supervisor"] + 2000 * (16 << 10)

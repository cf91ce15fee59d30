"""`history`, and the commit that a report records for it."""

import json
import math
import random
import subprocess
import sys

import pytest
from conftest import PROGRAM, ROOT
from driving import HONEST
from made_up import git, report, result, save, save_history


def changes(gpugauge, *args):
    found = json.loads(gpugauge("history", *args, "--format", "json").stdout)["changes"]
    return [
        (it["metric"], it["kind"], it["from"]["commit"], it["to"]["commit"], round(it["ratio"], 2))
        for it in found
    ]


def timed(gpugauge, scales):
    return save_history(gpugauge, [[result(scale=scale)] for scale in scales])


SHAPES = {
    "step": ([1] * 6 + [1.05] * 6, [("step", "c5", "c6", 1.05)]),
    "step-down-at-the-end": ([1] * 6 + [0.5] * 2, [("step", "c5", "c6", 0.5)]),
    "small-step": ([1] * 6 + [1.04] * 6, []),
    "spikes": ([3, 1, 1, 1, 1, 9, 1, 1, 1, 1, 1, 1, 0.2, 1, 1, 1, 1, 1, 1, 2, 1], []),
    "spike-and-step": ([1, 1, 1, 5, 1, 1, 1, 2, 2, 2, 2, 2], [("step", "c6", "c7", 2)]),
    "reverted": (
        [1] * 5 + [2] * 2 + [1] * 5,
        [("step", "c4", "c5", 2), ("step", "c6", "c7", 0.5)],
    ),
    "drift": ([1.01**i for i in range(31)], [("drift", "c0", "c30", 1.35)]),
    "stairs": ([1.02 ** (i // 8) for i in range(32)], [("drift", "c7", "c24", 1.06)]),
    "too-short": ([1, 2, 2], []),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_in_time(gpugauge, shape):
    scales, expected = SHAPES[shape]
    assert changes(gpugauge, timed(gpugauge, scales)) == [("time", *it) for it in expected]


def test_a_drift_in_noise_is_one_change_with_its_ends(gpugauge):
    noise = random.Random(1)
    scales = [1.01 ** min(max(i - 30, 0), 30) * noise.gauss(1, 0.01) for i in range(90)]
    ((_, kind, first, last, ratio),) = changes(gpugauge, timed(gpugauge, scales))
    assert (kind, ratio) == ("drift", pytest.approx(1.01**30, rel=0.03))
    assert math.dist([int(first[1:]), int(last[1:])], [30, 60]) <= 4


def test_errors_are_followed_even_from_zero_and_untimed(gpugauge):
    runs = [
        [result(1, None, error=2e-7 * (1 + (i > 3))), result(2, None, error=1.6e-7 * (i > 4))]
        for i in range(8)
    ]
    assert changes(gpugauge, save_history(gpugauge, runs)) == [
        ("error", "step", "c4", "c5", 100),
        ("error", "step", "c3", "c4", 2),
    ]


def test_another_model_or_cache_is_no_change(gpugauge):
    runs = [report([result(scale=1 + i // 4)]) for i in range(12)]
    for run in runs[4:8]:
        run["devices"][0]["name"] = "Model H"
    for run in runs[8:]:
        run["settings"]["cache"] = "warm"
    assert changes(gpugauge, save_history(gpugauge, runs)) == []


def test_order_is_by_the_commits_instant_or_else_the_runs(gpugauge):
    dates = ["T13:00:00+05:00", "T09:00:00Z", "T10:00:00.5Z", "T03:00:00-08:00"]
    files = []
    for i, date in enumerate(dates):
        source = {"source": {"commit": f"c{i}", "date": "2026-01-31" + date}}
        files.append(save(gpugauge, f"{9 - i}", [result(scale=1 + i // 2)], **source))
    files.append(save(gpugauge, "0", [result(scale=2)]))
    assert changes(gpugauge, *sorted(files)) == [("time", "step", "c1", "c2", 2)]


def test_the_table_the_threshold_and_the_filter(gpugauge):
    runs = [[result(1, scale=1 + i // 4), result(2, scale=1.03 ** (i // 4))] for i in range(8)]
    folder = save_history(gpugauge, runs)
    verdict, *_, row = gpugauge("history", folder).stdout.splitlines()
    assert verdict.startswith("1 change of about 5% or more in 2 cases over 8 reports")
    assert " ".join(row.split()).endswith("Model G step in time 1.00 ms 2.00 ms 2.00× c3 c4")
    narrow = changes(gpugauge, folder, "--threshold", "2%", "--filter", "n=2/")
    assert narrow == [("time", "step", "c3", "c4", 1.03)]
    assert "no case ran in these reports that matches" in gpugauge.refused(
        "history", folder, "--filter", "n=9"
    )


def test_a_reformatted_report_reads_alike_and_a_damaged_one_is_named(gpugauge):
    runs = [[result(message='"rounds": [[1, 2]]')] for _ in range(4)]
    for (case,), middle in zip(runs, (1, 1, 2, 2), strict=True):
        case["time"]["rounds"] = [[9, middle, 0.1], [None, middle], [middle - 0.5, middle + 0.5]]
    folder = gpugauge.folder / save_history(gpugauge, runs)
    for path in folder.iterdir():
        text = json.dumps(json.loads(path.read_text()), indent="\t")
        path.write_text("\ufeff" + text.replace("\n", "\r\n"))
    assert changes(gpugauge, folder) == [("time", "step", "c1", "c2", 2)]
    assert "being read" in gpugauge.refused("html", "--history", folder, "--out", path)
    for damaged in [
        text[: text.index("0.1")],
        text.replace("0.1,", '"x",').replace("0.1\n", '"x"'),
    ]:
        path.write_text(damaged)
        assert gpugauge.refused("history", folder) == gpugauge.refused("show", path)
    path.write_text(json.dumps(report([result()], started="today")))
    assert f"{path}: started: expected a time" in gpugauge.refused("history", folder)


def test_noise_hides_few_steps_and_raises_few_alarms():
    script = [sys.executable, ROOT / "scripts/history_rates.py", "--gpugauge", PROGRAM]
    rates = json.loads(subprocess.check_output([*script, "rates", "--series", "100"]))
    assert rates["steps_within_one_commit"] >= 0.95
    assert rates["false_alarms"] <= 0.01


def test_a_report_records_the_commit_and_the_meta(gpugauge):
    quick = [*HONEST, "--no-timing"]
    assert "source" not in gpugauge.run(*quick)
    (gpugauge.folder / "code").write_text("1")
    git(gpugauge.folder, "init", "--initial-branch=trunk")
    git(gpugauge.folder, "add", "code")
    git(gpugauge.folder, "commit", "-m", "One", GIT_COMMITTER_DATE="2026-03-01T12:00:00+02:00")
    first = git(gpugauge.folder, "rev-parse", "HEAD")
    made = gpugauge.run(*quick, "--meta", "job=7", "--meta", "flags=-DA=1,2")
    source = {"commit": first, "branch": "trunk", "date": "2026-03-01T10:00:00Z", "dirty": False}
    assert (made["source"], made["meta"]) == (source, {"job": "7", "flags": "-DA=1,2"})
    assert "write KEY=VALUE" in gpugauge.refused("run", *quick, "--meta", "job")

    git(gpugauge.folder, "worktree", "add", "--detach", "it's $old")
    (gpugauge.folder / "copy").mkdir()
    git(gpugauge.folder, "commit", "--allow-empty", "-m", "Two")
    (gpugauge.folder / "code").write_text("2")
    for folder, expected in [("it's $old", {**source, "branch": ""}), ("copy", None)]:
        own = gpugauge.run(*quick, "--against", folder)["source"]
        assert own["dirty"] and own["commit"] != first
        base = json.loads((gpugauge.folder / "report.base.json").read_text())
        assert base.get("source") == expected

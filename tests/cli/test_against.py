"""run --against: two versions of a user's code take turns."""

import itertools
import json

import made_up
import pytest
from bench_files import DOUBLE, function, write_bench
from driving import HONEST, by_impl, statuses

AGAINST = ["--against=base", "--cache=warm"]


def write_side(folder, *functions, **constants):
    """The constants lie in a module that the bench file imports."""
    write_bench(folder, "import os, time\nfrom constants import *", DOUBLE, *functions)
    (folder / "constants.py").write_text("".join(f"{k} = {v!r}\n" for k, v in constants.items()))


def base_report(gpugauge):
    return json.loads((gpugauge.folder / "report.base.json").read_text())


def test_the_sides_take_turns_and_a_slowdown_fails_the_gate(gpugauge):
    log = gpugauge.folder / "calls"
    logged = function("mine", f"open('{log}', 'a').write(SIDE); time.sleep(S); return x + x")
    write_side(gpugauge.folder, logged, function("added", "return x + x"), SIDE="n", S=0.02)
    write_side(gpugauge.folder / "base", logged, SIDE="b", S=0.005)
    report, base = gpugauge.run("bench.py", *AGAINST), base_report(gpugauge)

    assert report["settings"]["pairing"] == base["settings"]["pairing"]
    assert report["settings"]["plugins"] != base["settings"]["plugins"]
    counts = [list(map(len, by_impl(each)["mine"]["time"]["rounds"])) for each in (report, base)]
    assert counts[0] == counts[1]
    assert len(list(itertools.groupby(log.read_text()))) > sum(counts[0])
    rows = made_up.comparison(gpugauge, "report.base.json", "report.json")["rows"]
    assert {row["case"].split("/")[-1]: row["verdict"] for row in rows} == {
        "mine": "slower",
        "added": "new",
    }
    gpugauge("check", "report.json", "--baseline=report.base.json", "--max-slowdown=5%", expect=1)


def test_rounds_are_added_while_the_verdict_is_unclear(gpugauge):
    noisy = function("mine", "time.sleep(S * (1 + 3 * (round_number() % 2))); return x + x")
    counter = """
    import functools
    @functools.cache
    def round_number():
        with open("rounds", "a") as file:
            return file.write("x") + file.tell()
    """
    write_side(gpugauge.folder, counter, noisy, S=0.005)
    write_side(gpugauge.folder / "base", function("mine", "time.sleep(0.01); return x + x"))
    report = gpugauge.run("bench.py", *AGAINST, "--rounds=2", "--max-rounds=3")
    assert len(report["results"][0]["time"]["rounds"]) == 3


def test_it_says_when_both_sides_load_the_same_files_or_the_base_has_none(gpugauge):
    (gpugauge.folder / "base").mkdir()
    said = gpugauge("run", *HONEST, *AGAINST, "--no-timing", "--out=report.json").stderr
    assert "Both sides loaded the same files" in said
    assert statuses(base_report(gpugauge)) == ["pass"]
    write_side(gpugauge.folder, function("mine", "return x + x"))
    said = gpugauge("run", "bench.py", *AGAINST, "--no-timing", "--out=report.json").stderr
    assert "Every case is new" in said
    gate = ["check", "report.json", "--baseline=report.base.json", "--max-slowdown=5%"]
    assert "Every case is new" in gpugauge(*gate).stdout


def test_a_device_that_takes_one_process_only_gets_a_clear_message(gpugauge):
    exclusive = f"""
    import fcntl
    def take_the_card():
        fcntl.flock(card := open("{gpugauge.folder}/card", "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
        return card
    """
    for folder in [gpugauge.folder, gpugauge.folder / "base"]:
        write_side(
            folder, exclusive, function("mine", "return x + x", options="setup=take_the_card")
        )
    assert "exclusive mode" in gpugauge.refused("run", "bench.py", *AGAINST)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--against=absent"], "no such folder"),
        (["--against=.", "--in-process"], "two fresh workers"),
        (["--against=.", "--out=a.json", "--base-out=a.json"], "a report of its own"),
        (["--threshold=2%"], "go with --against"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(gpugauge, flags, cause):
    assert cause in gpugauge.refused("run", *HONEST, *flags)

"""The judge, and what a bench file cannot do to a run."""

import collections

import pytest
from bench_files import DOUBLE, function, write_bench
from conftest import BUILD
from driving import HONEST, by_impl, plugin, processes_in, sets, statuses

LOGGED = (
    DOUBLE.replace('    return {"y"', "    log('reference')\n    return {\"y\"")
    + """
import os

def log(what):
    with open("calls.log", "a") as file:
        print(what, os.getpid(), file=file)
"""
)
TWICE = function("honest", "return x + x")
QUICKLY = ["--cache=warm", "--device=cpu"]
MOCK_CARD = "00010203-0405-0607-0809-0a0b0c0d0eff"


def take_log(gpugauge):
    """The process of each logged call, by what was called."""
    calls = collections.defaultdict(list)
    for line in (gpugauge.folder / "calls.log").read_text().splitlines():
        calls[line.split()[0]].append(line.split()[1])
    (gpugauge.folder / "calls.log").unlink()
    return calls


def test_more_rounds_and_failed_workers_cost_no_more_evaluations(gpugauge):
    """A stray slow call in the first round brings in further inputs, so each is counted apart."""
    functions = [function("crashes", "os.abort()"), function("mine", "log('mine'); return x + x")]
    logged = LOGGED.replace("log('reference')", "log('reference'); log(x.tobytes().hex())")
    flags = [write_bench(gpugauge.folder, logged, *functions), *sets("n=64,128"), *QUICKLY]
    gpugauge.run(*flags, "--rounds=1", "--impl=mine")
    once = take_log(gpugauge)
    assert statuses(gpugauge.run(*flags, "--rounds=3", expect=1)) == ["crash", "pass"] * 2
    lines = (gpugauge.folder / "calls.log").read_text().splitlines()
    assert set(lines[lines.index(lines[-1]) :]) == {lines[-1]}, "the last round evaluated it"
    calls = take_log(gpugauge)
    inputs = (once.keys() & calls.keys()) - {"reference", "mine"}
    assert len(inputs) >= 4 and all(len(calls[each]) == len(once[each]) for each in inputs)
    (judge,) = set(calls["reference"])
    assert judge not in calls["mine"] and len(set(calls["mine"])) >= 3
    assert processes_in(gpugauge.folder) == []


def test_an_implementation_cannot_change_the_reference(gpugauge):
    body = "global FACTOR; FACTOR = 3; return FACTOR * x"
    pieces = ["FACTOR = 2\n", DOUBLE.replace("2 * x", "FACTOR * x"), function("meddles", body)]
    bench = write_bench(gpugauge.folder, *pieces)
    report = gpugauge.run(bench, *sets("n=64,128"), "--no-timing", expect=1)
    assert statuses(report) == ["wrong", "wrong"]


def test_a_reference_that_crashes_or_has_no_room_costs_only_its_problem(gpugauge):
    acts = "{64: os.abort, 96: lambda: np.empty(2**50)}.get(len(x), int)()"
    source = "import os\n" + DOUBLE.replace('return {"y"', acts + '; return {"y"')
    bench = write_bench(gpugauge.folder, source, TWICE)
    report = gpugauge.run(bench, *sets("n=64,96,128"), "--no-timing", expect=1)
    assert statuses(report) == ["crash", "skipped", "pass"]
    assert "before the implementation ran: the judge died" in report["results"][0]["message"]


@pytest.mark.parametrize("mode", [[], ["--in-process"]])
def test_a_bench_file_may_change_folder_and_leave_a_thread_running(gpugauge, mode):
    (gpugauge.folder / "data").mkdir()
    (gpugauge.folder / "data/factor").write_text("2")
    opening = """
        import os, threading
        os.chdir("data")
        threading.Thread(target=threading.Event().wait).start()
    """
    reads = DOUBLE.replace("2 * x", "int(open('factor').read()) * x")
    bench = write_bench(gpugauge.folder, opening, reads, TWICE)
    assert statuses(gpugauge.run(bench, "--rounds=2", *QUICKLY, *mode)) == ["pass"]
    assert processes_in(gpugauge.folder) == []


def test_a_bench_file_that_ends_its_process_is_refused(gpugauge):
    bench = write_bench(gpugauge.folder, DOUBLE, TWICE, "import os; print('bye'); os._exit(0)")
    for command in ["run", "list"]:
        message = gpugauge.refused(command, bench)
        assert "cannot load bench.py" in message and "status 0" in message and "bye" in message


@pytest.mark.parametrize(("opening", "imports"), [("", 1), ("x = 1\n", 3)])
def test_a_slow_library_is_imported_once_unless_code_comes_first(gpugauge, opening, imports):
    site = gpugauge.folder / "site-packages"
    site.mkdir()
    (site / "triton.py").write_text("print('import 0', file=open('calls.log', 'a'), flush=True)")
    bench = write_bench(gpugauge.folder, opening, "import triton\n", DOUBLE, TWICE)
    gpugauge.run(bench, "--rounds=2", *QUICKLY, env={"PYTHONPATH": str(site)})
    assert len(take_log(gpugauge)["import"]) == imports


def test_a_bench_file_s_workers_load_no_library_that_it_does_not_need(gpugauge):
    body = "maps = open('/proc/self/maps').read(); assert 'cpu-fftw' not in maps; return x + x"
    bench = write_bench(gpugauge.folder, DOUBLE, function("looks", body))
    assert statuses(gpugauge.run(bench, "--no-timing")) == ["pass"]


def test_a_plug_in_s_name_wins_with_a_note(gpugauge):
    bench = write_bench(gpugauge.folder, (DOUBLE + TWICE).replace("double", "julia"))
    listed = gpugauge("list", bench)
    assert listed.stdout.split() == ["julia/n=256/cpu/honest", "cpu"]
    assert "your workload julia replaces the built-in one" in listed.stderr


def on_mock_card(**variables):
    return {"LD_LIBRARY_PATH": str(BUILD / "lib/gpugauge-tests"), "MOCK_RUNS": "numpy", **variables}


def test_a_judge_on_the_card_is_no_other_process(gpugauge):
    bench = write_bench(gpugauge.folder, DOUBLE, TWICE)
    env = on_mock_card(MOCK_NVML="two-processes", MOCK_OPEN_CARD=MOCK_CARD)
    report = gpugauge.run(*HONEST, "--plugin", bench, "--rounds=1", env=env)
    assert report["devices"][0]["warnings"] == [] and "warnings" not in report["results"][0]


def test_on_an_exclusive_card_the_worker_is_its_own_judge(gpugauge):
    bench = write_bench(gpugauge.folder, LOGGED, function("mine", "log('mine'); return x + x"))
    flags = [bench, *plugin("mock"), "--device=mock:0", "--no-timing"]
    report = gpugauge.run(*flags, env=on_mock_card(MOCK_NVML="exclusive"))
    assert by_impl(report)["mine"]["case"] == "double/n=256/mock/mine"
    calls = take_log(gpugauge)
    assert set(calls["reference"]) == set(calls["mine"])

"""The script behind action.yml, on a throw-away repository."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from bench_files import DOUBLE, function, kernel, write_bench, write_kernel
from conftest import BUILD, PROGRAM, ROOT
from made_up import commit, git

RIGHT = "return x + x"


def commit_kernel(folder, body):
    write_bench(folder, "import time", DOUBLE, function("mine", body))
    return commit(folder)


@pytest.fixture
def repository(tmp_path):
    git(tmp_path, "init", "origin")
    return tmp_path / "origin"


def gate(folder, expect, job=None, **inputs):
    """The job's summary."""
    summary = folder.parent / "summary.md"
    summary.write_text("")
    inputs = {"run": "bench.py --cache warm", "max_slowdown": "", **inputs}
    env = {f"GATE_{key.upper()}": value for key, value in inputs.items()}
    env |= {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": str(summary)}
    env |= {"GITHUB_EVENT_NAME": "", **(job or {})}
    done = subprocess.run(
        [ROOT / "scripts/ci-gate"], cwd=folder, env=os.environ | env, capture_output=True, text=True
    )
    assert done.returncode == expect, done.stdout + done.stderr
    assert len(git(folder, "worktree", "list").splitlines()) == 1
    return summary.read_text()


def test_a_slowdown_fails_in_a_shallow_clone(repository):
    base = commit_kernel(repository, f"time.sleep(0.004); {RIGHT}")
    commit_kernel(repository, f"time.sleep(0.02); {RIGHT}")
    git(repository.parent, "clone", "--depth=1", f"file://{repository}", "clone")
    clone = repository.parent / "clone"
    summary = gate(clone, 1, base=base, max_slowdown="5%")
    assert "failed" in summary.splitlines()[0] and "max-slowdown" in summary
    results = clone / "gpugauge-results"
    assert len(ElementTree.parse(results / "junit.xml").findall(".//failure")) == 1
    assert json.loads((results / "report.base.json").read_text())["source"]["commit"] == base


def test_a_wrong_kernel_fails_unless_it_is_waived(repository):
    base = commit_kernel(repository, RIGHT)
    commit_kernel(repository, "return x")
    assert "wrong" in gate(repository, 1, base=base)
    waivers = [{"case": "/mine$", "why": "being rewritten"}]
    (repository / "our $(waivers).json").write_text(
        json.dumps({"format": "gpugauge-waivers", "version": 1, "waivers": waivers})
    )
    write_bench(repository, DOUBLE, function("mine", "return x"), function("plain", RIGHT))
    assert "being rewritten" in gate(
        repository, 0, base=base, check="--waivers 'our $(waivers).json'"
    )


def test_the_first_kernel_and_the_first_push_pass(repository):
    base = commit(repository)
    commit_kernel(repository, RIGHT)
    assert "Every case is new" in gate(repository, 0, base=base, max_slowdown="5%")
    assert "no base commit" in gate(repository, 0, base="0" * 40).splitlines()[0]


def test_a_plugin_is_built_on_both_sides(repository):
    build = f"cp '{BUILD}/lib/gpugauge-tests/mock.so' built.so"
    run = "--plugin built.so increment --device mock:0 --impl honest"
    assert "1 held to the baseline" in gate(
        repository, 0, base=commit(repository), build=build, run=run
    )


def test_a_run_that_cannot_start_fails_and_says_so(repository):
    assert "could not run" in gate(repository, 2, base=commit(repository), run="absent.py")


SLOW, QUICK = f"time.sleep(0.02); {RIGHT}", f"time.sleep(0.004); {RIGHT}"
TIMED = {"max_slowdown": "50%", "run": "bench.py --cache warm --rounds 2"}


def commit_library(folder, body):
    """The kernel is in a package under src/, which the bench file imports."""
    (folder / "src/lib").mkdir(parents=True, exist_ok=True)
    (folder / "src/lib/__init__.py").write_text(f"import time\ndef twice(x):\n    {body}\n")
    write_bench(folder, "import lib", DOUBLE, function("mine", "return lib.twice(x)"))
    return commit(folder)


def test_each_side_has_its_own_part_of_the_search_path(repository):
    base = commit_library(repository, QUICK)
    commit_library(repository, SLOW)
    job = {"PYTHONPATH": str(repository / "src")}
    assert "max-slowdown" in gate(repository, 1, job, base=base, **TIMED)


#: Installs src/lib as pip would, without the network that pip's build needs.
INSTALL = """import json, pathlib, shutil, site
packages = pathlib.Path(site.getsitepackages()[0])
shutil.copytree("src/lib", packages / "lib", dirs_exist_ok=True)
(record := packages / "lib-1.dist-info").mkdir(exist_ok=True)
(record / "METADATA").write_text("Name: lib")
(record / "RECORD").write_text("lib/__init__.py,,")
(record / "direct_url.json").write_text(json.dumps({"url": pathlib.Path.cwd().as_uri()}))
"""


def test_each_side_gets_its_own_installation(repository):
    (repository / "install.py").write_text(INSTALL)
    base = commit_library(repository, RIGHT)
    commit_library(repository, "return x")
    home = repository.parent / "python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "tests.pth").write_text(
        "\n".join(it for it in sys.path if it.endswith("-packages"))
    )
    python = home / "bin/python3"
    job = {
        "GPUGAUGE_PYTHON": str(python),
        "PATH": f"{home}/bin:{PROGRAM.parent}:{os.environ['PATH']}",
    }
    assert "wrong" in gate(repository, 1, job, base=base, build="python3 install.py")
    assert "both sides would run the same code" in gate(repository, 2, job, base=base)


@pytest.mark.parametrize("where", ["import", "call"])
def test_a_base_that_reads_an_ignored_file_is_an_error(repository, where):
    (repository / ".gitignore").write_text("local.txt\n")
    (repository / "local.txt").write_text("")
    read = {where: "open('local.txt').close()"}
    mine = function("mine", f"{read.get('call', 'pass')}; {RIGHT}")
    write_bench(repository, read.get("import", ""), DOUBLE, mine)
    assert "local.txt" in gate(repository, 2, base=commit(repository))


def test_a_base_that_does_not_build_is_an_error_unless_it_lacks_the_bench_file(repository):
    empty, base = commit(repository), commit_kernel(repository, RIGHT)
    (repository / "config.txt").write_text("")
    summary = gate(repository, 2, base=base, build="cat config.txt")
    assert "base's build" in summary and "config.txt" in summary
    assert "Every case is new" in gate(repository, 0, base=empty, build="cat config.txt")


def test_a_bench_file_is_followed_when_it_moves(repository):
    base = commit_kernel(repository, QUICK)
    commit_kernel(repository, SLOW)
    (repository / "benches").mkdir()
    git(repository, "mv", "bench.py", "benches/double.py")
    commit(repository)
    run = TIMED["run"].replace("bench.py", "benches/double.py")
    assert "max-slowdown" in gate(repository, 1, base=base, **{**TIMED, "run": run})


CHANGES = {
    "a smaller constant": ("normal(n,", "normal(n // 2,", RIGHT, "problem"),
    "another answer": ("2 * x", "3 * x", "return 3 * x", "problem"),
    "a looser limit": ("@double.reference", "@double.reference(limit=1e-2)", RIGHT, "limit"),
    "an atol": ("@double.reference", "@double.reference(atol=1e-3)", RIGHT, "limit"),
    "another name": ('"y"', '"out"', RIGHT, None),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_to_the_problem_or_its_limit_is_a_finding(repository, change):
    old, new, body, rule = CHANGES[change]
    base = commit_kernel(repository, RIGHT)
    write_bench(repository, DOUBLE.replace(old, new), function("mine", body))
    assert (f"**{rule}**" if rule else "passed") in gate(repository, 1 if rule else 0, base=base)


def test_each_output_is_held_to_its_own_error(repository):
    two = DOUBLE.replace('{"y": 2 * x}', '{"y": (x / 3).astype(np.float16), "z": x / 7}')
    body = 'return {"y": (x / 3).astype(np.float16), "z": %s}'
    write_bench(repository, two, function("mine", body % "x / 7"))
    base = commit(repository)
    write_bench(repository, two, function("mine", body % "x * np.float32(0.14285716)"))
    assert "the error of z grew" in gate(repository, 1, base=base)


def test_candidates_that_break_are_named(repository, opencl_cpu):
    def write(more):
        file = write_kernel(repository, "opencl", f"\n{more}\ny[i] = 2 * x[i];")
        write_bench(repository, DOUBLE, kernel(file, tune='{"A": [1, 2]}'))

    write("")
    base = commit(repository)
    write("#if A == 2\n#error broken\n#endif")
    run = f"bench.py --device {opencl_cpu}"
    assert "A=2" in gate(repository, 1, base=base, run=run, check="--strict")
    write_bench(
        repository, DOUBLE, function("f", "return x * {1: 2}[A]", "x, A", 'tune={"A": [1, 2]}')
    )
    assert "f\\[A=2\\]" in gate(repository, 1, base="none")


def test_mending_the_only_kernel_passes(repository):
    base = commit_kernel(repository, "return x")
    commit_kernel(repository, RIGHT)
    assert "did not pass in the baseline" in gate(repository, 0, base=base, **TIMED)


@pytest.mark.parametrize("name", ["pull_request", "merge_group", "push", "schedule", "branch"])
def test_the_base_follows_from_the_event(repository, name):
    git(repository, "checkout", "-b", "main")
    stale = commit_kernel(repository, RIGHT)
    base = commit(repository)
    git(repository, "checkout", "-b", "topic", stale)
    head = commit_kernel(repository, "return 2 * x")
    if name != "branch":
        git(repository, "checkout", "--detach", base)
        git(repository, "merge", "--no-ff", "--no-edit", head)
    event = {
        "pull_request": {"base": {"sha": stale}, "head": {"sha": head}},
        "merge_group": {"base_sha": base},
        "before": base,
        "repository": {"default_branch": "main"},
    }
    (file := repository.parent / "event.json").write_text(json.dumps(event))
    job = {"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(file), "GITHUB_REF_NAME": "main"}
    if name == "branch":
        job |= {"GITHUB_EVENT_NAME": "workflow_dispatch", "GITHUB_REF_NAME": "topic"}
    gate(repository, 0, job)
    report = json.loads((repository / "gpugauge-results/report.base.json").read_text())
    assert report["source"]["commit"] == base


def test_the_search_fails_a_kernel_that_the_run_passes(repository):
    base = commit_kernel(repository, "return x + x if len(x) > 1 else x")
    assert "passed" in gate(repository, 0, base=base)
    summary = gate(repository, 1, base=base, fuzz="120")
    assert "found a failure" in summary.splitlines()[0] and "--set n=1" in summary


def test_a_new_suite_and_a_new_parameter_still_meet_the_base(repository):
    base = commit_kernel(repository, QUICK)
    commit_kernel(repository, SLOW)
    suite = {"format": "gpugauge-suite", "version": 1, "plugins": ["bench.py"]}
    (repository / "s.json").write_text(json.dumps({**suite, "entries": [{"workload": "double"}]}))
    run = TIMED["run"].replace("bench.py", "--suite s.json")
    assert "max-slowdown" in gate(repository, 1, base=base, **{**TIMED, "run": run})
    write_bench(repository, DOUBLE.replace("n=256", "n=256, k=1"), function("mine", RIGHT))
    assert "**missing**" in gate(repository, 1, base=base, run="bench.py --set k=1,2")


def test_a_workload_is_followed_when_two_bench_files_become_one(repository):
    def other(body):
        return (DOUBLE + function("mine", body)).replace("double", "other")

    write_bench(repository, "import time", other(QUICK), name="other.py")
    base = commit_kernel(repository, QUICK)
    git(repository, "rm", "other.py")
    assert "deletes a bench file" in gate(repository, 0, base=base).splitlines()[0]
    write_bench(repository, "import time", DOUBLE, function("mine", QUICK), other(SLOW))
    assert "max-slowdown" in gate(repository, 1, base=base, **TIMED)


@pytest.mark.parametrize(
    ("old", "run"),
    [
        ("mine", "bench.py --impl renamed"),
        ("mine", "bench.py --filter renamed"),
        ("double", "--plugin bench.py renamed"),
    ],
)
def test_a_rename_that_the_selection_follows_is_still_missing(repository, old, run):
    base = commit_kernel(repository, RIGHT)
    bench = repository / "bench.py"
    bench.write_text(bench.read_text().replace(old, "renamed"))
    assert "**missing**" in gate(repository, 1, base=base, run=run)


def test_selecting_an_added_implementation_misses_nothing(repository):
    base = commit_kernel(repository, RIGHT)
    write_bench(repository, DOUBLE, function("mine", RIGHT), function("added", RIGHT))
    assert "Every case is new" in gate(repository, 0, base=base, run="bench.py --impl added")


@pytest.mark.parametrize("run", ["b*.py", "--plugin b*.py double other"])
def test_a_pattern_names_each_bench_file(repository, run):
    other = (DOUBLE + function("mine", RIGHT)).replace("double", "other")
    write_bench(repository, other, name="b two.py")
    base = commit_kernel(repository, RIGHT)
    assert "2 held to the baseline" in gate(repository, 0, base=base, run=run)

"""The script behind action.yml, on a throw-away repository."""

import json
import os
import subprocess
from xml.etree import ElementTree

import pytest
from bench_files import DOUBLE, function, write_bench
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


def gate(folder, expect, **inputs):
    """The job's summary."""
    summary = folder.parent / "summary.md"
    summary.write_text("")
    inputs = {"run": "bench.py --cache warm", "max_slowdown": "", **inputs}
    env = {f"GATE_{key.upper()}": value for key, value in inputs.items()}
    env |= {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": str(summary)}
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
    assert "passed" in gate(repository, 0, base="0" * 40)


def test_a_plugin_is_built_on_both_sides(repository):
    build = f"cp '{BUILD}/lib/gpugauge-tests/mock.so' built.so"
    run = "--plugin built.so increment --device mock:0 --impl honest"
    assert "1 held to the baseline" in gate(
        repository, 0, base=commit(repository), build=build, run=run
    )


def test_a_run_that_cannot_start_fails_and_says_so(repository):
    assert "could not run" in gate(repository, 2, base=commit(repository), run="absent.py")

"""action.yml and the example workflow under actionlint, and the action's installation."""

import shutil

import pytest
import yaml
from conftest import ROOT
from toolchains import call, environment, install_packages


@pytest.fixture
def lint(tmp_path):
    """Lints a workflow in a repository that has the action at its root."""
    install_packages("shellcheck")
    actionlint = environment("actionlint", "actionlint") / "bin/actionlint"
    call("git", "init", tmp_path)
    shutil.copy(ROOT / "action.yml", tmp_path)
    (tmp_path / ".github/workflows").mkdir(parents=True)

    def lint(text):
        (tmp_path / ".github/workflows/one.yml").write_text(text)
        call(actionlint, cwd=tmp_path)

    return lint


def test_the_example_workflow_fits_the_action(lint):
    text = (ROOT / "examples/github-actions/gpugauge.yml").read_text()
    text = text.replace("uses: OWNER/gpugauge@main", "uses: ./")
    lint(text)
    with pytest.raises(AssertionError, match="max-slow"):
        lint(text.replace("max-slowdown:", "max-slow:"))


def test_the_steps_of_the_action(lint):
    """actionlint reads the steps of workflows only, so the action's become one."""
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-24.04", "steps": action["runs"]["steps"]}
    lint(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"gate": job}}))


def test_it_installs_once_and_then_uses_the_cache(gpugauge, opencl_cpu):
    install = ROOT / "scripts/ci-install"
    assert call(install, "--key") == call(install, "--key") != ""
    assert "Installing: " in call(install, gpugauge.folder / "prefix")
    assert "Installing: " not in call(install, gpugauge.folder / "prefix")
    gpugauge.program = gpugauge.folder / "prefix/bin/gpugauge"
    bench = ROOT / "examples/python/softmax.py"
    report = gpugauge.run(bench, "--set=rows=8", "--device", opencl_cpu, "--no-timing")
    assert [result["status"] for result in report["results"]] == ["pass"]
